// Package taskreport tells what a task did and cost. docs/guide/reports.md is its manual.
//
// [Source.Read] gathers a [Report], which marshals to the JSON format and has a method for each other one.
package taskreport

import (
	"iter"
	"math"
	"time"

	"github.com/skillstate/skillstate/cmd/skillstate/internal/usage"
	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/secret"
	"github.com/skillstate/skillstate/internal/taskdir"
	"github.com/skillstate/skillstate/runtime/state"
	"github.com/skillstate/skillstate/runtime/task"
)

const version = 2

// Source is where a report comes from.
type Source struct {
	Task  *task.Task
	Dir   taskdir.Task
	Store *state.Store
	// Secrets masks all that a person or a model wrote. That comes before any format, which may shorten a credential past knowing.
	Secrets *secret.Finder
	// Warnings are those of finding the spec.
	Warnings []string
}

// Report is a task at one moment.
type Report struct {
	Version int `json:"version"`
	task.Info
	// State is nil if it cannot be read.
	State *ojson.Object `json:"state"`
	// Tokens has the totals, and is nil if there are none.
	Tokens *usage.Usage `json:"tokens"`
	// Points are in the order of their requests.
	Points []usage.Point `json:"points"`
	// FirstRevision is where the present work began. Earlier ones belong to work that it replaced.
	FirstRevision int `json:"firstRevision"`
	// Revisions has the newest first.
	Revisions []Revision `json:"revisions"`
	Warnings  []string   `json:"warnings"`

	isUsageUnreadable bool
}

// Revision is a [state.Revision] whose values stay parsed.
type Revision struct {
	Number  int           `json:"revision"`
	Time    time.Time     `json:"time"`
	Surface string        `json:"surface"`
	Session string        `json:"session,omitempty"`
	Changes state.Changes `json:"changes"`
	Patch   *ojson.Object `json:"patch,omitempty"`
	Note    string        `json:"note,omitempty"`
	State   *ojson.Object `json:"state"`
}

// Every asks [Source.Read] for all the revisions that are kept.
const Every = math.MaxInt

// Read gathers the report, with at most that many revisions. A part that cannot be read becomes a warning.
func (s Source) Read(revisions int) *Report {
	r := &Report{
		Version: version, Info: s.Task.Info().Masked(s.Secrets.Mask), FirstRevision: s.Dir.FirstRevision(),
		Points: []usage.Point{}, Revisions: []Revision{}, Warnings: append([]string{}, s.Warnings...),
	}
	text, err := s.Store.Read()
	if err == nil {
		r.State, err = ojson.ParseObject(text)
		r.State = s.Secrets.MaskJSON(r.State).(*ojson.Object)
	}
	if err != nil {
		r.Warnings = append(r.Warnings, s.Secrets.Mask(err.Error()))
	}
	if r.Tokens, err = usage.Read(s.Dir); err != nil {
		r.Warnings, r.isUsageUnreadable = append(r.Warnings, err.Error()), true
	} else if r.Tokens != nil {
		r.Points, r.Tokens.Points = append(r.Points, r.Tokens.Points...), nil
	}
	for revision := range s.Revisions() {
		if revision.Number < r.FirstRevision {
			break
		}
		if r.Revisions = append(r.Revisions, revision); len(r.Revisions) == revisions {
			break
		}
	}
	return r
}

// Revisions yields those that are kept, of earlier work too, newest first.
func (s Source) Revisions() iter.Seq[Revision] {
	return func(yield func(Revision) bool) {
		for entry := range s.Dir.Log("").All() {
			entry := s.Secrets.MaskJSON(entry).(*ojson.Object)
			text := func(name string) string { return ojson.As[string](entry, name) }
			object := func(name string) *ojson.Object { return ojson.As[*ojson.Object](entry, name) }
			fields := func(how string) []string { return append([]string{}, ojson.Strings(object("changes").Get(how))...) }
			at, _ := time.Parse(time.RFC3339, text("time"))
			if !yield(Revision{
				Number: int(ojson.As[float64](entry, "revision")), Time: at, Surface: text("surface"), Session: text("session"),
				Changes: state.Changes{Added: fields("added"), Updated: fields("updated"), Deleted: fields("deleted")},
				Patch:   object("patch"), Note: text("note"), State: object("state"),
			}) {
				return
			}
		}
	}
}
