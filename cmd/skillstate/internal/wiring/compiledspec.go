package wiring

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/skillstate/skillstate/specs"

	"github.com/skillstate/skillstate/gen"
	"github.com/skillstate/skillstate/internal/compiled"
	"github.com/skillstate/skillstate/internal/ojson"
)

// errNewer is the error of generated files that this skillstate would downgrade.
var errNewer = errors.New("the generated files are from a newer skillstate than this one; upgrade skillstate")

// Generation is that of the newest compiled spec in a project, or 0 if it has none.
// It reads no other member, since a newer spec may have ones that we would refuse.
func Generation(root string) (newest int) {
	for _, a := range Layout(gen.Hosts()) {
		if a.Name != "spec" {
			continue
		}
		text, _ := os.ReadFile(filepath.Join(root, a.Path))
		if spec, err := ojson.ParseObject(text); err == nil {
			newest = max(newest, 1, int(ojson.As[float64](ojson.As[*ojson.Object](spec, compiled.Member), "generation")))
		}
	}
	return newest
}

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
