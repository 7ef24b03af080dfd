package compat

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/runtime/state"
)

const killAt = "KILL_AT"

// migrateUntilKilled migrates the project in the working folder, and dies before that change to the disk.
func migrateUntilKilled(left int) {
	disk.BeforeChange = func() {
		if left--; left == 0 {
			_ = must(os.FindProcess(os.Getpid())).Kill()
			select {}
		}
	}
	root := must(os.Getwd())
	must(state.Project{Root: root, Dir: filepath.Join(root, disk.DirName)}.Stored())
}

// pullScripts upgrades the generated files, and leaves the state folder as the release wrote it.
func (f fixture) pullScripts() {
	check(os.CopyFS(f.path("released"), os.DirFS(f.path("project/.skillstate"))))
	f.cli("init")
	f.restoreStateFolder()
}

func (f fixture) restoreStateFolder() {
	check(os.RemoveAll(f.path("project/.git/skillstate")))
	check(os.RemoveAll(f.path("project/.skillstate")))
	check(os.CopyFS(f.path("project/.skillstate"), os.DirFS(f.path("released"))))
}

func (f fixture) enterGit() { f.output(f.command("git", "init", "-q")) }

func (f fixture) wasKilled(cmd *exec.Cmd, at int) bool {
	f.Helper()
	cmd.Env = append(cmd.Env, fmt.Sprint(killAt, "=", at))
	out, err := cmd.CombinedOutput()
	if err != nil && (cmd.ProcessState == nil || cmd.ProcessState.Exited()) {
		f.Fatalf("%v: %v\n%s", cmd.Args, err, out)
	}
	return err != nil
}

// migrateByScript calls a tool that only reads. With 0 it is not killed.
func (f fixture) migrateByScript(at int) (wasKilled bool) {
	cmd := f.command("node", "--require", must(filepath.Abs("testdata/kill.cjs")), ".claude/hooks/skillstate/mcp-server.cjs")
	cmd.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"agent.list","arguments":{}}}` + "\n")
	return f.wasKilled(cmd, at)
}

func (f fixture) migrateByGo(at int) (wasKilled bool) {
	return f.wasKilled(f.command(must(os.Executable())), at)
}

var (
	testsBegan = time.Now()
	anyTime    = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z|"createdAt":\d+`)
	leftByKill = regexp.MustCompile(`\.lock|\.tmp\.|^processes/`)
)

// stored is what the store and the state folder hold, with names for ids, and without what differs from one migration to the next.
func (f fixture) stored(store string) map[string]string {
	files, ids := f.files(store), []string{}
	for name, content := range files {
		if strings.HasSuffix(name, "/task.json") {
			var task struct{ ID, Name string }
			check(json.Unmarshal([]byte(content), &task))
			ids = append(ids, task.ID, "id of "+task.Name)
		}
	}
	for name, content := range f.files("project/.skillstate") {
		if !strings.HasPrefix(name, "store/") {
			files["own/"+name] = content
		}
	}
	named, all := strings.NewReplacer(ids...), map[string]string{}
	for name, content := range files {
		var value object
		if json.Unmarshal([]byte(named.Replace(content)), &value) == nil {
			delete(value, "migrated")
			content = anyTime.ReplaceAllStringFunc(string(must(json.Marshal(value))), withoutThePresent)
		}
		if !leftByKill.MatchString(name) {
			all[named.Replace(name)] = content
		}
	}
	return all
}

func withoutThePresent(text string) string {
	at, _ := time.Parse(time.RFC3339, text)
	if millis, err := strconv.ParseInt(strings.TrimPrefix(text, `"createdAt":`), 10, 64); err == nil {
		at = time.UnixMilli(millis)
	}
	if at.Before(testsBegan) || at.After(time.Now()) {
		return text
	}
	return "now"
}

func (f fixture) sameFiles(what string, got, want map[string]string) {
	f.Helper()
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(got)), maps.Keys(want))))) {
		if got[name] != want[name] {
			f.Errorf("%s, %s is\n%.1500s\nand not\n%.1500s", what, name, got[name], want[name])
		}
	}
	if f.Failed() {
		f.FailNow()
	}
}

