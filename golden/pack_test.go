package golden

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/skillstate/skillstate/gen"
	"github.com/skillstate/skillstate/runtime/state"
	"github.com/skillstate/skillstate/runtime/task"
	"github.com/skillstate/skillstate/specs"
)

const packedProcedure = "---\nname: Review\ndescription: Reviews.\n---\nTHE PACKED PROCEDURE"

// packArtifacts are those of an author's skill in the folder named so, and a generated one.
func packArtifacts(name, skill string) []gen.Artifact {
	const fields = `"schema": {"seen": {"type": "integer", "default": 0}}`
	return must(gen.RenderPack(gen.Pack{
		Name: name, Version: "1.2.3", Description: `Says "so", ${and} </more>`, Author: "A & B",
		Skills: []*specs.Spec{
			must(specs.ParseSkill("", []byte(`{"id": "`+skill+`", `+fields+"}"), ".claude/skills/"+skill, []byte(packedProcedure))),
			must(specs.ParseSkill("", []byte(`{"instructions": "Sort $1 reports.", `+fields+"}"), ".agents/skills/triage", nil)),
		},
	}))
}

// packSnapshots leaves out the files that a project's shared runtime has too, which must differ only in their headers.
func packSnapshots(t *testing.T, shared map[string]gen.Artifact, known seen) map[string][]byte {
	t.Helper()
	all := map[string][]byte{}
	for _, a := range packArtifacts("acme", "review") {
		twin, hasTwin := shared[".agents/skillstate/"+path.Base(a.Path)]
		if a.Path == "scripts/spec.json" {
			twin, hasTwin = everyArtifact(t, must(specs.Load(specs.Default)))[".claude/skills/skillstate/spec.json"], true
		}
		switch {
		case hasTwin:
			same(t, string(a.Content), strings.Replace(string(twin.Content), "Change skill-spec.json, then run: skillstate init", "To make it again, run: skillstate pack", 1))
		case a.Path == "hooks/register.js":
			all[filepath.Join("pack", a.Path+".abridged")] = []byte(abridge(string(a.Content), known))
		default:
			all[filepath.Join("pack", a.Path)] = a.Content
		}
	}
	return all
}

// installedPack returns the folder of a pack, at a path that needs quoting.
func installedPack(t testing.TB, name, skill string) string {
	folder := &project{t: t, root: filepath.Join(must(filepath.EvalSymlinks(t.TempDir())), "it's $here")}
	for _, a := range packArtifacts(name, skill) {
		folder.write(a.Path, string(a.Content))
	}
	folder.write("skills/"+skill+"/SKILL.md", packedProcedure)
	return folder.root
}

func bareRepository(t testing.TB) *project {
	p := &project{t: t, root: must(filepath.EvalSymlinks(t.TempDir())), home: t.TempDir()}
	p.write(".git/HEAD", "")
	return p
}

// packHook runs a pack's hook for an event of the session "s1".
func (p *project) packHook(pack, event string, payload object) answer {
	whole := object{"session_id": "s1", "hook_event_name": event}
	for key, value := range payload {
		whole[key] = value
	}
	cmd := p.command("node", filepath.Join(pack, "scripts", "hook.cjs"), event)
	cmd.Stdin = bytes.NewReader(must(json.Marshal(whole)))
	return p.run(cmd)
}

func (p *project) expand(pack, command string) answer {
	return p.packHook(pack, "UserPromptExpansion", object{"command_name": command, "prompt": "/" + command})
}

func TestTwoPacksApplyAPatchOnceThoughItMovesTheSession(t *testing.T) {
	t.Parallel()
	p, first, second := bareRepository(t), installedPack(t, "first", "review"), installedPack(t, "second", "review")
	const count = `{"seen":{"$increment":1}}`
	contains(t, p.expand(first, "first:review").context(), "mcp__plugin_first_skillstate__state_patch")
	same(t, string(p.expand(second, "first:review")), "{}")
	var both sync.WaitGroup
	for _, pack := range []string{first, second} {
		both.Go(func() { p.packHook(pack, "PostToolUse", echo(count)) })
	}
	both.Wait()

	// The first pack's hook comes late, when the session is back on that pack's task.
	p.expand(second, "second:review")
	p.packHook(second, "PostToolUse", echo(count))
	done := `{"state_patch":` + count + `,"done":"over"}`
	contains(t, p.packHook(second, "PostToolUse", bash("echo '"+done+"'", done)).context(), `back on task "first-review-1"`)
	same(t, string(p.packHook(first, "PostToolUse", bash("echo '"+done+"'", done))), "{}")
	contains(t, p.read(p.inTask("first-review-1", "state.json")), `"state":{"seen":1}`)
	contains(t, p.read(p.inTask("second-review-1", "state.json")), `"state":{"seen":2}`)
}

func TestAPackedTaskHasOnlyTheRequestsOfItsOwnTurns(t *testing.T) {
	t.Parallel()
	p, pack := bareRepository(t), installedPack(t, "acme", "review")
	s := transcript{p, "s1", "s1.jsonl"}
	turn := func(command string, output int, patch string) {
		p.packHook(pack, "UserPromptSubmit", object{"prompt": "go"})
		if command != "" {
			p.expand(pack, command)
		}
		s.add(promptRow, request(output))
		if patch != "" {
			p.packHook(pack, "PostToolUse", bash("echo '"+patch+"'", patch))
			s.add(request(2 * output))
		}
		p.packHook(pack, "Stop", object{"transcript_path": p.path(s.file)})
	}
	const done = `{"state_patch":{"seen":1},"done":"over"}`
	turn("", 1, "")
	turn("acme:review", 2, done)
	turn("", 8, "")
	turn("acme:review", 16, done)
	output := func(name string) int { return p.usage(name).Spent.Output }
	same(t, fmt.Sprint(output("acme-review-1"), output("acme-review-2")), "6 48")
	same(t, p.taskNames(), "acme-review-1 acme-review-2")
}

func TestATaskFollowsItsPackToANewFolder(t *testing.T) {
	t.Parallel()
	p, pack := bareRepository(t), installedPack(t, "acme", "review")
	p.expand(pack, "acme:review")
	p.packHook(pack, "PostToolUse", echo(`{"seen":1}`))
	check(os.Rename(pack, pack+"-2"))
	contains(t, p.packHook(pack+"-2", "SessionStart", object{"source": "compact"}).context(),
		`{"seen":1}`, "THE PACKED PROCEDURE\nIts relative paths start from "+filepath.Join(pack+"-2", "skills", "review"))
	found, _ := state.Find(p.root, p.home)
	same(t, strings.Join(task.Skills(found), " "), "acme-review acme-triage")
}

func TestAPackTakesNoOtherSkillsID(t *testing.T) {
	t.Parallel()
	p := bareRepository(t)
	p.expand(installedPack(t, "a-b", "c"), "a-b:c")
	contains(t, p.expand(installedPack(t, "a", "b-c"), "a:b-c").context(), `a:b-c keeps no state here, since another skill has the id "a-b-c"`)
	contains(t, p.read(p.inStore("packed/a-b-c.json")), `"pack":"a-b"`)
}

func BenchmarkAPacksIdleHook(b *testing.B) {
	p, pack := bareRepository(b), installedPack(b, "acme", "review")
	for b.Loop() {
		p.packHook(pack, "PostToolUse", bash("ls", ""))
	}
}
