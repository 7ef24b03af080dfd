package store

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"iter"
	"math/bits"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skillstate/skillstate/internal/ojson"
)

// wholeEvery bounds the changes that lie between a revision and the last whole state.
const wholeEvery = 1000

// Log is the revisions and the checkpoints of one state.
type Log struct {
	Store
	prefix string
}

// Log is that of a task's state, or with an agent id of that sub-state.
func (s Store) Log(id, agent string) Log {
	if agent != "" {
		return Log{s, TaskFile(id, "agents/"+agent+"/")}
	}
	return Log{s, TaskFile(id, "")}
}

// Agents lists a task's sub-states.
func (s Store) Agents(id string) ([]string, error) {
	names, err := s.Names(TaskFile(id, "agents/"))
	return slices.DeleteFunc(names, func(name string) bool { return CheckAgent(name) != nil }), err
}

// Changes names the top-level fields that differ between two states.
type Changes struct {
	Added   []string `json:"added"`
	Updated []string `json:"updated"`
	Deleted []string `json:"deleted"`
}

// ChangesOf compares two states.
func ChangesOf(before, after *ojson.Object) Changes {
	c := Changes{[]string{}, []string{}, []string{}}
	for key, value := range after.All() {
		if old, ok := before.Lookup(key); !ok {
			c.Added = append(c.Added, key)
		} else if !identical(old, value) && !ojson.Equal(old, value) {
			c.Updated = append(c.Updated, key)
		}
	}
	for _, key := range before.Keys() {
		if !after.Has(key) {
			c.Deleted = append(c.Deleted, key)
		}
	}
	return c
}

// All lists the fields, however they differ.
func (c Changes) All() []string { return slices.Concat(c.Added, c.Updated, c.Deleted) }

// Value is the JSON form. Unlike encoding/json, it keeps half of a surrogate pair in a name.
func (c Changes) Value() *ojson.Object {
	return ojson.NewObject("added", ojson.List(c.Added), "updated", ojson.List(c.Updated), "deleted", ojson.List(c.Deleted))
}

// Revision is one entry of a log. As it is stored, it has either State or Change.
type Revision struct {
	Number                 int
	Time                   Time
	Surface, Session, Note string
	Patch                  *ojson.Object
	Changes                Changes
	State, Change          *ojson.Object
}

// RevisionOf reads the JSON form.
func RevisionOf(file *ojson.Object) Revision {
	text := func(name string) string { return ojson.As[string](file, name) }
	object := func(name string) *ojson.Object { return ojson.As[*ojson.Object](file, name) }
	fields := func(how string) []string { return ojson.Strings(object("changes").Get(how)) }
	return Revision{
		Number: int(ojson.As[float64](file, "revision")), Time: Time(text("time")), Surface: text("surface"), Session: text("session"), Note: text("note"),
		Patch: object("patch"), Changes: Changes{fields("added"), fields("updated"), fields("deleted")}, State: object("state"), Change: object("change"),
	}
}

// Value is the JSON form.
func (r Revision) Value() *ojson.Object {
	file := ojson.NewObject("revision", float64(r.Number), "time", string(r.Time), "surface", r.Surface,
		"session", r.Session, "patch", r.Patch, "note", r.Note, "changes", r.Changes.Value(), "state", r.State, "change", r.Change)
	for _, name := range []string{"session", "patch", "note", "state", "change"} {
		if value := file.Get(name); value == "" || value == (*ojson.Object)(nil) {
			file.Delete(name)
		}
	}
	return file
}

// IsReadable is false of what [Log.Entry] gives for a damaged file.
func (r Revision) IsReadable() bool { return r.State != nil || r.Change != nil }

// Stream is the JSON form of a list of revisions.
func Stream(revisions iter.Seq[Revision]) ojson.Stream {
	return func(yield func(any) bool) {
		revisions(func(r Revision) bool { return yield(r.Value()) })
	}
}

// After gives a revision that has its State the form in which it is stored. before is nil if the log lacks the one before it.
func (r Revision) After(before *ojson.Object) Revision {
	if r.Change = nil; before != nil && r.Number%wholeEvery != 0 {
		r.State, r.Change = nil, Diff(before, r.State)
	}
	return r
}

// Follow is the reverse of [Revision.After]. Its State is nil if that cannot be known.
func (r Revision) Follow(before Revision) Revision {
	if r.State == nil && before.State != nil && before.Number == r.Number-1 {
		after, _ := Apply(before.State, r.Change)
		r.State, _ = after.(*ojson.Object)
	}
	r.Change = nil
	return r
}

func (l Log) revisionFile(number int) string {
	return l.prefix + "revisions/" + strconv.Itoa(number) + ".json"
}

// PutRevision writes a revision that is in its stored form.
func (l Log) PutRevision(r Revision) {
	l.PutMembers(l.revisionFile(r.Number), r.Value())
}

