package task

import (
	"fmt"

	"github.com/skillstate/skillstate/internal/compiled"
	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/internal/taskdir"
	"github.com/skillstate/skillstate/specs"
)

// Finish completes the task with a result in words, or with an agent id only that
// sub-state. Main is copied to the task keptAs, and its next patch begins it anew.
// A patch to any other task reopens it.
func (t *Task) Finish(spec *specs.Spec, agent, result string) (keptAs string, err error) {
	if err := t.Check(); err != nil {
		return "", err
	}
	store, err := t.Store(spec, agent)
	if err != nil {
		return "", err
	}
	if !store.Exists() && (agent != "" || t.Name() == Main) {
		return "", fmt.Errorf("there is nothing to finish: %s does not exist", store.Path())
	}
	return store.Finish(result)
}

// Restart begins new work from the initial state, at step 0 and with no objective.
// With a domain, that spec is in force from then on. The old work is first copied to the
// task keptAs, which is "" if there was nothing to lose. surface says who writes, for the log.
func (t *Task) Restart(spec, domain *specs.Spec, surface string) (keptAs string, err error) {
	store, err := t.Store(spec, "")
	if err != nil {
		return "", err
	}
	setDomain := func() error { return nil }
	if domain != nil {
		spec, setDomain = domain, func() error { return t.SetDomain(domain) }
	}
	return store.Restart(spec.InitialState, surface, setDomain)
}

// SetDomain puts spec in force for this task, and leaves its state alone. With nil, or a
// spec that says the same as its skill's or else the project's, the task follows that again.
func (t *Task) SetDomain(spec *specs.Spec) error {
	file := t.dir.File(taskdir.DomainName)
	if own, err := t.specWithoutDomain(); spec == nil || (err == nil && compiled.Same(own, spec)) {
		return t.dir.Folder.Remove(file)
	}
	text, err := spec.Compiled()
	if err == nil {
		err = t.dir.Folder.Prepare()
	}
	if err != nil {
		return err
	}
	return t.dir.Folder.Write(file, text, disk.Options{})
}
