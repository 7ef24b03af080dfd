package golden

import (
	"encoding/json"
	"testing"
)

// start is the start of a Codex session. The test is the one process that serves them all.
func (p *project) start(id, source string) string {
	payload := must(json.Marshal(object{"session_id": id, "source": source}))
	return p.run(p.hookCommand(".codex/hooks.json", "session-start-compact", payload)).context()
}

func TestAClearInASharedProcessTakesNoOtherTerminalsTask(t *testing.T) {
	t.Parallel()
	for other, want := range map[string]string{"css": `{"goal":"css"`, "db": `{"goal":""`} {
		p := newProject(t, exclusive)
		p.start("a", "startup")
		p.open("a").save(`{"task":"css","patch":{"goal":"css"}}`)
		p.start("b", "startup")
		p.open("b").save(`{"task":"` + other + `","patch":{"goal":"` + other + `"}}`)
		contains(t, p.start("c", "clear"), want)
	}
}

func TestAClearThatMayBeAnothersEndsNoHold(t *testing.T) {
	t.Parallel()
	p := newProject(t, exclusive)
	p.start("a", "startup")
	p.start("b", "startup")
	p.open("b").save(`{"patch":{"goal":"b"}}`)
	contains(t, p.start("c", "clear"), "Another open session")
}

func TestOnlyABoundSessionKeepsItsCheckoutInAWorktree(t *testing.T) {
	t.Parallel()
	checkout, tree := newProject(t, exclusive), newProject(t, exclusive)
	tree.write(".git", "gitdir: "+checkout.path(".git/worktrees/w1")+"\n")
	tree.patch(`{"goal":"the worktree's"}`)
	checkout.open("bound").save(`{"task":"css","patch":{"goal":"css"}}`)
	checkout.open("unbound").save(`{"patch":{"goal":"the checkout's"}}`)
	sees := func(id, goal string) {
		t.Helper()
		contains(t, session{p: tree, id: id}.prompt("go"), goal)
		tree.env = []string{"CLAUDE_CODE_SESSION_ID=" + id}
		contains(t, string(tree.run(tree.command(builtCLI(), "state", "show"))), goal)
	}
	sees("unbound", `"the worktree's"`)
	sees("bound", `"css"`)
	tree.open("bound").save(`{"patch":{},"done":"over"}`)
	sees("bound", `"the checkout's"`)
}
