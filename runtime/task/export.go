package task

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/taskdir"
)

const (
	exportFormat  = "skillstate-task"
	exportVersion = 1
)

// exported is the file of an export. The words come first, for a person who opens it.
type exported struct {
	Format    string `json:"format"`
	Version   int    `json:"version"`
	Name      string `json:"name"`
	Skill     string `json:"skill"`
	Objective string `json:"objective"`
	Ending
	EarlierResults []Ending        `json:"earlierResults,omitempty"`
	CreatedAt      time.Time       `json:"createdAt,omitzero"`
	State          json.RawMessage `json:"state"`
	Spec           json.RawMessage `json:"spec"`
	// Log has the revisions as they are stored, oldest first.
	Log []json.RawMessage `json:"log"`
	// Usage is the task's usage.json.
	Usage json.RawMessage `json:"usage,omitempty"`
}

// Export returns the task as one JSON file, for [Import]: its spec, state, objective,
// result, revisions and usage. Sub-states, checkpoints and saved history are not in it, nor is
// usage that cannot be read.
func (t *Task) Export() ([]byte, error) {
	if err := t.Check(); err != nil {
		return nil, err
	}
	spec, err := t.Spec()
	if err != nil {
		return nil, err
	}
	store, err := t.Store(spec, "")
	if err != nil {
		return nil, err
	}
	info := t.Info()
	file := exported{
		Format: exportFormat, Version: exportVersion, Name: info.Name, Skill: info.Skill, Objective: info.Objective,
		Ending: info.Ending, EarlierResults: info.EarlierResults, CreatedAt: info.CreatedAt, Log: []json.RawMessage{},
	}
	if file.State, err = store.Read(); err != nil {
		return nil, err
	}
	if file.Spec, err = compileWithSkill(spec); err != nil {
		return nil, err
	}
	// Earlier revisions belong to other work, which the sender may not mean to share.
	first := ojson.As[float64](t.dir.Read(taskdir.RecordName), "firstRevision")
	for _, entry := range slices.Backward(slices.Collect(taskdir.Internals(store).Log())) {
		if ojson.As[float64](entry, "revision") >= first {
			file.Log = append(file.Log, []byte(ojson.Compact(entry)))
		}
	}
	if usage, err := t.dir.Folder.Read(t.dir.UsageFile()); err == nil && taskdir.CheckUsage(usage) == nil {
		file.Usage = usage
	}
	value, err := ojson.From(file)
	if err != nil {
		return nil, err
	}
	return ojson.Pretty(value), nil
}