// Numbers lists the revisions, oldest first.
func (l Log) Numbers() (numbers []int) {
	stems, _ := l.stems(l.prefix + "revisions/")
	for _, stem := range stems {
		if number, err := strconv.Atoi(stem); err == nil && number >= 0 {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return numbers
}

// Entry reads a revision as it is stored. One that cannot be read has neither State nor Change.
func (l Log) Entry(number int) Revision {
	text, _ := l.Read(l.revisionFile(number))
	file, _ := ojson.ParseObject(text)
	r := RevisionOf(file)
	r.Number = number
	return r
}

// Forward yields the revisions from the number first on whose states can be known, oldest first.
func (l Log) Forward(first int) iter.Seq[Revision] {
	return func(yield func(Revision) bool) {
		var r Revision
		for _, number := range l.Numbers() {
			if number < first-first%wholeEvery {
				continue
			}
			if r = l.Entry(number).Follow(r); number >= first && r.State != nil && !yield(r) {
				return
			}
		}
	}
}

// At returns the state of a revision, or nil if it cannot be known.
func (l Log) At(number int) *ojson.Object {
	for r := range l.Forward(number) {
		if r.Number == number {
			return r.State
		}
		break
	}
	return nil
}

// Backward is [Log.Forward] in reverse.
func (l Log) Backward() iter.Seq[Revision] {
	return func(yield func(Revision) bool) {
		for numbers := l.Numbers(); len(numbers) > 0; {
			last := numbers[len(numbers)-1]
			start, _ := slices.BinarySearch(numbers, last-last%wholeEvery)
			if !l.reverse(Revision{}, numbers[start:], yield) {
				return
			}
			numbers = numbers[:start]
		}
	}
}

// reverse yields the revisions that follow before, last first. Changes lead only forward, and all the states
// might not fit in memory. So it plays them once and keeps ten, and then does the same from each of those.
func (l Log) reverse(before Revision, numbers []int, yield func(Revision) bool) bool {
	if len(numbers) == 1 {
		r := l.Entry(numbers[0]).Follow(before)
		return r.State == nil || yield(r)
	}
	parts := slices.Collect(slices.Chunk(numbers, (len(numbers)+9)/10))
	starts := []Revision{before}
	for _, part := range parts[:len(parts)-1] {
		for _, number := range part {
			before = l.Entry(number).Follow(before)
		}
		starts = append(starts, Revision{Number: before.Number, State: before.State})
	}
	for i, part := range slices.Backward(parts) {
		if !l.reverse(starts[i], part, yield) {
			return false
		}
	}
	return true
}

// Checkpoint is a state that was saved under a label.
type Checkpoint struct {
	ID, Label string
	Seq       int
	CreatedAt Time
	State     *ojson.Object
}

// Value is the JSON form.
func (c Checkpoint) Value() *ojson.Object {
	return ojson.NewObject("checkpointId", c.ID, "seq", float64(c.Seq), "label", c.Label, "createdAt", string(c.CreatedAt), "state", c.State)
}

var checkpointID = regexp.MustCompile(`^(\d+)-([\w-]*)$`)

func (l Log) checkpointFile(id string) string { return l.prefix + "checkpoints/" + id + ".json" }

// Checkpoints lists the checkpoints without their times and states, oldest first.
func (l Log) Checkpoints() (all []Checkpoint) {
	ids, _ := l.stems(l.prefix + "checkpoints/")
	for _, id := range ids {
		if match := checkpointID.FindStringSubmatch(id); match != nil {
			seq, _ := strconv.Atoi(match[1])
			all = append(all, Checkpoint{ID: id, Seq: seq, Label: match[2]})
		}
	}
	slices.SortFunc(all, func(a, b Checkpoint) int { return a.Seq - b.Seq })
	return all
}

// Load fills in one of [Log.Checkpoints]. Its State stays nil if the file cannot be read.
func (l Log) Load(c Checkpoint) Checkpoint {
	text, _ := l.Read(l.checkpointFile(c.ID))
	file, _ := ojson.ParseObject(text)
	c.CreatedAt, c.State = Time(ojson.As[string](file, "createdAt")), ojson.As[*ojson.Object](file, "state")
	return c
}

// PutCheckpoint writes a checkpoint, and returns it with its id and a label that can be in a file's name.
func (l Log) PutCheckpoint(c Checkpoint) Checkpoint {
	c.Label = cmp.Or(CleanName(c.Label), "checkpoint")
	c.ID = fmt.Sprintf("%d-%s", c.Seq, c.Label)
	l.PutMembers(l.checkpointFile(c.ID), c.Value())
	return c
}

// PutBaseline writes the reference of the tool state.diff.
func (l Log) PutBaseline(state *ojson.Object) {
	l.PutMembers(l.prefix+"diff.json", ojson.NewObject("state", state))
}

// fingerprint is that of templates/js/lib/fingerprint.js.
func fingerprint(state *ojson.Object) string {
	text := []byte(ojson.Compact(state) + "   ")
	a, b := uint32(0x811c9dc5), uint32(len(text))
	for ; len(text) >= 4; text = text[4:] {
		a = (a ^ a>>13 ^ binary.LittleEndian.Uint32(text)) * 0x9e3779b1
		b = bits.RotateLeft32(b, 5) + a
	}
	return strconv.FormatUint(uint64(a), 36) + "-" + strconv.FormatUint(uint64(b), 36)
}

// PutCheckpointFile writes a checkpoint as it is, if name is that of one.
func (l Log) PutCheckpointFile(name string, members *ojson.Object) {
	if id, ok := strings.CutSuffix(name, ".json"); ok && checkpointID.MatchString(id) {
		l.PutMembers(l.checkpointFile(id), members)
	}
}
