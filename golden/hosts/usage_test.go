package hosts

import (
	"encoding/json"
	"testing"

	"github.com/skillstate/skillstate/golden/hosts/harness"
)

// taskUsage is the member "tokens" of `task show --json`.
type taskUsage struct {
	Spent                           harness.Usage
	Cuts, DroppedChars, Compactions int
}

func (p *project) usage(task ...string) taskUsage {
	p.t.Helper()
	var shown struct{ Tokens taskUsage }
	if err := json.Unmarshal([]byte(p.skillstate(append([]string{"task", "show", "--json"}, task...)...)), &shown); err != nil {
		p.t.Fatal(err)
	}
	return shown.Tokens
}

// reported is what the model reported for the requests whose usage the host passes on.
func reported(host harness.Host, log harness.Log) harness.Usage {
	if host == gemini {
		return log.Usage(harness.KindMain, harness.KindSubagent)
	}
	return log.Usage(harness.KindMain, harness.KindSubagent, harness.KindCompaction)
}

// Two turns, in most hosts of two processes, with a reply of several blocks, a sub-agent and a compaction.
func TestUsageIsWhatTheModelReported(t *testing.T) {
	hosts := []harness.Host{claude, harness.Codex, harness.OpenCode1, harness.OpenCode2, pi, gemini, harness.Copilot}
	each(t, hosts, func(t *testing.T, host harness.Host) {
		p := newProject(t, "--host", hostName(host))
		session := p.terminal(host, []string{"one", "two"}, harness.Together(harness.Text("Looking."), host.Shell("echo a"), save(host, "first")))
		if host.HasSubagents() {
			session.Replies = append(session.Replies, host.Subagent("help"), host.Shell("sleep 1"))
			session.SubagentReplies = []harness.Reply{harness.Text("helped")}
		}
		session.Replies = append(session.Replies, harness.Text("ok"), host.Shell("echo b").WithTokens(900_000), host.Shell("sleep 1"), harness.Text("ok"))
		log := harness.Run(t, session)
		got, want := p.usage(), reported(host, log)
		if got.Spent != want || want.CacheRead == 0 || got.Compactions != 1 || got.Cuts != 0 || got.DroppedChars != 0 {
			t.Errorf("recorded %+v, and reported %+v in %s", got, want, log)
		}
	})
}

// With no transcript, the plugin's own count stands in. The task that `done` leaves has the closing reply too.
func TestABoundedClaudeSessionThatIsNotSavedIsCounted(t *testing.T) {
	t.Parallel()
	p := boundedProject(t, claude, `,"bounded":true`+smallBudget)
	session := p.session(claude, []string{"go"}, append(pastACut(claude, 1), update(claude, object{"done": "all"}))...)
	session.Args = append(session.Args, "--no-session-persistence")
	want := reported(claude, harness.Run(t, session))
	if got := p.usage("main-1"); got.Spent != want || got.Cuts == 0 || got.DroppedChars < 4000 {
		t.Errorf("recorded %+v, and reported %+v", got, want)
	}
}
