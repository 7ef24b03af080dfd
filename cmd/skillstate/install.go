package main

import (
	"github.com/spf13/cobra"

	"github.com/skillstate/skillstate/cmd/skillstate/internal/wiring"
	"github.com/skillstate/skillstate/merge"
)

func installCommand() *cobra.Command {
	var dryRun, force bool
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Give Codex the glue once, for every initialised project on this machine",
		Long: `Give Codex the glue once, in $CODEX_HOME or ~/.codex.

It serves every project that has been initialised, each with its own spec, and is silent elsewhere.`,
		Example: "  skillstate install --dry-run\n  skillstate install",
		Args:    cobra.NoArgs,
		RunE: action(func(*cobra.Command, []string) error {
			machine, err := wiring.FindMachine(homeDir())
			if err != nil {
				return err
			}
			plan, err := carryOut(dryRun, func() (*merge.Plan, error) { return machine.Install(force) })
			if err != nil || dryRun {
				return err
			}
			warnWithoutNode()
			if len(plan.Changes()) == 0 {
				say("Everything is up to date.")
			}
			sayf(`
The glue is in %s. Trust its hooks once: choose "Trust all and continue" when Codex starts, or later /hooks.
Claude Code and OpenCode need nothing on the machine. Each project still needs `+"`skillstate init`.\n", machine.Root)
			return nil
		}),
	}
	addDryRunFlag(cmd, &dryRun)
	addForceFlag(cmd, &force)
	return cmd
}
