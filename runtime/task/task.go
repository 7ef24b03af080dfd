// Package task keeps several pieces of work in one project, each with its own state.
// docs/guide/tasks.md has the rules, which the generated scripts share.
//
// [Resolve] finds the task that a call reaches, and [Open] one by its name. [Task.Store]
// then gives its state, and [Task.Finish] ends it. [Create], [List], [Import],
// [Task.Export] and [Task.Remove] manage the set.
package task

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/plain"
	"github.com/skillstate/skillstate/internal/taskdir"
	"github.com/skillstate/skillstate/runtime/state"
	"github.com/skillstate/skillstate/specs"
)

// Main is the task that every project has. Its state is the one that [state.Project.Open] gives.
const Main = taskdir.Main

// Task is one piece of work in a project. One that does not exist yet is created by its first write.
type Task struct {
	project state.Project
	dir     taskdir.Task
	session string
}

// Open returns the task of that name, whether or not it exists. It touches no file.
func Open(project state.Project, name string) (*Task, error) {
	if err := taskdir.CheckName(name); err != nil {
		return nil, err
	}
	return &Task{project: project, dir: taskdir.In(project.Dir, name)}, nil
}

// Name is the task's name.
func (t *Task) Name() string { return t.dir.Name }

// Check returns an error that lists the known tasks, unless this is one of them.
func (t *Task) Check() error {
	if t.dir.Exists() {
		return nil
	}
	all, err := List(t.project)
	if err != nil {
		return err
	}
	names := make([]string, len(all))
	for i, info := range all {
		names[i] = info.Name
	}
	return fmt.Errorf("there is no task %q; the tasks are: %s", t.Name(), strings.Join(plain.FirstFew(names), ", "))
}

// Spec returns the spec in force: the task's own domain, else its stateful skill's
// spec, else the project's.
func (t *Task) Spec() (*specs.Spec, error) {
	spec, err := t.readSpec(taskdir.DomainName)
	if errors.Is(err, fs.ErrNotExist) {
		return t.specWithoutDomain()
	}
	return spec, err
}

func (t *Task) specWithoutDomain() (*specs.Spec, error) {
	if t.dir.HasSkill() {
		return t.SkillSpec()
	}
	return t.project.OwnSpec()
}

// readSpec reads a spec in the task's folder.
func (t *Task) readSpec(name string) (*specs.Spec, error) {
	file := t.dir.File(name)
	text, err := t.dir.Folder.Read(file)
	if err != nil {
		return nil, err
	}
	return specs.ParseStored(t.dir.Folder.Path(file), text)
}

// Store returns the task's state, or with an agent id that sub-state. It touches no file.
// spec is normally that of [Task.Spec], here and in the other methods.
func (t *Task) Store(spec *specs.Spec, agent string) (*state.Store, error) {
	return t.project.OpenAt(spec, state.Address{Task: t.Name(), Agent: agent, Skill: t.skill(spec), Session: t.session})
}

// skill is the id of the task's stateful skill or of the project's spec, even while a domain is in force.
func (t *Task) skill(inForce *specs.Spec) string {
	if t.dir.HasSkill() {
		return t.skillName()
	}
	if t.dir.Has(taskdir.DomainName) {
		if own, err := t.project.OwnSpec(); err == nil {
			return own.ID
		}
	}
	return inForce.ID
}

// Holders lists the open sessions that have written the task, without the one that it was resolved for.
func (t *Task) Holders() []string {
	sessions := taskdir.Sessions{Folder: t.dir.Folder}
	return sessions.Holders(t.dir.Read(taskdir.MetaName), t.session)
}

// Options describes a new task.
type Options struct {
	// Skill is one of [Skills], or the id of the project's spec, which is the default.
	Skill     string
	Objective string
}

// Create makes a task with its skill's initial state. It refuses a name that is in use.
func Create(project state.Project, name string, o Options) (*Task, error) {
	t, err := Open(project, name)
	if err != nil {
		return nil, err
	}
	spec, isStateful, err := findSkill(project, o.Skill)
	if err != nil {
		return nil, err
	}
	var skill []byte
	if isStateful {
		skill = spec.Source
	}
	content, err := state.Envelope(spec.InitialState)
	if err != nil {
		return nil, err
	}
	err = t.dir.WithLock(func(lock disk.Lock) error {
		if t.isTaken() {
			return fmt.Errorf("there is already a task %q; choose another name", name)
		}
		if err := t.setSkill(skill, lock); err != nil {
			return err
		}
		return t.begin(content, taskdir.NewRecord(spec.ID, o.Objective), lock)
	})
	if err != nil {
		return nil, err
	}
	return t, nil
}

// isTaken is also true of a state that has lost its record, so that nothing overwrites it.
func (t *Task) isTaken() bool {
	_, err := t.dir.Folder.Stat(t.dir.File(state.FileName))
	return err == nil || t.dir.Exists()
}

// begin writes the files that make a task exist, the record last.
func (t *Task) begin(stateFile []byte, record *ojson.Object, lock disk.Lock) error {
	if err := t.dir.Folder.Write(t.dir.File(state.FileName), stateFile, disk.Options{Durable: true, Lock: lock}); err != nil {
		return err
	}
	if err := t.dir.Write(taskdir.RecordName, record, lock); err != nil || taskdir.IsFinished(record) {
		return err
	}
	return t.dir.Index(ojson.As[string](record, "objective"))
}

// Log is [state.Store.Revisions].
func Log(store *state.Store) []state.Revision { return store.Revisions() }

// StateAt is [state.Store.StateAt].
func StateAt(store *state.Store, target string) (id string, saved json.RawMessage, err error) {
	return store.StateAt(target)
}
