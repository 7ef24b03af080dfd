package golden

import (
	"strings"
	"testing"
)

// The rule against overwriting is every spec's, so this one does not ask for it.
var team = specWith(teamFields)

const (
	teamFields = `{"goal":{"type":"string","default":""},"log":{"type":"array","default":[]},"n":{"type":"integer","default":0}}`
	unwritten  = `{"goal":"","log":[],"n":0}`
	mustName   = "Another session has written this state"
)

// lands fails unless a patch was accepted.
func lands(t *testing.T, answer string) string {
	t.Helper()
	if !strings.HasPrefix(answer, `{"revision":`) {
		t.Errorf("the patch did not land: %.2000s", answer)
	}
	return answer
}

func refused(t *testing.T, answer string, parts ...string) {
	t.Helper()
	contains(t, strings.ReplaceAll(answer, `\"`, `"`), append(parts, "error: ", "othing was saved")...)
}

func TestAnotherSessionMayAddButNotReplace(t *testing.T) {
	t.Parallel()
	onEachSurface(t, func(t *testing.T, open func(*project, string) conversation) {
		p := newProject(t, team)
		a, b := open(p, "a"), open(p, "b")
		a.prompt("migrate it")
		a.save(`{"patch":{"goal":"migrate","log":["a"],"n":1}}`)
		contains(t, b.prompt("fix the css"), mustName, `{"task":"main"`, "migrate it")
		for _, patch := range []string{`{"goal":"css"}`, `{"goal":null}`, `{"log":["b"]}`, `{"log":{"$remove":["a"]}}`, `{"n":7}`} {
			refused(t, b.save(`{"patch":`+patch+`}`), `"task":"short-name"`, `"task":"main"`, "migrate it", `{"goal":"migrate","log":["a"],"n":1}`)
		}
		lands(t, b.save(`{"patch":{"goal":{"$append":"b"},"log":{"$append":["b"]},"n":{"$increment":1}}}`))
		same(t, p.state(), `{"goal":"migrate\nb","log":["a","b"],"n":2}`)

		contains(t, b.save(`{"task":"css","patch":{"goal":"css"}}`), `the new task \"css\"`)
		same(t, b.get(`{}`), `{"goal":"css","log":[],"n":0}`)
		contains(t, open(p, "c").prompt("hello"), "- css: fix the css")
		contains(t, a.prompt("go on"), "Another session changed", "You last saw revision 1")
	})
}

func TestOtherWorkAfterASessionHasEndedIsASecondTask(t *testing.T) {
	t.Parallel()
	p := newProject(t, team)
	a, b := p.open("a"), p.open("b")
	a.prompt("migrate it")
	a.save(`{"patch":{"goal":"migrate"}}`)
	a.hook("session-end", object{"hook_event_name": "SessionEnd"})
	p.age(p.sessionFile("a"), 2)

	b.prompt("fix the css")
	refused(t, b.save(`{"patch":{"goal":"css"},"done":"fixed"}`))
	refused(t, b.save(`{"patch":{"n":1},"done":"fixed"}`), `finish task "main"`)
	contains(t, b.use("state.finalize", `{"status":"completed"}`), "error: ")
	contains(t, b.end(`{"state_patch":{"goal":"css"}}`), "holds the work of another session")
	contains(t, b.use("state.rollback", `{"checkpointId":"0"}`), "holds the work of another session")
	lands(t, b.save(`{"task":"css","patch":{"goal":"css"},"done":"fixed"}`))
	same(t, p.state(), `{"goal":"migrate","log":[],"n":0}`)
	contains(t, p.tasks()["main-1"], `"objective":"migrate it"`, `"status":"open"`)
	contains(t, p.tasks()["css"], `"objective":"fix the css"`, `"result":"fixed"`)
}

