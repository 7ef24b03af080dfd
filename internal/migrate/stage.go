package migrate

import (
	"cmp"
	"encoding/json"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/store"
)

// A stage is the folder, in the state folder, into which the old files are moved while they are converted.
const stagePrefix = "migrating."

var oldNames = []string{
	"agents", "bindings", "checkpoints", "packed", "processes", "revisions", "runs", "sessions", "tasks",
	"task.json", "tasks.json", "domain.json", "bounded.json", "claims.json", "usage.json", ".session-meta.json", ".diff-baseline.json",
}

// barriers are folders of earlier releases. A file in their place stops a host that still runs those scripts,
// which no longer find their session's task, and would write its patches to main.
var barriers = []string{"agents", "revisions", "tasks"}

const barrierText = "The tasks have moved. Run `skillstate init`, and restart your agent.\n"

func isStage(name string) bool { return strings.HasPrefix(name, stagePrefix) }

// due lists what is in the state folder, and does not belong there.
func due(db store.Store) []string {
	names, _ := db.Own.Names("")
	return slices.DeleteFunc(names, func(name string) bool {
		isOld := slices.Contains(oldNames, name) || isStage(name) || (name == store.InnerName && db.IsInGit())
		return !isOld || disk.IsLink(db.Own.Path(name)) || (slices.Contains(barriers, name) && !oldFolder{db.Own}.isDir(name))
	})
}

// IsDue reports whether [Open] would move something.
func IsDue(root, dir string) bool {
	db, err := store.Locate(root, dir)
	return err == nil && len(due(db)) > 0
}

// Open returns the store of the project at root, whose state folder is dir. ownSpec gives
// the project's spec, compiled, or nil if that does not load.
func Open(root, dir string, ownSpec func() []byte) (store.Store, error) {
	db, err := store.Locate(root, dir)
	// A second round takes what an earlier release's scripts have written since a migration was stopped.
	for round := 0; err == nil && round < 2 && len(due(db)) > 0; round++ {
		if err = db.MakeLikeOwn(); err == nil {
			err = db.Change(func(db store.Store) error { return convertDue(db, ownSpec()) })
		}
		if err == nil {
			_ = db.Change(clearConverted) // The store is whole, and whoever opens it next tries again.
		}
	}
	return db, err
}

func convertDue(db store.Store, ownSpec []byte) error {
	names, stage := due(db), stagePrefix+store.NewID()
	if at := slices.IndexFunc(names, isStage); at >= 0 {
		stage = names[at]
	}
	if len(names) == 0 || db.Index().Migrated == stage {
		return nil
	}
	c := conversion{db: db, oldFolder: oldFolder{db.Own}, stage: stage + "/"}
	for _, name := range names {
		if !isStage(name) && !c.has(c.stage+name) {
			if err := db.Own.Rename(name, c.stage+name); err != nil {
				return err
			}
		}
	}
	if err := db.TakeIn(store.Inner(db.Own.Path(stage))); err != nil {
		return err
	}
	c.ownSpec, _ = ojson.ParseObject(ownSpec)
	c.convertAll()
	index := db.Index()
	index.Migrated = stage
	db.PutIndex(index)
	return nil
}

// oldFolder reads a state folder. A file that cannot be read counts as missing, and is kept among the backups.
type oldFolder struct{ disk.Folder }

func (f oldFolder) has(name string) bool {
	_, err := f.Stat(name)
	return err == nil
}

func (f oldFolder) isDir(name string) bool {
	info, err := f.Stat(name)
	return err == nil && info.IsDir()
}

func (f oldFolder) names(dir string) []string {
	names, _ := f.Names(dir)
	return names
}

func (f oldFolder) object(name string) *ojson.Object {
	text, _ := f.Read(name)
	object, _ := ojson.ParseObject(text)
	return object
}

// record fills in the members that are of the right kind.
func (f oldFolder) record(name string, into any) {
	_ = json.Unmarshal([]byte(ojson.Compact(f.object(name))), into)
}

func (f oldFolder) state(name string) *ojson.Object {
	text, _ := f.Read(name)
	if disk.IsLink(f.Path(name)) && disk.IsStateFile(f.Path(name)) {
		text, _ = os.ReadFile(f.Path(name))
	}
	state, _, _ := store.Unwrap(text)
	return state
}

// clearConverted deletes what has been converted. Saved history goes to its session's folder, and anything else to the backups.
func clearConverted(db store.Store) error {
	f, stage := oldFolder{db.Own}, db.Index().Migrated
	if !isStage(stage) || !f.isDir(stage) {
		return nil
	}
	if err := f.RemoveAll(stage + "/" + store.InnerName); err != nil {
		return err
	}
	for _, name := range barriers {
		if len(f.names(stage+"/")) > 0 && !f.has(name) {
			if err := f.Write(name, []byte(barrierText), disk.Options{}); err != nil {
				return err
			}
		}
	}
	if err := cmp.Or(f.clear("history/"), f.clear(stage+"/")); err != nil || !f.has(stage) {
		return err
	}
	return f.Rename(stage, "backups/unmigrated."+strings.TrimPrefix(stage, stagePrefix))
}

var (
	historyFile = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|/)history/([\w-]+)\.\d+\.txt$`) })
	oldFile     = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:/(?:revisions|checkpoints|runs|sessions|bindings|packed|processes)/[\w-]+|` +
			`/(?:skillstate|skill|domain|bounded|claims|usage|tasks?|\.session-meta|\.diff-baseline|\.run))\.json((?:\.lock(?:\.break)*)?(?:` + disk.TempSuffix + `)?)$`)
	})
)

func (f oldFolder) clear(dir string) (err error) {
	for _, name := range f.names(dir) {
		switch session := historyFile().FindStringSubmatch(dir + name); {
		case session != nil:
			err = f.Rename(dir+name, "history/"+session[1]+"/"+name)
		case dir == "history/":
		case f.isDir(dir + name):
			err = f.clear(dir + name + "/")
		case f.isConverted(dir + name):
			err = f.Remove(dir + name)
		}
		if err != nil {
			return err
		}
	}
	if dir == "history/" || len(f.names(dir)) > 0 {
		return nil
	}
	return f.Remove(path.Clean(dir))
}

func (f oldFolder) isConverted(name string) bool {
	switch match := oldFile().FindStringSubmatch(name); {
	case disk.IsLink(f.Path(name)):
		return false
	case match == nil:
		return strings.HasSuffix(name, "/history/.ignore")
	case match[1] != "": // A lock, or a temporary file.
		return true
	case path.Base(name) == disk.StateName:
		return f.state(name) != nil
	}
	return f.object(name) != nil
}
