package compat

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
)

const (
	claudeHooks  = "project/.claude/settings.json"
	codexHooks   = "project/.codex/hooks.json"
	machineHooks = "home/.codex/hooks.json"

	earlyState = `{"goal":"ship é 🦊","log":["cli","claude"],"count":0}`
	scoutState = `{"goal":"","log":["scouted"],"count":7}`
)

// stateWith is the state that the release left, with more items in its log.
func stateWith(items ...string) string {
	log := append([]string{"cli", "claude", "mcp", "codex", "opencode"}, items...)
	return string(must(json.Marshal(object{"goal": "ship é 🦊", "log": log, "count": 3})))
}

func appending(item string) string { return `{"log":{"$append":["` + item + `"]}}` }

func prompt(session string) object {
	return object{"session_id": session, "turn_id": "2", "prompt": "go on"}
}

func replyAppending(session, item string) object {
	return object{"session_id": session, "turn_id": "2", "last_assistant_message": `{"state_patch":` + appending(item) + `}`}
}

func TestTheStateOpensWhole(t *testing.T) {
	beforeAndAfterTheUpgrade(t, BeforeTasks, func(f fixture) {
		f.has(f.cli("state", "show"), stateWith())
		f.contains(f.cli("state", "log"), `["cli"]`, `["claude"]`, `["mcp"]`, `["codex"]`, `["opencode"]`, "1-early")
		f.has(f.cli("status", "--json"), `{"active":true,"session":"opencode-1","objective":"THE OBJECTIVE","step":5,"cuts":1,"droppedChars":8223}`)

		f.cli("state", "rollback", "early")
		f.has(f.cli("state", "show"), earlyState)
		f.cli("state", "rollback", "3")
		f.has(f.cli("state", "show"), `{"log":["cli","claude","mcp"],"count":3}`)

		f.has(f.cli("state", "show", "--agent", "scout"), scoutState)
		f.cli("state", "rollback", "--agent", "scout", "1-found")
		f.has(f.cli("state", "show", "--agent", "scout"), `{"log":["scouted"],"count":0}`)
	})
}

func TestARunResumes(t *testing.T) {
	beforeAndAfterTheUpgrade(t, BeforeTasks, func(f fixture) {
		f.has(f.cli("report", "--format", "json"), f.read("project/skillstate-report.json"))
		f.contains(f.cli("report", "--format", "md"), "575", "627")

		check(os.WriteFile(f.path("project/reply"), []byte(`{"state_patch":{"count":{"$increment":1}},"action":"done"}`), 0o666))
		f.cli("run", "--resume", "--model-cmd", "cat >prompt && cat reply")
		f.contains(f.read("project/prompt"), "THE TASK", "THE OBSERVATION", `"count":2`)
		f.has(f.cli("state", "show", "--agent", "run"), `{"count":3}`)
		f.has(f.cli("report", "--format", "json"), `{"metrics":{"stepCount":3},"session":{"task":"THE TASK","stopReason":"done"}}`)
		f.has(f.cli("state", "show"), stateWith())
	})
}

func TestTheScriptsShareTheStateWithTheCommandLine(t *testing.T) {
	byEitherMigration(t, BeforeTasks, func(f fixture) {
		f.cli("install")
		f.cli("state", "patch", appending("from-go"))
		var items []string
		for _, c := range []struct{ config, session, item string }{
			{claudeHooks, "claude-1", "claude-again"}, {codexHooks, "codex-1", "codex-again"}, {machineHooks, "codex-2", "machine"},
		} {
			f.contains(f.hook(c.config, "user-prompt-submit", prompt(c.session)), "ship é 🦊", "from-go")
			f.hook(c.config, "stop", replyAppending(c.session, c.item))
			items = append(items, c.item)
		}
		want := stateWith(slices.Concat([]string{"from-go"}, items)...)
		f.has(f.cli("state", "show"), want)

		call := f.connect()
		f.has(call("state.get", `{"_session":"s"}`), want)
		f.has(call("state.diff", `{"full":true}`), `{"before":{"log":["cli","claude","mcp"]},"after":`+want+`}`)
		f.contains(call("agent.list", `{}`), `"scout"`, `"run"`)
		f.has(call("state.get", `{"agent":"scout"}`), scoutState)
		f.has(call("state.patch", `{"_session":"s","task":"main","patch":{"count":4}}`), `{"revision":10}`)
		f.has(call("state.checkpoint", `{"label":"late"}`), `{"checkpointId":"2-late"}`)
		f.has(call("state.rollback", `{"_session":"s","checkpointId":"1-early"}`), `{"state":`+earlyState+`}`)
		f.has(call("state.rollback", `{"_session":"s","checkpointId":"6"}`), `{"state":`+stateWith("from-go")+`}`)
		f.cli("state", "rollback", "late")
		f.has(f.cli("state", "show"), `{"count":4}`)
	})
}

