package golden

import (
	"os"
	"strings"
	"testing"
)

func TestDoneKeepsTheWorkAndReturns(t *testing.T) {
	t.Parallel()
	p := newProject(t, team)
	a := p.open("a")
	a.prompt("migrate it")
	a.save(`{"patch":{"goal":"migrate"}}`)
	a.save(`{"task":"side","patch":{"goal":"side"}}`)
	contains(t, a.save(`{"patch":{"n":1},"done":"aside"}`), `back on task \"main\"`)
	a.end(`{"state_patch":{"n":1},"done":"aside"}`) // A repeat must not reach main.
	contains(t, p.tasks()["main-1"], `"status":"open"`)
	same(t, p.state(), `{"goal":"migrate","log":[],"n":0}`)

	a.prompt("finish")
	a.end(`{"state_patch":{"n":2},"done":"migrated"}`)
	contains(t, p.tasks()["main-1"], `"objective":"migrate it"`, `"result":"migrated"`)
	same(t, a.prompt("next"), "")
	contains(t, a.save(`{"patch":{"log":["new"]}}`), "began a new state")
	same(t, p.state(), `{"goal":"","log":["new"],"n":0}`)
	same(t, a.use("state.get", `{"task":"main-1"}`), `{"goal":"migrate","log":[],"n":2}`)
	contains(t, p.tasks()["main-2"], `"objective":"next"`, `"status":"open"`)
}

func TestNewWorkOnMainInheritsNothing(t *testing.T) {
	t.Parallel()
	for tool, arguments := range map[string]string{"state.patch": `{"done":"over"}`, "state.finalize": `{"status":"failed","result":"over"}`} {
		p := newProject(t, team)
		a := p.open("a")
		contains(t, p.operate("a", "command", object{"line": "start software"}), "Started")
		a.prompt("old work")
		lands(t, a.save(`{"patch":{"facts":["old"]}}`))
		lands(t, a.save(`{"agent":"helper","patch":{"facts":["old"]}}`))
		contains(t, a.use("state.checkpoint", `{}`), "1-checkpoint")
		contains(t, a.use(tool, arguments), `kept as \"main-1\"`)

		a.prompt("new work")
		contains(t, a.save(`{"patch":{"n":1}}`), `"revision":1,`, "began a new state")
		same(t, p.state(), `{"goal":"","log":[],"n":1}`)
		same(t, a.use("agent.list", `{}`), `{"agents":[]}`)
		contains(t, a.use("state.rollback", `{}`), "checkpoints: none")
		same(t, a.get(`{"revision":0}`), unwritten)
		lacks(t, p.tasks()["main-2"], "over", "old work", "software")
		contains(t, p.tasks()["main-1"], `"result":"over"`)
		contains(t, a.get(`{"task":"main-1","agent":"helper"}`), `["old"]`)

		p.cli("task", "rm", "main-1")
		lacks(t, listing(p.path(p.inStore("tasks"))), "old")
	}
}

func TestDoneGivesNoOtherStatus(t *testing.T) {
	t.Parallel()
	p := newProject(t, team)
	lands(t, pluginSession{p, "a"}.save(`{"patch":{"n":1},"done":"over","status":"open"}`))
	contains(t, p.tasks()["main-1"], `"status":"completed"`)
}

func TestWhatAClosingPatchDropsIsToldAndKept(t *testing.T) {
	t.Parallel()
	onEachSurface(t, func(t *testing.T, open func(*project, string) conversation) {
		p := newProject(t, team)
		a := open(p, "a")
		a.prompt("go")
		a.save(`{"patch":{"log":["one","two","three"]}}`)
		same(t, a.end(block(`{"log":["four"]}`)), "")
		contains(t, a.prompt("go on"), "the patch in your last reply", "log: dropped 3 of 3 items")
		a.end("")
		lacks(t, a.prompt("go on"), "dropped")
		for range 210 {
			a.save(`{"patch":{"n":{"$increment":1}}}`)
		}
		contains(t, a.get(`{}`), `"n":210`)
		contains(t, a.get(`{"revision":1}`), `["one","two","three"]`)
	})
}

