package merge

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/skillstate/skillstate/internal/disk"
)

// ErrStale is the error of a plan whose files have changed since it was made.
// Nothing was written; plan again.
var ErrStale = errors.New("a file changed while the plan was being made")

// lockName is what Apply locks, in the root.
const lockName = ".skillstate-install"

// Empty reports whether Apply has nothing to do: no change, and nothing to clear
// away after a command that was stopped.
func (p *Plan) Empty() bool {
	if len(p.Changes()) > 0 {
		return false
	}
	names, _ := disk.Folder{Dir: p.root}.Names("")
	return !slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, lockName+".lock") })
}

// Apply carries out the plan. If a write fails, it undoes the others. If the process
// is stopped, a new plan for the same request comes to the same end.
func (p *Plan) Apply() error { return p.apply(func() error { return nil }) }

// apply calls step before each write, which is where tests make one fail.
func (p *Plan) apply(step func() error) error {
	if p.Empty() {
		return nil
	}
	rootWork := &transaction{step: step}
	if err := rootWork.makeDir(p.root); err != nil {
		return rootWork.abort(err)
	}
	err := disk.Folder{Dir: p.root}.WithLock(lockName, func(lock disk.Lock) error {
		for _, file := range p.files {
			if err := file.folder.Sweep(file.tempName()); err != nil {
				return err
			}
		}
		if slices.ContainsFunc(p.files, isStale) {
			return ErrStale
		}
		work := &transaction{step: step, confirm: lock.Confirm}
		if err := p.write(work); err != nil {
			return work.abort(err)
		}
		return nil
	})
	if err != nil {
		_ = rootWork.abort(err)
	}
	return err
}

func isStale(file *Change) bool {
	now, err := file.folder.Read(file.name)
	if errors.Is(err, fs.ErrNotExist) {
		return file.Before != nil && file.After != nil
	}
	return err == nil && (&Change{Before: file.Before, After: now}).changes()
}

// write keeps an order in which it can be stopped anywhere: what undo needs is
// written first, and deleted last.
func (p *Plan) write(work *transaction) error {
	var first, middle, last []Change
	for _, change := range p.Changes() {
		switch {
		case p.manifestFile != nil && change.target == p.manifestFile.target:
		case change.inState && change.name == disk.IgnoreName && change.After != nil:
			first = append(first, change)
		case change.inState && change.name == disk.IgnoreName:
			last = append(last, change)
		default:
			middle = append(middle, change)
		}
	}
	backups, err := p.backups()
	if err != nil {
		return err
	}
	first = append(first, backups...)
	if p.manifestFile != nil {
		final := *p.manifestFile
		if len(middle) > 0 {
			interim := final
			interim.After, interim.backUp, final.Before = p.interim, len(backups) > 0, p.interim
			first = append(first, interim)
		}
		if final.changes() {
			last = append(last, final)
		}
	}

	if err := work.changeAll(append(first, middle...)); err != nil {
		return err
	}
	for _, dir := range p.prunable {
		if err := work.removeDir(p.abs(dir)); err != nil {
			return err
		}
	}
	if p.noBackups {
		p.state.Prune()
	}
	if err := work.changeAll(last); err != nil {
		return err
	}
	if p.manifestFile != nil && p.manifestFile.After == nil {
		p.state.RemoveIfEmpty()
	}
	return nil
}
