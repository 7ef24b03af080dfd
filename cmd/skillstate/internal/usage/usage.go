// Package usage reads what the generated scripts have recorded of a task's requests, and adds those of `run`.
// docs/reference/storage.md has the format. Start with [Read].
package usage

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/skillstate/skillstate/internal/migrate"

	"github.com/skillstate/skillstate/internal/ojson"

	"github.com/skillstate/skillstate/internal/store"
)

// Tokens are the sums over some requests. Input leaves out what was read from the cache or written to it.
type Tokens struct {
	Requests   int `json:"requests"`
	Input      int `json:"input"`
	CacheRead  int `json:"cacheRead"`
	CacheWrite int `json:"cacheWrite"`
	Output     int `json:"output"`
}

// Point is the context of one request of a main agent. A long task keeps only some.
type Point struct {
	// Request counts the task's requests, from 1.
	Request int       `json:"request"`
	Time    time.Time `json:"time"`
	Session string    `json:"session"`
	Context int       `json:"context"`
	// Cuts and the host's Compactions are those since the point before.
	Cuts        int `json:"cuts,omitempty"`
	Compactions int `json:"compactions,omitempty"`
}

// Usage is what a task has spent.
type Usage struct {
	// Spent is what the hosts reported.
	Spent Tokens `json:"spent"`
	Cuts  int    `json:"cuts"`
	// DroppedChars is the size of the history that the cuts took out. It is nil if that was not measured for them all.
	DroppedChars *int `json:"droppedChars,omitempty"`
	Compactions  int  `json:"compactions"`
	// Context is nil if there are no points.
	Context *Context `json:"context,omitempty"`
	// Points are in the order of their requests.
	Points []Point `json:"points,omitempty"`
}

// Context is the size of a main agent's prompt, in tokens.
type Context struct {
	Last    int `json:"last"`
	Largest int `json:"largest"`
}

// Read returns nil for a task of which no request is recorded.
func Read(task *store.State) (*Usage, error) {
	text, err := task.Usage()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	file, err := parse(task, text)
	if err != nil || file.Spent.Requests == 0 {
		return nil, err
	}
	if file.Cuts == 0 {
		file.DroppedChars = new(0)
	}
	slices.SortStableFunc(file.Points, func(a, b Point) int { return cmp.Compare(a.Request, b.Request) })
	var context Context
	for _, point := range file.Points {
		context = Context{Last: point.Context, Largest: max(context.Largest, point.Context)}
		file.Context = &context
	}
	return file, nil
}

func parse(task *store.State, text []byte) (*Usage, error) {
	name := task.Store.Path(store.TaskFile(task.Task.ID, store.UsageName))
	var file struct {
		Version int `json:"version"`
		Usage
	}
	err := json.Unmarshal(text, &file)
	switch damage := cmp.Or(store.CheckUsage(text), err); {
	case file.Version > store.UsageVersion:
		return nil, fmt.Errorf("%s has version %d; upgrade skillstate to read it", name, file.Version)
	case damage != nil:
		return nil, fmt.Errorf("%s is damaged: %w; the next recording sets it aside", name, damage)
	}
	return &file.Usage, nil
}

// Add counts requests that no host made. They get no points.
// A file that is damaged or newer is left as it is.
func Add(task *store.State, spent Tokens) error {
	text, err := task.Usage()
	if errors.Is(err, fs.ErrNotExist) {
		text = []byte(`{"version":2,"spent":{"requests":0,"input":0,"cacheRead":0,"cacheWrite":0,"output":0},"cuts":0,"droppedChars":0,"compactions":0,"points":[]}`)
	} else if err != nil {
		return err
	}
	if _, err := parse(task, text); err != nil {
		return err
	}
	file, err := ojson.ParseObject(text)
	if err == nil {
		spent.addTo(ojson.As[*ojson.Object](file, "spent"))
		task.PutUsage(migrate.Usage(file))
	}
	return err
}

func (t Tokens) addTo(totals *ojson.Object) {
	add := func(kind string, n int) { totals.Set(kind, ojson.As[float64](totals, kind)+float64(n)) }
	add("requests", t.Requests)
	add("input", t.Input)
	add("cacheRead", t.CacheRead)
	add("cacheWrite", t.CacheWrite)
	add("output", t.Output)
}
