package merge

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/skillstate/skillstate/internal/disk"
)

// transaction makes changes, and remembers how to take each back.
type transaction struct {
	step    func() error
	confirm func() error
	undos   []func() error
	// stateIsMade is true once the state folder is ready for writes.
	stateIsMade bool
}

func (t *transaction) do(action, undo func() error) error {
	err := t.step()
	if err == nil {
		err = action()
	}
	if err == nil {
		t.undos = append(t.undos, undo)
	}
	return err
}

func (t *transaction) makeDir(dir string) error {
	parent, _ := disk.Of(dir)
	if _, err := os.Stat(dir); err == nil || dir == parent.Dir {
		return nil
	}
	if err := t.makeDir(parent.Dir); err != nil {
		return err
	}
	disk.BeforeChange()
	return t.do(func() error { return os.MkdirAll(dir, 0o777) }, func() error { return os.Remove(dir) })
}

// removeDir removes a folder if it is empty.
func (t *transaction) removeDir(dir string) error {
	info, err := os.Lstat(dir)
	if entries, _ := os.ReadDir(dir); err != nil || !info.IsDir() || len(entries) > 0 {
		return nil
	}
	disk.BeforeChange()
	return t.do(func() error {
		_ = os.Remove(dir) // It may be in use, or no longer empty.
		return nil
	}, func() error { return os.MkdirAll(dir, info.Mode().Perm()) })
}

func (t *transaction) makeState(state disk.Folder) error {
	if t.stateIsMade {
		return nil
	}
	_, missing := os.Stat(state.Dir)
	t.stateIsMade = true
	return t.do(state.Make, func() error {
		if state.Prune(); missing != nil {
			state.RemoveIfEmpty()
		}
		return nil
	})
}

func (t *transaction) changeAll(changes []Change) error {
	for _, change := range changes {
		if err := t.change(change); errors.Is(err, fs.ErrExist) {
			return ErrStale
		} else if err != nil {
			return fmt.Errorf("%s: %w", change.Path, err)
		}
	}
	return nil
}

func (t *transaction) change(c Change) (err error) {
	if c.inState {
		err = t.makeState(c.folder)
	} else {
		err = t.makeDir(c.folder.Dir)
	}
	if err != nil {
		return err
	}
	put := func(content []byte) error {
		if content == nil {
			if err := t.confirm(); err != nil {
				return err
			}
			return c.folder.Remove(c.name)
		}
		return c.folder.Write(c.name, content, disk.Options{
			Mode: c.mode, Lock: disk.Lock{Name: c.tempName(), Confirm: t.confirm},
			Durable: c.backUp, // What cannot be generated again must reach the disk before the rename.
			// A session may make its first patch at this very moment.
			New: c.inState && !c.Bookkeeping && c.Before == nil,
		})
	}
	return t.do(func() error { return put(c.After) }, func() error { return put(c.Before) })
}

func (t *transaction) abort(cause error) error {
	for _, undo := range slices.Backward(t.undos) {
		if err := undo(); err != nil { // The backups were written first, so stopping here keeps them.
			return fmt.Errorf("%w; undoing the earlier writes failed too: %w", cause, err)
		}
	}
	return fmt.Errorf("%w (nothing was changed)", cause)
}
