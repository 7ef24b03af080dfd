package state

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/plain"
	"github.com/skillstate/skillstate/internal/taskdir"
)

// Checkpoint is a state that was saved under a label, and is kept for good.
type Checkpoint struct {
	// ID is "<Seq>-<Label>".
	ID    string
	Seq   int
	Label string
}

var checkpointName = regexp.MustCompile(`^((\d+)-(.*))\.json$`)

func (s *Store) checkpointFile(id string) string {
	return s.prefix + "checkpoints/" + id + ".json"
}

// Checkpoints lists the checkpoints, oldest first.
func (s *Store) Checkpoints() []Checkpoint {
	names, _ := s.records.Names(s.prefix + "checkpoints/")
	var list []Checkpoint
	for _, name := range names {
		if match := checkpointName.FindStringSubmatch(name); match != nil {
			seq, _ := strconv.Atoi(match[2])
			list = append(list, Checkpoint{match[1], seq, match[3]})
		}
	}
	slices.SortFunc(list, func(a, b Checkpoint) int { return a.Seq - b.Seq })
	return list
}

// Checkpoint saves the present state under a label.
func (s *Store) Checkpoint(label string) (Checkpoint, error) {
	added := Checkpoint{Seq: 1, Label: cmp.Or(taskdir.CleanName(label), "checkpoint")}
	err := s.locked(func(lock held) error {
		state, err := s.current()
		if err == nil {
			err = s.ensureTask()
		}
		if err != nil {
			return err
		}
		if all := s.Checkpoints(); all != nil {
			added.Seq = all[len(all)-1].Seq + 1
		}
		added.ID = fmt.Sprintf("%d-%s", added.Seq, added.Label)
		saved := ojson.NewObject("checkpointId", added.ID, "seq", float64(added.Seq), "label", added.Label, "createdAt", taskdir.Now(), "state", state)
		return s.records.Write(s.checkpointFile(added.ID), ojson.Pretty(saved), disk.Options{Durable: true, Lock: lock.records})
	})
	return added, err
}

// Rollback restores a revision number, a checkpoint id or a label, as a new
// revision, and says which it was. With no target it takes the newest saved state
// that differs from the present one: that undoes the last change, or replaces a
// file that cannot be read. Such a file is first copied to a name beside it.
func (s *Store) Rollback(target, surface string) (restored string, result Result, err error) {
	if !s.isBegun() {
		return "", result, errors.New("there is no state to roll back")
	}
	err = s.locked(func(lock held) error {
		var before, state *ojson.Object
		var quoted []string
		if s.Exists() {
			before, quoted, _ = s.load()
		}
		if restored, state, err = s.findSaved(target, before); err != nil {
			return err
		}
		if err := refuseToQuote(s.Path(), quoted, state, nil); err != nil {
			return err
		}
		if before == nil && s.Exists() {
			damaged, err := s.file.content()
			if err == nil {
				name := s.file.name + ".unreadable." + strings.NewReplacer(":", "-", ".", "-").Replace(taskdir.Now())
				err = s.file.Write(name, damaged, disk.Options{Mode: s.records.Mode(), Durable: true})
			}
			if err != nil {
				return err
			}
		}
		result, err = s.commit(before, state, record{Surface: surface, Note: "restored " + restored}, s.meta(), lock)
		return err
	})
	return restored, result, err
}

func (s *Store) findSaved(target string, present *ojson.Object) (string, *ojson.Object, error) {
	differs := func(state *ojson.Object) bool { return present == nil || !ojson.Equal(state, present) }
	for _, number := range s.log().Numbers() {
		if id := strconv.Itoa(number); target == "" || target == id {
			if state := s.savedState(s.log().File(number)); state != nil && (target != "" || differs(state)) {
				return id, state, nil
			}
		}
	}
	var known []string
	for _, checkpoint := range slices.Backward(s.Checkpoints()) {
		known = append(known, checkpoint.ID)
		if target != "" && target != checkpoint.ID && taskdir.CleanName(target) != checkpoint.Label {
			continue
		}
		state := s.savedState(s.checkpointFile(checkpoint.ID))
		if state != nil && (target != "" || differs(state)) {
			return checkpoint.ID, state, nil
		} else if target != "" {
			return "", nil, fmt.Errorf("checkpoint %s cannot be read; choose another", checkpoint.ID)
		}
	}
	if target == "" {
		return "", nil, errors.New("there is no earlier revision or checkpoint to roll back to")
	}
	return "", nil, fmt.Errorf("no revision or checkpoint %q; `skillstate state log` lists the revisions; checkpoints: %s",
		target, cmp.Or(strings.Join(plain.FirstFew(known), ", "), "none"))
}

// StateAt returns the state that [Store.Rollback] would restore for target, and
// the number of its revision or the id of its checkpoint. It changes nothing.
func (s *Store) StateAt(target string) (id string, saved json.RawMessage, err error) {
	present, _ := s.current()
	id, state, err := s.findSaved(target, present)
	if err != nil {
		return "", nil, err
	}
	return id, []byte(ojson.Compact(state)), nil
}
