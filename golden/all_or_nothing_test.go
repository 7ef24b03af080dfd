package golden

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// atEachChange has a fault strike at each change of a file in turn, until the work gets through.
// Each round finds the state folder as it was.
func (p *project) atEachChange(t *testing.T, code string, round func(struck *project)) {
	t.Helper()
	p.sh(`cp -Rp .skillstate ../saved`)
	for at := 0; !t.Failed(); at++ {
		check(os.RemoveAll(p.path(".skillstate")))
		check(os.CopyFS(p.path(".skillstate"), os.DirFS(p.path("../saved"))))
		f := &fault{Code: code, At: at}
		if round(p.with(f)); !f.isHit {
			if at < 10 {
				t.Errorf("the work made only %d changes", at)
			}
			return
		}
		if t.Failed() {
			t.Logf("%s struck at change %d", code, at)
		}
	}
}

func TestAnAppendWithDoneOnAFullDiskIsSavedWholeOrRefused(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"main", "css"} {
		p := newProject(t, team)
		a := p.open("a")
		a.save(`{"task":"` + name + `","patch":{"log":["first"]}}`)
		const closing = `{"patch":{"log":{"$append":["last"]}},"done":"over"}`
		p.atEachChange(t, "ENOSPC", func(full *project) {
			if got := full.open("a").save(closing); strings.HasPrefix(got, "error: ") {
				contains(t, got, "free some space", "nothing was changed")
				contains(t, a.get(`{}`), `["first"]`)
				lands(t, a.save(closing))
			}
			contains(t, a.get(`{"task":"`+name+`"}`), `["first","last"]`)
			lacks(t, a.prompt("next"), "first")
			contains(t, p.read(p.inTask(name, "task.json")), `"result":"over"`)
		})
	}
}

func TestAPatchPastTheRealLimitOfAFilesSizeChangesNothing(t *testing.T) {
	t.Parallel()
	p := newProject(t, team)
	p.open("s1").save(`{"patch":{"log":["first"]}}`)
	closing := `{"state_patch":` + appending(strings.Repeat("x", 20_000)) + `,"done":"over"}`
	cmd := p.command("sh", "-c", "trap '' XFSZ; ulimit -f 16; exec node .claude/hooks/skillstate/stop.cjs")
	cmd.Stdin = strings.NewReader(encoded(reply(closing)))
	contains(t, p.run(cmd).context(), "EFBIG", "nothing was changed")
	contains(t, p.state(), `["first"]`)
	contains(t, p.tasks()["main-1"], `"status":"open"`)
}

func TestAKillLeavesTheOldWorkOrTheNew(t *testing.T) {
	t.Parallel()
	p := newProject(t, team)
	a := p.open("a")
	a.save(`{"patch":{"goal":"old","log":["old"]},"done":"over"}`)
	a.prompt("new work")
	const before, after = `{"goal":"old","log":["old"],"n":0}`, `{"goal":"","log":["new"],"n":0}`
	p.atEachChange(t, "KILL", func(dying *project) {
		answered := dying.open("a").save(`{"patch":` + appending("new") + `}`)
		inGo := p.state()
		if same(t, a.get(`{}`), inGo); inGo != after {
			same(t, answered+inGo, before)
			lands(t, a.save(`{"patch":`+appending("new")+`}`))
		}
		lands(t, a.save(`{"patch":{"n":1}}`))
		same(t, p.state(), `{"goal":"","log":["new"],"n":1}`)
		same(t, a.get(`{"task":"main-1"}`), before)
		same(t, p.taskNames(), "main-1 main-2")
		contains(t, p.tasks()["main-2"], `"objective":"new work"`)
	})
}

func TestAKillCountsNoTokenTwice(t *testing.T) {
	t.Parallel()
	p := newProject(t, team)
	s := p.transcript("s1")
	s.prompt()
	p.open("s1").save(`{"patch":{"n":1}}`)
	s.add(request(1))
	s.stop("")
	s.add(request(2))
	p.atEachChange(t, "KILL", func(dying *project) {
		dying.transcript("s1").stop("")
		s.stop("")
		p.open("s1").save(`{"patch":{"n":2}}`) // A writer puts what was committed in its place.
		same(t, fmt.Sprint(p.usage("main").Spent), "{2 2 200 20 3}")
	})
}
