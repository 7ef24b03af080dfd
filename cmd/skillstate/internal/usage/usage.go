// Package usage reads what the generated scripts have recorded of a task's requests, and adds those of `run`.
// docs/usage.md has the format. Start with [Read].
package usage

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/skillstate/skillstate/internal/taskdir"
	"github.com/skillstate/skillstate/specs"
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
	// Context is exact, and Uncut is an estimate of it with no cuts.
	Context int `json:"context"`
	Uncut   int `json:"uncut"`
	// Cuts and the host's Compactions are those since the point before.
	Cuts        int `json:"cuts,omitempty"`
	Compactions int `json:"compactions,omitempty"`
}

// Usage is what a task has spent.
type Usage struct {
	// Spent is what the hosts reported.
	Spent       Tokens `json:"spent"`
	Cuts        int    `json:"cuts"`
	Compactions int    `json:"compactions"`
	// Estimate is nil for a task that was never bounded.
	Estimate *Estimate `json:"estimate,omitempty"`
	Points   []Point   `json:"points,omitempty"`
}

// Estimate is the same work with no cuts.
type Estimate struct {
	Tokens
	// Compactions are those that the host would have made.
	Compactions int `json:"compactions"`
	// SpentCost and Cost weigh the tokens by the spec's prices, where plain input costs 1.
	SpentCost float64 `json:"spentCost"`
	Cost      float64 `json:"cost"`
	// Saving is negative if the cuts cost more than they saved.
	Saving float64 `json:"saving"`
}

// Read returns nil for a task of which no request is recorded.
func Read(task taskdir.Task, spec *specs.Spec) (*Usage, error) {
	name := task.UsageFile()
	text, err := task.Folder.Read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	file, err := parse(name, text)
	if err != nil || file.Spent.Requests == 0 {
		return nil, err
	}
	if e := file.Estimate; e != nil {
		prices := *cmp.Or(spec.Prices, specs.DefaultPrices())
		e.SpentCost, e.Cost = file.Spent.cost(prices), e.cost(prices)
		e.Saving = e.Cost - e.SpentCost
	}
	return file, nil
}

func parse(name string, text []byte) (*Usage, error) {
	var file struct {
		Version int `json:"version"`
		Usage
	}
	err := json.Unmarshal(text, &file)
	switch damage := cmp.Or(taskdir.CheckUsage(text), err); {
	case file.Version > taskdir.UsageVersion:
		return nil, fmt.Errorf("%s has version %d; upgrade skillstate to read it", name, file.Version)
	case damage != nil:
		return nil, fmt.Errorf("%s is damaged: %w; the next recording sets it aside", name, damage)
	}
	return &file.Usage, nil
}

func (t Tokens) cost(prices specs.Prices) float64 {
	return float64(t.Input) + prices.Read*float64(t.CacheRead) + prices.Write*float64(t.CacheWrite) + prices.Output*float64(t.Output)
}
