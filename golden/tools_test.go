package golden

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestTheOfficialClientUsesEveryToolAndResource(t *testing.T) {
	t.Parallel()
	p := newProject(t, strings.Replace(builtin("generic-procedure"), "{", `{"tools":"all",`, 1))
	c := p.connect()
	called := map[string]bool{}
	for _, step := range [][3]string{
		{"state.patch", `{"patch":{"goal":"g","next_steps":["n1","n2"]}}`, `{"revision":1,"changes":{"added":[],"updated":["goal","next_steps"],"deleted":[]},"warnings":[]}`},
		{"state.patch", `{"patch":{"goal":1}}`, `error: {"valid":false,`},
		{"state.patch", `{"patch":{},"root":"/","name":"x"}`, "error: state.patch: root is not an argument"},
		{"state.patch", `{}`, "patch is required"},
		{"state.validate", `{"patch":{"notes":"sk-123"}}`, `{"valid":true}`},
		{"state.validate", `{"patch":{"x":1}}`, `{"valid":false,"error":"x: is not in the schema","field":"x"}`},
		{"state.diff", `{}`, `{"changes":{"added":[],"updated":["goal","next_steps"],"deleted":[]}}`},
		{"state.diff", `{"full":true}`, `"updated":[],"deleted":[]},"before":{"goal":"g"`},
		{"state.rollback", `{}`, "error: no revision or checkpoint"},
		{"state.checkpoint", `{"label":"../../a b"}`, `{"checkpointId":"1-a-b","seq":1,"label":"a-b","checkpoints":[{"checkpointId":"1-a-b","seq":1,"label":"a-b","createdAt":"20`},
		{"state.patch", `{"patch":{"notes":"Bearer sk-0123456789"}}`, `"revision":2`},
		{"state.get", `{}`, `"notes":"Bearer sk-0123456789"`},
		{"state.rollback", `{"checkpointId":"../skillstate"}`, "error: no revision or checkpoint"},
		{"state.rollback", `{}`, `{"checkpointId":"1-a-b","revision":3,"state":{"goal":"g"`},
		{"state.rollback", `{"checkpointId":"2"}`, `sk-0123456789`},
		{"state.summary", `{}`, `{"goal":"g","progress":{"count":0},"next_steps":{"count":2,"first":["n1","n2"]}`},
		{"state.metrics", `{}`, `{"patchesAccepted":2,"patchesRefused":1,"stateChars":111,"maxStateChars":100000}`},
		{"spec.get", `{}`, `"example_state_patch":{"goal":"one short line","progress":{"$append":["one short line"]}}`},
		{"spec.next", `{}`, `{"goal":"g","completed":0,"next":["n1","n2"],"blockers":[],"suggestion":"n1"}`},
		{"state.patch", `{"agent":"a1","patch":{"progress":["sub"]}}`, `"revision":1`},
		{"state.get", `{"agent":".."}`, "is not an agent id"},
		{"agent.list", `{}`, `"status":"running"`},
		{"agent.read", `{"agent":"a1"}`, `"progress":["sub"]`},
		{"agent.merge", `{"agent":"a1"}`, `"changes":{"added":[],"updated":["progress"],"deleted":[]},"conflicts":[]}`},
		{"agent.list", `{}`, `"status":"merged"`},
		{"state.finalize", `{"status":"done"}`, "must be completed or failed"},
		{"state.finalize", `{"status":"completed","result":"r"}`, `"result":"r","note":"Task \"main\" is finished`},
	} {
		called[step[0]] = true
		got := c.call(step[0], step[1])
		if contains(t, got, step[2]); step[0] == "state.validate" && strings.HasPrefix(got, "error") {
			t.Error("state.validate answered with an error")
		}
	}

	same(t, string(p.hook("user-prompt-submit", object{})), "{}")
	p.hook("stop", reply(`{"state_patch":{},"action":"done"}`))
	same(t, string(p.hook("session-start-compact", object{})), "{}")
	c.call("state.patch", `{"patch":{"goal":"reopened"}}`)
	contains(t, p.hook("user-prompt-submit", object{}).context(), "reopened")

	tools := must(c.ListTools(t.Context(), nil)).Tools
	for _, tool := range tools {
		if eager := tool.Meta["anthropic/alwaysLoad"] == true; !called[tool.Name] || eager != (tool.Name == "state.get" || tool.Name == "state.patch") {
			t.Errorf("%s: called %v, eager %v", tool.Name, called[tool.Name], eager)
		}
	}
	contains(t, tools[1].Description, "goal (string), progress (array)")
	if size := len(must(json.Marshal(tools))); size >= 5000 || len(tools) != 14 {
		t.Errorf("%d tools in %d characters", len(tools), size)
	}

	want := map[string]string{"state": `{"version":1,"state":{"goal":"reopened"`, "spec": `{"id":"generic-procedure"`, "summary": `"size_bytes"`}
	for _, resource := range must(c.ListResources(t.Context(), nil)).Resources {
		contains(t, must(c.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: resource.URI})).Contents[0].Text, want[resource.Name])
		delete(want, resource.Name)
	}
	if _, err := c.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "skillstate://other"}); err == nil || len(want) > 0 {
		t.Errorf("unread %v; an unknown resource gave %v", want, err)
	}
}

