package task_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/runtime/state"
	"github.com/skillstate/skillstate/runtime/task"
	"github.com/skillstate/skillstate/specs"
)

func TestATaskIsCreatedByItsFirstAcceptedWrite(t *testing.T) {
	p := newProject(t)
	p.patch("main", "", `{"goal":"migrate"}`)
	_, err := p.store("css", "").Patch([]byte(`{"goal":1}`), "test")
	contains(t, err, "goal: must be")
	same(t, p.has("tasks"), false)
	contains(t, p.task("css", "").Check(), `there is no task "css"; the tasks are: main`)

	p.patch("css", "s1", `{"goal":"header"}`)
	must(must(p.task("docs", "").Store(p.spec, "helper")).Patch([]byte(`{}`), "test"))
	same(t, p.field("main", "goal"), "migrate")
	same(t, p.field("css", "goal"), "header")
	same(t, p.has("tasks/docs/agents/helper/skillstate.json"), true)
	same(t, p.read("tasks.json"), `{"version":1,"open":[{"name":"docs","about":""},{"name":"css","about":""}]}`+"\n")
	same(t, task.Log(p.store("css", ""))[0].Session, "s1")
}

func TestOnlyOneOfManyCreatesATask(t *testing.T) {
	p := newProject(t)
	var group sync.WaitGroup
	errs := make([]error, 8)
	for i := range errs {
		group.Go(func() { _, errs[i] = task.Create(p.Project, fmt.Sprint("t", i%2), task.Options{}) })
	}
	group.Wait()
	same(t, strings.Count(fmt.Sprint(errs), "there is already a task"), 6)
	contains(t, p.read("tasks.json"), `"t0"`, `"t1"`)
}

func TestAFinishedMainIsKeptAndBeginsAnew(t *testing.T) {
	p := newProject(t)
	p.patch("main", "s1", `{"goal":"first","notes":"old"}`)
	must(p.store("main", "").Checkpoint("halfway"))
	must(must(p.Open(p.spec, "helper")).Patch([]byte(`{"notes":"sub"}`), "test"))
	same(t, must(p.task("main", "s1").Finish(p.spec, "", "it works")), "main-1")
	same(t, must(p.task("main", "s1").Finish(p.spec, "", "")), "main-1")
	same(t, p.field("main", "goal"), "first")

	_, err := p.store("main", "").Patch([]byte(`{"goal":1}`), "test")
	contains(t, err, "goal: must be")
	same(t, p.task("main", "").Info().KeptAs, "main-1")

	store := must(p.Open(p.spec, ""))
	same(t, must(store.Patch([]byte(`{"goal":"second"}`), "test")).Revision, 2)
	same(t, store.Step(), 1)
	same(t, p.field("main", "notes"), "")
	contains(t, p.read("task.json"), `"status":"open"`, `"firstRevision":2`)
	for i := range 300 {
		must(store.Patch(fmt.Appendf(nil, `{"notes":{"$append":"%d"}}`, i), "test"))
	}
	same(t, p.field("main", "goal"), "second")
	same(t, p.field("main-1", "notes"), "old")
	same(t, p.task("main-1", "").Info().Result, "it works")
	same(t, len(task.Log(p.store("main-1", ""))), 2)
	same(t, p.has("tasks/main-1/checkpoints/1-halfway.json") && p.has("tasks/main-1/agents/helper/revisions/1.json"), true)
	same(t, strings.Contains(p.read("tasks/main-1/.session-meta.json"), "writers") || p.has("tasks.json"), false)
}

func TestAFinishedMainReopensWhileASessionHoldsIt(t *testing.T) {
	p := newProject(t)
	p.openSession("s1")
	p.patch("main", "s1", `{"goal":"shared"}`)
	must(p.task("main", "s2").Finish(p.spec, "", "too soon"))
	p.patch("main", "s1", `{"notes":"more"}`)
	info := p.task("main", "").Info()
	same(t, p.field("main", "goal"), "shared")
	same(t, info.IsOpen() && info.KeptAs == "", true)
	same(t, info.EarlierResults[0].Result, "too soon")

	same(t, must(p.task("main", "s1").Finish(p.spec, "", "now")), "main-2")
	contains(t, p.read(".session-meta.json"), `"finishedBy":"s1"`)
	p.patch("main", "", `{"notes":"finishing has ended the hold"}`)
	same(t, p.field("main", "goal"), "")
	same(t, strings.Contains(p.read(".session-meta.json"), `"s1"`) || strings.Contains(p.read(".session-meta.json"), `"s2"`), false)
}

