package golden

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/skillstate/skillstate/golden/compat"
	"github.com/skillstate/skillstate/internal/disk"
)

func (p *project) withFault(fault string) *project {
	faulty := *p
	faulty.env = []string{"FAULT=" + fault, fmt.Sprintf("NODE_OPTIONS=--require %q", must(filepath.Abs("faults.cjs")))}
	return &faulty
}

func (p *project) await(name string) {
	for deadline := time.Now().Add(time.Minute); !p.has(name); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("%s never appeared", name)
		}
	}
}

var released = sync.OnceValue(func() string {
	dir := filepath.Join(scratch, "released")
	check(compat.BeforeTasks.Unpack(dir))
	return dir
})

func TestAWriterThatLostItsLockCannotCommit(t *testing.T) {
	patch := func(item string) string { return `{"progress":{"$append":["` + item + `"]}}` }
	writers := map[string]func(p *project, item string) (acknowledged bool){
		"JavaScript": func(p *project, item string) bool {
			cmd := p.command("node", p.path(".claude/hooks/skillstate/post-tool-use.cjs"))
			cmd.Stdin = strings.NewReader(`{"tool_response":` + block(patch(item)) + `}`)
			return strings.Contains(string(p.run(cmd)), "accepted as revision")
		},
		"Go": func(p *project, item string) bool {
			_, err := p.store("").Patch([]byte(patch(item)), "test")
			return err == nil
		},
	}
	for first, stalls := range writers {
		for second, overtakes := range writers {
			t.Run(first+" overtaken by "+second, func(t *testing.T) {
				p := newProject(t, builtin("generic-procedure"))
				p.patch(patch("before"))
				// Go stalls after it has checked its lock, when only the rename that commits is left.
				disk.BeforeChange = func() {
					temps := must(filepath.Glob(filepath.Join(globQuote(p.root), p.inStore("store.tmp.*/*"))))
					if len(temps) > 1 && first == "Go" && !p.has("stalled") {
						p.write("stalled", "")
						p.await("go on")
					}
				}
				defer func() { disk.BeforeChange = func() {} }()
				acknowledged := make(chan bool)
				go func() { acknowledged <- stalls(p.withFault("stall"), "A") }()
				p.await("stalled")
				for _, lock := range p.locks() {
					check(os.Chtimes(p.path(lock), time.Now(), time.Now().Add(-12*time.Second)))
				}
				if !overtakes(p, "B") {
					t.Error("B did not get past the stalled lock")
				}
				p.write("go on", "")
				if <-acknowledged {
					t.Error("A was acknowledged")
				}
				contains(t, p.state(), `"progress":["before","B"]`)
				same(t, string(p.store("").Revisions()[0].State), p.state())
			})
		}
	}
}

func globQuote(path string) string {
	return strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace(path)
}

func TestAWriterSweepsOnlyItsOwnLeftovers(t *testing.T) {
	t.Parallel()
	ours := []string{
		"skillstate.json.tmp.7.a1b2c3d4e5f", "skillstate.json.lock.tmp.7.a1b2c3d4e5f", "skillstate.json.lock.break", "skillstate.json.lock",
		"store/store.tmp.7.a1b2c3d4e5f/index.json", "store/store.lock.tmp.7.a1b2c3d4e5f", "store/store.lock.break", "store/store.lock", "store/tallies/idle.json",
	}
	others := []string{
		"package.json.tmp.1", "skillstate.json.tmp.1", "skillstate.json.tmp.1.mine", "a.json.tmp.7.a1b2c3d4e5f", "history/notes.txt",
		"store/store.tmp.1/mine", "store/sessions/notes.txt",
	}
	for _, write := range []func(*project){
		func(p *project) { p.patch(appending("x")) },
		func(p *project) { p.hook("post-tool-use", echo(appending("x"))) },
	} {
		p := newProject(t, notes)
		for _, name := range slices.Concat(ours, others) {
			p.write(".skillstate/"+name, "")
			p.age(".skillstate/"+name, 60)
		}
		check(os.Truncate(p.path(".skillstate/history/notes.txt"), 60e6))
		write(p)
		p.play(say("/skill-state start", "go"), working(12), say(`{"goal":"g"}`))
		for _, name := range slices.Concat(ours, others) {
			if kept := p.has(".skillstate/" + name); kept != slices.Contains(others, name) {
				t.Errorf("%s: kept is %v", name, kept)
			}
		}
	}
}

func TestABusyRenameIsTriedAgain(t *testing.T) {
	t.Parallel()
	p := newProject(t, notes)
	contains(t, p.withFault("busy").hook("post-tool-use", echo(appending("x"))).context(), "accepted as revision 1")
	same(t, p.state(), `{"goal":"","log":["x"]}`)
}

func TestAHookWaitsForANonBlockingStdin(t *testing.T) {
	t.Parallel()
	p := newProject(t, notes)
	cmd := p.withFault("non-blocking").hookCommand(".claude/settings.json", "post-tool-use", nil)
	cmd.Stdin = nil
	in := must(cmd.StdinPipe())
	go func() {
		p.await("stalled")
		for _, half := range []string{`{"tool_response":`, block(appending("late")) + "}"} {
			time.Sleep(300 * time.Millisecond)
			_, _ = fmt.Fprint(in, half)
		}
		_ = in.Close()
	}()
	contains(t, p.run(cmd).context(), "accepted as revision 1")
}

func TestTwoProjectsThatShareAStateLoseNothing(t *testing.T) {
	t.Parallel()
	p, other := newProject(t, notes), newProject(t, notes)
	check(os.Remove(other.path(stateFile)))
	check(os.Symlink(p.path(stateFile), other.path(stateFile)))
	var writers sync.WaitGroup
	for name, write := range map[string]func(string){"own": p.patch, "go": other.patch, "js": other.connect().patch} {
		writers.Go(func() {
			for i := range 40 {
				write(appending(fmt.Sprint(name, i)))
			}
		})
	}
	if writers.Wait(); len(p.items()) != 120 {
		t.Errorf("%d items", len(p.items()))
	}
}
