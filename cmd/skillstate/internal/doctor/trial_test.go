package doctor

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillstate/skillstate/gen"
	"github.com/skillstate/skillstate/runtime/state"
	"github.com/skillstate/skillstate/specs"
)

func TestThePreToolUseTrialDemandsTheState(t *testing.T) {
	spec, err := specs.Load(specs.Default)
	if err != nil {
		t.Fatal(err)
	}
	for answer, want := range map[string]Status{
		`{}`: Fail,
		`{"systemMessage":"skillstate: the state cannot be read"}`:                      Fail,
		`{"hookSpecificOutput":{"additionalContext":"Current skill state (JSON): {}"}}`: OK,
	} {
		root := t.TempDir()
		hook := gen.Artifact{Name: "codex/pre-tool-use", Kind: gen.File, Path: "hook.cjs", Content: fmt.Appendf(nil, "console.log(%q);\n", answer)}
		if err := os.WriteFile(filepath.Join(root, hook.Path), hook.Content, 0o666); err != nil {
			t.Fatal(err)
		}
		c := &checkup{ctx: t.Context(), project: state.Project{Root: root}, spec: spec, hasNode: true}
		c.tryProject([]gen.Artifact{hook})
		if len(c.findings) != 1 || c.findings[0].Check != hook.Name || c.findings[0].Status != want {
			t.Errorf("a hook that answers %s: got %v, want %s", answer, c.findings, want)
		}
	}
}

func TestAStubIsTriedOnlyIfItsRuntimeIsAsGenerated(t *testing.T) {
	spec, err := specs.Load(specs.Default)
	if err != nil {
		t.Fatal(err)
	}
	artifacts := []gen.Artifact{
		{Name: "codex/stop", Path: "stub.cjs", Content: []byte(`require("./host.cjs");`)},
		{Name: "codex/runtime", Path: "host.cjs", Content: []byte(`require("./shared.cjs");`)},
		{Name: "runtime/stop", Path: "shared.cjs", Content: []byte(`console.log(require("./spec.json"));`)},
		{Name: "spec", Path: "spec.json", Content: []byte(`"was refused"`)},
		{Name: "claude/runtime", Path: "other-host.cjs", Content: []byte(`0;`)},
	}
	for edited, want := range map[string]Status{"stub.cjs": Warn, "host.cjs": Warn, "shared.cjs": Warn, "spec.json": OK, "other-host.cjs": OK} {
		root := t.TempDir()
		for _, a := range artifacts {
			if a.Path == edited {
				a.Content = []byte("edited")
			}
			if err := os.WriteFile(filepath.Join(root, a.Path), a.Content, 0o666); err != nil {
				t.Fatal(err)
			}
		}
		c := &checkup{ctx: t.Context(), project: state.Project{Root: root}, spec: spec, hasNode: true}
		c.tryProject(artifacts)
		if len(c.findings) != 1 || c.findings[0].Status != want || (want == Warn && !strings.Contains(c.findings[0].Detail, edited)) {
			t.Errorf("with %s edited: got %v, want %s", edited, c.findings, want)
		}
	}
}
