package gen

import (
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/skillstate/skillstate/templates"
)

func TestAHostMayHaveOtherEventsUnitsAndEntries(t *testing.T) {
	own := fstest.MapFS{"flat.json.tmpl": {Data: []byte("{\n\"$comment\": {{ json .Header }},{{ range .Groups }} {{ json .Event }}: [{{ json .Command }}, {{ .Timeout }}]{{ end }}}")}}
	b := &builder{data: data{Header: header, Host: "other", Constant: "null"}}
	b.hooks(hookSetup{
		config: Artifact{Name: "other/hooks", Kind: File, Path: "hooks.json"}, template: "flat.json.tmpl", timeoutUnit: time.Millisecond,
		dir: ".other", adapter: codexAdapter, bindings: []binding{{stopHook, "agentStop", ""}}, scriptWords: func(script string) string { return script },
	})
	artifacts, err := b.render(overlay{own})
	if err != nil {
		t.Fatal(err)
	}
	want := "{\n\"$comment\": \"" + header + `", "agentStop": ["node .other/stop.cjs stop", 30000]}`
	if got := artifacts[1]; string(got.Content) != want || !got.Ours.Match(got.Content) {
		t.Errorf("got %s", got.Content)
	}
}

func TestOneScriptServesEveryEventAndTheServer(t *testing.T) {
	for _, shared := range []bool{false, true} {
		b := &builder{data: data{Header: header, Host: "other", Constant: "null", Shared: shared}}
		b.hooks(hookSetup{
			config: Artifact{Name: "other/hooks", Kind: Hooks, Path: "hooks.json"}, template: "shared/hooks.json.tmpl", timeoutUnit: time.Second,
			dir: ".other", adapter: geminiAdapter, oneScript: true, scriptWords: func(script string) string { return script },
			bindings: []binding{{postToolHook, "After", ""}, {postToolHook, "Failed", ""}},
		})
		artifacts, err := b.render(templates.FS())
		if err != nil {
			t.Fatal(err)
		}
		if len(artifacts) != 2 || !strings.Contains(string(artifacts[0].Content), `if (role === "Failed") runHook(script, role, postToolUse);`) {
			t.Errorf("%d artifacts, and the first is\n%s", len(artifacts), artifacts[0].Content)
		}
		const command = "node .other/skillstate.cjs Failed"
		if config := artifacts[1]; !strings.Contains(string(config.Content), command) || !config.Ours.MatchString(command) {
			t.Errorf("got %s", config.Content)
		}
	}
}

func TestACommandWithBackslashEscapesIsStillOurs(t *testing.T) {
	const command = `node "/home/\$a/tools/\"b\"/stop.cjs" stop`
	if !ourCommand("node", `tools/"b"`, []string{"stop"}).MatchString(command) {
		t.Error("an upgrade would leave it beside the new one")
	}
}
