package gen

import (
	"testing"
	"testing/fstest"
	"time"
)

func TestAHostMayHaveOtherEventsUnitsAndEntries(t *testing.T) {
	own := fstest.MapFS{"flat.json.tmpl": {Data: []byte("{\n\"$comment\": {{ json .Header }},{{ range .Groups }} {{ json .Event }}: [{{ json .Command }}, {{ .Timeout }}]{{ end }}}")}}
	b := &builder{data: data{Header: header, Host: "other", Constant: "null"}}
	b.hooks(hookSetup{
		config: Artifact{Name: "other/hooks", Kind: File, Path: "hooks.json"}, template: "flat.json.tmpl", timeoutUnit: time.Millisecond,
		dir: ".other", bindings: []binding{{stopHook, "agentStop", ""}}, scriptWords: func(script string) string { return script },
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
