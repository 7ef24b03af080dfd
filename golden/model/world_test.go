package model

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/skillstate/skillstate/gen"
	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/merge"
	"github.com/skillstate/skillstate/runtime/state"
	"github.com/skillstate/skillstate/runtime/task"
	"github.com/skillstate/skillstate/specs"
)

type object = map[string]any

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

const fields = `"schema":{"log":{"type":"array","default":[]},"goal":{"type":"string","default":""}}`

// world is a git repository with the generated files, and the means to run them.
type world struct {
	base, root string
	in         io.Writer
	out        *bufio.Reader
}

func newWorld(t *testing.T) *world {
	t.Helper()
	w := &world{base: must(filepath.EvalSymlinks(t.TempDir()))}
	w.root = filepath.Join(w.base, "repository")
	source, skillMD := []byte(`{"name":"n","instructions":"Work.",`+fields+`}`), []byte("---\nname: review\ndescription: d\n---\nReview.\n")
	review := must(specs.ParseSkill("state-spec.json", []byte("{"+fields+"}"), ".claude/skills/review", skillMD))
	artifacts := must(gen.Render(must(specs.Parse("spec", source)), gen.Options{Hosts: []string{"claude"}, Skills: []*specs.Spec{review}}))
	check(must(merge.Install(merge.Request{Root: w.root, Artifacts: artifacts, StateDir: state.DirName, Files: map[string][]byte{
		specs.FileName: source, ".claude/skills/review/SKILL.md": skillMD,
	}})).Apply())
	w.git(w.root, "init")
	w.git(w.root, "add", ".")
	w.git(w.root, "commit", "-m", "Wire the project")
	must(task.Create(w.project(w.root), "first", task.Options{})) // Until there is a store, the hooks do nothing.

	driver := exec.Command("node", "driver.cjs")
	driver.Stderr = os.Stderr
	in := must(driver.StdinPipe())
	w.in, w.out = in, bufio.NewReader(must(driver.StdoutPipe()))
	check(driver.Start())
	t.Cleanup(func() { check(errors.Join(in.Close(), driver.Wait())) })
	return w
}

func (w *world) git(dir string, args ...string) {
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + w.base}
	if out, err := cmd.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("git %v: %v\n%s", args, err, out))
	}
}

func (w *world) project(dir string) state.Project {
	project, _ := state.Find(dir, filepath.Join(w.base, "home"))
	return project
}

// script runs one of Claude Code's scripts, which dies at its diesAt-th change to the disk unless that is 0.
func (w *world) script(s *session, name string, input object, diesAt int) (printed string, died bool) {
	env := object{"HOME": filepath.Join(w.base, "home"), "CLAUDE_PROJECT_DIR": s.at.dir, "CLAUDE_PID": fmt.Sprint(s.process)}
	file := filepath.Join(s.at.dir, ".claude/hooks/skillstate", name+".cjs")
	must(fmt.Fprintf(w.in, "%s\n", must(json.Marshal(object{"Script": file, "Input": input, "Env": env, "DiesAt": diesAt}))))
	var answer struct {
		Printed string
		Died    bool
	}
	check(json.Unmarshal(must(w.out.ReadBytes('\n')), &answer))
	return answer.Printed, answer.Died
}

// inGo does the same for a call of the Go API.
func (w *world) inGo(diesAt int, call func()) (died bool) {
	changes := 0
	disk.BeforeChange = func() {
		if changes++; diesAt > 0 && changes >= diesAt {
			died = true
			panic("killed")
		}
	}
	defer func() {
		disk.BeforeChange = func() {}
		if died {
			_ = recover()
			w.ageLocks()
		}
	}()
	call()
	return died
}

// ageLocks stands for the end of the process that held them, which is this one.
func (w *world) ageLocks() {
	check(filepath.WalkDir(w.base, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == "objects" || entry.Name() == "tasks") {
			return fs.SkipDir
		} else if err != nil || !strings.Contains(entry.Name(), ".lock") {
			return err
		}
		return os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour))
	}))
}

// stored is a task as the Go API reads it.
type stored struct {
	task.Info
	Log  []string
	Goal string
}

func (w *world) read(dir, name string) stored {
	t := must(task.Open(w.project(dir), name))
	found := stored{Info: t.Info()}
	var fields struct {
		Log  []string
		Goal string
	}
	check(json.Unmarshal(must(must(t.Store(must(t.Spec()), "")).Read()), &fields))
	found.Log, found.Goal = fields.Log, fields.Goal
	return found
}

// all gives the tasks that a checkout lists, by their ids.
func (w *world) all(dir string) map[string]stored {
	tasks := map[string]stored{}
	for _, info := range must(task.List(w.project(dir))) {
		tasks[info.ID] = w.read(dir, info.Name)
	}
	return tasks
}
