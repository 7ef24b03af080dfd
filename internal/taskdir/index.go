package taskdir

import (
	"slices"

	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/plain"
)

const (
	indexName    = "tasks.json"
	indexedTasks = 50
	aboutChars   = 100
)

// Index puts the task first among the open tasks that hooks tell of.
func (t Task) Index(objective string) error {
	return t.replaceEntry(ojson.NewObject("name", t.Name, "about", plain.Line(objective, aboutChars)))
}

// Unindex takes the task out of them.
func (t Task) Unindex() error { return t.replaceEntry() }

func (t Task) replaceEntry(first ...any) error {
	if t.Name == Main { // Every session begins there.
		return nil
	}
	return t.Folder.WithLock(indexName, func(lock disk.Lock) error {
		index := readObject(t.Folder, indexName)
		open := append(first, slices.DeleteFunc(ojson.As[[]any](index, "open"), func(item any) bool {
			entry, ok := item.(*ojson.Object)
			return !ok || entry.Get("name") == t.Name
		})...)
		index.Set("version", 1.0)
		index.Set("open", open[:min(len(open), indexedTasks)])
		return t.Folder.Write(indexName, []byte(ojson.Compact(index)+"\n"), disk.Options{Lock: lock})
	})
}
