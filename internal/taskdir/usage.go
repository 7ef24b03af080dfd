package taskdir

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/skillstate/skillstate/internal/migrate"

	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/internal/ojson"
)

// UsageVersion is that of the usage file, whose form docs/reference/storage.md gives.
const UsageVersion = 2

// CheckUsage holds the text of a usage file to its form, of this version or the first.
func CheckUsage(text []byte) error {
	type tokens struct{ Requests, Input, CacheRead, CacheWrite, Output uint64 }
	var file struct {
		Version                         int
		Spent                           *tokens
		Cuts, DroppedChars, Compactions uint64
		Points                          []struct {
			Request, Context, Cuts, Compactions uint64
			Time                                time.Time
			Session                             string
		}
	}
	err := json.Unmarshal(text, &file)
	wrong, isWrong := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case !json.Valid(text):
		return errors.New("it is not valid JSON")
	case isWrong && wrong.Field != "":
		return fmt.Errorf("%q has a value of the wrong kind", memberName(wrong.Field))
	case err != nil && !isWrong:
		return errors.New(`a point's "time" is not a time`)
	case file.Version < 1 || file.Version > UsageVersion || file.Spent == nil:
		return errors.New(`it needs "version": 1 or 2, and "spent"`)
	}
	return nil
}

// OpenUsage checks the text of a usage file, and gives it in the present version.
func OpenUsage(text []byte) (*ojson.Object, error) {
	if err := CheckUsage(text); err != nil {
		return nil, err
	}
	file, err := ojson.ParseObject(text)
	migrate.Usage(file)
	return file, err
}

// memberName gives the last of a path of Go's fields, as the file spells it.
func memberName(path string) string {
	name := path[strings.LastIndex(path, ".")+1:]
	return strings.ToLower(name[:1]) + name[1:]
}

// UsageFile names the file in Folder that has the usage of the work which the task shows.
// A finished main has given it to its copy, and its own is that of the work to come.
func (t Task) UsageFile() string {
	record, meta := t.Read(RecordName), t.Read(MetaName)
	kept := Task{t.Folder, ojson.As[string](record, "keptAs")}
	if IsName(kept.Name) && IsFinished(meta) && ojson.Equal(record.Get("finishedAt"), meta.Get("finishedAt")) {
		return kept.File(UsageName)
	}
	return t.File(UsageName)
}

// giveUsage moves the task's usage to its copy, under the lock that the recorder takes.
func (t Task) giveUsage(to Task) error {
	if !t.Has(UsageName) {
		return nil
	}
	return t.Folder.WithLock(t.File(UsageName), func(lock disk.Lock) error {
		content, err := t.Folder.Read(t.File(UsageName))
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
		if err := t.Folder.Write(to.File(UsageName), content, disk.Options{Lock: lock}); err != nil {
			return err
		}
		return t.Folder.Remove(t.File(UsageName))
	})
}
