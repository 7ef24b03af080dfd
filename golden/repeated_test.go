package golden

import (
	"strings"
	"testing"

	"github.com/skillstate/skillstate/internal/ojson"
)

func TestAKeyGivenTwiceIsRefusedOnEverySurface(t *testing.T) {
	t.Parallel()
	p := newProject(t, builtin("generic-procedure"))
	before := p.state()
	const twice = `{"progress":{"$append":["a"]},"progress":{"$append":["b"]}}`
	call := func(tool, arguments string) string {
		server := p.serverCommand()
		server.Stdin = strings.NewReader(`{"id":1,"method":"tools/call","params":{"name":"` + tool + `","arguments":` + arguments + "}}\n")
		return string(must(server.Output()))
	}
	contains(t, call("state.patch", `{"patch":`+twice+`}`), "progress: is given twice")
	contains(t, call("state.validate", `{"patch":`+twice+`}`), "progress: is given twice")
	contains(t, call("state.patch", `{"patch":`+ojson.Compact(twice)+`}`), "progress: is given twice")
	contains(t, call("state.patch", `{"patch":{"goal":"a"},"patch":{"notes":"b"}}`), "patch is given twice")
	for text, want := range map[string]string{
		block(twice): "progress: is given twice",
		`{"state_patch":{"goal":"a"},"state_patch":{"notes":"b"}}`: "state_patch: is given twice",
		`{"state_patch":{"goal":"a"},"task":"a","task":"b"}`:       "task: is given twice",
	} {
		contains(t, p.hook("post-tool-use", bash("echo '"+text+"'", text)).context(), want)
		contains(t, string(p.hook("stop", reply("Done.\n"+text))), want)
	}
	same(t, p.state(), before)
}

func TestTheScriptsRefuseADomainWithAnUnknownOrRepeatedMember(t *testing.T) {
	t.Parallel()
	p := newProject(t, notes)
	for members, want := range map[string]string{
		`"protectedFeilds":[]`:                    `protectedFeilds is not a known member (did you mean \"protectedFields\"?)`,
		`"examples":[{"patch":{},"refuse":true}]`: `examples[0].refuse is not a known member (did you mean \"refused\"?)`,
		`"windowTurns":1,"windowTurns":2`:         "windowTurns is given twice",
	} {
		p.write("domains/d.json", `{"name":"n","instructions":"i","schema":{"type":"object"},"initialState":{},`+members+"}")
		contains(t, p.bridge(object{"operation": "command", "line": "start ./domains/d.json"}), want)
	}
}