func TestTheBoundedRunGoesOn(t *testing.T) {
	byEitherMigration(t, BeforeTasks, func(f fixture) {
		request := f.opencode()
		if f.contains(request, "THE OBJECTIVE", "ship é 🦊", "output-6-", "output-9-"); strings.Contains(request, "output-5-") {
			f.Error("the release's cut was lost")
		}

		request = f.opencode(append(slices.Repeat([]string{"work"}, 5), appending("later"), "work")...)
		if f.contains(request, "THE OBJECTIVE", "later", "output-16-"); strings.Contains(request, "output-9-") {
			f.Error("there was no second cut")
		}
		f.has(f.cli("status", "--json"), `{"active":true,"objective":"THE OBJECTIVE","cuts":2}`)
		f.has(f.cli("state", "show"), stateWith("later"))
		saved := slices.Collect(maps.Values(f.files("project/.skillstate/history")))
		f.contains(strings.Join(saved, ""), "output-2-", "output-5-", "output-9-")
	})
}

func TestADomainThatTheReleaseStartedStaysInForce(t *testing.T) {
	f := unpacked(t, BeforeTasks)
	f.opencode("/skill-state start triage", "SORT THEM", `{"open":["a"]}`)
	f.upgrade()
	f.has(f.cli("status", "--json"), `{"active":true,"domain":"triage","objective":"SORT THEM"}`)
	f.cli("state", "patch", `{"open":{"$append":["b"]}}`)
	f.opencode(`{"open":{"$append":["c"]}}`)
	f.has(f.cli("state", "show"), `{"open":["a","b","c"]}`)
}

func TestAnUpgradeChangesOnlyWhatIsOurs(t *testing.T) {
	f := unpacked(t, BeforeTasks)
	kept := f.files("project")
	maps.DeleteFunc(kept, func(name, _ string) bool {
		return strings.HasPrefix(name, ".") && name != ".skillstate/skillstate.json" && !strings.HasPrefix(name, ".skillstate/backups/")
	})
	f.upgrade()
	f.unchanged("project", kept)
	f.cli("init", "--check")

	// Our entries only add bytes, so the user's are all still there, in their order.
	for _, config := range []string{claudeHooks, codexHooks, machineHooks, "project/.mcp.json", "project/.codex/config.toml", "home/.codex/config.toml"} {
		rest := f.read(config)
		for _, char := range f.read("original/" + config) {
			var found bool
			if _, rest, found = strings.Cut(rest, string(char)); !found {
				t.Fatalf("%s lost some of the user's bytes:\n%s", config, f.read(config))
			}
		}
	}

	upgraded := f.files("project")
	f.cli("init")
	f.unchanged("project", upgraded)
}

// Codex ties its trust in a hook to the command and the position.
func TestAnUpgradeKeepsCodexsTrust(t *testing.T) {
	f := unpacked(t, BeforeTasks)
	project, machine := f.handlers(codexHooks), f.handlers(machineHooks)
	f.upgrade()
	for _, handler := range project {
		if !slices.Contains(f.handlers(codexHooks), handler) {
			t.Errorf("the project's %+v changed or moved", handler)
		}
	}
	for _, handler := range machine {
		if !slices.Contains(f.handlers(machineHooks), handler) {
			t.Errorf("the machine's %+v changed or moved", handler)
		}
	}
}

func TestUninstallGivesBackTheOriginalBytes(t *testing.T) {
	beforeAndAfterTheUpgrade(t, BeforeTasks, func(f fixture) {
		f.cli("uninstall")
		f.cli("uninstall", "--machine")
		for _, dir := range []string{"project", "home"} {
			original := f.files("original/" + dir)
			f.unchanged(dir, original)
			for name := range f.files(dir) {
				if _, isUsers := original[name]; !isUsers && !strings.HasPrefix(name, ".skillstate/") && name != "skillstate-report.json" {
					f.Errorf("%s/%s was left behind", dir, name)
				}
			}
		}
		f.has(f.cli("state", "show"), stateWith())
	})
}
