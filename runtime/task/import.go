package task

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/taskdir"
	"github.com/skillstate/skillstate/runtime/state"
)

// ErrExists is the error of an [Import] under a name that is in use.
var ErrExists = errors.New("there is already a task")

// Import makes a task from the file of [Task.Export], under name, or if that is "" under
// the name in the file. It checks the whole file before it writes anything. Main can be
// imported only while it is unused. A task of a stateful skill stays one. Any other spec
// that differs from the project's becomes the task's domain.
func Import(project state.Project, file []byte, name string) (*Task, error) {
	in, err := readExport(file)
	if err != nil {
		return nil, fmt.Errorf("the export is refused, and nothing was changed: %w", err)
	}
	t, err := Open(project, cmp.Or(name, in.Name))
	if err != nil {
		return nil, err
	}
	domain := in.spec
	if in.skillFile != nil {
		if domain = nil; t.Name() == Main {
			return nil, fmt.Errorf("%w %q, and it cannot be of the skill %s", ErrExists, Main, in.spec.ID)
		}
	}
	stateFile, err := state.Envelope(in.State)
	if err != nil {
		return nil, err
	}
	record, meta, err := in.recordAndMeta()
	if err != nil {
		return nil, err
	}
	err = t.dir.WithLock(func(lock disk.Lock) error {
		if t.isTaken() && !t.isUnusedMain() {
			return fmt.Errorf("%w %q", ErrExists, t.Name())
		}
		for name, content := range in.files {
			if err := t.dir.Write(name, content, lock); err != nil {
				return err
			}
		}
		if err := t.setSkill(in.skillFile, lock); err != nil {
			return err
		}
		if err := t.SetDomain(domain); err != nil {
			return err
		}
		if err := t.dir.Write(taskdir.MetaName, meta, lock); err != nil {
			return err
		}
		return t.begin(stateFile, record, lock)
	})
	if err != nil {
		return nil, err
	}
	return t, nil
}

// isUnusedMain is true of main as init leaves it: at most the initial state, never written.
func (t *Task) isUnusedMain() bool {
	if t.Name() != Main {
		return false
	}
	spec, err := t.Spec()
	if err != nil {
		return false
	}
	store, err := t.Store(spec, "")
	if err != nil || disk.IsLink(store.Path()) {
		return false
	}
	text, err := store.Read()
	current, _ := ojson.Parse(text)
	initial, _ := ojson.Parse(spec.InitialState)
	for _, dir := range []string{"revisions/", "checkpoints/", "agents/"} {
		if names, _ := t.dir.Folder.Names(dir); len(names) > 0 {
			return false
		}
	}
	info := t.Info()
	return err == nil && ojson.Equal(current, initial) && info.Objective+info.Result == ""
}

func (in *checkedExport) recordAndMeta() (record, meta *ojson.Object, err error) {
	value, err := ojson.From(struct {
		Ending
		EarlierResults []Ending `json:"earlierResults,omitempty"`
	}{in.Ending, in.EarlierResults})
	if err != nil {
		return nil, nil, err
	}
	record = taskdir.NewRecord(cmp.Or(in.Skill, in.spec.ID), in.Objective)
	if !in.CreatedAt.IsZero() {
		record.Set("createdAt", taskdir.Time(in.CreatedAt))
	}
	for member, value := range value.(*ojson.Object).All() {
		record.Set(member, value)
	}
	meta = ojson.NewObject("step", float64(in.patches), "startedAt", record.Get("createdAt"), "status", "running", "lastActivityAt", taskdir.Now())
	if taskdir.IsFinished(record) {
		taskdir.CopyEnding(meta, record)
	}
	return record, meta, nil
}
