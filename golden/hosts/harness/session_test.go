package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// The output of this command is not in its text.
const command, commandOutput = "echo answer-$((6 * 7))", "answer-42"

func write(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestShellThenContinue(t *testing.T) {
	for _, host := range Hosts() {
		t.Run(host.String(), func(t *testing.T) {
			session := Session{
				Host: host, Dir: t.TempDir(), Home: NewHome(t),
				Prompts: []string{"go"},
				Replies: []Reply{Together(host.Shell(command), host.Shell("true"))},
			}
			log := Run(t, session)
			if len(log.Main()) != 2 {
				t.Fatalf("requests: %s", log)
			}
			if got := log.Main()[1].LastResults(); !strings.Contains(got, commandOutput) {
				t.Errorf("the model read %q", got)
			}
			if ids := log.Main()[1].Unpaired(); len(ids) > 0 {
				t.Errorf("unpaired: %q", ids)
			}

			session.Continue, session.Replies = true, nil
			session.Model = func(request Request) Reply {
				if strings.Contains(request.Text(), commandOutput) {
					return Text("remembered")
				}
				return Text("forgotten")
			}
			if log := Run(t, session); !strings.Contains(log.Stdout, "remembered") {
				t.Errorf("the continued session printed %s", log.Stdout)
			}
		})
	}
}

func TestKinds(t *testing.T) {
	for _, host := range Hosts() {
		t.Run(host.String(), func(t *testing.T) {
			if host.adapter().subagent == nil {
				t.Skip("the host has no subagents")
			}
			session := Session{
				Host:            host,
				Prompts:         []string{"go"},
				Replies:         []Reply{host.Subagent("help"), host.AwaitSubagent(), host.Shell("true").WithTokens(300_000)},
				SubagentReplies: []Reply{Text("helped")},
			}
			if host == Copilot { // It compacts in the background.
				session.Replies = append(session.Replies, host.AwaitCompaction())
			}
			if compact := host.adapter().compactPrompt; compact != "" {
				session.Prompts = []string{"go", compact, "again"}
			}
			if host.adapter().compactsEndedTurns {
				session.Prompts, session.Replies = []string{"hello", "go"}, slices.Insert(session.Replies, 0, Text("hello"))
			}
			log := Run(t, session)
			if len(log.Of(KindSubagent)) != 1 || len(log.Of(KindCompaction)) == 0 {
				t.Fatalf("requests: %s", log)
			}
			last := log.Main()[len(log.Main())-1]
			if !strings.Contains(last.Text(), Summary) || last.Turn != len(session.Prompts)-1 {
				t.Errorf("the last request lacks the summary or is of another turn: %s", log)
			}
		})
	}
}

func TestTrustLoadsClaudePlugin(t *testing.T) {
	dir := t.TempDir()
	// Claude Code's trust goes by the nearest .git, and Codex's sandbox can leave one in /tmp.
	if out, err := exec.Command("git", "init", "--quiet", dir).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	write(t, filepath.Join(dir, ".claude/skills/skillstate"), map[string]string{
		".claude-plugin/plugin.json": `{"name": "skillstate"}`,
		"hooks/hooks.json":           `{"modules": ["./register.js"]}`,
		"hooks/register.js": `export function register(on) {
			on("session.start", async ($, e, next) => {
				await $.tool.register({name: "probe", description: "Probe.", inputSchema: {type: "object"}, isDeferred: false})
				return next(e)
			})
		}`,
	})
	for _, trusted := range []bool{false, true} {
		tools := Run(t, Session{Host: Claude, Dir: dir, Prompts: []string{"go"}, Trusted: trusted}).Main()[0].Tools()
		if slices.Contains(tools, "mcp__skillstate__probe") != trusted {
			t.Errorf("trusted = %t, tools = %q", trusted, tools)
		}
	}
}

func TestCodexHookTrust(t *testing.T) {
	session := Session{Host: Codex, Dir: t.TempDir(), Home: NewHome(t), Prompts: []string{"go"}, Trusted: true}
	hook := func(command string) {
		write(t, session.Dir, map[string]string{
			".codex/hooks.json": `{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "` + command + `"}]}]}}`,
		})
	}
	expect := func(state string, want bool) {
		t.Helper()
		if ran := strings.Contains(Run(t, session).Main()[0].Text(), commandOutput); ran != want {
			t.Errorf("%s: the hook ran = %t", state, ran)
		}
	}
	file := filepath.Join(session.Dir, ".codex/hooks.json")
	hook(command)
	TrustHooks(t, session, file)
	expect("trusted", true)
	hook(command + " again")
	expect("changed", false)
	session.BypassHookTrust = true
	expect("bypassed", true)
	session.BypassHookTrust = false
	TrustHooks(t, session, file)
	expect("trusted anew", true)
}

func TestTimeoutEndsHost(t *testing.T) {
	server := StartModel(t, Session{
		Host: CodexDirect, Timeout: time.Second,
		Prompts: []string{"go"},
		Model:   func(Request) Reply { return CodexDirect.Shell("true") },
	})
	if err := CodexDirect.adapter().converse(server); err == nil || !strings.Contains(err.Error(), "killed") {
		t.Errorf("got %v", err)
	}
}

func TestFailureShowsStderr(t *testing.T) {
	server := StartModel(t, Session{Host: Claude, Prompts: []string{"go"}, Args: []string{"--no-such-flag"}})
	if err := Claude.adapter().converse(server); err == nil || !strings.Contains(err.Error(), "--no-such-flag") {
		t.Errorf("got %v", err)
	}
}

func TestTerminal(t *testing.T) {
	term := StartTerminal(t, Session{Host: Claude, Trusted: true, Replies: []Reply{Claude.Shell(command), Text("all finished")}})
	term.Submit("go on;")
	term.WaitFor("all finished")
	requests := term.Log().Main()
	if len(requests) != 2 || !strings.Contains(requests[0].Text(), "go on;") || !strings.Contains(requests[1].LastResults(), commandOutput) {
		t.Errorf("requests: %s\nscreen:\n%s", term.Log(), term.Screen())
	}
}

func TestACommandIsTypedAgainWhileCodexIsBusy(t *testing.T) {
	// This MCP server goes on starting until the file that it makes is deleted.
	starting := filepath.Join(t.TempDir(), "starting")
	server := fmt.Sprintf(`mcp_servers.slow={command="sh",args=["-c",%s,%s],startup_timeout_sec=120}`,
		encode(`touch "$0"; while [ -e "$0" ]; do sleep 0.1; done`), encode(starting))
	dir := t.TempDir()
	script := []Reply{Codex.Shell("until [ -e refused ]; do sleep 0.1; done"), Text("all finished")}
	term := StartTerminal(t, Session{Host: Codex, Dir: dir, Trusted: true, Args: []string{"--no-daemon", "-c", server}, Replies: script})
	term.WaitUntil("the server to start", func() bool {
		_, err := os.Stat(starting)
		return err == nil
	})
	term.Command("/plan the objective", func() bool {
		if term.refusals() > 0 {
			_ = os.Remove(starting) // gone after the first time
		}
		return len(term.Log().Main()) > 0
	})
	if term.refusals() == 0 {
		t.Errorf("the command was never refused:\n%s", term.Screen())
	}
	term.WaitFor("-e refused")
	earlier := term.refusals()
	term.Command("/clear", func() bool {
		if term.refusals() > earlier {
			write(t, dir, map[string]string{"refused": ""})
		}
		return term.Lacks("-e refused")()
	})
	requests := term.Log().Main()
	if len(requests) != 2 || strings.Count(requests[0].Text(), "the objective") != 1 {
		t.Errorf("requests: %s", term.Log())
	}
}
