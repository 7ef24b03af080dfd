package golden

import (
	"encoding/json"
	"testing"
)

// start is the start of a Codex session. The test is the one process that serves them all.
func (p *project) start(id, source string) string {
	payload := must(json.Marshal(object{"session_id": id, "source": source}))
	return p.run(p.hookCommand(".codex/hooks.json", "session-start-compact", payload)).context()
}

func TestAClearInASharedProcessTakesNoOtherTerminalsTask(t *testing.T) {
	t.Parallel()
	for other, want := range map[string]string{"css": `{"goal":"css"`, "db": `{"goal":""`} {
		p := newProject(t, team)
		p.start("a", "startup")
		p.open("a").save(`{"task":"css","patch":{"goal":"css"}}`)
		p.start("b", "startup")
		p.open("b").save(`{"task":"` + other + `","patch":{"goal":"` + other + `"}}`)
		contains(t, p.start("c", "clear"), want)
	}
}

func TestAClearThatMayBeAnothersMayNotReplaceItsWork(t *testing.T) {
	t.Parallel()
	p := newProject(t, team)
	p.start("a", "startup")
	p.start("b", "startup")
	p.open("b").save(`{"patch":{"goal":"b"}}`)
	contains(t, p.start("c", "clear"), mustName)
}
