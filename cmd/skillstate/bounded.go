package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skillstate/skillstate/cmd/skillstate/internal/taskreport"

	"github.com/skillstate/skillstate/internal/compiled"

	"github.com/spf13/cobra"

	"github.com/skillstate/skillstate/cmd/skillstate/internal/bounding"
	"github.com/skillstate/skillstate/cmd/skillstate/internal/usage"
	"github.com/skillstate/skillstate/cmd/skillstate/internal/wiring"
	"github.com/skillstate/skillstate/internal/plain"
	"github.com/skillstate/skillstate/runtime/task"
)

// boundedCommands are start, stop, resume, reset and status.
func boundedCommands() []*cobra.Command {
	simple := func(name, short, done string, work func(bounding.Control) error) *cobra.Command {
		return &cobra.Command{
			Use: name, Short: short, Example: "  skillstate " + name, Args: cobra.NoArgs,
			RunE: withControl(func(control bounding.Control, _ *cobra.Command, _ []string) error {
				if err := work(control); err != nil {
					return err
				}
				say(done)
				return nil
			}),
		}
	}
	status := &cobra.Command{
		Use: "status", Short: "Show the bounded session, the state's size and what the cuts have dropped",
		Example: "  skillstate status --json", Args: cobra.NoArgs, RunE: withControl(showStatus),
	}
	addJSONFlag(status, new(bool))
	commands := []*cobra.Command{
		{
			Use: "start [DOMAIN|PATH]", Short: "Bound the history of the next session that prompts",
			Long: `Bound the history of the next session that prompts, in ` + wiring.HostTitles(bounding.CutsByDefault) + `.
In ` + wiring.HostTitles(bounding.CutsExperimentally) + `, the spec also needs "experimentalCuts": true, and the session a flag that this command names.

With no argument the task keeps its spec and its state. Another domain (a built-in, a name under
domains/, a stateful skill, the project's spec by its id, or a path) begins a new task under the
same name. The earlier work is kept as a task of its own, whose name this command says.`,
			Example: "  skillstate start\n  skillstate start software",
			Args:    cobra.MaximumNArgs(1), RunE: withControl(startBounding),
			ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
				return bounding.Control{Project: findProject()}.Domains(), cobra.ShellCompDirectiveDefault
			},
		},
		simple("stop", "Leave history alone again, keeping the state",
			"Stopped. History is left alone from now on, and the state is kept.", bounding.Control.Stop),
		simple("resume", "Bound history again, in the next session that prompts",
			"Resumed. The next session to prompt takes the bounding over.", func(control bounding.Control) error {
				warn(control.HostWarnings()...)
				return control.Resume()
			}),
		{
			Use: "reset", Short: "Begin a new task of the same skill, and keep the earlier one under a numbered name",
			Example: "  skillstate reset", Args: cobra.NoArgs, RunE: withControl(resetState),
		},
		status,
	}
	for _, cmd := range commands {
		addTaskFlag(cmd)
	}
	return commands
}

func withControl(work func(bounding.Control, *cobra.Command, []string) error) func(*cobra.Command, []string) error {
	return action(func(cmd *cobra.Command, args []string) error {
		at, err := findTarget(cmd.Flag("task").Value.String(), "")
		if err != nil {
			return err
		}
		return at.explain(work(bounding.Control{Project: at.project, Task: at.Task, Spec: at.spec}, cmd, args), "replace", "--task ")
	})
}

func resetState(control bounding.Control, _ *cobra.Command, _ []string) error {
	keptAs, err := control.Task.Restart(control.Spec, nil, "cli")
	if err != nil {
		return err
	}
	say("The state is the initial one again, at step 0.")
	sayReplaced(keptAs)
	return nil
}

func sayReplaced(keptAs string) {
	if keptAs != "" {
		sayf("The earlier work is kept as the task %s.\n", keptAs)
	}
}

func startBounding(control bounding.Control, _ *cobra.Command, args []string) error {
	started, err := control.Start(strings.Join(args, ""))
	if err != nil {
		return err
	}
	spec := started.Spec
	if control.NoHostCuts() {
		sayf("Started %s, but no session is bounded until a host that can cut is wired.\n", spec.Name)
	} else {
		sayf("Started %s. The next session to prompt is bounded, and its prompt becomes the objective.\n", spec.Name)
	}
	sayReplaced(started.KeptAs)
	if own, err := control.Project.OwnSpec(); err == nil && !compiled.Same(own, cmp.Or(wiring.GeneratedSpec(control.Project.Root), own)) {
		warn("skill-spec.json has changed, and the hosts still have the old one; run `skillstate init`")
	}
	warn(control.HostWarnings()...)
	return nil
}

func showStatus(control bounding.Control, cmd *cobra.Command, _ []string) error {
	s, err := control.Status()
	if err != nil {
		return err
	}
	used, isReadable := target{Target: task.Target{Task: control.Task}, project: control.Project, spec: control.Spec}.totals()
	if cmd.Flag("json").Value.String() == "true" {
		return printJSON(struct {
			bounding.Status
			Tokens *usage.Usage `json:"tokens"`
		}{s, used})
	}
	if s.Active {
		warn(control.HostWarnings()...)
	}
	sayf(`Bounding: %s
Domain: %s (%s)
Objective: %s
Step: %d
Pending action: %s
State: %d of %d characters
Cuts: %d, dropping %d characters, in the bounded session
`, s.Mode, plain.Line(s.Domain, 200), plain.Line(s.Source, 200), cmp.Or(plain.Line(s.Objective, 200), "none yet"), s.Step,
		cmp.Or(plain.Line(strings.TrimPrefix(string(s.PendingAction), "null"), 200), "none"), s.StateChars, s.MaxStateChars,
		s.Cuts, s.DroppedChars)
	sayFacts(slices.DeleteFunc(taskreport.Costs(used, isReadable), func(fact taskreport.Fact) bool { return fact.Name == "Cuts" }))
	return nil
}
