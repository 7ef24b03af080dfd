package golden

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

const teamFields = `{"goal":{"type":"string","default":""},"log":{"type":"array","default":[]},"n":{"type":"integer","default":0}}`

var exclusive = specWith(teamFields, `"exclusive":true`)

func TestAHeldTaskRefusesOnlyWhatWouldLoseItsWork(t *testing.T) {
	t.Parallel()
	p := newProject(t, exclusive)
	a, b := p.open("a"), p.open("b")
	a.save(`{"patch":{"goal":"migrate","log":["a"],"n":1}}`)
	contains(t, b.prompt("fix the css"), "Another open session", `{"task":"main"`)
	for _, patch := range []string{`{"goal":"css"}`, `{"goal":null}`, `{"log":["b"]}`, `{"log":{"$remove":["a"]}}`, `{"n":7}`} {
		contains(t, b.save(`{"patch":`+patch+`}`), "error: ", "Nothing was saved", `\"task\":\"short-name\"`, `\"task\":\"main\"`)
	}
	b.save(`{"patch":{"goal":{"$append":"b"},"log":{"$append":["b"]},"n":{"$increment":1}}}`)
	b.save(`{"patch":{"log":{"$remove":["b"]}}}`)
	same(t, p.state(), `{"goal":"migrate\nb","log":["a"],"n":2}`)

	contains(t, b.save(`{"task":"css","patch":{"goal":"css"}}`), `the new task \"css\"`)
	same(t, b.use("state.get", `{}`), `{"goal":"css","log":[],"n":0}`)
	contains(t, p.open("c").prompt("hello"), "- css: fix the css")
	contains(t, a.prompt("go on"), "Another session changed", "You last saw revision 1")

	p.open("d").save(`{"patch":{"goal":"taken up"}}`)
	contains(t, p.state(), "taken up")
}

func TestUnderAReleasedSpecAnOverwriteLandsAndIsTold(t *testing.T) {
	t.Parallel()
	p := newProject(t, specWith(teamFields))
	a, b := p.open("a"), p.open("b")
	a.save(`{"patch":{"goal":"migrate"}}`)
	contains(t, b.save(`{"patch":{"goal":"css"}}`), `"revision":2`, "checkpoint 1-before-overwrite")
	contains(t, p.read(".skillstate/checkpoints/1-before-overwrite.json"), "migrate")
	contains(t, a.save(`{"patch":{"n":1}}`), "Another session changed goal", "revision 1.")
	contains(t, a.use("state.get", `{"revision":1}`), "migrate")
	contains(t, a.use("state.get", `{"revision":9}`), "error: ", "it has 0 to 3")
}

func TestDoneKeepsTheWorkAndReturns(t *testing.T) {
	t.Parallel()
	p := newProject(t, exclusive)
	a := p.open("a")
	a.prompt("migrate it")
	a.save(`{"patch":{"goal":"migrate"}}`)
	a.save(`{"task":"side","patch":{"goal":"side"}}`)
	contains(t, a.save(`{"patch":{"n":1},"done":"aside"}`), `back on task \"main\"`)
	a.end(`{"state_patch":{"n":1},"done":"aside"}`) // A repeat must not reach main.
	contains(t, p.read(".skillstate/.session-meta.json"), `"status":"running"`)
	same(t, p.state(), `{"goal":"migrate","log":[],"n":0}`)

	a.prompt("finish")
	a.end(`{"state_patch":{"n":2},"done":"migrated"}`)
	contains(t, p.read(".skillstate/tasks/main-1/task.json"), `"objective":"migrate it"`, `"result":"migrated"`)
	same(t, a.prompt("next"), "")
	contains(t, a.save(`{"patch":{"log":["new"]}}`), "began a new state")
	same(t, p.state(), `{"goal":"","log":["new"],"n":0}`)
	same(t, a.use("state.get", `{"task":"main-1"}`), `{"goal":"migrate","log":[],"n":2}`)

	a.use("state.finalize", `{"status":"failed","result":"stuck"}`)
	a.save(`{"patch":{"n":3}}`)
	same(t, p.state(), `{"goal":"","log":["new"],"n":3}`)
	contains(t, p.read(".skillstate/task.json"), `"objective":"next"`, `"status":"open"`, `"result":"stuck"`)
}

