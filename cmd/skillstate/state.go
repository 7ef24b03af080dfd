package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/plain"
	"github.com/skillstate/skillstate/runtime/state"
)

func stateCommand() *cobra.Command {
	var agent string
	withStore := func(work func(*state.Store, []string) error) func(*cobra.Command, []string) error {
		return action(func(_ *cobra.Command, args []string) error {
			store, err := openStore(cmp.Or(agent, os.Getenv("SKILLSTATE_AGENT_ID")))
			if err != nil {
				return err
			}
			return work(store, args)
		})
	}
	cmd := &cobra.Command{Use: "state", Short: "Read, change and restore the state", Example: "  skillstate state show"}
	cmd.PersistentFlags().StringVar(&agent, "agent", "", "use the sub-state `ID` (default: $SKILLSTATE_AGENT_ID, else the main state)")
	return group(cmd,
		&cobra.Command{
			Use: "show", Short: "Print the state as JSON", Example: "  skillstate state show --agent reviewer",
			Args: cobra.NoArgs, RunE: withStore(showState),
		},
		&cobra.Command{
			Use: "patch JSON|-", Short: "Apply a patch, given as an argument or on stdin",
			Example: `  skillstate state patch '{"progress": {"$append": ["wrote the tests"]}}'`,
			Args:    cobra.ExactArgs(1), RunE: withStore(patchState),
		},
		&cobra.Command{
			Use: "log", Short: "List the revisions, newest first, and the checkpoints", Example: "  skillstate state log",
			Args: cobra.NoArgs, RunE: withStore(logState),
		},
		&cobra.Command{
			Use: "rollback [REVISION|CHECKPOINT]", Short: "Undo the last change, or restore a revision or a checkpoint",
			Long: `Restore a revision or a checkpoint, as a new revision.

With no argument it undoes the last change. If the state file cannot be read, it
brings back the last revision and keeps a copy of that file.`,
			Example: "  skillstate state rollback\n  skillstate state rollback 12",
			Args:    cobra.MaximumNArgs(1), RunE: withStore(rollBackState),
		},
	)
}

func openStore(agent string) (*state.Store, error) {
	project, spec, err := requireProject()
	if err != nil {
		return nil, err
	}
	return project.Open(spec, agent)
}

func showState(store *state.Store, _ []string) error {
	if !store.Exists() {
		warn(store.Path() + " does not exist yet; this is the initial state")
	}
	current, err := store.Read()
	if err != nil {
		return err
	}
	return printJSON(current)
}

func patchState(store *state.Store, args []string) (err error) {
	patch := []byte(args[0])
	if args[0] == "-" {
		if patch, err = io.ReadAll(io.LimitReader(os.Stdin, state.MaxPatchBytes+1)); err != nil {
			return err
		}
	}
	result, err := store.Patch(patch, "cli")
	if errors.As(err, &state.Refusal{}) {
		return fmt.Errorf("the patch was refused, and nothing changed:\n%w", err)
	} else if err != nil {
		return err
	}
	sayf("revision %d: %s\n", result.Revision, plain.Line(result.Changes.String(), 1000))
	warn(result.Warnings...)
	return nil
}

func rollBackState(store *state.Store, args []string) error {
	restored, result, err := store.Rollback(strings.Join(args, ""), "cli")
	if err != nil {
		return err
	}
	sayf("revision %d: restored %s (%s)\n", result.Revision, restored, plain.Line(result.Changes.String(), 1000))
	if misfits, _ := store.Rules().Misfits(result.State); len(misfits) > 0 {
		warn("it does not fit the spec in force; if that is another domain's, `skillstate start` returns to the project's:\n" + state.Refusal(misfits).Error())
	}
	warn(result.Warnings...)
	return nil
}

func logState(store *state.Store, _ []string) error {
	revisions, checkpoints := store.Revisions(), store.Checkpoints()
	if len(revisions)+len(checkpoints) == 0 {
		fmt.Fprintln(stderr, "There are no revisions yet.")
	}
	for _, revision := range revisions {
		sayColoured(yellow, fmt.Sprint("revision ", revision.Number))
		sayf("\nDate:    %s\nSurface: %s\n\n", revision.Time.Local().Format("2006-01-02 15:04:05 -0700"), plain.Line(revision.Surface, 40))
		for _, line := range []string{revision.Note, revision.Changes.String()} {
			if line != "" {
				sayf("    %s\n", plain.Line(line, 200))
			}
		}
		patch, _ := ojson.ParseObject(revision.Patch)
		for field, change := range patch.All() {
			sayf("      %s\n", plain.Line(field+": "+ojson.Compact(change), 110))
		}
		say()
	}
	for _, checkpoint := range checkpoints {
		sayColoured(yellow, "checkpoint "+plain.Line(checkpoint.ID, 80))
		say()
	}
	return nil
}
