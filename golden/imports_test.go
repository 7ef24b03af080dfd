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

// importsOf has the top-level folders that each one may import, beside itself.
var importsOf = map[string][]string{
	"internal":  {},
	"templates": {},
	"specs":     {"internal"},
	"gen":       {"internal", "templates", "specs"},
	"merge":     {"internal", "gen"},
	"runtime":   {"internal", "specs"},
	"cmd":       {"internal", "templates", "specs", "gen", "merge", "runtime"},
}

func TestGoImportsRunDownwards(t *testing.T) {
	for top, allowed := range importsOf {
		check(fs.WalkDir(os.DirFS(".."), top, func(name string, _ fs.DirEntry, err error) error {
			if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
				return err
			}
			for _, spec := range must(parser.ParseFile(token.NewFileSet(), "../"+name, nil, parser.ImportsOnly)).Imports {
				imported, isOurs := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module+"/")
				if folder, _, _ := strings.Cut(imported, "/"); isOurs && folder != top && !slices.Contains(allowed, folder) {
					t.Errorf("%s imports %s, but %s may import only %v", name, imported, top, allowed)
				}
			}
			return nil
		}))
	}
}
