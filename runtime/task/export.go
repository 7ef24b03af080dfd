package task

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/plain"
	"github.com/skillstate/skillstate/internal/secret"
	"github.com/skillstate/skillstate/internal/taskdir"
	"github.com/skillstate/skillstate/runtime/state"
	"github.com/skillstate/skillstate/specs"
)

const (
	exportFormat = "skillstate-task"
	// exportVersion 1 had no checkpoints or sub-states, so it is read as it is.
	exportVersion = 2
)

// exported is the file of an export. The words come first, for a person who opens it.
type exported struct {
	Format    string `json:"format"`
	Version   int    `json:"version"`
	Name      string `json:"name"`
	Skill     string `json:"skill"`
	Objective string `json:"objective"`
	Ending
	EarlierResults []Ending  `json:"earlierResults,omitempty"`
	CreatedAt      time.Time `json:"createdAt,omitzero"`
	exportedState
	SubStates []exportedSubState `json:"subStates,omitempty"`
	Spec      json.RawMessage    `json:"spec"`
	// Usage is the task's usage.json.
	Usage json.RawMessage `json:"usage,omitempty"`
}

type exportedState struct {
	State json.RawMessage `json:"state"`
	// Checkpoints and Log have the files as they are stored, oldest first.
	Checkpoints []json.RawMessage `json:"checkpoints,omitempty"`
	Log         []json.RawMessage `json:"log,omitempty"`
}

type exportedSubState struct {
	Agent  string `json:"agent"`
	Status string `json:"status,omitempty"`
	Result string `json:"result,omitempty"`
	exportedState
}

// ExportOptions adds to an export what it leaves out by default.
type ExportOptions struct {
	// Log adds the earlier revisions, which hold what later patches removed.
	Log bool
	// AllowSecrets exports states and the spec as they are. The objective and the results are still masked.
	AllowSecrets bool
}

// ErrSecret is in the error for a state that holds a credential.
var ErrSecret = errors.New("holds a credential")

// Export returns the task as one JSON file, for [Import]: its spec, objective, result, state,
// sub-states, checkpoints and usage. It is [Task.ExportWith] and no options.
func (t *Task) Export() ([]byte, error) {
	file, _, err := t.ExportWith(ExportOptions{})
	return file, err
}

// ExportWith refuses a credential in a present state, since work would go on from the masked text.
// Anywhere else one is masked, and masked lists their kinds. Usage that cannot be read is left out.
func (t *Task) ExportWith(options ExportOptions) (file []byte, masked []string, err error) {
	if err := t.Check(); err != nil {
		return nil, nil, err
	}
	e := exporter{Task: t, ExportOptions: options, secrets: secret.New(t.project.Root)}
	if e.spec, err = t.Spec(); err != nil {
		return nil, nil, err
	}
	info := t.Info().Masked(e.secrets.Mask)
	out := exported{
		Format: exportFormat, Version: exportVersion, Name: info.Name, Skill: info.Skill, Objective: info.Objective,
		Ending: info.Ending, EarlierResults: info.EarlierResults, CreatedAt: info.CreatedAt,
	}
	if e.firstRevision = ojson.As[float64](t.dir.Read(taskdir.RecordName), "firstRevision"); e.firstRevision > 0 {
		e.began = info.CreatedAt
	}
	if out.exportedState, err = e.state(""); err != nil {
		return nil, nil, err
	}
	if out.SubStates, err = e.subStates(); err != nil {
		return nil, nil, err
	}
	if e.secretFields != nil {
		return nil, nil, fmt.Errorf("the task %s %w in %s", t.Name(), ErrSecret, strings.Join(plain.FirstFew(e.secretFields), ", "))
	}
	if out.Spec, err = compileWithSkill(e.spec); err != nil {
		return nil, nil, err
	}
	spec, _ := ojson.Parse(out.Spec)
	out.Spec = e.masked(spec)
	if usage, err := t.dir.Folder.Read(t.dir.UsageFile()); err == nil {
		if usage, err := taskdir.OpenUsage(usage); err == nil {
			out.Usage = []byte(ojson.Compact(usage))
		}
	}
	value, err := ojson.From(out)
	return ojson.Pretty(value), e.secrets.Masked(), err
}

type exporter struct {
	*Task
	ExportOptions
	spec         *specs.Spec
	secrets      *secret.Finder
	secretFields []string
	// What came before these belongs to work that the present one replaced, which the sender may not mean to share.
	firstRevision float64
	began         time.Time
}

func (e *exporter) masked(value any) json.RawMessage {
	if !e.AllowSecrets {
		value = e.secrets.MaskJSON(value)
	}
	return []byte(ojson.Compact(value))
}

func (e *exporter) isOfThisWork(file *ojson.Object, member string) bool {
	return e.began.IsZero() || timeIn(file, member).After(e.began)
}

func (e *exporter) state(agent string) (out exportedState, err error) {
	store, err := e.Store(e.spec, agent)
	if err != nil {
		return out, err
	}
	if out.State, err = store.Read(); err != nil {
		return out, err
	}
	if current, _ := ojson.ParseObject(out.State); !e.AllowSecrets {
		for _, field := range e.secrets.Fields(current) {
			if agent != "" {
				field += " of the sub-state " + agent
			}
			e.secretFields = append(e.secretFields, "the field "+field)
		}
	}
	for _, checkpoint := range store.Checkpoints() {
		saved := e.dir.Read(taskdir.AgentPrefix(agent) + "checkpoints/" + checkpoint.ID + ".json")
		if saved.Has("state") && e.isOfThisWork(saved, "createdAt") {
			out.Checkpoints = append(out.Checkpoints, e.masked(saved))
		}
	}
	if !e.Log {
		return out, nil
	}
	for entry := range e.dir.Log(agent).All() {
		if agent != "" || ojson.As[float64](entry, "revision") >= e.firstRevision {
			out.Log = append(out.Log, e.masked(entry))
		}
	}
	slices.Reverse(out.Log)
	return out, nil
}

func (e *exporter) subStates() (all []exportedSubState, err error) {
	agents, err := e.dir.Folder.Names(e.dir.File("agents/"))
	for _, agent := range agents {
		prefix := taskdir.AgentPrefix(agent)
		meta := e.dir.Read(prefix + taskdir.MetaName)
		if !e.dir.Has(prefix+state.FileName) || !e.isOfThisWork(meta, "lastActivityAt") {
			continue
		}
		sub := exportedSubState{Agent: agent, Status: ojson.As[string](meta, "status"), Result: e.secrets.Mask(ojson.As[string](meta, "result"))}
		if sub.exportedState, err = e.state(agent); err != nil {
			return nil, err
		}
		all = append(all, sub)
	}
	return all, err
}