func TestAnEarlierReleaseWritesOnlyTheMeta(t *testing.T) {
	p := newProject(t)
	p.patch("main", "", `{"goal":"first"}`)
	p.write(".session-meta.json", `{"status":"failed","result":"no luck","foreign":1,"writers":{"s9":{"revision":1}}}`)
	same(t, p.task("main", "").Info().Status, "failed")
	p.patch("main", "", `{"notes":"again"}`)
	contains(t, p.read("task.json"), `"earlierResults":[{"status":"failed","result":"no luck"}]`)
	contains(t, p.read(".session-meta.json"), `"foreign":1`, `"s9"`)

	must(p.task("main", "").Finish(p.spec, "", "done"))
	p.write(".session-meta.json", `{"status":"running"}`)
	p.patch("main", "", `{"notes":"on top of that release's patch"}`)
	same(t, p.field("main", "goal"), "first")
	same(t, len(p.task("main", "").Info().EarlierResults), 2)

	same(t, must(p.task("main", "").Finish(p.spec, "", "done")), "main-2")
	p.write(".session-meta.json", `{"status":"completed","finishedAt":"2030-01-01T00:00:00.000Z"}`)
	same(t, must(p.task("main", "").Finish(p.spec, "", "")), "main-3")
}

func TestAnyOtherTaskReopens(t *testing.T) {
	p := newProject(t)
	work := must(task.Create(p.Project, "css", task.Options{Objective: "Fix\nit"}))
	p.patch("css", "", `{"goal":"header"}`)
	must(must(work.Store(p.spec, "helper")).Patch([]byte(`{}`), "test"))
	must(work.Finish(p.spec, "helper", "my part"))
	same(t, work.Info().IsOpen(), true)

	same(t, must(work.Finish(p.spec, "", "one")), "")
	must(work.Finish(p.spec, "", "two"))
	contains(t, p.read("tasks.json"), `"open":[]`)
	p.patch("css", "", `{"notes":"more"}`)
	same(t, p.field("css", "goal"), "header")
	contains(t, p.read("tasks.json"), `{"name":"css","about":"Fix it"}`)
	contains(t, work.Info().EarlierResults, "completed one", "completed two")
}

func TestRestartKeepsWhatThereIsToLose(t *testing.T) {
	p := newProject(t)
	same(t, must(p.task("main", "").Restart(p.spec, nil, "test")), "")
	same(t, must(p.task("main", "").Restart(p.spec, nil, "test")), "")

	name := strings.Repeat("a", 64)
	work, software := must(task.Create(p.Project, name, task.Options{Objective: "only words"})), must(specs.Load("@software"))
	kept := p.task(must(work.Restart(p.spec, software, "test")), "")
	same(t, kept.Name(), name[:62]+"-1")
	same(t, kept.Info().Status+", "+kept.Info().Objective, "replaced, only words")
	same(t, work.Info().Objective+work.Info().Skill, "generic-procedure")
	same(t, must(kept.Spec()).ID+" "+must(work.Spec()).ID+" "+must(p.Spec()).ID, "generic-procedure software generic-procedure")

	p.patch(name, "", `{"next_action":"x"}`)
	same(t, must(p.task(must(work.Restart(software, p.spec, "test")), "").Spec()).ID, "software")
	same(t, p.has("tasks/"+name+"/domain.json"), false)
}

