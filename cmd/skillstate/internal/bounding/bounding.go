// Package bounding turns bounded history on and off. It writes the switch that the
// plugins obey, and reads what they record of each bounded session; templates/js/cuts has the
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

	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/taskdir"
	"github.com/skillstate/skillstate/runtime/state"
	"github.com/skillstate/skillstate/runtime/task"
	"github.com/skillstate/skillstate/specs"
)

// setting is a task's bounded.json.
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

// Control is a task's switch, and the spec in force there.
type Control struct {
	Project state.Project
	Task    *task.Task
	Spec    *specs.Spec
}

const settingName = "bounded.json"

func (c Control) dir() taskdir.Task { return taskdir.In(c.Project.Dir, c.Task.Name()) }

func (c Control) read() setting {
	var s setting
	c.dir().Folder.ReadRecord(c.dir().File(settingName), &s)
	if s.Active = s.Active && s.Started > 0; c.Spec.Bounded {
		s.Active = !s.Paused
	}
	return s
}

func (c Control) change(edit func(*setting)) error {
	dir := c.dir()
	if err := dir.Ensure(c.Spec.ID); err != nil {
		return err
	}
	return dir.Folder.WithLock(dir.File(settingName), func(lock disk.Lock) error {
		s := c.read()
		s.Serial++
		edit(&s)
		// The scripts keep members of their own in the file.
		saved := dir.Read(settingName)
		ours, err := ojson.From(s)
		if err != nil {
			return err
		}
		for name, value := range ours.(*ojson.Object).All() {
			saved.Set(name, value)
		}
		return dir.Write(settingName, saved, lock)
	})
}

// Started is what a start did.
type Started struct {
	Spec *specs.Spec
	// Replaced is true if the state began anew. The old one is then the checkpoint
	// Checkpoint, and the task KeptAs, unless there was nothing to keep.
	Replaced           bool
	Checkpoint, KeptAs string
}

// Start bounds the next session that prompts, under the domain that name gives, or
// the task's spec, which for main is the project's. Another domain than the present one
// begins from its initial state.
func (c Control) Start(name string) (Started, error) {
	spec, err := c.findDomain(name)
	if err != nil {
		return Started{}, err
	}
	store, err := c.Task.Store(c.Spec, "")
	if err != nil {
		return Started{}, err
	}
	started := Started{Spec: spec, Replaced: name != "" && !sameDomain(spec, c.Spec) && store.Exists()}
	if started.Replaced {
		checkpoint, err := store.Checkpoint("before-" + spec.ID)
		if err != nil {
			return Started{}, err
		}
		started.Checkpoint = checkpoint.ID
	}
	if started.Replaced || !store.Exists() {
		started.KeptAs, err = c.Task.Restart(c.Spec, spec, "cli")
	} else {
		err = c.Task.SetDomain(spec)
	}
	if err != nil {
		return Started{}, err
	}
	return started, c.change(func(s *setting) {
		*s = setting{Active: true, Source: cmp.Or(name, c.defaultSource()), Serial: s.Serial, Started: s.Serial}
	})
}

// defaultSource says where the task's spec is from, when no domain was named.
func (c Control) defaultSource() string {
	if c.dir().HasSkill() {
		return "skill " + c.Task.Info().Skill
	}
	return specs.FileName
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

func (c Control) findDomain(name string) (*specs.Spec, error) {
	if name == "" && c.Task.Name() != task.Main {
		return c.Spec, nil // The spec that came with an imported task may be nowhere else.
	}
	if skill, _ := c.Task.SkillSpec(); skill != nil && name == skill.ID {
		return skill, nil
	}
	own, err := c.Project.OwnSpec()
	if err != nil {
		return nil, err
	}
	file := filepath.Join(c.Project.Root, "domains", name+".json")
	_, err = os.Stat(file)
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

// Reset returns to the initial state at step 0, with no objective. The old work is
// kept as the task keptAs, if there was any.
func (c Control) Reset() (keptAs string, err error) {
	if keptAs, err = c.Task.Restart(c.Spec, nil, "cli"); err != nil {
		return keptAs, err
	}
	return keptAs, c.change(func(s *setting) { s.Reset = s.Serial })
}
