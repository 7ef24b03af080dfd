package state

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/plain"
	"github.com/skillstate/skillstate/internal/store"
)

// Checkpoint is a state that was saved under a label, and is kept as long as its task.
type Checkpoint struct {
	// ID is "<Seq>-<Label>".
	ID    string
	Seq   int
	Label string
}

// Checkpoints lists the checkpoints, oldest first.
func (s *Store) Checkpoints() (all []Checkpoint) {
	if st, err := s.open(); err == nil {
		for _, c := range st.Checkpoints() {
			all = append(all, Checkpoint{c.ID, c.Seq, c.Label})
		}
	}
	return all
}

// Checkpoint saves the present state under a label.
func (s *Store) Checkpoint(label string) (Checkpoint, error) {
	added := store.Checkpoint{Seq: 1, Label: label, CreatedAt: store.Now()}
	err := s.write(false, func(w writing) error {
		if all := w.Checkpoints(); all != nil {
			added.Seq = all[len(all)-1].Seq + 1
		}
		added.State = w.rules.present(w.State)
		added = w.PutCheckpoint(added)
		w.MarkWritten()
		return w.Damage
	})
	return Checkpoint{added.ID, added.Seq, added.Label}, err
}

// Rollback restores a revision number, a checkpoint id or a label, as a new
// revision, and says which it was. With no target it takes the newest saved state
// that differs from the present one: that undoes the last change, or replaces a
// file that cannot be read. Such a file is first copied to a name beside it.
func (s *Store) Rollback(target, surface string) (restored string, result Result, err error) {
	if st, err := s.open(); err == nil && st.Head == nil && st.Checkpoints() == nil {
		return "", result, errors.New("there is no state to roll back")
	}
	err = s.write(false, func(w writing) error {
		var state *ojson.Object
		if restored, state, err = w.rules.findSaved(w.State, target); err != nil {
			return err
		}
		if w.Damage != nil {
			if err := w.SetDamageAside(); err != nil {
				return err
			}
		}
		result, err = w.commit(w.rules.present(w.State), store.Revision{Surface: surface, Note: "restored " + restored, State: state})
		return err
	})
	return restored, result, err
}

func (r *Rules) findSaved(st *store.State, target string) (string, *ojson.Object, error) {
	present := r.declared.rename(st.Edited)
	differs := func(state *ojson.Object) bool {
		return st.Damage != nil || present == nil || !ojson.Equal(state, present)
	}
	if number, err := strconv.Atoi(target); err == nil {
		if state := st.At(number); state != nil {
			return target, r.declared.rename(state), nil
		}
	} else if target == "" {
		for revision := range st.Backward() {
			if state := r.declared.rename(revision.State); differs(state) {
				return strconv.Itoa(revision.Number), state, nil
			}
		}
	}
	var known []string
	for _, checkpoint := range slices.Backward(st.Checkpoints()) {
		known = append(known, checkpoint.ID)
		if target != "" && target != checkpoint.ID && store.CleanName(target) != checkpoint.Label {
			continue
		}
		state := r.declared.rename(st.Load(checkpoint).State)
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
	st, err := s.open()
	if err != nil {
		return "", nil, err
	}
	id, state, err := s.rules.findSaved(st, target)
	if err != nil {
		return "", nil, err
	}
	return id, []byte(ojson.Compact(state)), nil
}
