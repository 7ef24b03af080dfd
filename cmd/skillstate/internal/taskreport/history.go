package taskreport

import (
	"fmt"

	"github.com/skillstate/skillstate/cmd/skillstate/internal/outline"
)

// revisionChars is about the most that is shown of one revision, so that those of a large state stay readable.
const revisionChars = 5000

const noRevisions = "There are no revisions yet."

// step is a revision as people are shown it.
type step struct {
	Revision
	// Lines has what changed, or for the oldest revision its whole state.
	Lines []outline.Line
	// Rest is the command that shows it all, if Lines is abridged.
	Rest string
	// Before tells of the revisions just before this one, if they are not shown.
	Before string
}

// history yields the newest first, with their places in that order. It holds two states at a time.
func (r *Report) history(yield func(int, step) bool) {
	var later *Revision
	index := 0
	for stored := range r.source.Stored.Backward() {
		revision := r.source.Masked(stored)
		if later != nil {
			lines := outline.Changes(outline.Compare(revision.State, later.State))
			rest := fmt.Sprintf("skillstate state diff --task %s %d %d", r.Name, revision.Number, later.Number)
			if !yield(index, newStep(*later, revision.Number, lines, rest)) {
				return
			}
			index++
		}
		later = &revision
	}
	if later != nil {
		yield(index, newStep(*later, -1, outline.Of(later.State), fmt.Sprintf("skillstate state show --task %s %d", r.Name, later.Number)))
	}
}

func newStep(revision Revision, previous int, lines []outline.Line, rest string) step {
	lines, isWhole := outline.Abridge(lines, revisionChars)
	if isWhole {
		rest = ""
	}
	return step{revision, lines, rest, Gone(previous+1, revision.Number-1)}
}

func (r *Report) revisionCount() int { return len(r.source.Stored.Numbers()) }
