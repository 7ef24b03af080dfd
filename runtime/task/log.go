package task

import (
	"encoding/json"

	"github.com/skillstate/skillstate/runtime/state"
)

// Log is [state.Store.Revisions].
func Log(store *state.Store) []state.Revision { return store.Revisions() }

// StateAt is [state.Store.StateAt].
func StateAt(store *state.Store, target string) (id string, saved json.RawMessage, err error) {
	return store.StateAt(target)
}
