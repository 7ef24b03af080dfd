// Package hosts runs the generated files in the real hosts, and asserts on what
// the model was sent. `make test-hosts` runs it.
package hosts

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillstate/skillstate/golden/hosts/harness"
	"github.com/skillstate/skillstate/internal/ojson"
)

func TestMain(m *testing.M) { harness.Main(m, harness.Product) }

type object = map[string]any

// project is a git repository at a path with a space, and a home of its own.
type project struct {
	t          testing.TB
	root, home string
}

func emptyProject(t testing.TB) *project {
	t.Helper()
	p := &project{t, filepath.Join(t.TempDir(), "my project"), harness.NewHome(t)}
	p.write("sub/file", "")
	p.run("git", "init", "--quiet")
	return p
}

func newProject(t testing.TB, initArgs ...string) *project {
	t.Helper()
	p := emptyProject(t)
	p.skillstate(append([]string{"init"}, initArgs...)...)
	return p
}

func (p *project) path(name string) string { return filepath.Join(p.root, name) }

func (p *project) has(name string) bool {
	_, err := os.Stat(p.path(name))
	return err == nil
}

func (p *project) write(name, content string) {
	p.t.Helper()
	_ = os.MkdirAll(filepath.Dir(p.path(name)), 0o777)
	if err := os.WriteFile(p.path(name), []byte(content), 0o666); err != nil {
		p.t.Fatal(err)
	}
}

func (p *project) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = p.root, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + p.home}
	return cmd
}

func (p *project) run(name string, args ...string) string {
	p.t.Helper()
	out, err := p.command(name, args...).CombinedOutput()
	if err != nil {
		p.t.Fatalf("%s %v: %v\n%s", name, args, err, out)
	}
	return string(out)
}

func (p *project) skillstate(args ...string) string {
	p.t.Helper()
	return p.run(harness.Binary(p.t, "skillstate"), args...)
}

func (p *project) state() string { return p.stateAt(p.path(".skillstate/skillstate.json")) }

// inStore is the path of a file in the store.
func (p *project) inStore(name string) string {
	p.t.Helper()
	common := strings.TrimSpace(p.run("git", "rev-parse", "--path-format=absolute", "--git-common-dir"))
	return filepath.Join(common, "skillstate", "root", name)
}

func (p *project) hasTask(task string) bool {
	_, err := os.Stat(p.inStore("names/" + task + ".json"))
	return err == nil
}

// ofTask is the path of a file in a task's folder.
func (p *project) ofTask(task, name string) string {
	p.t.Helper()
	var pointer struct{ ID string }
	text, _ := os.ReadFile(p.inStore("names/" + task + ".json"))
	if json.Unmarshal(text, &pointer) != nil {
		p.t.Fatalf("there is no task %s among:\n%s", task, p.run("ls", p.inStore("names")))
	}
	return p.inStore(filepath.Join("tasks", pointer.ID, name))
}

func (p *project) taskState(task string) string {
	p.t.Helper()
	return p.stateAt(p.ofTask(task, "state.json"))
}

func (p *project) taskRecord(task string) string {
	p.t.Helper()
	record, err := ojson.ParseObject([]byte(p.run("cat", p.ofTask(task, "task.json"))))
	if err != nil {
		p.t.Fatal(err)
	}
	return ojson.Compact(record)
}

func (p *project) onlySubState(task string) string {
	p.t.Helper()
	files, _ := filepath.Glob(p.ofTask(task, "agents/*/state.json"))
	if len(files) != 1 {
		p.t.Fatalf("the sub-states are %v", files)
	}
	return p.stateAt(files[0])
}

func (p *project) stateAt(file string) string {
	p.t.Helper()
	text, _ := os.ReadFile(file)
	envelope, err := ojson.ParseObject(text)
	if err != nil {
		p.t.Fatal(err)
	}
	return ojson.Compact(envelope.Get("state"))
}

// session is a host in the project, after the steps that init asks for.
func (p *project) session(host harness.Host, prompts []string, script ...harness.Reply) harness.Session {
	session := harness.Session{Host: host, Dir: p.root, Home: p.home, Prompts: prompts, Replies: script, Trusted: true}
	if host == harness.Claude {
		session.Args = []string{"--allowedTools=mcp__skillstate,Skill"}
	}
	return session
}

func progress(item string) object { return object{"progress": object{"$append": []string{item}}} }

func block(item string) string {
	return `{"state_patch":{"progress":{"$append":["` + item + `"]}},"action":"go on"}`
}

func echo(item string) string { return "echo '" + block(item) + "'" }

func closing(item string) harness.Reply {
	return harness.Text("Done.\n```json\n" + block(item) + "\n```")
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text[max(0, len(text)-3000):])
		}
	}
}

func lacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if at := strings.Index(text, part); at >= 0 {
			t.Errorf("%q should not be in:\n%s", part, text[max(0, at-300):min(len(text), at+300)])
		}
	}
}

const injected = "Current skill state (JSON): "
