package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/sebdah/goldie/v2"
)

// sample is a project with the task fix-css, which is finished.
type sample struct {
	t   *testing.T
	dir string
}

func newSample(t *testing.T) sample {
	t.Helper()
	s := sample{t, t.TempDir()}
	archive, err := txtar.ParseFile("testdata/reports/task.txtar")
	if err == nil {
		err = txtar.Write(archive, s.dir)
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func (s sample) env() []string {
	return []string{"PATH=" + os.Getenv("PATH"), "HOME=" + filepath.Dir(s.dir), "TZ=UTC", "TERM=xterm-256color"}
}

func (s sample) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.t.Context(), "skillstate", args...)
	cmd.Dir, cmd.Env = s.dir, s.env()
	return cmd
}

func (s sample) run(args ...string) []byte {
	s.t.Helper()
	out, err := s.command(args...).Output()
	if err != nil {
		s.t.Fatal(args, err)
	}
	return out
}

func TestReportSnapshots(t *testing.T) {
	s, id := newSample(t), regexp.MustCompile(`"id": "\w{20}"`)
	for format, suffix := range map[string]string{"text": ".txt", "md": ".md", "json": ".json", "html": ".html"} {
		snapshots := goldie.New(t, goldie.WithFixtureDir("testdata/reports"), goldie.WithNameSuffix(suffix))
		snapshots.Assert(t, "fix-css", id.ReplaceAll(s.run("report", "--task", "fix-css", "--format", format), []byte(`"id": "ID"`)))
	}
}

func TestAReportHasAllThatTaskShowHas(t *testing.T) {
	s := newSample(t)
	var shown, reported map[string]any
	_ = json.Unmarshal(s.run("task", "show", "fix-css", "--json"), &shown)
	_ = json.Unmarshal(s.run("report", "--task", "fix-css", "--format", "json"), &reported)
	if shown["tokens"] == nil {
		t.Fatal("task show has no tokens")
	}
	for member, value := range shown {
		if !reflect.DeepEqual(reported[member], value) {
			t.Errorf("%s is %v; want %v", member, reported[member], value)
		}
	}
}
