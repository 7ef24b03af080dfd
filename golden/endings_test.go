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
