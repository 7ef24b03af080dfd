// Command skillstate generates, from one spec, the files that let a coding agent
// keep a validated state, and splices them into a project. docs/reference/cli.md is its manual.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/skillstate/skillstate/cmd/skillstate/internal/caller"
	"github.com/skillstate/skillstate/internal/store"

	"github.com/spf13/cobra"
)

// failure is an error of a command that was used correctly. Any other is bad usage.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// usageError is bad usage that only the command itself can see.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// action adapts a command's work to cobra, whose own errors are all bad usage.
func action(work func(cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		err := work(cmd, args)
		if err == nil || errors.As(err, &usageError{}) {
			return err
		}
		return failure{err}
	}
}

// withSubcommands makes a command that only holds others.
func withSubcommands(cmd *cobra.Command, children ...*cobra.Command) *cobra.Command {
	cmd.AddCommand(children...)
	cmd.Args, cmd.SuggestionsMinimumDistance = cobra.ArbitraryArgs, 2
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			cmd.PrintErr(cmd.UsageString() + "\n")
			return errors.New("a command is missing")
		}
		if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
			return fmt.Errorf("unknown command %q (did you mean %q?)", args[0], near[0])
		}
		return fmt.Errorf("unknown command %q", args[0])
	}
	return cmd
}

func newRoot() *cobra.Command {
	var dir string
	root := &cobra.Command{
		Use:   "skillstate",
		Short: "Give a coding agent a validated state that survives compaction",
		Long: `Give a coding agent a validated state that survives compaction.

Results go to stdout, and all else to stderr. The exit status is 0 on success,
1 on failure or drift, and 2 on bad usage.`,
		Example: `  skillstate skill add .claude/skills/review
  skillstate init --spec @software --host claude
  skillstate state show`,
		Version:       describeBuild(),
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: action(func(*cobra.Command, []string) error {
			if dir == "" {
				return nil
			}
			return os.Chdir(dir)
		}),
	}
	root.SetOut(exactStdout)
	root.SetErr(stderr)
	root.PersistentFlags().StringVarP(&dir, "directory", "C", "", "run as if started in `DIR`")
	_ = root.MarkPersistentFlagDirname("directory")
	cobra.EnableCommandSorting = false
	addSection(root, "Set up a project:", initCommand(), skillCommand(), doctorCommand(), installCommand(), uninstallCommand())
	addSection(root, "Write and share specs:", specCommand(), genCommand(), packCommand())
	addSection(root, "Follow and steer the work:", taskCommand(), stateCommand(), reportCommand())
	addSection(root, "Bound a session's history:", boundedCommands()...)
	addSection(root, "Work without a host:", runCommand())
	finishCobraCommands(withSubcommands(root))
	return root
}

// addSection adds commands under a title of their own in --help.
func addSection(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
	}
	root.AddCommand(commands...)
}

// finishCobraCommands gives help and completion examples, and our exit status for bad usage.
func finishCobraCommands(root *cobra.Command) {
	const section = "Get help:"
	addSection(root, section)
	root.SetHelpCommandGroupID(section)
	root.SetCompletionCommandGroupID(section)
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Example = "  skillstate help state patch"
	help.Args = func(_ *cobra.Command, args []string) error {
		if _, rest, _ := root.Find(args); len(rest) > 0 {
			return fmt.Errorf("unknown command %q", rest[0])
		}
		return nil
	}
	completion, _, _ := root.Find([]string{"completion"})
	withSubcommands(completion).Example = "  source <(skillstate completion bash)"
	for _, shell := range completion.Commands() {
		shell.Example = "  " + shell.CommandPath() + " > skillstate." + shell.Name()
	}
}

func run() int {
	cmd, err := newRoot().ExecuteC()
	switch {
	case exactStdout.err != nil && (err == nil || errors.Is(err, exactStdout.err)):
		note("the output could not be written:", errors.Unwrap(exactStdout.err))
		return 1
	case err == nil:
		return 0
	case errors.As(err, &failure{}):
		note(err)
		if hosts := caller.Hosts(); errors.Is(err, store.ErrReadOnly) && len(hosts) > 0 {
			note("To save from here, call the tool " + hosts[0].WriteTool + ", which runs outside the shell's sandbox.")
		}
		return 1
	}
	fmt.Fprintf(stderr, "%v; see `%s --help`\n", err, cmd.CommandPath())
	return 2
}

func main() {
	// Most commands are over in a few milliseconds, and need not collect on the way.
	debug.SetGCPercent(300)
	endWithLauncher()
	os.Exit(run())
}