func TestAMigrationKilledAtAnyWriteGivesTheSameStoreInEitherLanguage(t *testing.T) {
	t.Parallel()
	for _, release := range []Release{BeforeTasks, WithTasks} {
		for _, store := range []string{"project/.skillstate/store", "project/.git/skillstate/root"} {
			t.Run(string(release)+" into "+store, func(t *testing.T) {
				f := unpacked(t, release)
				if f.pullScripts(); strings.Contains(store, ".git") {
					f.enterGit()
				}
				f.migrateByGo(0)
				want := f.stored(store)
				if len(want) < 30 || want["own/.session-meta.json"] != "" {
					t.Fatalf("the migration left %v", slices.Sorted(maps.Keys(want)))
				}
				f.restoreStateFolder()
				f.migrateByScript(0)
				f.sameFiles("by a script", f.stored(store), want)

				languages, stride := []func(int) bool{f.migrateByGo, f.migrateByScript}, 1
				if testing.Short() || !strings.Contains(store, ".git") { // The steps are the same in both places.
					stride = map[Release]int{BeforeTasks: 37, WithTasks: 97}[release]
				}
				for killed, migrateBy := range languages {
					at := 9 % stride
					for f.restoreStateFolder(); migrateBy(at + 1); f.restoreStateFolder() {
						languages[(at+len(store))%2](0)
						f.sameFiles(fmt.Sprintf("with language %d killed before change %d", killed, at+1), f.stored(store), want)
						at += stride
					}
					if at < 100 {
						t.Errorf("language %d made only %d changes", killed, at)
					}
				}
			})
		}
	}
}

func TestTheCommandLineWarnsThatOldScriptsLoseSightOfTheTasks(t *testing.T) {
	f := unpacked(t, WithTasks)
	before := f.files("project")
	for _, line := range []string{"doctor", "init --check", "init --dry-run", "__complete task show x"} {
		_ = f.command(binary, strings.Fields(line)...).Run()
	}
	f.unchanged("project", before)
	f.contains(string(must(f.command(binary, "task", "list").CombinedOutput())), "do not see them there; run `skillstate init`", "fix-css")
}

func TestAnEarlierReleasesHooksWriteNothingOnceTheTasksHaveMoved(t *testing.T) {
	for _, release := range []Release{BeforeTasks, WithTasks} {
		t.Run(string(release), func(t *testing.T) {
			f := unpacked(t, release)
			list := func() string { return f.output(f.command(binary, "task", "list", "--all", "--json")) }
			before, state := list(), f.read("project/.skillstate/skillstate.json")
			for _, block := range []string{`{"state_patch":{"goal":"astray"}}`, `{"state_patch":{"goal":"astray"},"task":"fix-css"}`} {
				f.contains(f.hook(claudeHooks, "stop", map[string]any{"session_id": "claude-2", "last_assistant_message": block}), "ENOTDIR")
			}
			if list() != before || f.read("project/.skillstate/skillstate.json") != state {
				t.Errorf("the tasks have changed:\n%s\n%s", before, list())
			}
		})
	}
}

func TestAMigrationRenamesOnAClashAndKeepsWhatItCannotRead(t *testing.T) {
	for name, migrateBy := range map[string]func(fixture, int) bool{"Go": fixture.migrateByGo, "a script": fixture.migrateByScript} {
		t.Run(name, func(t *testing.T) {
			f := unpacked(t, WithTasks)
			f.pullScripts()
			f.enterGit()
			check(os.RemoveAll(f.path("project/.skillstate")))
			f.cli("task", "new", "fix-css", "--objective", "OF ANOTHER CHECKOUT")
			check(os.CopyFS(f.path("project/.skillstate"), os.DirFS(f.path("released"))))
			check(os.WriteFile(f.path("project/.skillstate/tasks/nightly/skillstate.json"), []byte("{DAMAGED"), 0o600))
			migrateBy(f, 0)
			f.has(f.cli("task", "show", "fix-css", "--json"), `{"objective":"OF ANOTHER CHECKOUT"}`)
			f.has(f.cli("task", "show", "fix-css-1", "--json"), fixCSS)
			f.has(f.cli("state", "show", "--task", "nightly"), `{"goal":"update"}`)
			f.contains(fmt.Sprint(f.files("project/.skillstate/backups")), "tasks/nightly/skillstate.json:{DAMAGED")
		})
	}
}

func TestAFinishedMainAndItsCopyBecomeOneTask(t *testing.T) {
	for name, migrateBy := range map[string]func(fixture, int) bool{"Go": fixture.migrateByGo, "a script": fixture.migrateByScript} {
		t.Run(name, func(t *testing.T) {
			f := unpacked(t, WithTasks)
			f.opencode(`/skill-state stop`)
			f.hook(claudeHooks, "stop", object{"session_id": "opencode-1", "last_assistant_message": `{"state_patch":{},"done":"THE END"}`})
			f.contains(f.read("project/.skillstate/task.json"), `"keptAs":"main-2"`)
			f.pullScripts()
			migrateBy(f, 0)
			f.has(f.cli("task", "show", "main", "--json"), `{"keptAs":"main-2","result":"THE END","tokens":{"cuts":1}}`)
			if list := f.cli("task", "list", "--all"); strings.Count(list, "THE END") != 1 {
				t.Errorf("the tasks are\n%s", list)
			}
		})
	}
}