func TestASessionThatDoesAsItIsToldIsNeverRefused(t *testing.T) {
	t.Parallel()
	onEachSurface(t, func(t *testing.T, open func(*project, string) conversation) {
		p := newProject(t, team)
		open(p, "a").save(`{"patch":{"goal":"migrate"}}`)
		b := open(p, "b")
		contains(t, b.prompt("go on"), mustName)
		lands(t, b.save(`{"task":"main","patch":{"goal":"taken up"}}`))
		lands(t, b.save(`{"patch":{"goal":"over"},"done":"d"}`))
		same(t, p.state(), `{"goal":"over","log":[],"n":0}`)
	})
}

func TestASpecCanTurnTheRuleOff(t *testing.T) {
	t.Parallel()
	p := newProject(t, specWith(teamFields, `"exclusive":false`))
	a, b := p.open("a"), p.open("b")
	a.save(`{"patch":{"goal":"migrate"}}`)
	lacks(t, b.prompt("fix the css"), mustName)
	contains(t, b.save(`{"patch":{"goal":"css"}}`), `"revision":2`)
	contains(t, a.save(`{"patch":{"n":1}}`), "Another session changed goal", "revision 1.")
	contains(t, a.get(`{"revision":1}`), "migrate")
	contains(t, a.get(`{"revision":9}`), "error: ", "it has 0 to 3")
}

func TestTwoSessionsThatNameOneNewTaskOverwriteNothing(t *testing.T) {
	t.Parallel()
	onEachSurface(t, func(t *testing.T, open func(*project, string) conversation) {
		p := newProject(t, team)
		a, b := open(p, "a"), open(p, "b")
		a.prompt("fix the unit tests")
		b.prompt("fix the browser tests")
		a.save(`{"task":"fix-tests","patch":{"goal":"unit"}}`)
		refused(t, b.save(`{"task":"fix-tests","patch":{"goal":"browser"}}`), "not been shown", "fix the unit tests", `{"goal":"unit"`)
		same(t, b.get(`{}`), unwritten)
		contains(t, a.get(`{}`), "unit")
		// The refusal has shown it.
		contains(t, lands(t, b.save(`{"task":"fix-tests","patch":{"goal":"both"}}`)), "the existing task")
		refused(t, a.save(`{"patch":{"goal":"unit again"}}`), `{"goal":"both"`)
	})
}

func TestANameThatIsGivenOutAgainIsAnotherTask(t *testing.T) {
	t.Parallel()
	p := newProject(t, team)
	a, b := p.open("a"), p.open("b")
	a.save(`{"task":"fix","patch":{"goal":"first"}}`)
	p.cli("task", "rm", "fix")
	b.save(`{"task":"fix","patch":{"goal":"second"}}`)
	refused(t, a.save(`{"patch":{"goal":"first again"}}`), "has been removed")
	refused(t, a.save(`{"task":"fix","patch":{"goal":"first again"}}`), "not been shown")
	contains(t, a.prompt("go on"), "has been removed", unwritten)
	same(t, b.get(`{}`), `{"goal":"second","log":[],"n":0}`)
}

func TestACallerWithNoSessionIsTakenAtItsWordOnceItNamesTheTask(t *testing.T) {
	t.Parallel()
	p := newProject(t, team)
	first, second := p.open("one server"), p.open("another")
	lands(t, first.call("state.patch", `{"patch":{"goal":"first"}}`))
	lands(t, first.call("state.patch", `{"patch":{"goal":"still first"}}`))
	contains(t, second.call("state.get", `{}`), "still first", mustName)
	refused(t, second.call("state.patch", `{"patch":{"goal":"second"}}`))
	lands(t, second.call("state.patch", `{"patch":{"log":["added"]}}`))
	lands(t, second.call("state.patch", `{"task":"main","patch":{"goal":"second"}}`))
	same(t, p.state(), `{"goal":"second","log":["added"],"n":0}`)
	contains(t, second.call("state.rollback", `{"checkpointId":"1"}`), "error: ", "another session")
	contains(t, second.call("state.rollback", `{"checkpointId":"1","task":"main"}`), `"goal":"first"`)
	contains(t, second.call("state.finalize", `{"status":"failed"}`), "error: ", "another session")
	contains(t, second.call("state.finalize", `{"status":"failed","task":"main"}`), "is finished")
}

