package golden

import (
	"bytes"
	"cmp"
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/sebdah/goldie/v2"

	"github.com/skillstate/skillstate/gen"
	"github.com/skillstate/skillstate/specs"
)

// snapshots gives the content of every snapshot, by its path under testdata.
func snapshots(t *testing.T) map[string][]byte {
	t.Helper()
	refs := map[string]string{"awkward": "awkward.json"}
	for _, name := range specs.Builtins() {
		refs[name] = "@" + name
	}
	all := map[string][]byte{}
	for folder, ref := range refs {
		spec := must(specs.Load(ref))
		for _, host := range gen.Hosts() {
			for _, a := range must(gen.Render(spec, gen.Options{Hosts: []string{host.Name}})) {
				path := filepath.Join(folder, cmp.Or(a.Path, strings.ReplaceAll(a.Name, "/", "-")+".txt"))
				if a.Kind == gen.Retirement {
					continue
				}
				if other, ok := all[path]; ok && string(other) != string(a.Content) {
					t.Errorf("hosts disagree on %s", path)
				}
				all[path] = a.Content
			}
		}
	}
	return all
}

func snapshotsIn(t *testing.T, dir string) *goldie.Goldie {
	return goldie.New(t, goldie.WithFixtureDir(dir), goldie.WithNameSuffix(""),
		goldie.WithDiffFn(func(actual, expected string) string {
			return udiff.Unified("snapshot", "generated", expected, actual) + "If this is intended, run `make golden`."
		}))
}

func TestEveryArtifactMatchesItsSnapshot(t *testing.T) {
	g := snapshotsIn(t, "testdata")
	for path, content := range snapshots(t) {
		t.Run(path, func(t *testing.T) { g.Assert(t, path, content) })
	}
}

func TestEverySnapshotHasAnArtifact(t *testing.T) {
	all := snapshots(t)
	check(filepath.WalkDir("testdata", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || all[must(filepath.Rel("testdata", path))] != nil {
			return err
		}
		if flag.Lookup("update").Value.String() == "true" {
			return os.Remove(path)
		}
		t.Errorf("%s is the snapshot of nothing; run `make golden`", path)
		return nil
	}))
}

func TestAwkwardTextStaysText(t *testing.T) {
	spec := must(specs.Load("awkward.json"))
	p := newProject(t, string(spec.Source))
	contains(t, p.hook("session-start-compact", object{}).context(), spec.Instructions, "\"${x} `y` */ \u2028\"")

	again := must(specs.Load(p.path(".claude/skills/skillstate/spec.json")))
	if string(must(again.Compiled())) != string(must(spec.Compiled())) || len(again.Warnings) > 0 {
		t.Errorf("spec.json is another spec: %v", again.Warnings)
	}
	for _, a := range slices.Concat(must(gen.Render(spec, gen.Options{})), must(gen.Render(spec, gen.Options{Hosts: []string{"opencode-mcp"}}))) {
		kind, isScript := map[string]string{".cjs": "commonjs", ".js": "module"}[filepath.Ext(a.Path)]
		cmd := exec.Command("node", "--check", "--input-type="+kind)
		cmd.Stdin = bytes.NewReader(a.Content)
		if !isScript {
			continue
		} else if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%s: %s", a.Path, out)
		}
	}
}

func TestTheSkillsExampleIsAccepted(t *testing.T) {
	for _, source := range []string{
		builtin("generic-procedure"), builtin("software"), string(must(os.ReadFile("awkward.json"))),
		specWith(`{"a":{"type":"string","pattern":"^x$"},"n":{"type":"integer","minimum":7}}`),
	} {
		p := newProject(t, source)
		_, example, _ := strings.Cut(p.read(".claude/skills/skillstate/SKILL.md"), "```json\n")
		example, _, _ = strings.Cut(strings.ReplaceAll(example, `\$`, "$"), "\n")
		if result, err := p.store("").Patch([]byte(example), "test"); err != nil || result.Changes.String() == "no change" {
			t.Errorf("%s: %v", example, err)
		}
	}
}
