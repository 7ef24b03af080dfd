package state

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/skillstate/skillstate/internal/ojson"
)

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

// Revisions returns the revisions that can be restored, newest first. Each has its whole
// state, so for a long log [Store.StateAt] needs far less memory.
func (s *Store) Revisions() (all []Revision) {
	st, err := s.open()
	if err != nil {
		return nil
	}
	for r := range st.Forward(0) {
		revision := Revision{Number: r.Number, Time: r.Time.Parsed(), Surface: r.Surface, Changes: Changes(r.Changes), Note: r.Note, State: []byte(ojson.Compact(r.State)), Session: r.Session}
		if r.Patch != nil {
			revision.Patch = []byte(ojson.Compact(r.Patch))
		}
		all = append(all, revision)
	}
	slices.Reverse(all)
	return all
}
