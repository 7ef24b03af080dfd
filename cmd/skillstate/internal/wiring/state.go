package wiring

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/merge"
	"github.com/skillstate/skillstate/runtime/state"
	"github.com/skillstate/skillstate/specs"
)

// history is what is known of the spec that the project had before.
type history struct {
	hosts []string
	// fields is nil if they are not known.
	fields []string
}

func readObject(elements ...string) *ojson.Object {
	text, _ := os.ReadFile(filepath.Join(elements...))
	object, _ := ojson.ParseObject(text)
	return object
}

// readHistory takes the fields from the manifest if it can: after a pull, the
// compiled spec is already the new one, while the state is still the old.
func readHistory(project state.Project) (h history) {
	if generated := GeneratedSpec(project.Root); generated != nil {
		h = history{generated.Hosts, fieldNames(generated)}
	}
	if manifest := readObject(project.Dir, merge.ManifestName); manifest.Has("fields") {
		h.fields = ojson.Strings(manifest.Get("fields"))
	}
	return h
}

func fieldNames(spec *specs.Spec) []string {
	initial, _ := ojson.ParseObject(spec.InitialState)
	return initial.Keys()
}

// FitState gives the state the defaults of the fields that are new in the spec, or
// that it requires, and reports what else does not fit. It removes nothing.
func (g *Glue) FitState() (added, warnings []string) {
	project, spec := g.setup.Project, g.setup.Spec
	if project.HasDomain() {
		return nil, []string{"the state belongs to a domain that `skillstate start` chose; run `skillstate start` to return to the project's spec"}
	}
	added, misfits, err := g.fit(project, spec)
	if err != nil {
		warnings = append(warnings, err.Error())
	}
	for _, misfit := range misfits {
		warnings = append(warnings, fmt.Sprintf("%s is kept, but does not fit the spec: %s %s; change it with `skillstate state patch`", statePath, misfit.Path, misfit.Message))
	}
	return added, warnings
}

func (g *Glue) fit(project state.Project, spec *specs.Spec) (added []string, misfits []state.Fault, err error) {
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
	for _, name := range g.earlier.fields {
		settled[name] = true
	}
	patch := ojson.NewObject()
	for _, field := range spec.Fields() {
		isNew := g.earlier.fields != nil && !settled[field.Name]
		required := slices.Contains(field.Rules, "required")
		if value := initial.Get(field.Name); value != nil && !current.Has(field.Name) && (isNew || required) {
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
