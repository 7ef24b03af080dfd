package golden

import "testing"

func TestRemovingReplacedWorkLeavesItsSessionsOnTheNewTask(t *testing.T) {
	t.Parallel()
	for _, removal := range [][]string{{"task", "rm", "work-1"}, {"task", "prune", "--older-than", "0m", "--yes"}} {
		p := newProject(t, team)
		a := p.open("a")
		a.save(`{"task":"work","patch":{"goal":"old"}}`)
		p.cli("reset", "--task", "work")
		p.cli(removal...)
		lacks(t, p.taskNames(), "work-1")
		lacks(t, a.prompt("go on"), "removed")
		contains(t, lands(t, a.save(`{"patch":{"n":1}}`)), `"task":"work"`)
	}
}

func TestAClosingDoneInOtherWordsFinishesNoOtherWork(t *testing.T) {
	t.Parallel()
	const restated = `{"state_patch":{"log":{"$append":["closing"]}},"done":"in other words"`
	onEachSurface(t, func(t *testing.T, open func(*project, string) conversation) {
		p := newProject(t, team)
		a := open(p, "a")
		a.prompt("migrate it")
		a.save(`{"patch":{"goal":"migrate"}}`)
		a.prompt("first something else")
		a.save(`{"task":"side","patch":{"goal":"side"},"done":"aside"}`)
		a.end(restated + "}")
		same(t, p.state(), `{"goal":"migrate","log":[],"n":0}`)
		contains(t, p.tasks()["main-1"], `"status":"open"`)

		a.save(`{"patch":{"n":1}}`)
		a.end(restated + "}")
		contains(t, p.tasks()["main-1"], `"result":"in other words"`)

		a.prompt("new work")
		a.save(`{"patch":{"goal":"new"},"done":"over"}`)
		a.end(`{"state_patch":{"n":5},"done":"all over"}`)
		same(t, p.taskNames(), "main-1 main-2 side")
		a.end(`{"state_patch":{"n":5},"done":"all over","task":"more"}`)
		contains(t, p.tasks()["more"], `"result":"all over"`)
	})
}

func TestNothingLeadsAJobAwayFromItsTask(t *testing.T) {
	t.Parallel()
	onEachSurface(t, func(t *testing.T, open func(*project, string) conversation) {
		p := skillsProject(t, team)
		p.env = []string{"SKILLSTATE_TASK=nightly"}
		monday, tuesday := open(p, "monday"), open(p, "tuesday")
		monday.prompt("/audit a.go")
		monday.save(`{"patch":{"audit":[1]},"done":"d"}`)
		lacks(t, tuesday.prompt("/audit b.go"), "short-name", `new "task" name`)
		lands(t, tuesday.save(`{"task":"nightly","patch":{"audit":[2]}}`))
		contains(t, tuesday.prompt("/port"), `This job's task is "nightly"`)
		same(t, p.taskNames(), "nightly")
	})
}

func TestOnlyTheSessionThatHasJustFinishedATaskCorrectsItsEnding(t *testing.T) {
	t.Parallel()
	p := newProject(t, team)
	a, b := p.open("a"), p.open("b")
	a.prompt("migrate it")
	a.save(`{"patch":{"n":1},"done":"all is well"}`)
	a.use("state.finalize", `{"status":"failed","result":"the tests fail"}`)
	ended := p.tasks()["main-1"]
	contains(t, ended, `"status":"failed"`, `"result":"the tests fail"`, `"earlierResults":[{"status":"completed","result":"all is well"`)
	a.prompt("something small")
	for _, later := range []conversation{a, b} {
		contains(t, later.save(`{"done":"something small"}`), "finished already, as failed")
	}
	same(t, p.tasks()["main-1"], ended)
}
