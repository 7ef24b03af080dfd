// Package bounding turns bounded history on and off. It writes the switch in a task's record that the
// plugins obey, and reads what they record of each bounded session; templates/js/cuts has the
// other side.
package bounding

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skillstate/skillstate/internal/store"
	"github.com/skillstate/skillstate/runtime/state"
	"github.com/skillstate/skillstate/runtime/task"
	"github.com/skillstate/skillstate/specs"
)

// Control is a task's switch, and the spec in force there.
type Control struct {
	Project state.Project
	Task    *task.Task
	Spec    *specs.Spec
}

// Started is what a start did.
type Started struct {
	Spec *specs.Spec
	// KeptAs names the task that made way for a new one, if there was work in it.
	KeptAs string
}

// Start bounds the next session that prompts. With a name it first puts that domain in force,
// which takes a new task unless this one is open and of that domain.
func (c Control) Start(name string) (started Started, err error) {
	if started.Spec = c.Spec; name != "" {
		if started.Spec, err = c.findDomain(name); err != nil {
			return started, err
		}
	}
	err = c.Task.Change(c.Spec, func(st *store.State) (err error) {
		if name != "" {
			started.KeptAs, err = c.Task.Start(st, c.Spec, started.Spec, name)
		}
		if err == nil {
			st.Task.Bounding.Next, st.Task.Bounding.Paused = "start", false
			st.PutTask(st.Task)
		}
		return err
	})
	return started, err
}

// Domains lists the names that Start takes.
func (c Control) Domains() []string {
	names := specs.Builtins()
	entries, _ := os.ReadDir(filepath.Join(c.Project.Root, "domains"))
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".json"); ok {
			names = append(names, name)
		}
	}
	if own, err := c.Project.OwnSpec(); err == nil && !slices.Contains(names, own.ID) {
		names = append([]string{own.ID}, names...)
	}
	return names
}

func (c Control) findDomain(name string) (*specs.Spec, error) {
	own, err := c.Project.OwnSpec()
	if err != nil {
		return nil, err
	}
	file := filepath.Join(c.Project.Root, "domains", name+".json")
	_, err = os.Stat(file)
	switch {
	case name == own.ID || name == own.Name:
		return own, nil
	case strings.ContainsAny(name, `/\`) || strings.HasSuffix(name, ".json") || strings.HasPrefix(name, "@"):
		return specs.Load(name)
	case slices.Contains(task.Skills(c.Project), name) && (err != nil || name == c.Spec.ID):
		return task.SpecOf(c.Project, name)
	case err == nil:
		return specs.Load(file)
	case slices.Contains(specs.Builtins(), name):
		return specs.Load("@" + name)
	}
	return nil, fmt.Errorf("unknown domain %q; choose from %s, or give a path", name, strings.Join(c.Domains(), ", "))
}

// Stop leaves history alone from now on.
func (c Control) Stop() error {
	return c.Task.Change(c.Spec, func(st *store.State) error {
		now := &st.Task.Bounding
		now.Next, now.Paused = "", now.Paused || now.Next != "" || c.Spec.Bounded
		st.PutTask(st.Task)
		for _, session := range sessionsOn(st) {
			if isStarted(session) {
				session.Bounded = nil
				st.PutSession(session)
			}
		}
		return nil
	})
}

// Resume hands the bounding to the next session that prompts.
func (c Control) Resume() error {
	return c.Task.Change(c.Spec, func(st *store.State) error {
		now := &st.Task.Bounding
		if *now == (store.Switch{}) && !c.Spec.Bounded && latestBounded(sessionsOn(st)) == nil {
			return errors.New("there is nothing to resume; use `skillstate start`")
		}
		now.Next, now.Paused = cmp.Or(now.Next, "resume"), false
		st.PutTask(st.Task)
		return nil
	})
}

// isStarted is true of a session that start or resume has bounded.
func isStarted(session *store.Session) bool { return session.Bounded != nil && *session.Bounded }

// sessionsOn lists the sessions that are on a task, the last written first. It passes over damaged records.
func sessionsOn(st *store.State) (on []*store.Session) {
	names, _ := st.SessionNames()
	written := map[string]time.Time{}
	for _, name := range names {
		if session, err := st.Session(name); err == nil && isOn(st, session) {
			on, written[name] = append(on, session), st.SessionTime(name)
		}
	}
	slices.SortFunc(on, func(a, b *store.Session) int { return written[b.Name].Compare(written[a.Name]) })
	return on
}

func isOn(st *store.State, session *store.Session) bool {
	leadsHere := func(id string) bool {
		t, _, _ := st.Follow(store.Binding{ID: id})
		return t != nil && st.Task != nil && t.ID == st.Task.ID
	}
	boundedOn := cmp.Or(session.Bounding, &store.Bounding{}).Task
	if last := len(session.Tasks) - 1; last >= 0 {
		return leadsHere(session.Tasks[last].ID) || leadsHere(boundedOn)
	}
	t, _ := st.Store.Task(boundedOn)
	hasReturned := session.Bounding != nil && (t == nil || t.IsFinished()) // To main, which has no binding.
	return leadsHere(boundedOn) || (hasReturned && st.Name == task.Main)
}

func latestBounded(sessions []*store.Session) *store.Session {
	for _, session := range sessions {
		if session.Bounding != nil {
			return session
		}
	}
	return nil
}
