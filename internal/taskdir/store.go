package taskdir

import (
	"iter"

	"github.com/skillstate/skillstate/internal/ojson"
)

// Store is what package task needs of a state.Store beyond its public methods.
type Store interface {
	// MoveTo makes the store of a state in main that of the same state in task, written by session.
	MoveTo(task Task, skill, session string)
	// Finish completes the state's work. keptAs names the copy that is made of main.
	Finish(result string) (keptAs string, err error)
	// Restart keeps the task, calls between, and then begins new work from initial.
	Restart(initial *ojson.Object, surface string, between func() error) (keptAs string, err error)
	// Saved returns the state of a revision or a checkpoint, as Rollback would choose it.
	Saved(target string) (id string, state *ojson.Object, err error)
	// Log yields the revisions that can be read, newest first, and reads each only when it is asked for.
	Log() iter.Seq[*ojson.Object]
}

// Internals returns that side of a *state.Store. Package state sets it, so that none of
// this joins its public API.
var Internals func(store any) Store
