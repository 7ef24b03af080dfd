package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillstate/skillstate/cmd/skillstate/internal/packing"
	"github.com/skillstate/skillstate/cmd/skillstate/internal/wiring"
)

func packCommand() *cobra.Command {
	var request packing.Request
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "pack [SKILL...] --out DIR",
		Short: "Write stateful skills as a Claude Code plugin, for use in any repository",
		Long: `Write stateful skills as a Claude Code plugin, for use in any repository.

With no SKILL it takes all of the project's. The folder is the plugin's marketplace too.
What git ignores is left out, and so are keys and environment files.
Packing again updates it, and keeps its name, version, description and author.`,
		Example: `  skillstate pack --out ../acme-skills --name acme
  skillstate pack review --out ../acme-skills --version 1.1.0`,
		Args: cobra.ArbitraryArgs, ValidArgsFunction: completeStatefulSkills,
		RunE: action(func(_ *cobra.Command, args []string) error {
			if request.Out == "" {
				return usagef("--out is missing: the folder to write the plugin to")
			} else if slices.Contains(args, "") {
				return usagef("a skill's name is empty")
			}
			request.Root, request.Skills = findProject().Root, args
			return pack(request, dryRun)
		}),
	}
	flags, labels := cmd.Flags(), &request.Labels
	flags.StringVar(&request.Out, "out", "", "write the plugin to `DIR`, which is new, empty, or made by pack")
	flags.StringVar(&labels.Name, "name", "", "the plugin's `NAME`, as in /NAME:skill (default: the project folder's)")
	flags.StringVar(&labels.Version, "version", "", "the plugin's `VERSION` (default: 1.0.0)")
	flags.StringVar(&labels.Description, "description", "", "the `TEXT` that lists of plugins show (default: names the skills)")
	flags.StringVar(&labels.Author, "author", "", "the `NAME` of who publishes it (default: the plugin's)")
	flags.BoolVar(&request.AllowSecrets, "allow-secrets", false, "pack files whose text looks like a credential")
	flags.BoolVar(&dryRun, "dry-run", false, "list the changes, and write nothing")
	_ = cmd.MarkFlagDirname("out")
	for _, name := range []string{"name", "version", "description", "author"} {
		_ = cmd.RegisterFlagCompletionFunc(name, cobra.NoFileCompletions)
	}
	return cmd
}

func pack(request packing.Request, dryRun bool) error {
	plan, err := request.Plan()
	if err != nil {
		return fmt.Errorf("%w\nNothing was changed.", err) //nolint:revive,staticcheck // It ends a list of errors.
	}
	if !dryRun {
		if err := plan.Apply(); err != nil {
			return err
		}
	}
	for _, change := range plan.Changes {
		say(change.Verb, filepath.Join(request.Out, change.Path))
	}
	for _, line := range plan.LeftOut {
		say("left out", line)
	}
	warn(plan.Warnings...)
	if plan.KeepsItsVersion() {
		warn("the version is still " + plan.Pack.Version + ", so those who installed it from git get no update; raise it with --version")
	}
	switch {
	case dryRun:
		fmt.Fprintf(stderr, "[dry-run] %d files would change; nothing was written\n", len(plan.Changes))
	case len(plan.Changes) == 0:
		say(request.Out, "is up to date.")
	default:
		describePack(plan, request.Out)
	}
	return nil
}

func describePack(plan *packing.Plan, out string) {
	name := plan.Pack.Name
	var commands []string
	for _, skill := range plan.Pack.Skills {
		commands = append(commands, "/"+plan.Pack.Command(skill))
	}
	absolute, _ := filepath.Abs(out)
	sayf("\nThe plugin %s %s has %s. To try it:\n", name, plan.Pack.Version, strings.Join(commands, ", "))
	sayf("  claude plugin marketplace add %s\n  claude plugin install %s@%s\n", wiring.ShellWord(absolute), name, name)
	sayf("Allow its tools: add mcp__plugin_%s_skillstate in /permissions, or pass it to --allowedTools.\n", name)
	say("To publish it, push that folder as a git repository; others then add the repository as the marketplace.")
}
