package golden

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skillstate/skillstate/gen"
	"github.com/skillstate/skillstate/merge"
)

var sharedNotes = strings.Replace(notes, "{", `{"scripts":"shared",`, 1)

func TestEveryStubWorks(t *testing.T) {
	t.Parallel()
	p := newProject(t, sharedNotes)
	contains(t, string(p.run(p.command(builtCLI(), "doctor"))), "ok    opencode/plugin: it ran", "ok    claude/plugin-bridge: it ran", "ok    codex/stop: it ran")
	p.connect().patch(appending("server"))
	p.hook("post-tool-use", echo(appending("hook")))
	contains(t, p.play(say("/skill-state start", "go"), working(12), say(appending("plugin"))), aFrame, `[\"server\",\"hook\",\"plugin\"]`)

	p.write(".claude/skills/skillstate/spec.json", strings.ReplaceAll(p.read(".claude/skills/skillstate/spec.json"), "THE PROCEDURE", "ANOTHER"))
	contains(t, p.hook("session-start-compact", object{}).context(), "ANOTHER")
}

func TestAStubWithoutItsRuntimeSaysSoOnce(t *testing.T) {
	t.Parallel()
	const missing = ".agents/skillstate/ or spec.json is missing"
	for _, gone := range []string{".agents/skillstate", ".claude/skills/skillstate/spec.json"} {
		p := newProject(t, sharedNotes)
		p.env = []string{"TMPDIR=" + t.TempDir()}
		check(os.RemoveAll(p.path(gone)))
		for _, session := range []string{"s1", "s2"} {
			contains(t, string(p.hook("user-prompt-submit", object{"session_id": session})), `{"systemMessage":"skillstate: `+missing)
			same(t, string(p.hook("stop", object{"session_id": session})), "{}")
		}
		contains(t, p.bridge(object{"operation": "sync"}), `{"error":"skillstate: `+missing)
		contains(t, string(must(p.serverCommand().CombinedOutput())), missing)
		p.write(".opencode/plugins/skillstate.mjs", p.read(".opencode/plugins/skillstate.js"))
		load := `const p = (await import("./.opencode/plugins/skillstate.mjs")).default; await p.setup({}); console.log(await p.server({}))`
		contains(t, string(must(p.command("node", "--input-type=module", "-e", load).CombinedOutput())), missing, "{}")
	}
}

func TestTheReleasesTemplatesStillWork(t *testing.T) {
	t.Parallel()
	withoutParts := t.TempDir()
	check(os.CopyFS(withoutParts, os.DirFS(filepath.Join(released(), "templates"))))
	check(os.RemoveAll(filepath.Join(withoutParts, "js")))
	for _, spec := range []string{notes, sharedNotes} {
		p, options := newProject(t, spec), gen.Options{Templates: os.DirFS(withoutParts)}
		check(must(merge.Install(merge.Request{Root: p.root, Artifacts: must(gen.Render(p.spec, options))})).Apply())
		contains(t, p.read(".claude/hooks/skillstate/stop.cjs"), "const SPEC = ")
		p.patchOnEverySurface()
	}
}

func (p *project) patchOnEverySurface() {
	p.hook("post-tool-use", echo(appending("claude")))
	p.run(p.hookCommand(".codex/hooks.json", "post-tool-use", []byte(`{"tool_response":`+block(appending("codex"))+`}`)))
	p.connect().patch(appending("server"))
	p.bridge(object{"operation": "update", "args": object{"patch": appending("bridge")}})
	request := p.play(say("/skill-state start", "go"), working(14), say(appending("opencode")))
	contains(p.t, request, aFrame, `[\"claude\",\"codex\",\"server\",\"bridge\",\"opencode\"]`)
}

// One part of the release beside the present ones works, or is refused with its name.
func TestOnePartOfTheReleaseIsNeverPassedOverOrMisjoined(t *testing.T) {
	t.Parallel()
	parts := os.DirFS(filepath.Join(released(), "templates"))
	for _, name := range append(must(fs.Glob(parts, "js/*.js")), must(fs.Glob(parts, "js/*/*.js"))...) {
		own := t.TempDir()
		check(os.MkdirAll(filepath.Join(own, filepath.Dir(name)), 0o777))
		check(os.WriteFile(filepath.Join(own, name), must(fs.ReadFile(parts, name)), 0o666))
		p := newProject(t, notes)
		artifacts, err := gen.Render(p.spec, gen.Options{Templates: os.DirFS(own)})
		if err != nil {
			contains(t, err.Error(), filepath.Base(name))
			continue
		}
		if slices.Contains([]string{"js/claude/plugin.js", "js/bounded/gate.js"}, name) { // No trial here would show their faults.
			t.Errorf("%s is taken, although what it is given has changed", name)
		}
		check(must(merge.Install(merge.Request{Root: p.root, Artifacts: artifacts})).Apply())
		p.patchOnEverySurface()
	}
}
