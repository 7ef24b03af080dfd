// Package taskdir knows the files that make a folder a task: its record, its line in
// the index, and who holds it. docs/reference/storage.md has their formats, which the scripts share.
//
// Packages state and task both build on it. Start with [Task].
package taskdir

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"time"

	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/plain"
)

// Main is the task that lies in the state folder itself.
const Main = "main"

// Names in a task's folder, and Parent, which holds the folders of all but main.
const (
	RecordName = "task.json"
	MetaName   = ".session-meta.json"
	DomainName = "domain.json"
	SkillName  = "skill.json"
	UsageName  = "usage.json"
	Parent     = "tasks/"
)

const maxName = 64

// Task is where a task's files are. It need not exist.
type Task struct {
	// Folder is the project's state folder.
	Folder disk.Folder
	Name   string
}

// In is the task of that name in the state folder dir.
func In(dir, name string) Task { return Task{disk.State(dir), name} }

// File is the name in Folder of one of the task's files.
func (t Task) File(name string) string {
	if t.Name == Main {
		return name
	}
	return Parent + t.Name + "/" + name
}

// Exists reports whether the task is main or has a record.
func (t Task) Exists() bool { return t.Name == Main || t.Has(RecordName) }

// Has reports whether the task has a plain file of that name.
func (t Task) Has(name string) bool {
	info, err := t.Folder.Stat(t.File(name))
	return err == nil && info.Mode().IsRegular()
}

// HasSkill reports whether the task is of a stateful skill, which main never is.
// A link or a folder in the place of its copy counts, so that reading it fails.
func (t Task) HasSkill() bool {
	if t.Name == Main {
		return false
	}
	_, err := t.Folder.Stat(t.File(SkillName))
	return err == nil
}

// isFree reports whether nothing at all lies in the place of the task's folder.
func (t Task) isFree() (bool, error) {
	_, err := t.Folder.Stat(Parent + t.Name)
	if errors.Is(err, fs.ErrNotExist) {
		return true, nil
	}
	return false, err
}

// FreeName is the first of stem-1, stem-2 and so on that is free in a state folder.
func FreeName(folder disk.Folder, stem string) (string, error) {
	for n := 1; ; n++ {
		name := numbered(stem, n)
		if free, err := (Task{folder, name}).isFree(); free || err != nil {
			return name, err
		}
	}
}

func numbered(stem string, n int) string {
	suffix := fmt.Sprint("-", n)
	return stem[:min(len(stem), maxName-len(suffix))] + suffix
}

// WithLock holds the lock of the task's state, which guards its record too.
func (t Task) WithLock(action func(disk.Lock) error) error {
	return t.Folder.WithLock(t.File(disk.StateName), action)
}

// Read returns a file that only keeps books, so one that is missing or damaged counts as empty.
func (t Task) Read(name string) *ojson.Object { return readObject(t.Folder, t.File(name)) }

// Write replaces such a file.
func (t Task) Write(name string, value *ojson.Object, lock disk.Lock) error {
	return t.Folder.Write(t.File(name), []byte(ojson.Compact(value)+"\n"), disk.Options{Lock: lock})
}

func readObject(folder disk.Folder, name string) *ojson.Object {
	text, _ := folder.Read(name)
	if object, err := ojson.ParseObject(text); err == nil {
		return object
	}
	return ojson.NewObject()
}

// Time spells a time as JavaScript does.
func Time(at time.Time) string { return at.UTC().Format("2006-01-02T15:04:05.000Z") }

// Now is the present, spelt so.
func Now() string { return Time(time.Now()) }

var (
	taskName   = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]*$`)
	deviceName = regexp.MustCompile(`^(?:con|prn|aux|nul|(?:com|lpt)\d)$`)
	agentID    = regexp.MustCompile(`^\w[\w-]*$`)
	notInName  = regexp.MustCompile(`[^A-Za-z0-9_-]+`)
)

// IsName reports whether name may name a task.
func IsName(name string) bool {
	return len(name) <= maxName && taskName.MatchString(name) && !deviceName.MatchString(name)
}

// CheckName refuses what [IsName] does not take, and suggests a name that is near.
func CheckName(name string) error {
	if IsName(name) {
		return nil
	}
	example := strings.TrimLeft(strings.ToLower(CleanName(name)), "_-")
	if !IsName(example) {
		example = "fix-css"
	}
	return fmt.Errorf(`%q is not a task's name; use up to %d lower-case letters, digits, "_" and "-", such as %q`, plain.Shorten(name, 200), maxName, example)
}

// CleanName makes an id or a label into a name that cannot leave its folder.
func CleanName(name string) string {
	name = strings.Trim(notInName.ReplaceAllString(name, "-"), "-")
	return name[:min(len(name), maxName)]
}

// CheckAgent checks the id of a sub-state. Were an id cleaned instead, two could name one sub-state.
func CheckAgent(agent string) error {
	if agent != "" && (len(agent) > maxName || !agentID.MatchString(agent)) {
		return fmt.Errorf(`%q is not an agent id; use up to %d letters, digits, "_" and "-", such as %q`, plain.Shorten(agent, 200), maxName, cmp.Or(CleanName(agent), "reviewer"))
	}
	return nil
}

// AgentPrefix begins the names of a sub-state's files, in its task.
func AgentPrefix(id string) string {
	if id == "" {
		return ""
	}
	return "agents/" + id + "/"
}
