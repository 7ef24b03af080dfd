package taskdir

import (
	"cmp"
	"slices"
	"time"

	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/internal/ojson"
)

const (
	keptWriters = 20
	idleAfter   = time.Hour
)

// SessionFile names a session's record in a folder such as "bindings".
func SessionFile(folder, session string) string {
	return folder + "/" + cmp.Or(CleanName(session), "unnamed") + ".json"
}

// NoteWriter records in a state's meta that session has just written a revision.
func NoteWriter(meta *ojson.Object, session string, revision int) {
	writers := ojson.As[*ojson.Object](meta, "writers").Copy()
	writers.Delete(session)
	others := slices.Clone(writers.Keys())
	slices.SortStableFunc(others, func(a, b string) int { return wroteAt(writers, a).Compare(wroteAt(writers, b)) })
	for _, oldest := range others[:max(0, len(others)+1-keptWriters)] {
		writers.Delete(oldest)
	}
	writers.Set(session, ojson.NewObject("time", Now(), "revision", float64(revision)))
	meta.Set("writers", writers)
}

// NoteFinisher records in a state's meta who has finished it, which ends that session's hold.
func NoteFinisher(meta *ojson.Object, session string) {
	if meta.Delete("finishedBy"); session == "" {
		return
	}
	meta.Set("finishedBy", session)
	if writers := ojson.As[*ojson.Object](meta, "writers"); writers != nil {
		writers.Delete(session)
	}
}

func wroteAt(writers *ojson.Object, session string) time.Time {
	at, _ := time.Parse(time.RFC3339, ojson.As[string](ojson.As[*ojson.Object](writers, session), "time"))
	return at
}

// Sessions tells which sessions of a state folder are open. It reads each one's files once.
type Sessions struct {
	Folder disk.Folder
	seen   map[string]session
}

type session struct {
	isRunning bool
	activeAt  time.Time
}

// Holders lists the open sessions, other than except, that have written the state whose meta this is.
func (s *Sessions) Holders(meta *ojson.Object, except string) []string {
	writers := ojson.As[*ojson.Object](meta, "writers")
	return slices.DeleteFunc(slices.Clone(writers.Keys()), func(id string) bool {
		found := s.find(id)
		return id == except || !found.isRunning || min(time.Since(found.activeAt), time.Since(wroteAt(writers, id))) >= idleAfter
	})
}

func (s *Sessions) find(id string) session {
	found, ok := s.seen[id]
	if ok {
		return found
	}
	file := SessionFile("sessions", id)
	if info, err := s.Folder.Stat(file); err == nil {
		record := readObject(s.Folder, file)
		server := ojson.As[*ojson.Object](record, "server")
		isCleared := record.Get("cleared") != nil && record.Get("cleared") != false
		found = session{!isCleared && disk.IsRunning(int(ojson.As[float64](server, "pid")), ojson.As[string](server, "space")), info.ModTime()}
	}
	if s.seen == nil {
		s.seen = map[string]session{}
	}
	s.seen[id] = found
	return found
}
