package task

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/internal/taskdir"
	"github.com/skillstate/skillstate/runtime/state"
)

// Remove deletes the task for good. It refuses main, and a task that an open session
// holds. Files in its folder that are not skillstate's stay.
func (t *Task) Remove() error {
	if t.Name() == Main {
		return errors.New("main cannot be removed; `skillstate reset` begins it anew")
	}
	if !t.isTaken() {
		return t.Check()
	}
	err := t.dir.WithLock(func(lock disk.Lock) error {
		if holders := t.Info().Holders; len(holders) > 0 {
			return fmt.Errorf("task %s is held by session %s; end or clear that session first (nothing was changed)", t.Name(), strings.Join(holders, ", "))
		}
		files, err := state.Files(t.project.Dir)
		if err != nil {
			return err
		}
		// The state, its skill and the record go last, so that a removal that was stopped can be run again.
		last := []string{t.dir.File(state.FileName), t.dir.File(taskdir.SkillName), t.dir.File(taskdir.RecordName)}
		var names []string
		for _, file := range files {
			name := filepath.ToSlash(file)
			if strings.HasPrefix(name, t.dir.File("")) && !strings.HasPrefix(name, lock.Name+".lock") && !slices.Contains(last, name) {
				names = append(names, name)
			}
		}
		if err := t.dir.Unindex(); err != nil {
			return err
		}
		for _, name := range append(names, last...) {
			if err := t.dir.Folder.Remove(name); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		t.dir.Folder.PruneIn(t.dir.File(""))
	}
	return err
}