func TestWhoHoldsATask(t *testing.T) {
	p := newProject(t)
	live, longAgo := p.liveServer(), time.Now().Add(-61*time.Minute)
	dead := must(ojson.ParseObject([]byte(live)))
	dead.Set("pid", float64(1<<30))
	for _, c := range []struct {
		name, session string
		wrote, active time.Time
		want          int
	}{
		{"a live server", `{"server":` + live + `}`, time.Now(), longAgo, 1},
		{"active without writing", `{"server":` + live + `}`, longAgo, time.Now(), 1},
		{"idle", `{"server":` + live + `}`, longAgo, longAgo, 0},
		{"cleared", `{"cleared":true,"server":` + live + `}`, time.Now(), time.Now(), 0},
		{"dead", `{"server":` + ojson.Compact(dead) + `}`, time.Now(), time.Now(), 0},
		{"in another sandbox", fmt.Sprintf(`{"server":{"pid":%d,"space":"other"}}`, os.Getpid()), time.Now(), time.Now(), 0},
		{"no known server", `{}`, time.Now(), time.Now(), 0},
		{"a damaged record", `{"ser`, time.Now(), time.Now(), 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			p.write(".session-meta.json", `{"writers":{"s.1":{"time":"`+c.wrote.Format(time.RFC3339)+`"}}}`)
			p.write("sessions/s-1.json", c.session)
			check(os.Chtimes(p.path("sessions/s-1.json"), c.active, c.active))
			same(t, len(p.task("main", "").Holders()), c.want)
		})
	}
}

func TestTheBooksStaySmall(t *testing.T) {
	p := newProject(t)
	for i := range 52 {
		must(task.Create(p.Project, fmt.Sprint("t", i), task.Options{}))
		p.patch("main", fmt.Sprint("s", i), `{}`)
	}
	index, meta := p.read("tasks.json"), p.read(".session-meta.json")
	same(t, strings.Count(index, `"name"`), 50)
	same(t, strings.Count(meta, `"revision"`), 20)
	contains(t, index, `[{"name":"t51"`, `"t2"`)
	contains(t, meta, `"s32"`, `"s51"`)
	same(t, len(must(task.List(p.Project))), 53)
}

func TestRemove(t *testing.T) {
	p := newProject(t)
	p.openSession("s1")
	p.patch("a", "s1", `{"goal":"a"}`)
	p.patch("a-1", "", `{"goal":"a neighbour"}`)
	contains(t, p.task("main", "").Remove(), "main cannot be removed")
	contains(t, p.task("b", "").Remove(), "there is no task")
	contains(t, p.task("a", "").Remove(), "held by session s1")
	same(t, p.field("a", "goal"), "a")

	p.write("sessions/s1.json", `{"cleared":true}`)
	check(p.task("a", "").Remove())
	same(t, p.has("tasks/a") || strings.Contains(p.read("tasks.json"), `"a"`), false)
	same(t, p.field("a-1", "goal"), "a neighbour")

	p.write("tasks/a-1/mine.txt", "the user's")
	check(p.task("a-1", "").Remove())
	same(t, len(must(os.ReadDir(p.path("tasks/a-1")))), 1)
}

func TestALinkIsNoTask(t *testing.T) {
	p, other := newProject(t), newProject(t)
	other.patch("a", "", `{"goal":"elsewhere"}`)
	p.patch("b", "", `{}`)
	check(os.Symlink(other.path("tasks/a"), p.path("tasks/a")))
	same(t, len(must(task.List(p.Project))), 2)
	_, err := p.task("a", "").Restart(p.spec, nil, "test")
	contains(t, err, "is a link")
	contains(t, p.task("a", "").Remove(), "there is no task")
	same(t, other.field("a", "goal"), "elsewhere")
}

func TestEveryFileOfATaskIsKnownAsOurs(t *testing.T) {
	p := newProject(t)
	p.patch("a", "", `{"goal":"a"}`)
	p.patch("main", "", `{"goal":"b"}`)
	must(p.task("main", "").Finish(p.spec, "", "done"))
	for _, name := range []string{"bindings/s1.json", "processes/7.json", "claims.json/claims.json", "tasks/a/history/s1.1.txt"} {
		p.write(name, "{}")
	}
	contains(t, must(state.Files(p.Dir)), ".gitignore") // It is listed only if nothing else is left.
}

func BenchmarkListOf1000Tasks(b *testing.B) {
	p := newProject(b)
	p.openSession("s1")
	p.patch("t0", "s1", `{"goal":"g"}`)
	for i := 1; i < 1000; i++ {
		for _, name := range []string{"task.json", ".session-meta.json"} {
			p.write(fmt.Sprintf("tasks/t%d/%s", i, name), p.read("tasks/t0/"+name))
		}
	}
	for b.Loop() {
		if all := must(task.List(p.Project)); len(all) != 1001 {
			b.Fatalf("listed %d", len(all))
		}
	}
}
