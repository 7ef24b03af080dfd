package taskreport

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skillstate/skillstate/internal/store"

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

// history has the newest first.
func (r *Report) history() (steps []step) {
	previous := Revision{store.Revision{Number: -1}}
	for stored := range r.source.Stored.Forward(0) {
		s := step{Revision: r.source.Masked(stored), Before: Gone(previous.Number+1, stored.Number-1)}
		if steps == nil {
			s.Lines = outline.Of(s.State)
			s.Rest = fmt.Sprintf("skillstate state show --task %s %d", r.Name, s.Number)
		} else {
			s.Lines = outline.Changes(outline.Compare(previous.State, s.State))
			s.Rest = fmt.Sprintf("skillstate state diff --task %s %d %d", r.Name, previous.Number, s.Number)
		}
		var isWhole bool
		if s.Lines, isWhole = outline.Abridge(s.Lines, revisionChars); isWhole {
			s.Rest = ""
		}
		previous, s.State, s.Patch, s.Lines = s.Revision, nil, nil, detached(s.Lines)
		steps = append(steps, s)
	}
	slices.Reverse(steps)
	return steps
}

// detached copies lines, which would otherwise keep the whole of each state in memory.
func detached(lines []outline.Line) (copies []outline.Line) {
	for _, line := range lines {
		line.Text = strings.Clone(line.Text)
		copies = append(copies, line)
	}
	return copies
}
