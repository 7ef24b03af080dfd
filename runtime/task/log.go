package task

import (
	"encoding/json"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/taskdir"
	"github.com/skillstate/skillstate/runtime/state"
)

// Revision is a revision, with the session that wrote it if that is known.
type Revision struct {
	state.Revision
	Session string `json:"session,omitempty"`
}

// Log returns the revisions of a store that can be restored, newest first.
func Log(store *state.Store) []Revision {
	var log []Revision
	for entry := range taskdir.Internals(store).Log() {
		var revision Revision
		if json.Unmarshal([]byte(ojson.Compact(entry)), &revision) == nil {
			log = append(log, revision)
		}
	}
	return log
}

// StateAt returns the state that [state.Store.Rollback] would restore for target, and
// the number of its revision or the id of its checkpoint. It changes nothing.
func StateAt(store *state.Store, target string) (id string, saved json.RawMessage, err error) {
	id, object, err := taskdir.Internals(store).Saved(target)
	if err != nil {
		return "", nil, err
	}
	return id, []byte(ojson.Compact(object)), nil
}
