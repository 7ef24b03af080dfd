package state

import (
	"slices"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/specs"
)

// declarations is what a spec's fields say with x-rewritten and x-renamed-from.
type declarations struct {
	rewritten []string
	renamed   []specs.Field
}

func declarationsOf(spec *specs.Spec) *declarations {
	var d declarations
	for _, field := range spec.Fields() {
		if field.Rewritten {
			d.rewritten = append(d.rewritten, field.Name)
		}
		if field.RenamedFrom != nil {
			d.renamed = append(d.renamed, field)
		}
	}
	return &d
}

// rename gives each field that state lacks the value of its first former name that is there, in its place.
func (d *declarations) rename(state *ojson.Object) *ojson.Object {
	for _, field := range d.renamed {
		if at := slices.IndexFunc(field.RenamedFrom, state.Has); at >= 0 && !state.Has(field.Name) {
			renamed := ojson.NewObject()
			for name, value := range state.All() {
				if name == field.RenamedFrom[at] {
					name = field.Name
				}
				renamed.Set(name, value)
			}
			state = renamed
		}
	}
	return state
}
