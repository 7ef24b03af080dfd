package usage

import (
	"errors"
	"io/fs"

	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/taskdir"
)

// Add counts requests that no host made. They get no points.
// A file that is damaged or newer is left as it is.
func Add(task taskdir.Task, spent Tokens) error {
	name := task.File(taskdir.UsageName)
	return task.Folder.WithLock(name, func(lock disk.Lock) error {
		text, err := task.Folder.Read(name)
		if errors.Is(err, fs.ErrNotExist) {
			text = []byte(`{"version":2,"spent":{"requests":0,"input":0,"cacheRead":0,"cacheWrite":0,"output":0},"cuts":0,"droppedChars":0,"compactions":0,"points":[]}`)
		} else if err != nil {
			return err
		}
		if _, err := parse(name, text); err != nil {
			return err
		}
		file, err := taskdir.OpenUsage(text)
		if err != nil {
			return err
		}
		spent.addTo(ojson.As[*ojson.Object](file, "spent"))
		return task.Write(taskdir.UsageName, file, lock)
	})
}

func (t Tokens) addTo(totals *ojson.Object) {
	add := func(kind string, n int) { totals.Set(kind, ojson.As[float64](totals, kind)+float64(n)) }
	add("requests", t.Requests)
	add("input", t.Input)
	add("cacheRead", t.CacheRead)
	add("cacheWrite", t.CacheWrite)
	add("output", t.Output)
}
