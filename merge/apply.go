package merge

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skillstate/skillstate/internal/atomicfile"
	"github.com/skillstate/skillstate/internal/lock"
)

// ErrStale is the error of a plan whose files have changed since it was made.
// Nothing was written; plan again.
var ErrStale = errors.New("a file changed while the plan was being made")

// Apply carries out the plan. If a write fails, it undoes the others.
func (p *Plan) Apply() error { return p.apply(func() error { return nil }) }

// apply calls step before each write, which is where tests make one fail.
func (p *Plan) apply(step func() error) error {
	changes := p.Changes()
	if len(changes) == 0 {
		return nil
	}
	rootWork := &transaction{step: step}
	if err := rootWork.makeDir(p.root); err != nil {
		return rootWork.abort(err)
	}
	err := lock.With(filepath.Join(p.root, ".skillstate-install"), func(func() error) error {
		if slices.ContainsFunc(p.files, isStale) {
			return ErrStale
		}
		work := &transaction{step: step}
		for _, change := range append(p.backups(changes), changes...) {
			if err := work.change(change); err != nil {
				return work.abort(fmt.Errorf("%s: %w", change.Path, err))
			}
		}
		p.pruneDirs(changes)
		return nil
	})
	if err != nil {
		_ = rootWork.abort(err)
	}
	return err
}

func isStale(file *Change) bool {
	now, err := os.ReadFile(file.target)
	return (err == nil || errors.Is(err, fs.ErrNotExist)) && (&Change{Before: file.Before, After: now}).changes()
}

func (p *Plan) backups(changes []Change) []Change {
	if p.stateDir == "" || p.noBackups {
		return nil
	}
	stamp := strings.Replace(time.Now().UTC().Format("2006-01-02T15-04-05.000Z"), ".", "-", 1)
	var copies []Change
	for _, change := range changes {
		if change.backUp && change.Before != nil {
			name := filepath.FromSlash(change.Path)
			if change.Bookkeeping {
				name = filepath.Base(name)
			}
			path := filepath.Join(p.stateDir, "backups", name) + ".bak." + stamp
			copies = append(copies, Change{Path: path, After: change.Before, target: p.abs(path), mode: change.mode})
		}
	}
	return copies
}

// pruneDirs removes the folders that the plan has emptied.
func (p *Plan) pruneDirs(changes []Change) {
	var dirs []string
	for _, change := range changes {
		if change.After == nil {
			dirs = append(dirs, filepath.Dir(p.abs(change.Path)))
		}
	}
	for _, dir := range dirs {
		within := func(top string) bool {
			return strings.HasPrefix(dir+string(filepath.Separator), top+string(filepath.Separator))
		}
		for dir != p.root && !p.keptDirs[dir] && (within(p.root) || within(p.abs(p.stateDir))) {
			if info, err := os.Lstat(dir); err != nil || !info.IsDir() || os.Remove(dir) != nil {
				break
			}
			dir = filepath.Dir(dir)
		}
	}
}

// transaction makes changes, and remembers how to take each back.
type transaction struct {
	step  func() error
	undos []func() error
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
	if _, err := os.Stat(dir); err == nil || dir == filepath.Dir(dir) {
		return nil
	}
	if err := t.makeDir(filepath.Dir(dir)); err != nil {
		return err
	}
	return t.do(func() error { return os.MkdirAll(dir, 0o777) }, func() error { return os.Remove(dir) })
}

func (t *transaction) change(c Change) error {
	if err := t.makeDir(filepath.Dir(c.target)); err != nil {
		return err
	}
	put := func(content []byte) error {
		if content == nil {
			return os.Remove(c.target)
		}
		var durable func() error
		if c.backUp { // What cannot be generated again must reach the disk before the rename.
			durable = func() error { return nil }
		}
		return atomicfile.Write(c.target, content, c.mode, durable)
	}
	return t.do(func() error { return put(c.After) }, func() error {
		if err := put(c.Before); err != nil || c.Before == nil {
			return err
		}
		return os.Chmod(c.target, c.mode)
	})
}

func (t *transaction) abort(cause error) error {
	for _, undo := range slices.Backward(t.undos) {
		if err := undo(); err != nil { // The backups were written first, so stopping here keeps them.
			return fmt.Errorf("%w; undoing the earlier writes failed too: %w", cause, err)
		}
	}
	return fmt.Errorf("%w (nothing was changed)", cause)
}
