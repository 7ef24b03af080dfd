package golden

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

type recordedTokens struct{ Requests, Input, CacheRead, CacheWrite, Output, Compactions int }

type recordedUsage struct {
	Spent, Estimate   recordedTokens
	Cuts, Compactions int
	Points            []struct{ Request, Context, Uncut, Cuts int }
}

func (p *project) usage(prefix string) (used recordedUsage) {
	if name := ".skillstate/" + prefix + "usage.json"; p.has(name) {
		check(json.Unmarshal([]byte(p.read(name)), &used))
	}
	return used
}

// transcript is a session's, in Claude Code's form.
type transcript struct {
	*project
	session, file string
}

func (p *project) transcript(session string) transcript {
	return transcript{p, session, "../../home/.claude/projects/p/" + session + ".jsonl"}
}

func (s transcript) add(rows ...string) {
	check(os.MkdirAll(filepath.Dir(s.path(s.file)), 0o777))
	file := must(os.OpenFile(s.path(s.file), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666))
	must(file.WriteString(strings.Join(rows, "")))
	check(file.Close())
}

func (s transcript) prompt() {
	s.hook("user-prompt-submit", object{"session_id": s.session, "prompt": "go"})
	s.add(promptRow)
}

func (s transcript) stop(text string) answer {
	return s.hook("stop", object{"session_id": s.session, "transcript_path": s.path(s.file), "last_assistant_message": text})
}

const promptRow = `{"type":"user","message":{"content":"go"}}` + "\n"

func requestRow(id string, at time.Time, read, written, output int) string {
	return fmt.Sprintf(`{"type":"assistant","timestamp":%q,"message":{"id":%q,"usage":{"input_tokens":1,"cache_read_input_tokens":%d,"cache_creation_input_tokens":%d,"output_tokens":%d}}}`+"\n",
		at.UTC().Format(time.RFC3339Nano), id, read, written, output)
}

// request is known by its output, which is its id too.
func request(output int) string { return requestRow(fmt.Sprint(output), time.Now(), 100, 10, output) }

func TestEachRequestIsCountedOnce(t *testing.T) {
	t.Parallel()
	p := newProject(t, notes)
	s := p.transcript("s1")
	s.prompt()
	first, last := request(1), request(8)
	s.add(first, first, requestRow("2", time.Now(), 100, 10, 1), request(2), "{\"usage\":{ half a row\n", last[:50])
	transcript{p, "", strings.Replace(s.file, ".jsonl", "/subagents/agent-a.jsonl", 1)}.add(request(4))
	s.stop("")
	same(t, fmt.Sprint(p.usage("").Spent, len(p.usage("").Points)), "{3 3 300 30 7 0} 2")

	// A compaction writes a kept reply again.
	s.add(last[50:], `{"type":"system","subtype":"compact_boundary"}`+"\n", first, request(16))
	var all sync.WaitGroup
	other := p.transcript("s2")
	other.add(promptRow, request(32))
	for _, session := range []transcript{s, s, other} {
		all.Go(func() { session.stop("") })
	}
	all.Wait()
	same(t, fmt.Sprint(p.usage("").Spent, p.usage("").Compactions), "{6 6 600 60 63 0} 1")

	fork := p.transcript("fork")
	fork.add(p.read(s.file))
	fork.prompt()
	fork.add(request(64))
	fork.stop("")
	same(t, fmt.Sprint(p.usage("").Spent.Output), "127")
}

func TestARequestBelongsToTheTaskThatItLeadsUpTo(t *testing.T) {
	t.Parallel()
	p := newProject(t, notes)
	s, server := p.transcript("s1"), p.connect()
	outputs := func() string {
		return fmt.Sprint(p.usage("").Spent.Output, p.usage("tasks/css/").Spent.Output, p.usage("tasks/main-1/").Spent.Output)
	}
	s.prompt()
	s.add(request(1))
	p.hook("post-tool-use", echo(appending("a")))
	s.add(request(2))
	p.hook("post-tool-use", bash("echo '"+`{"state_patch":{},"task":"css","done":"d"}`+"'", `{"state_patch":{},"task":"css","done":"d"}`))
	s.add(request(4))
	s.stop("")
	same(t, outputs(), "1 6 0")

	// The server records when a patch lands, after its answer.
	s.prompt()
	s.add(request(8))
	server.call("state.patch", `{"patch":{},"done":"d","_session":"s1"}`)
	for deadline := time.Now().Add(10 * time.Second); outputs() != "0 6 9" && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	same(t, outputs(), "0 6 9")
	s.add(request(16))
	s.stop("")
	s.prompt()
	s.add(request(32))
	s.stop(block(appending("new work")))
	same(t, outputs(), "32 6 25")
}