func TestAFieldThatWasLeftOutForItsSizeHasNotBeenShown(t *testing.T) {
	t.Parallel()
	p := newProject(t, team)
	p.open("a").save(`{"patch":{"n":1,"goal":"` + strings.Repeat("long ", 5000) + `"}}`)
	b, c := p.open("b"), p.open("c")
	contains(t, b.prompt("go on"), "Left out for size")
	lands(t, b.save(`{"task":"main","patch":{"n":2}}`))
	refused(t, b.save(`{"patch":{"goal":"mine"}}`), "not been shown")
	c.prompt("go on")
	c.get(`{}`)
	lands(t, c.save(`{"task":"main","patch":{"goal":"`+strings.Repeat("mine ", 1000)+`"}}`))
	lacks(t, lands(t, b.save(`{"patch":{"log":{"$append":["b"]}}}`)), "mine mine")
	refused(t, b.save(`{"patch":{"goal":"theirs"}}`), "not been shown")
}

func TestALaterPromptIsToldOfASkillsTaskThatIsStillUnwritten(t *testing.T) {
	t.Parallel()
	a := skillsProject(t, team).open("a")
	lacks(t, a.prompt("/audit it"), "still on task")
	a.end("")
	contains(t, a.prompt("now build the billing page"), `still on task "audit-1"`, `add "skill"`)
}

func TestAJobOnMainOpensItAgain(t *testing.T) {
	t.Parallel()
	p := newProject(t, team)
	p.env = []string{"SKILLSTATE_TASK=main"}
	lands(t, p.open("first").save(`{"patch":{"goal":"nightly"},"done":"all is well"}`))
	contains(t, p.open("second").prompt("again"), "nightly", "opened it again", "all is well")
	contains(t, p.tasks()["main-1"], `"status":"open"`)
}

func TestWhatAPersonWroteNeedsOnlyToBeShown(t *testing.T) {
	t.Parallel()
	p := newProject(t, team)
	a := p.open("a")
	a.save(`{"patch":{"goal":"the model's"}}`)
	p.patch(`{"goal":"the person's"}`)
	refused(t, a.save(`{"patch":{"goal":"the model's again"}}`), "not been shown", "the person's")
	lands(t, a.save(`{"patch":{"goal":"both"}}`))
}

func TestWorkThatAnotherSessionHasFinishedGoesOnToTheEndOfTheTurn(t *testing.T) {
	t.Parallel()
	p := newProject(t, team)
	a, b := p.open("a"), p.open("b")
	a.save(`{"patch":{"goal":"migrate"}}`)
	b.prompt("finish it")
	lands(t, b.save(`{"task":"main","done":"too early"}`))
	lands(t, a.save(`{"patch":{"n":1}}`))
	same(t, p.state(), `{"goal":"migrate","log":[],"n":1}`)
	contains(t, p.tasks()["main-1"], `"status":"open"`, `"result":"too early"`)

	b.prompt("finish it now")
	lands(t, b.save(`{"task":"main","done":"for good"}`))
	contains(t, a.prompt("go on"), "finished elsewhere", "for good")
	a.save(`{"patch":{"n":2}}`)
	same(t, p.state(), `{"goal":"","log":[],"n":2}`)
}

func TestResetAndStartLeaveAnotherSessionItsTask(t *testing.T) {
	t.Parallel()
	for _, line := range []string{"reset", "start software"} {
		p := newProject(t, team)
		a := p.open("a")
		a.save(`{"patch":{"goal":"migrate"}}`)
		contains(t, p.operate("b", "command", object{"line": line}), `kept as task \"main-1\"`)
		lacks(t, p.state(), "migrate")
		lands(t, a.save(`{"patch":{"n":1}}`))
		same(t, a.get(`{}`), `{"goal":"migrate","log":[],"n":1}`)
		contains(t, p.operate("b", "command", object{"line": "task"}), `* main\n  main-1`)
		contains(t, p.operate("b", "command", object{"line": "task nope"}), "the open ones are: main, main-1")
		contains(t, p.operate("b", "command", object{"line": "task main-1"}), `on task \"main-1\"`)
	}
}
