package taskdir

import (
	"errors"
	"io/fs"
	"strings"
	"time"

	"github.com/skillstate/skillstate/internal/migrate"

	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/internal/ojson"
)

// The statuses of a task.
const (
	Open      = "open"
	Completed = "completed"
	Failed    = "failed"
	Replaced  = "replaced"
)

// IsFinished reports whether a task's meta or record has a status that ends it.
func IsFinished(file *ojson.Object) bool {
	status := file.Get("status")
	return status == Completed || status == Failed || status == Replaced
}

// CopyEnding gives to the status, result and finishedAt that from has.
func CopyEnding(to, from *ojson.Object) {
	for _, member := range []string{"status", "result", "finishedAt"} {
		if value, ok := from.Lookup(member); ok {
			to.Set(member, value)
		} else {
			to.Delete(member)
		}
	}
}

// SaveEnding adds the ending that from has to the earlier results of record.
func SaveEnding(record, from *ojson.Object) {
	ending := ojson.NewObject()
	CopyEnding(ending, from)
	record.Set("earlierResults", append(ojson.As[[]any](record, "earlierResults"), ending))
}

// NewRecord is the record of a task that begins now.
func NewRecord(skill, objective string) *ojson.Object {
	return ojson.NewObject("version", 1.0, "skill", skill, "objective", objective, "status", Open, "createdAt", Now())
}

// Record returns the task's record. Main has none until it first ends, and gets one of skill.
func (t Task) Record(skill string) *ojson.Object {
	record := t.Read(RecordName)
	if record.Len() == 0 {
		record = NewRecord(skill, "")
		if began := ojson.As[string](t.Read(MetaName), "startedAt"); began != "" {
			record.Set("createdAt", began)
		}
	}
	if t.Name == Main && ojson.As[string](record, "objective") == "" && !record.Has("firstRevision") {
		record.Set("objective", migrate.Objective(t.Read(t.LatestRun()), t.Read("bounded.json")))
	}
	return record
}

// Ensure creates the task if it does not exist. It needs no lock, so a sub-state's writer may call it.
func (t Task) Ensure(skill string) error {
	if t.Exists() {
		return nil
	}
	err := t.Folder.Prepare()
	if err == nil {
		err = t.Folder.Write(t.File(RecordName), []byte(ojson.Compact(NewRecord(skill, ""))+"\n"), disk.Options{New: true})
	}
	if errors.Is(err, fs.ErrExist) && t.Exists() {
		return nil
	} else if err != nil {
		return err
	}
	return t.Index("")
}

// GiveObjective records the objective of a task that has none.
func (t Task) GiveObjective(skill, objective string) error {
	return t.WithLock(func(lock disk.Lock) error {
		record := t.Record(skill)
		if ojson.As[string](record, "objective") != "" {
			return nil
		}
		record.Set("objective", objective)
		if err := t.Write(RecordName, record, lock); err != nil || IsFinished(record) {
			return err
		}
		return t.Index(objective)
	})
}

// LatestRun names the bounded session's record that was written last, or is "".
func (t Task) LatestRun() (file string) {
	names, _ := t.Folder.Names(t.File("runs/"))
	var latest time.Time
	for _, name := range names {
		if info, err := t.Folder.Stat(t.File("runs/" + name)); err == nil && strings.HasSuffix(name, ".json") && info.ModTime().After(latest) {
			file, latest = "runs/"+name, info.ModTime()
		}
	}
	return file
}
