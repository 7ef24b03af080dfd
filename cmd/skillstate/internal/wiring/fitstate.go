package wiring

import (
	"fmt"
	"slices"

	"github.com/skillstate/skillstate/internal/store"
	"github.com/skillstate/skillstate/runtime/task"

	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/plain"
	"github.com/skillstate/skillstate/runtime/state"
	"github.com/skillstate/skillstate/specs"
)

// hasState is also true while the file is only missing. The initial state in its place would count as an edit by hand.
func hasState(project state.Project) bool {
	if _, err := disk.State(project.Dir).Stat(state.FileName); err == nil {
		return true
	}
	db, err := store.Locate(project.Root, project.Dir)
	if err != nil {
		return false
	}
	id, err := db.IDOf(store.Main)
	inner, _ := store.Inner(project.Dir).IDOf(store.Main) // It may be about to move into a new repository.
	return id+inner != "" || err != nil
}

func fieldNames(spec *specs.Spec) []string {
	initial, _ := ojson.ParseObject(spec.InitialState)
	return initial.Keys()
}

// fitState gives the state the defaults of the fields that are new in the spec, or
// that it requires, and reports what else does not fit. It removes nothing.
func (r *Result) fitState() (added, warnings []string) {
	project, spec := r.setup.Project, r.setup.Spec
	main, _ := task.Open(project, task.Main)
	main.Refresh(spec, false)
	stored, err := main.Stored("")
	switch {
	case err != nil:
		return nil, []string{err.Error()}
	case stored.HasOwnSpec():
		return nil, []string{"the state belongs to a domain that `skillstate start` chose; `skillstate start " + spec.ID + "` begins a task of the project's spec"}
	case stored.Task != nil && stored.Task.IsFinished():
		return nil, nil
	}
	if r.request.Files[statePath] != nil {
		return nil, nil // The plan wrote the initial state, which fits in any spec that loads.
	}
	added, misfits, err := r.fit(project, spec, stored)
	if err != nil {
		warnings = append(warnings, err.Error())
	}
	var lines []string
	for _, misfit := range misfits {
		lines = append(lines, fmt.Sprintf("%s is kept, but does not fit the spec: %s %s; change it with `skillstate state patch`", statePath, misfit.Path, misfit.Message))
	}
	return added, append(warnings, plain.FirstFew(lines)...)
}

func (r *Result) fit(project state.Project, spec *specs.Spec, stored *store.State) (added []string, misfits []state.Fault, err error) {
	store, err := project.Open(spec, "")
	if err != nil {
		return nil, nil, err
	}
	text, err := store.Read()
	if err != nil {
		return nil, nil, err
	}
	current, _ := ojson.ParseObject(text)
	initial, _ := ojson.ParseObject(spec.InitialState)
	settled := map[string]bool{}
	for _, name := range r.earlier.fields {
		settled[name] = true
	}
	patch := ojson.NewObject()
	for _, field := range spec.Fields() {
		isNew := r.earlier.fields != nil && !settled[field.Name]
		required := slices.Contains(field.Rules, "required")
		if value := initial.Get(field.Name); value != nil && (isNew || required) && !stored.Edited.Has(field.Name) && (!current.Has(field.Name) || ojson.Equal(current.Get(field.Name), value)) {
			patch.Set(field.Name, value)
		}
	}
	if patch.Len() > 0 {
		result, err := store.Patch([]byte(ojson.Compact(patch)), "init")
		if err != nil {
			return nil, nil, fmt.Errorf("the new fields did not get their defaults: %w", err)
		}
		text, added = result.State, patch.Keys()
	}
	misfits, err = store.Rules().Misfits(text)
	return added, misfits, err
}
