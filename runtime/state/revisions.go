package state

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"
	"time"

	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/taskdir"
)

const keptRevisions = 200

// Revision is one recorded state, and how it came about.
type Revision struct {
	Number int       `json:"revision"`
	Time   time.Time `json:"time"`
	// Surface is the writer, such as "mcp" or "cli". "initial" is the state before
	// the first write, and "external" a change made outside the write path.
	Surface string  `json:"surface"`
	Changes Changes `json:"changes"`
	// Patch is the patch, for a revision that had one; the others may have a Note.
	Patch json.RawMessage `json:"patch,omitempty"`
	Note  string          `json:"note,omitempty"`
	State json.RawMessage `json:"state"`
	// Session is the one that wrote it, if that is known.
	Session string `json:"session,omitempty"`
}

// record is a revision as it is written.
type record struct {
	Number  int           `json:"revision"`
	Time    string        `json:"time"`
	Surface string        `json:"surface"`
	Session string        `json:"session,omitempty"`
	Patch   *ojson.Object `json:"patch,omitempty"`
	Note    string        `json:"note,omitempty"`
	Changes Changes       `json:"changes"`
	State   *ojson.Object `json:"state"`
	// isNewWork is true if the revision begins new work in its task.
	isNewWork bool
}

func (s *Store) writeRecord(name string, value any, lock held) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	return s.records.Write(name, []byte(text.String()), disk.Options{Lock: lock.records})
}

func (s *Store) log() taskdir.Log { return taskdir.Log{Folder: s.records, Prefix: s.prefix} }

// Revisions returns the revisions that can be restored, newest first.
func (s *Store) Revisions() []Revision {
	var revisions []Revision
	for entry := range s.log().All() {
		var revision Revision
		if json.Unmarshal([]byte(ojson.Compact(entry)), &revision) == nil {
			revisions = append(revisions, revision)
		}
	}
	return revisions
}

// savedState reads the state of a revision or a checkpoint; nil if it is damaged.
func (s *Store) savedState(name string) *ojson.Object {
	text, _ := s.records.Read(name)
	saved, _ := ojson.ParseObject(text)
	return s.rules.declared.rename(ojson.As[*ojson.Object](saved, "state"))
}

func (s *Store) addRevision(entry record, lock held) error {
	entry.Time = taskdir.Now()
	if err := s.writeRecord(s.log().File(entry.Number), entry, lock); err != nil {
		return err
	}
	if entry.Number >= keptRevisions {
		_ = s.records.Remove(s.log().File(entry.Number - keptRevisions))
	}
	return nil
}

// commit writes a state and records it. before is nil if the file could not be read.
func (s *Store) commit(before, after *ojson.Object, entry record, meta *ojson.Object, lock held) (Result, error) {
	if err := s.ensureTask(); err != nil {
		return Result{}, err
	}
	var last *ojson.Object
	if numbers := s.log().Numbers(); numbers != nil {
		entry.Number, last = numbers[0]+1, s.savedState(s.log().File(numbers[0]))
	}
	if before == nil {
		before = last
	} else if last == nil || !ojson.Equal(before, last) {
		// The first state, an edit by hand, or the work of a writer that died before recording it.
		found := record{Number: entry.Number, Surface: "external", Changes: changesOf(last, before), State: before}
		if found.Number == 0 {
			found.Surface = "initial"
		}
		if err := s.addRevision(found, lock); err != nil {
			return Result{}, err
		}
		entry.Number++
	}
	if err := lock.writeState(envelope(after)); err != nil {
		return Result{}, err
	}

	entry.Changes, entry.State, entry.Session = changesOf(before, after), after, s.session
	result := Result{entry.Number, entry.Changes, []string{}, []byte(ojson.Compact(after))}
	err := s.addRevision(entry, lock)
	if err == nil {
		err = s.openTask(entry, meta, lock)
	}
	if !meta.Has("startedAt") {
		meta.Set("startedAt", taskdir.Now())
	}
	meta.Set("status", "running")
	meta.Set("lastActivityAt", taskdir.Now())
	meta.Delete("finishedAt")
	meta.Delete("finishedBy")
	meta.Delete("result")
	if s.session != "" {
		taskdir.NoteWriter(meta, s.session, entry.Number)
	}
	// The meta is written in any case: while it says finished, the next patch could begin anew over this one.
	if err := cmp.Or(err, s.writeRecord(s.metaName(), meta, lock)); err != nil { // Reporting a failure now would make the caller send the patch again.
		reason := regexp.MustCompile(`;[^;]*\(nothing was changed\)$`).ReplaceAllString(err.Error(), "")
		result.Warnings = []string{"the state was written, but its revision was not: " + reason}
	}
	return result, nil
}
