package golden

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

// importsOf has the layers that each one may import, beside itself.
var importsOf = map[string][]string{
	"internal":  {},
	"templates": {},
	"specs":     {"internal"},
	"gen":       {"internal", "templates", "specs"},
	"merge":     {"internal", "gen"},
	"stored":    {"internal", "specs"},
	"runtime":   {"internal", "specs", "stored"},
	"cmd":       {"internal", "templates", "specs", "gen", "merge", "stored", "runtime"},
}

// layerOf is a path's top-level folder. The two packages that know how tasks are stored need specs, and so are a layer of their own.
func layerOf(name string) string {
	if strings.HasPrefix(name, "internal/store") || strings.HasPrefix(name, "internal/migrate") {
		return "stored"
	}
	top, _, _ := strings.Cut(name, "/")
	return top
}

func TestGoImportsRunDownwards(t *testing.T) {
	for _, top := range []string{"internal", "templates", "specs", "gen", "merge", "runtime", "cmd"} {
		check(fs.WalkDir(os.DirFS(".."), top, func(name string, _ fs.DirEntry, err error) error {
			if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
				return err
			}
			for _, spec := range must(parser.ParseFile(token.NewFileSet(), "../"+name, nil, parser.ImportsOnly)).Imports {
				imported, isOurs := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module+"/")
				if own, other := layerOf(name), layerOf(imported); isOurs && other != own && !slices.Contains(importsOf[own], other) {
					t.Errorf("%s imports %s, but %s may import only %v", name, imported, own, importsOf[own])
				}
			}
			return nil
		}))
	}
}
