package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillstate/skillstate/cmd/skillstate/internal/wiring"
	"github.com/skillstate/skillstate/gen"
	"github.com/skillstate/skillstate/merge"
)

func installCommand() *cobra.Command {
	var dryRun, force bool
	host := wiring.MachineHost()
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Give " + host.Title + " the hooks and the server once, for every initialised project on this machine",
		Long: "Give " + host.Title + " the hooks and the server once, in $" + host.Markers[0].Env + " or ~/" + host.Markers[0].Folder + `.

They serve every project that has been initialised, each with its own spec, and are silent elsewhere.`,
		Example: "  skillstate install --dry-run\n  skillstate install",
		Args:    cobra.NoArgs,
		RunE: action(func(*cobra.Command, []string) error {
			machine, err := wiring.FindMachine(homeDir())
			if err != nil {
				return err
			}
			plan, err := applyPlan(dryRun, func() (*merge.Plan, error) { return machine.Install(force) })
			if err != nil || dryRun {
				return err
			}
			warnWithoutNode()
			if len(plan.Changes()) == 0 {
				say("Everything is up to date.")
			}
			sayf("\nThe files are in %s. %s\n%s need nothing on the machine. Each project still needs `skillstate init`.\n",
				machine.Root, strings.Join(machine.Host.MachineSteps, " "), wiring.HostTitles(func(host gen.Host) bool { return host.MachineSteps == nil }))
			return nil
		}),
	}
	addDryRunFlag(cmd, &dryRun)
	addForceFlag(cmd, &force)
	return cmd
}
