package doctor

import (
	"fmt"
	"os"
	"path/filepath"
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
		e := &exam{ctx: t.Context(), project: state.Project{Root: root}, spec: spec, hasNode: true}
		e.tryProject([]gen.Artifact{hook})
		if len(e.findings) != 1 || e.findings[0].Check != hook.Name || e.findings[0].Status != want {
			t.Errorf("a hook that answers %s: got %v, want %s", answer, e.findings, want)
		}
	}
}
