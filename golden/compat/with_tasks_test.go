package compat

import (
	"strings"
	"testing"
)

const fixCSS = `{
	"skill": "notes", "objective": "FIX THE HEADER", "status": "open", "state": {"goal": "header é 🦊", "log": ["kept", "reopened"]},
	"tokens": {"spent": {"requests": 3, "input": 3, "cacheRead": 300, "cacheWrite": 30, "output": 15}}
}`

func TestEveryTaskOpensWhole(t *testing.T) {
	beforeAndAfterTheUpgrade(t, WithTasks, func(f fixture) {
		for name, want := range map[string]string{
			"fix-css":   fixCSS,
			"main":      `{"objective":"THE OBJECTIVE","status":"open","state":{"log":["opencode"]},"tokens":{"cuts":1,"spent":{"requests":9,"cacheWrite":4500}}}`,
			"main-1":    `{"status":"completed","result":"THE FIRST RESULT","state":{"goal":"first","log":["one"]},"tokens":{"spent":{"requests":1}}}`,
			"review-1":  `{"skill":"review","objective":"/review a.go","status":"completed","result":"ONE FINDING","state":{"findings":["in a.go"]}}`,
			"review-2":  `{"skill":"review","status":"open","state":{"findings":["in b.go"]}}`,
			"plan-1":    `{"skill":"plan","status":"open","state":{"goal":"move"}}`,
			"nightly":   `{"objective":"UPDATE ALL","status":"failed","result":"THE FAILURE","state":{"goal":"update"}}`,
			"reports":   `{"status":"open","state":{"open":["a"]}}`,
			"reports-1": `{"objective":"SORT THEM","status":"replaced"}`,
			"later":     `{"objective":"NOT BEGUN","status":"open","state":{"log":[]}}`,
			"by-run":    `{"objective":"THE TASK","state":{"log":["step","step"]}}`,
		} {
			f.has(f.cli("task", "show", name, "--json"), want)
		}
		f.contains(f.cli("task", "show", "fix-css"), "THE EARLIER RESULT")
		f.contains(f.cli("state", "show", "--task", "fix-css", "1"), "REMOVED LATER")
		f.contains(f.cli("state", "show", "--task", "fix-css", "early"), "REMOVED LATER")
		f.has(f.cli("state", "show", "--task", "fix-css", "--agent", "scout"), `{"log":["scouted"]}`)
		f.has(f.cli("-C", "../elsewhere", "task", "show", "acme-review-1", "--json"), `{"skill":"acme-review","state":{"findings":["in c.go"]}}`)

		f.cli("state", "patch", "--task", "reports", `{"open":{"$append":["b"]}}`)
		f.has(f.cli("state", "show", "--task", "reports"), `{"open":["a","b"]}`)
	})
}

func TestSessionsStayOnTheirTasks(t *testing.T) {
	byEitherMigration(t, WithTasks, func(f fixture) {
		f.hook(claudeHooks, "stop", replyAppending("claude-2", "later"))
		f.has(f.cli("state", "show", "--task", "fix-css"), `{"log":["kept","reopened","later"]}`)

		call := f.connect()
		call("state.patch", `{"_session":"claude-4","patch":{},"done":"DONE"}`)
		f.has(f.cli("task", "show", "review-2", "--json"), `{"status":"completed"}`)
		f.has(call("state.get", `{"_session":"claude-4"}`), `{"goal":"move"}`)
	})
}

func TestABoundedTaskKeepsItsCut(t *testing.T) {
	byEitherMigration(t, WithTasks, func(f fixture) {
		request := f.opencode()
		if f.contains(request, "THE OBJECTIVE", "output-9-", "output-10-"); strings.Contains(request, "output-5-") {
			f.Error("the release's cut was lost")
		}
		f.has(f.cli("status", "--json"), `{"active":true,"session":"opencode-1","cuts":1}`)
	})
}

func TestTheReleasesExportsAreImportedWhole(t *testing.T) {
	f := unpacked(t, WithTasks)
	f.cli("task", "import", "../fix-css.json", "--as", "copy")
	f.has(f.cli("task", "show", "copy", "--json"), fixCSS)
	f.contains(f.cli("state", "show", "--task", "copy", "1"), "REMOVED LATER")
	f.cli("task", "import", "../review-2.json", "--as", "review-9")
	f.has(f.cli("task", "show", "review-9", "--json"), `{"skill":"review","state":{"findings":["in b.go"]}}`)
}

func TestTheReleasesPackIsUpdatedInPlace(t *testing.T) {
	f := unpacked(t, WithTasks)
	f.cli("pack", "review", "--out", "../pack")
	f.has(f.read("pack/.claude-plugin/plugin.json"), `{"name":"acme","version":"1.0.0"}`)
	f.contains(f.read("pack/skills/review/SKILL.md"), "THE REVIEW PROCEDURE")
}

func TestARunOnATaskResumes(t *testing.T) {
	f := unpacked(t, WithTasks)
	f.cli("run", "--resume", "--exec", "shell", "--model-cmd", `cat >prompt && echo '{"state_patch":{},"action":"done: OVER"}'`)
	f.contains(f.read("project/prompt"), "THE TASK", "THE OBSERVATION")
	f.has(f.cli("task", "show", "by-run", "--json"), `{"status":"completed","result":"OVER"}`)
}

func TestAnUpgradeTakesCodexsSwitchOutOfTheSharedConfig(t *testing.T) {
	const config, on = "project/.codex/config.toml", "enabled = true\n"
	f := unpacked(t, WithTasks)
	released := f.read(config)
	f.contains(released, "[features.token_budget]\n"+on)
	f.upgrade()
	if got := f.read(config); got != strings.Replace(released, on, "", 1) {
		t.Errorf("the config is now\n%s", got)
	}
}

func TestTwoCopiesOfAHookActOnceAfterTheUpgrade(t *testing.T) {
	f := unpacked(t, WithTasks)
	f.upgrade()
	call := object{"session_id": "new", "tool_response": `{"state_patch":` + appending("once") + `,"task":"claimed"}`}
	f.hook(codexHooks, "post-tool-use", call)
	f.contains(f.read("project/.skillstate/store/claims.json"), "post-tool-use.cjs")
	f.hook(machineHooks, "post-tool-use", call)
	f.has(f.cli("state", "show", "--task", "claimed"), `{"log":["once"]}`)
}
