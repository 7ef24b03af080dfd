package wiring

import (
	"bytes"
	"path/filepath"

	"github.com/skillstate/skillstate/gen"
	"github.com/skillstate/skillstate/specs"
)

// GeneratedSpec is the spec that a project's glue was made from, or nil.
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

// SameSpec reports whether two specs say the same, however their files are written.
func SameSpec(a, b *specs.Spec) bool {
	left, _ := a.Compiled()
	right, _ := b.Compiled()
	return bytes.Equal(left, right)
}
