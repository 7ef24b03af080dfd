package wiring

import (
	"path/filepath"

	"github.com/skillstate/skillstate/gen"
	"github.com/skillstate/skillstate/internal/compiled"
	"github.com/skillstate/skillstate/specs"
)

// GeneratedSpec is the spec that a project's generated files were made from, or nil.
func GeneratedSpec(root string) *specs.Spec {
	for _, a := range Layout(gen.Hosts()) {
		if a.Name != "spec" {
			continue
		}
		if spec, err := specs.Load(filepath.Join(root, a.Path)); err == nil {
			return spec
		}
	}
	return nil
}

// SameSpec reports whether two specs say the same, however their files are written,
// and whichever hosts and linking they record.
func SameSpec(a, b *specs.Spec) bool {
	return compiled.Same(a, b)
}
