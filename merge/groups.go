package merge

import (
	"bytes"
	"slices"

	"github.com/skillstate/skillstate/gen"
	"github.com/skillstate/skillstate/merge/hooks"
)

func hookOwner(a gen.Artifact) hooks.Owner {
	return func(command string) string {
		if match := a.Ours.FindStringSubmatch(command); match != nil {
			return match[1]
		}
		return ""
	}
}

func (s *planner) addHooks(a gen.Artifact, file *Change, record *fileRecord) (after []byte, wasThere bool, err error) {
	isOurs := hookOwner(a)
	after, undo, err := hooks.Add(file.After, a.Content, isOurs, decodeUndo[hooks.Undo](record.Undo))
	if err != nil || bytes.Equal(after, file.After) {
		return after, true, err
	}
	record.Undo = encodeUndo(undo)
	if bytes.Contains(file.After, []byte(".cjs")) {
		before, _ := hooks.List(file.After)
		wasThere = slices.ContainsFunc(before, func(h hooks.Handler) bool { return isOurs(h.Command) != "" })
	}
	if wasThere {
		s.warnOfMoves(a, file, after)
		if s.sawFormer {
			s.notef("%s: took over the npm predecessor's hook groups", file.Path)
		}
	}
	return after, wasThere, nil
}

func (s *planner) removeHooks(a gen.Artifact, file *Change, record *fileRecord) ([]byte, error) {
	after, err := hooks.Remove(file.After, hookOwner(a), decodeUndo[hooks.Undo](record.Undo))
	if err == nil {
		s.warnOfMoves(a, file, after)
	}
	return after, err
}

// warnOfMoves names the user's hooks that an edit costs their trust.
func (s *planner) warnOfMoves(a gen.Artifact, file *Change, edited []byte) {
	if !a.Positional {
		return
	}
	before, _ := hooks.List(file.After)
	after, _ := hooks.List(edited)
	stayed := make(map[hooks.Handler]bool, len(after))
	for _, handler := range after {
		stayed[handler] = true
	}
	for _, handler := range before {
		if !stayed[handler] && hookOwner(a)(handler.Command) == "" {
			s.warnf("%s: your %s hook %q changes position, so the host will ask you to trust it again", file.Path, handler.Event, handler.Command)
		}
	}
}
