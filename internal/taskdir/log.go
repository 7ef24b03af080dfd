package taskdir

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/internal/ojson"
)

// Log is the revisions of the state whose files in Folder begin with Prefix.
type Log struct {
	Folder disk.Folder
	Prefix string
}

// Log is that of the task's state, or with an agent id of that sub-state.
func (t Task) Log(agent string) Log { return Log{t.Folder, t.File(AgentPrefix(agent))} }

// File is the name in Folder of a revision.
func (l Log) File(number int) string { return l.Prefix + "revisions/" + strconv.Itoa(number) + ".json" }

// Numbers lists the newest first.
func (l Log) Numbers() (numbers []int) {
	names, _ := l.Folder.Names(l.Prefix + "revisions/")
	for _, name := range names {
		if number, err := strconv.Atoi(strings.TrimSuffix(name, ".json")); err == nil && number >= 0 {
			numbers = append(numbers, number)
		}
	}
	slices.SortFunc(numbers, func(a, b int) int { return b - a })
	return numbers
}

// All yields the revisions that can be read, newest first, and reads each only when it is asked for.
func (l Log) All() iter.Seq[*ojson.Object] {
	return func(yield func(*ojson.Object) bool) {
		for _, number := range l.Numbers() {
			if entry := readObject(l.Folder, l.File(number)); ojson.As[*ojson.Object](entry, "state") != nil && !yield(entry) {
				return
			}
		}
	}
}

// FirstRevision is where the task's present work began.
func (t Task) FirstRevision() int { return int(ojson.As[float64](t.Read(RecordName), "firstRevision")) }
