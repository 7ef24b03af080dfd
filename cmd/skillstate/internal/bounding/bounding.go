// Package bounding turns bounded history on and off. It writes the switch that the
// plugins obey, and reads what they record of each bounded session; templates/js/bounded has the
// other side.
package bounding

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillstate/skillstate/cmd/skillstate/internal/wiring"
	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/runtime/state"
	"github.com/skillstate/skillstate/specs"
)

// setting is .skillstate/bounded.json.
type setting struct {
	Active bool `json:"active"`
	// Paused is true after a stop, although the spec bounds every session.
	Paused bool `json:"paused"`
	// Session is nil until the next session prompts. Previous is the one whose bounding a resume takes over.
	Session  *string `json:"session"`
	Previous *string `json:"previous"`
	Source   string  `json:"source,omitempty"`
	// Serial counts the commands. The other two hold its value at the latest start and reset.
	Serial  int `json:"serial"`
	Started int `json:"started"`
	Reset   int `json:"reset"`
}

// Control is a project's switch, and the spec in force there.
type Control struct {
	Project state.Project
	Spec    *specs.Spec
}

const settingName = "bounded.json"

func (c Control) folder() disk.Folder { return disk.State(c.Project.Dir) }

func (c Control) read() setting {
	var s setting
	c.folder().ReadRecord(settingName, &s)
	if s.Active = s.Active && s.Started > 0; c.Spec.Bounded {
		s.Active = !s.Paused
	}
	return s
}

func (c Control) change(edit func(*setting)) error {
	return c.folder().WithLock(settingName, func(lock disk.Lock) error {
		s := c.read()
		s.Serial++
		edit(&s)
		// The file may have members that another release wrote.
		saved := ojson.NewObject()
		c.folder().ReadRecord(settingName, saved)
		ours, err := ojson.From(s)
		if err != nil {
			return err
		}
		for name, value := range ours.(*ojson.Object).All() {
			saved.Set(name, value)
		}
		return c.folder().Write(settingName, []byte(ojson.Compact(saved)+"\n"), disk.Options{Lock: lock})
	})
}

// Start bounds the next session that prompts, under the domain that name gives, or
// the project's spec. Another domain than the present one begins from its initial
// state; saved is then the checkpoint of the old one.
func (c Control) Start(name string) (spec *specs.Spec, saved string, err error) {
	own, err := c.Project.OwnSpec()
	if err != nil {
		return nil, "", err
	}
	if spec, err = c.findDomain(own, name); err != nil {
		return nil, "", err
	}
	store, err := c.Project.Open(spec, "")
	if err != nil {
		return nil, "", err
	}
	another := name != "" && !sameDomain(spec, c.Spec)
	if another && store.Exists() {
		checkpoint, err := store.Checkpoint("before-" + spec.ID)
		if err != nil {
			return nil, "", err
		}
		saved = checkpoint.ID
	}
	recorded := spec
	if wiring.SameSpec(spec, own) {
		recorded = nil
	}
	if err := c.Project.SetDomain(recorded); err != nil {
		return nil, "", err
	}
	if another || !store.Exists() {
		if _, err := store.Reset("cli"); err != nil {
			return nil, "", err
		}
	}
	return spec, saved, c.change(func(s *setting) {
		*s = setting{Active: true, Source: cmp.Or(name, specs.FileName), Serial: s.Serial, Started: s.Serial}
	})
}

// sameDomain is true for two specs that differ only in their labels and settings.
func sameDomain(a, b *specs.Spec) bool {
	same := func(x, y []byte) bool {
		left, _ := ojson.Parse(x)
		right, _ := ojson.Parse(y)
		return ojson.Equal(left, right)
	}
	return a.Name == b.Name && same(a.Schema, b.Schema) && same(a.InitialState, b.InitialState)
}

// Domains lists the names that Start takes.
func (c Control) Domains() []string {
	names := specs.Builtins()
	entries, _ := os.ReadDir(filepath.Join(c.Project.Root, "domains"))
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".json"); ok {
			names = append(names, name)
		}
	}
	if own, err := c.Project.OwnSpec(); err == nil && !slices.Contains(names, own.ID) {
		names = append([]string{own.ID}, names...)
	}
	return names
}

func (c Control) findDomain(own *specs.Spec, name string) (*specs.Spec, error) {
	file := filepath.Join(c.Project.Root, "domains", name+".json")
	_, err := os.Stat(file)
	switch {
	case name == "" || name == own.ID || name == own.Name:
		return own, nil
	case strings.ContainsAny(name, `/\`) || strings.HasSuffix(name, ".json") || strings.HasPrefix(name, "@"):
		return specs.Load(name)
	case err == nil:
		return specs.Load(file)
	case slices.Contains(specs.Builtins(), name):
		return specs.Load("@" + name)
	}
	return nil, fmt.Errorf("unknown domain %q; choose from %s, or give a path", name, strings.Join(c.Domains(), ", "))
}

// Stop leaves history alone from now on.
func (c Control) Stop() error {
	return c.change(func(s *setting) { s.Active, s.Paused = false, c.Spec.Bounded })
}

// Resume hands the bounding to the next session that prompts.
func (c Control) Resume() error {
	if c.read().Started == 0 && !c.Spec.Bounded {
		return errors.New("there is nothing to resume; use `skillstate start`")
	}
	return c.change(func(s *setting) {
		if s.Active, s.Paused = true, false; s.Session != nil {
			s.Previous, s.Session = s.Session, nil
		}
	})
}

// Reset returns to the initial state at step 0, with no objective.
func (c Control) Reset() error {
	store, err := c.Project.Open(c.Spec, "")
	if err == nil {
		_, err = store.Reset("cli")
	}
	if err != nil {
		return err
	}
	return c.change(func(s *setting) { s.Reset = s.Serial })
}