func TestTheWriteToolsArguments(t *testing.T) {
	t.Parallel()
	p := newProject(t, team)
	a := p.open("a")
	a.save(`{"patch":{"n":1},"agent":"main","action":{},"task":"","done":false,"skill":null}`)
	contains(t, p.state(), `"n":1`)
	contains(t, a.save(`{"patch":{}}`), "The patch is empty")
	for arguments, want := range map[string]string{
		`{}`: "patch is required", `{"task":"../x","patch":{}}`: "is not a task's name", `{"task":"x","patch":{"n":"1"}}`: "Nothing was saved",
		`{"task":"x","skill":"nope"}`: `no skill "nope"; there are: n`, `{"patch":{},"root":"/"}`: "root is not an argument",
	} {
		contains(t, a.save(arguments), "error: ", want)
	}
	contains(t, a.use("state.get", `{"task":"x"}`), `error: no task "x"; the open ones are: main`)
	contains(t, a.call("state.patch", `{"task":"x","patch":{"n":2}}`), "in each call")
	contains(t, a.call("state.get", `{}`), `"n":1`)
}

func TestOnlyATypedBlockNamesATask(t *testing.T) {
	t.Parallel()
	p := newProject(t, team)
	printed := `{"state_patch":{"n":1},"task":"x"}`
	p.hook("post-tool-use", bash("echo '"+block(`{"n":1}`)+"' | sed -f someones", printed))
	if p.tasks()["x"] != "" {
		t.Error("a command's output chose the task")
	}
	contains(t, p.hook("post-tool-use", bash("echo '"+printed+"'", printed)).context(), `the new task "x"`)
}

func TestSubAgentsKeepToTheirOwnStates(t *testing.T) {
	t.Parallel()
	p := newProject(t, team)
	a := p.open("a")
	a.save(`{"task":"x","patch":{"goal":"parent"}}`)
	for _, id := range []string{"one", "two"} {
		sub := session{p, "a", id}
		sub.save(`{"patch":{"n":{"$increment":3}},"done":"counted"}`)
		sub.use("state.finalize", `{"status":"completed"}`)
	}
	contains(t, a.prompt("go on"), `{"goal":"parent","log":[],"n":0}`)
	contains(t, a.use("agent.merge", `{"agent":"one"}`), `"n":3`, `"conflicts":[]`)
	contains(t, a.use("agent.merge", `{"agent":"two"}`), `"conflicts":[{"path":"n","main":3,"sub":3`)
}

func TestAClosingBlockThatAnotherSessionSentTooLands(t *testing.T) {
	t.Parallel()
	p := newProject(t, team)
	a, b := p.open("a"), p.open("b")
	a.prompt("count")
	const count = `{"n":{"$increment":1}}`
	b.save(`{"patch":` + count + `}`)
	for range 2 {
		a.end(block(count))
		contains(t, p.state(), `"n":2`)
	}
}

func TestATeammatesStateFollowsAChangedSpec(t *testing.T) {
	t.Parallel()
	p := newProject(t, specWith(`{"aim":{"type":"string","x-renamed-from":"goal"},"n":{"type":"integer"}}`))
	check(os.WriteFile(p.path(stateFile), []byte(`{"version":1,"state":{"goal":"g","gone":1}}`), 0o600))
	a := p.open("a")
	first := p.hook("user-prompt-submit", object{"session_id": "a"})
	contains(t, first.context(), `{"aim":"g","gone":1}`, "does not fit the present spec: gone ")
	contains(t, string(first), `"systemMessage":"skillstate: The state does not fit`)
	a.end("")
	if again := a.prompt("more"); strings.Contains(again, "does not fit") {
		t.Errorf("told twice: %s", again)
	}
	a.save(`{"patch":{"gone":null}}`)
	same(t, p.state(), `{"aim":"g"}`)
	contains(t, p.read(stateFile), `"aim"`)
}

func TestAForkWithNoTranscriptIsShownMainAfterItsFirstTurn(t *testing.T) {
	t.Parallel()
	p := newProject(t, team)
	p.open("a").save(`{"task":"x","patch":{"goal":"x"}}`)
	p.hook("session-start-compact", object{"session_id": "f", "source": "fork"})
	fork := session{p: p, id: "f"}
	same(t, fork.prompt("go on"), "")
	p.hook("stop", object{"session_id": "f", "hook_event_name": "Stop"})
	contains(t, fork.prompt("go on"), `{"goal":"","log":[],"n":0}`, "- x")
}

func TestAClosingBlockFinishesASecondTaskInOneTurn(t *testing.T) {
	t.Parallel()
	p := newProject(t, team)
	a := p.open("a")
	a.prompt("do both")
	a.save(`{"task":"side","patch":{"goal":"side"}}`)
	a.save(`{"patch":{"n":1},"done":"aside"}`)
	a.end(`{"state_patch":{"n":2},"done":"all done"}`)
	same(t, p.state(), `{"goal":"","log":[],"n":2}`)
	contains(t, p.tasks()["main-1"], `"result":"all done"`)
}
