//go:build unix

package golden

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func (p *project) runEverything() {
	commands, _ := p.everything(installedPack(p.t, "acme", "review"))
	for _, cmd := range commands {
		if out, err := cmd.CombinedOutput(); err != nil {
			p.t.Fatalf("%v: %v\n%s", cmd.Args, err, out)
		}
	}
}

func TestFilesArePrivateUnlessTheStateIsShared(t *testing.T) {
	t.Parallel()
	for stateMode, want := range map[fs.FileMode][2]fs.FileMode{0o644: {0o600, 0o700}, 0o664: {0o660, 0o770}} {
		p := newProject(t, notes)
		check(os.Chmod(p.path(stateFile), stateMode))
		check(os.Chmod(p.path(".skillstate"), 0o775))
		p.runEverything()
		if len(must(filepath.Glob(globQuote(p.root)+"/.skillstate/history/*.txt"))) == 0 {
			t.Error("no history was saved")
		}
		for _, top := range []string{".skillstate", "skillstate-report.json"} {
			check(fs.WalkDir(os.DirFS(p.root), top, func(path string, entry fs.DirEntry, err error) error {
				mode := want[map[bool]int{true: 1}[entry.IsDir()]]
				if name := entry.Name(); name == "install-manifest.json" {
					mode = 0o600
				} else if name == ".gitignore" {
					return err
				}
				if got := must(entry.Info()).Mode().Perm(); got != mode {
					t.Errorf("%s has the mode %o beside a state with %o", path, got, stateMode)
				}
				return err
			}))
		}
	}
}

func TestGitSeesNeitherTheStateNorTheReport(t *testing.T) {
	t.Parallel()
	p := newProject(t, notes)
	p.write("a [b]/x", "")
	p.sh("git init -q && echo -n '*.mine' > .git/info/exclude && touch a.mine && git add . && git rm -rq --cached .skillstate")
	before := p.sh("git status --porcelain --untracked-files=no")
	for range 2 {
		p.sh(`"` + builtCLI() + `" run --steps 1; cd 'a [b]'; SKILLSTATE_STATE_PATH=s.json "` + builtCLI() + `" run --steps 1`)
	}
	same(t, p.sh("git status --porcelain"), before)
	same(t, p.read(".git/info/exclude"), "*.mine\n/skillstate-report.json\n/a\\ \\[b]/skillstate-report.json\n/a\\ \\[b]/s.json\n")
}

func TestTheIgnoreFileIsRepairedByTheNextWrite(t *testing.T) {
	t.Parallel()
	p := newProject(t, notes)
	c := p.connect()
	for damaged, want := range map[string]string{"": "*\n", "\x00\x00": "*\n", " *\t": "*\n*\t", "!domain.json\n": "*\n!domain.json\n", "# mine\r\n*\r\n": "# mine\r\n*\r\n"} {
		for _, write := range []func(string){p.patch, c.patch, func(string) { must(p.command(builtCLI(), "init").Output()) }} {
			p.write(".skillstate/.gitignore", damaged)
			write("{}")
			same(t, p.read(".skillstate/.gitignore"), want)
		}
	}
}

func TestADeletedStateIsToldToThePersonAndTheModel(t *testing.T) {
	t.Parallel()
	const gone = "The task state is gone"
	for _, patchesFirst := range []bool{false, true} {
		p := newProject(t, notes)
		c := p.connect()
		c.patch(`{"goal":"g"}`)
		p.hook("user-prompt-submit", object{"session_id": "s1"})
		check(os.RemoveAll(p.path(".skillstate")))
		if patchesFirst {
			contains(t, c.call("state.patch", `{"patch":{"goal":"anew"}}`), `"revision":1`, `"warnings":["`+gone)
		}
		told := p.hook("post-tool-use", bash("git clean -fdx", ""))
		contains(t, told.context(), gone)
		contains(t, string(told), `"systemMessage":"skillstate: `+gone)
		for _, session := range []string{"s1", "another"} {
			if again := string(p.hook("user-prompt-submit", object{"session_id": session})); strings.Contains(again, gone) {
				t.Errorf("%s was told: %s", session, again)
			}
		}
	}

	p := newProject(t, notes)
	p.play(say("go", `{"goal":"g"}`))
	check(os.RemoveAll(p.path(".skillstate")))
	contains(t, p.play(say("go on", "work", "work")), "skillstate: "+gone, `"text":"`+gone)
}
