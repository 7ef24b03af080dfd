package task

import (
	"cmp"
	"errors"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/store"
	"github.com/skillstate/skillstate/specs"
)

var errNothingToFinish = errors.New("there is nothing to finish: that state has not begun")

// Finish completes the task with a result in words, or with an agent id only that sub-state. A finished
// main is also the task keptAs, and its next patch begins a new one. A patch to any other task reopens it.
func (t *Task) Finish(spec *specs.Spec, agent, result string) (keptAs string, err error) {
	if err := cmp.Or(t.Check(), store.CheckAgent(agent)); err != nil {
		return "", err
	}
	if st, err := t.Stored(agent); err != nil {
		return "", err
	} else if st.Edited == nil {
		return "", cmp.Or(st.Damage, errNothingToFinish)
	}
	err = t.Change(spec, func(st *store.State) error {
		if agent != "" {
			return finishSubState(st, agent, result)
		}
		if t.name == Main {
			keptAs = st.Task.Name
		}
		if err := st.Settle(); err != nil {
			return err
		}
		// Finishing twice changes nothing, unless it brings another result.
		if record := st.Task; !record.IsFinished() || cmp.Or(result, record.Result) != record.Result {
			if err := t.guardEnding(st, spec); err != nil {
				return err
			}
			record.Reopen()
			record.Ending = store.Ending{Status: store.Completed, Result: result, FinishedAt: store.Now()}
			record.FinishedBy, record.Written, record.Listed = t.caller.Session, true, true
			st.PutTask(record)
		}
		st.NoteFinish(t.caller)
		return nil
	})
	return keptAs, err
}

func finishSubState(own *store.State, agent, result string) error {
	log := own.Store.Log(own.Task.ID, agent)
	head, err := log.Head()
	if head == nil {
		return cmp.Or(err, errNothingToFinish)
	}
	head.Status, head.Result = store.Completed, cmp.Or(result, head.Result)
	log.PutHead(head)
	return nil
}

// guardEnding holds the end of a task to the rule against overwriting, as a write that replaces every field.
func (t *Task) guardEnding(st *store.State, spec *specs.Spec) error {
	return st.Guard(t.caller, spec.Exclusive, func(string) bool { return true })
}

// Restart begins a new task under this one's name, of the same skill or else of the given domain. The old
// work is then the task keptAs, which is "" if there was none. The last argument is not used.
func (t *Task) Restart(spec, domain *specs.Spec, _ string) (keptAs string, err error) {
	err = t.Change(spec, func(st *store.State) error {
		origin := store.ProjectOrigin(spec.ID, spec.InitialState)
		if old := st.Task; domain != nil {
			origin, err = originOf(t.project, domain)
		} else if old.Kind != store.OfProject {
			origin.Skill, origin.Kind, origin.Source = old.Skill, old.Kind, old.Source
			origin.Spec, err = compileWithSkill(spec)
		}
		if err == nil {
			keptAs, err = t.replace(st, spec, origin)
		}
		return err
	})
	return keptAs, err
}

func (t *Task) replace(st *store.State, spec *specs.Spec, origin store.Origin) (keptAs string, err error) {
	if err := st.Settle(); err != nil {
		return "", err
	}
	if !st.Task.IsFinished() {
		if err := t.guardEnding(st, spec); err != nil {
			return "", err
		}
	}
	origin.Listed = t.name != Main
	return st.Begin(origin)
}

// Start puts a domain in force, inside [Task.Change]. An open task of that domain only gets it as it now
// stands. Any other makes way for a new task, as with [Task.Restart]. source says what named the domain.
func (t *Task) Start(st *store.State, spec, domain *specs.Spec, source string) (keptAs string, err error) {
	origin, err := originOf(t.project, domain)
	if err != nil {
		return "", err
	}
	if origin.Kind == store.OfDomain {
		origin.Source = source
	}
	if st.Task.IsFinished() || !isSameDomain(spec, domain) {
		return t.replace(st, spec, origin)
	}
	st.Task.Skill, st.Task.Kind, st.Task.Source = origin.Skill, origin.Kind, origin.Source
	if st.PutTask(st.Task); origin.Spec != nil {
		st.PutBytes(store.TaskFile(st.Task.ID, store.SpecName), origin.Spec)
	}
	return "", nil
}

// isSameDomain is true for two specs that differ only in their labels and settings.
func isSameDomain(a, b *specs.Spec) bool {
	same := func(x, y []byte) bool {
		left, _ := ojson.Parse(x)
		right, _ := ojson.Parse(y)
		return ojson.Equal(left, right)
	}
	return a.Name == b.Name && same(a.Schema, b.Schema) && same(a.InitialState, b.InitialState)
}
