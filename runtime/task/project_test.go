package task_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/runtime/state"
	"github.com/skillstate/skillstate/runtime/task"
	"github.com/skillstate/skillstate/specs"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func same[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func contains(t *testing.T, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if text := fmt.Sprint(got); !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}

type project struct {
	state.Project
	spec *specs.Spec
}

func newProject(t testing.TB) project {
	t.Setenv("SKILLSTATE_TASK", "")
	t.Setenv("SKILLSTATE_AGENT_ID", "")
	root := t.TempDir()
	return project{state.Project{Root: root, Dir: filepath.Join(root, state.DirName)}, must(specs.Load(specs.Default))}
}

func (p project) task(name, session string) *task.Task {
	return must(task.Resolve(p.Project, task.Call{Task: name, Session: session})).Task
}

func (p project) store(name, session string) *state.Store {
	t := p.task(name, session)
	return must(t.Store(must(t.Spec()), ""))
}

func (p project) patch(name, session, patch string) state.Result {
	return must(p.store(name, session).Patch([]byte(patch), "test"))
}

func (p project) field(name, field string) any {
	return must(ojson.ParseObject(must(p.store(name, "").Read()))).Get(field)
}

func (p project) path(name string) string { return filepath.Join(p.Dir, name) }

func (p project) read(name string) string { return string(must(os.ReadFile(p.path(name)))) }

func (p project) has(name string) bool {
	_, err := os.Lstat(p.path(name))
	return err == nil
}

func (p project) write(name, content string) {
	check(os.MkdirAll(filepath.Dir(p.path(name)), 0o700))
	check(os.WriteFile(p.path(name), []byte(content), 0o600))
}

// file names one of a task's files, as path does.
func (p project) file(task, name string) string {
	return "store/tasks/" + p.task(task, "").Info().ID + "/" + name
}
