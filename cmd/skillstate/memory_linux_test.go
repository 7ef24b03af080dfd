package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// longLog is an export whose state has that many items of 100 characters, of which each revision replaces one.
func longLog(items, revisions int) string {
	item := func(n int) string { return fmt.Sprintf(`"%-100s"`, fmt.Sprint("item ", n)) }
	var list, log []string
	for n := range items {
		list = append(list, item(n))
	}
	const entry = `{"revision":%d,"time":"2026-01-01T00:00:00.000Z","surface":"cli","changes":{"updated":["list"]},%s}`
	log = append(log, fmt.Sprintf(entry, 0, `"state":{"list":[`+strings.Join(list, ",")+`]}`))
	for n := 1; n <= revisions; n++ {
		list = append(list[1:], item(items+n))
		log = append(log, fmt.Sprintf(entry, n, fmt.Sprintf(`"change":{"members":{"list":{"items":[[1,%d],{"is":%s}]}}}`, items-1, item(items+n))))
	}
	return `{"format":"skillstate-task","version":3,"name":"long","status":"completed","state":{"list":[` + strings.Join(list, ",") + `]},"log":[` +
		strings.Join(log, ",") + `],"spec":{"name":"n","instructions":"i","maxStateChars":1000000,"schema":{"list":{"default":[]}}}}`
}

func TestALongLogNeedsMemoryInProportionToTheState(t *testing.T) {
	for name, c := range map[string]struct{ items, revisions, mostMB int }{"0.8 MB": {8000, 200, 130}, "10,000 revisions": {60, 10000, 60}} {
		t.Run(name, func(t *testing.T) {
			if testing.Short() {
				t.Skip("it takes a minute")
			}
			s := newSample(t)
			if err := os.WriteFile(filepath.Join(s.dir, "long.json"), []byte(longLog(c.items, c.revisions)), 0o600); err != nil {
				t.Fatal(err)
			}
			s.run("task", "import", "long.json")
			for _, line := range []string{
				"task export long --log", "report --task long", "report --task long --format json", "report --task long --format html",
				"state log --task long", "state log --task long --json", "task show long", "task watch long",
			} {
				cmd := s.command(strings.Fields(line)...)
				if err := cmd.Run(); err != nil {
					t.Fatal(line, err)
				}
				used := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10
				if t.Logf("%s: %d MB, %v", line, used, cmd.ProcessState.UserTime()); int(used) > c.mostMB {
					t.Errorf("%s took %d MB", line, used)
				}
			}
		})
	}
}