func TestUsageNeverFailsASession(t *testing.T) {
	t.Parallel()
	p := newProject(t, notes)
	s := p.transcript("s1")
	const newer, damaged = `{"version":2}`, `{"version":1,"spent":7}`
	p.write(".skillstate/usage.json", newer)
	s.add(request(1))
	same(t, string(s.stop("")), "{}")
	same(t, p.read(".skillstate/usage.json"), newer)

	p.write(".skillstate/usage.json", damaged)
	s.add(request(2))
	same(t, string(s.stop("")), "{}")
	same(t, fmt.Sprint(p.usage("").Spent.Output), "2")
	aside := must(filepath.Glob(p.path(".skillstate/usage.json.unreadable.*")))
	same(t, string(must(os.ReadFile(aside[0]))), damaged)

	check(os.Mkdir(p.path(".skillstate/usage.json.lock"), 0o777))
	contains(t, p.connect().call("state.patch", `{"patch":{"goal":"g"},"done":"d"}`), "is finished, and kept as")

	// With no state nothing is written, and the task that a later turn begins gets only that turn.
	check(os.RemoveAll(p.path(".skillstate")))
	s = p.transcript("s2")
	s.add(promptRow, request(4))
	if s.stop(""); p.has(".skillstate") {
		t.Error("a state folder was made")
	}
	s.add(promptRow, request(8))
	p.connect().call("state.patch", `{"patch":{"goal":"g"},"_session":"s2"}`)
	s.add(request(16))
	s.stop("")
	same(t, fmt.Sprint(p.usage("").Spent.Output), "24")
}

func TestALongTaskTakesBoundedSpaceAndShowsABoundedSaving(t *testing.T) {
	t.Parallel()
	const steps, stepsToACut, prompt, step = 4000, 40, 15_000, 500
	p := newProject(t, specWith(`{"type":"object"}`, `"bounded":true`))
	var rows []string
	var marks []object
	at := time.Now().Add(-2 * steps * time.Second)
	for i := range steps {
		read := prompt + step*(i%stepsToACut)
		if at = at.Add(time.Second); i > 0 && i%stepsToACut == 0 {
			marks = append(marks, object{"time": at.UnixMilli() - 1, "cuts": 1, "unsent": 4 * step, "chars": 0, "output": 0, "requests": 0})
		}
		rows = append(rows, requestRow(fmt.Sprint(i), at, read, step-1, 10))
	}
	p.write(".skillstate/runs/s1.json", string(must(json.Marshal(object{"serial": 0, "usage": object{}, "marks": marks}))))
	s := p.transcript("s1")
	s.add(rows...)
	s.stop("")

	used := p.usage("")
	cuts, peaks, largest := 0, 0, 0
	for _, point := range used.Points {
		cuts, largest = cuts+point.Cuts, max(largest, point.Uncut)
		if point.Context == prompt+step*stepsToACut {
			peaks++
		}
	}
	same(t, fmt.Sprint(used.Spent.Requests, used.Cuts, cuts, peaks), "4000 99 99 100")
	if n := len(used.Points); n > 300 || used.Points[0].Request != 1 || used.Points[n-50].Request != steps-49 {
		t.Errorf("the points are %v", used.Points)
	}
	// A window of 200,000 tokens is assumed, of which the host uses 167,000. Never compacted, it would read 40 times as much.
	ratio := used.Estimate.CacheRead / used.Spent.CacheRead
	if largest > 167_000 || !slices.Contains([]int{12, 13, 14}, used.Estimate.Compactions) || ratio != 3 {
		t.Errorf("the estimate is %+v for %+v, and at most %d", used.Estimate, used.Spent, largest)
	}
}
