package main

import (
	"github.com/skillstate/skillstate/cmd/skillstate/internal/caller"
	"github.com/skillstate/skillstate/cmd/skillstate/internal/usage"
	"github.com/skillstate/skillstate/internal/taskdir"

	"github.com/spf13/cobra"

	"github.com/skillstate/skillstate/cmd/skillstate/internal/wiring"
	"github.com/skillstate/skillstate/runtime/state"
	"github.com/skillstate/skillstate/runtime/task"
	"github.com/skillstate/skillstate/specs"
)

// target is the state that a command reaches, and the spec in force there.
type target struct {
	task.Target
	project state.Project
	spec    *specs.Spec
}

// findTarget takes a command's task and agent, which may be "". A task that is named here
// must exist, since it may be a typo; one from a binding or the environment need not.
func findTarget(name, agent string) (target, error) {
	at, err := resolveTarget(name, agent)
	if err == nil && name != "" {
		err = at.Task.Check()
	}
	if err != nil {
		return at, err
	}
	var warnings []string
	at.spec, warnings, err = at.specInForce()
	warn(warnings...)
	return at, err
}

// resolveTarget gives a target with no spec, whose task need not exist.
func resolveTarget(name, agent string) (at target, err error) {
	if at.project, err = requireProject(); err != nil {
		return at, err
	}
	call := caller.Session(at.project)
	call.Task, call.Agent = name, agent
	at.Target, err = task.Resolve(at.project, call)
	return at, err
}

// specInForce falls back on the generated spec, which is what the scripts still obey, so that
// a typo in skill-spec.json does not block stop or rollback. That spec is the project's, so
// a task of a stateful skill never gets it.
func (at target) specInForce() (_ *specs.Spec, warnings []string, _ error) {
	spec, err := at.Task.Spec()
	if err == nil || at.dir().HasSkill() {
		return spec, nil, err
	}
	if spec = wiring.GeneratedSpec(at.project.Root); spec != nil {
		return spec, []string{err.Error(), "going by the spec that init last generated"}, nil
	}
	return nil, nil, err
}

func (at target) dir() taskdir.Task { return taskdir.In(at.project.Dir, at.Task.Name()) }

// totals is the task's usage without its points, or nil. A record that cannot be read must not hide the rest of the task.
func (at target) totals() (_ *usage.Usage, isReadable bool) {
	used, err := usage.Read(at.dir())
	if err != nil {
		warn(err.Error())
	} else if used != nil {
		used.Points = nil
	}
	return used, err == nil
}

func addTaskFlag(cmd *cobra.Command) {
	cmd.PersistentFlags().String("task", "", "use the task `NAME` (default: the calling session's, else $SKILLSTATE_TASK, else main)")
	_ = cmd.RegisterFlagCompletionFunc("task", func(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return completeTask(cmd, nil, typed)
	})
}

func completeTask(_ *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	if len(args) == 0 {
		all, _ := task.List(caller.Project(findProject()))
		for _, info := range all {
			names = append(names, info.Name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
