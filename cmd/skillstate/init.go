package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillstate/skillstate/cmd/skillstate/internal/wiring"
	"github.com/skillstate/skillstate/merge"
)

type initFlags struct {
	spec                              string
	hosts                             hostList
	dryRun, check, replaceSpec, force bool
}

func initCommand() *cobra.Command {
	var flags initFlags
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Generate the glue, and splice it into this project",
		Example: `  skillstate init --spec @software --host claude
  skillstate init --dry-run
  skillstate init --check`,
		Args: cobra.NoArgs,
		RunE: action(func(*cobra.Command, []string) error { return flags.run() }),
	}
	addSpecFlag(cmd, &flags.spec)
	addHostFlag(cmd, &flags.hosts, "the spec's, else those detected")
	addDryRunFlag(cmd, &flags.dryRun)
	cmd.Flags().BoolVar(&flags.check, "check", false, "write nothing, and exit 1 with a diff if the glue is not what the spec generates")
	cmd.Flags().BoolVar(&flags.replaceSpec, "replace-spec", false, "replace a skill-spec.json that differs from --spec")
	addForceFlag(cmd, &flags.force)
	cmd.MarkFlagsMutuallyExclusive("check", "dry-run")
	return cmd
}

func (f initFlags) run() error {
	spec, err := loadSpec(f.spec)
	if err != nil {
		return err
	}
	setup := wiring.Setup{Project: findProject(), Home: homeDir(), Spec: spec, Hosts: f.hosts, ReplaceSpec: f.replaceSpec, Force: f.force}
	if f.check {
		return checkGlue(setup)
	}
	var glue *wiring.Glue
	plan, err := carryOut(f.dryRun, func() (*merge.Plan, error) {
		if glue, err = setup.Plan(); err != nil {
			return nil, err
		}
		return glue.Plan, nil
	})
	if err != nil || f.dryRun {
		return err
	}
	added, warnings, err := glue.Finish()
	if err != nil {
		return err
	}
	if len(added) > 0 {
		sayf("gave the state's new fields their defaults: %q\n", added)
	}
	warn(warnings...)
	warnWithoutNode()
	if here, _ := os.Getwd(); !sameDir(here, setup.Project.Root) {
		say("The project is", setup.Project.Root)
	}
	if len(plan.Changes())+len(added) == 0 {
		say("Everything is up to date.")
	}
	say("\nCommit the glue and skill-spec.json. Then, once on each machine:")
	for _, host := range glue.Hosts {
		sayf("  %s\n    - %s\n", host.Name, strings.Join(host.NextSteps, "\n    - "))
	}
	return nil
}

func warnWithoutNode() {
	if _, err := exec.LookPath("node"); err != nil {
		warn("node is not on the PATH, and the hooks and the MCP server need it; install Node 20 or later")
	}
}

func sameDir(a, b string) bool {
	a, _ = filepath.EvalSymlinks(a)
	return a == b
}

func checkGlue(setup wiring.Setup) error {
	plan, err := setup.Check()
	if err != nil {
		return err
	}
	warn(plan.Warnings...)
	if len(plan.Changes()) == 0 {
		say("The glue is what the spec generates.")
		return nil
	}
	_ = printExact([]byte(plan.Diff()))
	return errors.New("the glue is not what the spec generates; run `skillstate init`, and commit the result")
}
