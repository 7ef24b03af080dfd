package taskdir

import (
	"errors"
	"io/fs"
	"strings"

	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/internal/ojson"
)

var errTaken = errors.New("another writer has taken the name")

// Keep copies the task to the first free NAME-N, which it returns and which takes its usage. The caller holds
// the task's lock, and gives the content of its state file, which may be a link.
func (t Task) Keep(stateFile []byte, record, meta *ojson.Object) (string, error) {
	record, meta = record.Copy(), meta.Copy()
	if !IsFinished(meta) {
		CopyEnding(meta, ojson.NewObject("status", Replaced, "finishedAt", Now()))
	}
	CopyEnding(record, meta)
	record.Delete("keptAs")
	meta.Delete("writers")
	copied := []string{"revisions", "checkpoints", "agents", DomainName}
	if t.HasSkill() {
		copied = append(copied, SkillName)
	}
	for n := 1; ; n++ {
		kept := Task{t.Folder, numbered(t.Name, n)}
		if free, err := kept.isFree(); err != nil {
			return "", err
		} else if !free {
			continue
		}
		err := kept.WithLock(func(lock disk.Lock) error {
			if kept.Exists() || kept.Has(disk.StateName) {
				return errTaken
			}
			for _, name := range copied {
				if err := t.copyTo(kept, name, lock); err != nil {
					return err
				}
			}
			if err := t.Folder.Write(kept.File(disk.StateName), stateFile, disk.Options{Durable: true, Lock: lock}); err != nil {
				return err
			}
			if err := kept.Write(MetaName, meta, lock); err != nil {
				return err
			}
			return kept.Write(RecordName, record, lock) // Last, so that half a copy is no task.
		})
		if err == nil {
			err = t.giveUsage(kept)
		}
		if !errors.Is(err, errTaken) {
			return kept.Name, err
		}
	}
}

// copyTo copies a JSON file, or those in a folder. That leaves out locks and temporary files.
func (t Task) copyTo(to Task, name string, lock disk.Lock) error {
	info, err := t.Folder.Stat(t.File(name))
	switch {
	case err != nil:
	case info.IsDir():
		var names []string
		names, err = t.Folder.Names(t.File(name + "/"))
		for _, inner := range names {
			if err := t.copyTo(to, name+"/"+inner, lock); err != nil {
				return err
			}
		}
	case strings.HasSuffix(name, ".json"):
		var content []byte
		if content, err = t.Folder.Read(t.File(name)); err == nil {
			return t.Folder.Write(to.File(name), content, disk.Options{Lock: lock})
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
