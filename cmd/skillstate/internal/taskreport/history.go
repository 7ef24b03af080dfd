package taskreport

import (
	"fmt"

	"github.com/skillstate/skillstate/cmd/skillstate/internal/outline"
)

// revisionChars is about the most that is shown of one revision, so that 200 of a large state stay readable.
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
func (r *Report) history() []step {
	steps := make([]step, len(r.Revisions))
	for i, revision := range r.Revisions {
		s := step{Revision: revision}
		if i+1 < len(r.Revisions) {
			previous := r.Revisions[i+1]
			s.Lines = outline.Changes(outline.Compare(previous.State, revision.State))
			s.Rest = fmt.Sprintf("skillstate state diff --task %s %d %d", r.Name, previous.Number, revision.Number)
			s.Before = Gone(previous.Number+1, revision.Number-1)
		} else {
			s.Lines = outline.Of(revision.State)
			s.Rest = fmt.Sprintf("skillstate state show --task %s %d", r.Name, revision.Number)
			s.Before = Gone(r.FirstRevision, revision.Number-1)
			if s.Before == "" && r.FirstRevision > 0 {
				s.Before = fmt.Sprintf("The revisions before %d belong to earlier work, and are left out.", r.FirstRevision)
			}
		}
		var isWhole bool
		if s.Lines, isWhole = outline.Abridge(s.Lines, revisionChars); isWhole {
			s.Rest = ""
		}
		steps[i] = s
	}
	return steps
}
