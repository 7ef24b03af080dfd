package task

import (
	"cmp"
	"fmt"
	"os"

	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/internal/taskdir"
	"github.com/skillstate/skillstate/runtime/state"
)

// Call is what is known of a call. Any member may be empty.
type Call struct {
	// Task and Agent are the call's own arguments.
	Task, Agent string
	// Session and SubAgent are the caller, by the host's ids.
	Session, SubAgent string
}

// Target is the state that a call reaches.
type Target struct {
	// Task records the call's session with each write. It need not exist.
	Task *Task
	// Agent is the id of a sub-state, or "" for the task's own state.
	Agent string
}

// Resolve takes the first of: the call's task, the one that its session is bound to,
// SKILLSTATE_TASK, and main. The sub-state is the first of: the call's agent, the
// sub-agent that calls, and SKILLSTATE_AGENT_ID.
func Resolve(project state.Project, call Call) (Target, error) {
	bound := bindingOf(disk.State(project.Dir), call.Session)
	name := cmp.Or(call.Task, bound.Task, os.Getenv("SKILLSTATE_TASK"))
	t, err := Open(project, cmp.Or(name, Main))
	if err != nil && call.Task == "" {
		return Target{}, fmt.Errorf("SKILLSTATE_TASK: %w", err)
	} else if err != nil {
		return Target{}, err
	}
	t.session = call.Session
	if call.Agent == Main { // Models send it when they mean no sub-state.
		if _, err := t.dir.Folder.Stat(t.dir.File(taskdir.AgentPrefix(Main) + state.FileName)); err != nil {
			call.Agent = ""
		}
	}
	agent := cmp.Or(call.Agent, taskdir.CleanName(cmp.Or(call.SubAgent, bound.Agent)), os.Getenv("SKILLSTATE_AGENT_ID"))
	if err := taskdir.CheckAgent(agent); err != nil {
		return Target{}, err
	}
	return Target{t, agent}, nil
}

type binding struct{ Task, Parent, Agent string }

// maxParents ends a chain of sub-agents that a damaged file has made into a ring.
const maxParents = 16

// bindingOf gives a sub-agent that has a session of its own the task of its parent.
func bindingOf(folder disk.Folder, session string) binding {
	read := func(session string) (b binding) {
		if session != "" {
			folder.ReadRecord(taskdir.SessionFile("bindings", session), &b)
		}
		return b
	}
	own := read(session)
	top := own
	for i := 0; top.Parent != "" && i < maxParents; i++ {
		top = read(top.Parent)
	}
	if own.Task = top.Task; !taskdir.IsName(own.Task) {
		own.Task = ""
	}
	return own
}