func TestMergingASubStateLosesNothing(t *testing.T) {
	t.Parallel()
	p := newProject(t, specWith(`{"list":{"maxItems":4,"default":[]},"map":{"default":{}},"text":{"default":""},"mine":{"default":0},"theirs":{"default":0}}`))
	c := p.connect()
	p.patch(`{"list":["a","b"],"map":{"x":1,"deep":[1]},"text":"main","mine":1}`)
	must(p.store("sub").Patch([]byte(`{"list":["b","c","c"],"map":{"x":2,"y":3,"deep":[2]},"text":"sub","theirs":2}`), "test"))
	must(p.store("big").Patch([]byte(`{"list":["z"]}`), "test"))

	contains(t, c.call("agent.merge", `{"agent":"sub"}`),
		`"conflicts":[{"path":"map.x","main":1,"sub":2,"kept":"main"},{"path":"text","main":"main","sub":"sub","kept":"main"}]`)
	merged := `{"list":["a","b","c","c"],"map":{"x":1,"deep":[1,2],"y":3},"text":"main","mine":1,"theirs":2}`
	same(t, p.state(), merged)

	revisions := len(p.store("").Revisions())
	contains(t, c.call("agent.merge", `{"agent":"sub"}`), `"updated":[]`)
	contains(t, c.call("agent.merge", `{"agent":"big"}`), "error: ", "list: must have at most 4 items")
	contains(t, c.call("agent.merge", `{"agent":"nobody"}`), "error: ", "there are: big, sub")
	if same(t, p.state(), merged); len(p.store("").Revisions()) != revisions || p.has(p.inTask("main", "agents/nobody")) {
		t.Error("a merge that changed nothing left a trace")
	}
	contains(t, c.call("agent.merge", `{"agent":"sub","keep":"sub"}`), `"text":"sub"`)
}

func TestThePredecessorsFilesOpenWhole(t *testing.T) {
	t.Parallel()
	old := `{"goal":"é <a>","stray":{"n":null},"mergedAt":"2031"}`
	for _, file := range []string{
		`{"version":1,"state":` + old + `}`, `{"version":0,"state":` + old + "}\n", old, `{"state":` + old + `}`, "\ufeff" + old + "\r\n",
	} {
		p := newProject(t, notes)
		p.write(stateFile, file)
		p.write(".skillstate/agents/ses_1234-ses_5678/skillstate.json", file)
		p.write(".skillstate/checkpoints/9-before.json", `{"checkpointId":"9-before","seq":9,"label":"before","createdAt":"2031-02-03T04:05:06.007Z","state":`+old+`}`)
		p.write(".skillstate/.session-meta.json", `{"status":"interrupted","protocolVersion":"2024-11-05"}`)
		c := p.connect()
		same(t, p.state(), old)
		same(t, c.call("state.get", `{}`), old)
		same(t, string(must(p.store("ses_1234-ses_5678").Read())), old)
		contains(t, c.call("agent.read", `{"agent":"ses_1234-ses_5678"}`), old)
		contains(t, c.call("agent.list", `{}`), `"id":"ses_1234-ses_5678"`, `"keys":["goal","stray","mergedAt"]`)

		c.call("state.patch", `{"patch":{"notes":"new"}}`)
		same(t, p.state(), old[:len(old)-1]+`,"notes":"new"}`)
		contains(t, c.call("state.rollback", `{}`), old)
		p.patch(`{"goal":"x"}`)
		_, _, err := p.store("").Rollback("9-before", "test")
		check(err)
		same(t, p.state(), old)
		same(t, must(p.store("").Checkpoint("")).ID, "10-checkpoint")
		contains(t, c.call("state.checkpoint", `{}`), `"checkpointId":"11-checkpoint"`)
		contains(t, p.tasks()["main-1"], `"status":"open"`)
	}
}

func TestBothWritersShareOneLog(t *testing.T) {
	t.Parallel()
	p := newProject(t, notes)
	c, store := p.connect(), p.store("")
	must(store.Checkpoint("first"))
	// The thorough run passes a revision that has the whole state.
	count := sampled(1200)
	for i := 1; i <= count; i++ {
		patch := fmt.Sprintf(`{"goal":"%d"}`, i)
		if i%3 == 0 {
			must(store.Patch([]byte(patch), "test"))
		} else {
			contains(t, c.call("state.patch", `{"patch":`+patch+`}`), fmt.Sprintf(`"revision":%d,`, i))
		}
	}
	revisions := store.Revisions()
	if len(revisions) != count+1 || revisions[1].Surface != "mcp" {
		t.Fatalf("%d revisions", len(revisions))
	}
	for i := 1; i <= count; i += 7 {
		want := fmt.Sprintf(`{"goal":"%d","log":[]}`, i)
		same(t, string(revisions[count-i].State)+c.call("state.get", fmt.Sprintf(`{"revision":%d}`, i)), want+want)
	}

	p.write(stateFile, `{"version":1,"state":{"goal":"by hand"}}`)
	contains(t, c.call("state.rollback", `{"checkpointId":"221"}`), `"goal":"221"`)
	same(t, store.Revisions()[1].Surface+string(store.Revisions()[1].State), `external{"goal":"by hand"}`)
	p.write(stateFile, `{"vers`)
	contains(t, c.call("state.rollback", `{}`), `"goal":"221"`)
	contains(t, c.call("state.rollback", `{"checkpointId":"first"}`), untouched)
}