func TestDoneDoesNotTakeATaskFromItsHolder(t *testing.T) {
	t.Parallel()
	p := newProject(t, exclusive)
	a := p.open("a")
	a.save(`{"patch":{"goal":"migrate"}}`)
	p.open("b").save(`{"done":"not mine"}`)
	contains(t, a.prompt("go on"), "migrate", "Another session finished this task: not mine")
	a.save(`{"patch":{"n":1}}`)
	same(t, p.state(), `{"goal":"migrate","log":[],"n":1}`)
}

func TestTheWriteToolsArguments(t *testing.T) {
	t.Parallel()
	p := newProject(t, exclusive)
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
	contains(t, a.use("state.get", `{"task":"x"}`), `error: no task "x"; there are: main`)
	contains(t, a.call("state.patch", `{"task":"x","patch":{"n":2}}`), "in each call")
	contains(t, a.call("state.get", `{}`), `"n":1`)
}

func TestOnlyATypedBlockNamesATask(t *testing.T) {
	t.Parallel()
	p := newProject(t, exclusive)
	printed := `{"state_patch":{"n":1},"task":"x"}`
	p.hook("post-tool-use", bash("echo '"+block(`{"n":1}`)+"' | sed -f someones", printed))
	if p.has(".skillstate/tasks") {
		t.Error("a command's output chose the task")
	}
	contains(t, p.hook("post-tool-use", bash("echo '"+printed+"'", printed)).context(), `the new task "x"`)
}

func TestSubAgentsKeepToTheirOwnStates(t *testing.T) {
	t.Parallel()
	p := newProject(t, exclusive)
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
	p := newProject(t, exclusive)
	a, b := p.open("a"), p.open("b")
	a.prompt("count")
	const count = `{"n":{"$increment":1}}`
	b.save(`{"patch":` + count + `}`)
	for range 2 {
		a.end(block(count))
		contains(t, p.state(), `"n":2`)
	}
}

func TestCommandsLeaveAHeldTaskAlone(t *testing.T) {
	t.Parallel()
	p := newProject(t, exclusive)
	p.open("a").save(`{"patch":{"goal":"migrate"}}`)
	command := func(line string) string { return fmt.Sprint(p.bridge(object{"operation": "command", "line": line})) }
	contains(t, command("reset"), "another open session")
	contains(t, command("start software"), `the new task \"software-1\"`)
	contains(t, command("task"), `  main\n* software-1`)
	contains(t, command("task nope"), "there are: main, software-1")
	contains(t, command("task main"), `on task \"main\"`)
	same(t, p.state(), `{"goal":"migrate","log":[],"n":0}`)
	if p.has(".skillstate/domain.json") {
		t.Error("main has another domain")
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
	p := newProject(t, exclusive)
	p.open("a").save(`{"task":"x","patch":{"goal":"x"}}`)
	p.hook("session-start-compact", object{"session_id": "f", "source": "fork"})
	fork := session{p: p, id: "f"}
	same(t, fork.prompt("go on"), "")
	p.hook("stop", object{"session_id": "f", "hook_event_name": "Stop"})
	contains(t, fork.prompt("go on"), `{"goal":"","log":[],"n":0}`, "- x")
}

func TestAClosingBlockFinishesASecondTaskInOneTurn(t *testing.T) {
	t.Parallel()
	p := newProject(t, exclusive)
	a := p.open("a")
	a.prompt("do both")
	a.save(`{"task":"side","patch":{"goal":"side"}}`)
	a.save(`{"patch":{"n":1},"done":"aside"}`)
	a.end(`{"state_patch":{"n":2},"done":"all done"}`)
	same(t, p.state(), `{"goal":"","log":[],"n":2}`)
	contains(t, p.read(".skillstate/tasks/main-1/task.json"), `"result":"all done"`)
}
