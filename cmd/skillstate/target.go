package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/skillstate/skillstate/cmd/skillstate/internal/caller"
	"github.com/skillstate/skillstate/cmd/skillstate/internal/usage"
	"github.com/skillstate/skillstate/internal/migrate"
	"github.com/skillstate/skillstate/internal/plain"
	"github.com/skillstate/skillstate/internal/store"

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
	if warn(warnings...); err == nil {
		at.Task.Refresh(at.spec, false)
	}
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
// a task of a stateful skill or a domain never gets it.
func (at target) specInForce() (_ *specs.Spec, warnings []string, _ error) {
	spec, err := at.Task.Spec()
	if err == nil {
		return spec, nil, nil
	}
	if st, failure := at.Task.Stored(""); failure != nil || (st.Task != nil && st.Task.Kind != store.OfProject) {
		return nil, nil, err
	}
	if spec = wiring.GeneratedSpec(at.project.Root); spec != nil {
		return spec, []string{err.Error(), "going by the spec that init last generated"}, nil
	}
	return nil, nil, err
}

// shownStateChars is the most of a state that a refusal holds.
const shownStateChars = 7000

// explain words a refusal under the rule against overwriting, which shows the caller the state. harm is what the
// command would do to the task, and flag what stands before a task's name in it.
func (at target) explain(err error, harm, flag string) error {
	if _, ok := errors.AsType[*store.OverwriteError](err); !ok {
		return err
	}
	at.Task.Refresh(at.spec, true)
	name := at.Task.Name()
	lines := []string{fmt.Sprintf("Nothing was saved, since that would %s task %q. To go on with this work, name its task when you run the command again: %s%s. "+
		"For other work, run `skillstate task new NAME` and give that name in every command, and you get a state of your own. A sub-agent gives `--agent NAME` instead.", harm, name, flag, name)}
	if objective := findSecrets().Mask(at.Task.Info().Objective); objective != "" {
		lines = append(lines, fmt.Sprintf("Task %q began with this request: %s", name, plain.Shorten(objective, 1500)))
	}
	shown := "Read its state first, with `skillstate state show --task " + name + "`."
	if current, err := at.read(); err == nil && len(current) <= shownStateChars {
		shown = "Current skill state (JSON): " + string(current)
	}
	return fmt.Errorf("%w\n%s\n%s", err, strings.Join(lines, "\n"), shown)
}

// read returns the task's own state.
func (at target) read() (json.RawMessage, error) {
	opened, err := at.Task.Store(at.spec, "")
	if err != nil {
		return nil, err
	}
	return opened.Read()
}

// totals is the task's usage without its points, or nil. A record that cannot be read must not hide the rest of the task.
func (at target) totals() (_ *usage.Usage, isReadable bool) {
	used, err := at.usage()
	if err != nil {
		warn(err.Error())
	} else if used != nil {
		used.Points = nil
	}
	return used, err == nil
}

func (at target) usage() (*usage.Usage, error) {
	st, err := at.Task.Stored("")
	if err != nil {
		return nil, err
	}
	return usage.Read(st)
}

func addTaskFlag(cmd *cobra.Command) {
	cmd.PersistentFlags().String("task", "", "use the task `NAME` (default: the calling session's, else $SKILLSTATE_TASK, else main)")
	_ = cmd.RegisterFlagCompletionFunc("task", func(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return completeTask(cmd, nil, typed)
	})
}

func completeTask(_ *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	if project := findProject(); len(args) == 0 && !migrate.IsDue(project.Root, project.Dir) {
		all, _ := task.List(project)
		for _, info := range all {
			names = append(names, info.Name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
