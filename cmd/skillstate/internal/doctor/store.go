package doctor

import (
	"maps"
	"slices"

	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/internal/migrate"
	"github.com/skillstate/skillstate/internal/store"
	"github.com/skillstate/skillstate/runtime/state"
	"github.com/skillstate/skillstate/runtime/task"
)

// checkStore names the store and what is wrong in it, and reports whether it can be opened with no change.
func (c *checkup) checkStore() bool {
	const check = "store"
	db, err := store.Locate(c.project.Root, c.project.Dir)
	if err == nil {
		err = db.Check()
	}
	if err != nil {
		c.report(Fail, check, "correct that", "%v", err)
		return false
	}
	if err := db.CheckWritable(); err != nil {
		c.report(Fail, check, "let this user, and any sandbox, write there", "%s cannot be written, so no patch can be saved: %v", db.Dir, err)
	} else {
		c.pass(check, "the tasks and sessions are kept in %s", db.Dir)
	}
	if db.Mode() != disk.Private {
		c.report(Warn, check, "unless you mean to share it, run `chmod -R g-rwx` on it", "it is group-writable, so its group can read the tasks")
	}
	for _, dir := range db.Orphans() {
		c.report(Warn, check, "if that project has moved, rename the store to match; if no branch has it any more, delete the store", "%s is the store of a project whose folder is not in this checkout", dir)
	}
	if migrate.IsDue(c.project.Root, c.project.Dir) {
		c.report(Warn, check, "run `skillstate init`", "%s has tasks or sessions that have yet to move to the store", c.project.Dir)
		return false
	}
	c.checkRecords(db)
	return true
}

func (c *checkup) checkRecords(db store.Store) {
	const remedy = "repair the file, or do as it says"
	tasks, damaged, err := db.Tasks()
	if err != nil {
		c.report(Fail, "tasks", "correct that", "%v", err)
	}
	named := db.ByName(damaged)
	for _, t := range tasks {
		if db.NameHere(t) == store.Main { // The check of the state covers it.
			continue
		}
		if st, err := db.Open(t.Name, ""); err != nil {
			named[t.Name] = err
		} else if st.Damage != nil {
			named[t.Name] = st.Damage
		}
	}
	for _, name := range slices.Sorted(maps.Keys(named)) {
		c.report(Fail, "tasks", remedy, "the task %s is damaged: %v", name, named[name])
	}
	sessions, _ := db.SessionNames()
	for _, name := range sessions {
		if _, err := db.Session(name); err != nil {
			c.report(Fail, "sessions", remedy, "the session %s is damaged: %v", name, err)
		}
	}
}

func (c *checkup) checkState() {
	main, _ := task.Open(c.project, task.Main)
	spec, err := main.Spec()
	if err != nil {
		c.report(Fail, "state", "repair that file", "%v", err)
		return
	}
	opened, err := main.Store(spec, "")
	var current []byte
	if err == nil {
		current, err = opened.Read()
	}
	if err != nil {
		c.report(Fail, "state", "repair the file, or run `skillstate state rollback`", "%v", err)
		return
	}
	db, _ := store.Locate(c.project.Root, c.project.Dir)
	switch misfits, _ := opened.Rules().Misfits(current); {
	case !opened.Exists() && !db.Exists():
		c.report(Warn, "state", "run `skillstate init`, or let the model make its first patch", "there is none yet, so the hooks are inert")
	case len(misfits) > 0:
		c.report(Warn, "state", "change it with `skillstate state patch`", "it does not fit the spec:\n%v", state.Refusal(misfits))
	default:
		c.pass("state", "it fits the spec, at step %d", opened.Step())
	}
}
