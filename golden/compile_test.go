package golden

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/specs"
)

func (p *project) bridge(request object) string {
	if request["session"] == nil {
		request["session"] = "s1"
	}
	cmd := p.command("node", ".claude/skills/skill-state/bridge.cjs")
	cmd.Stdin = strings.NewReader(string(must(json.Marshal(request))))
	return string(p.run(cmd))
}

func TestADomainFileCompilesAlikeInBothLanguages(t *testing.T) {
	t.Parallel()
	p := newProject(t, notes)
	for _, source := range []string{
		builtin("software"),
		string(must(must(specs.Load("awkward.json")).Compiled())),
		`{"$comment":"c","x-owner":"me","name":" My Café́ Work! ","version":2.5,"description":{},"instructions":[" a","b "],"initialState":{"n":3},"maxObservationChars":9,
			"schema":{"required":["n"],"properties":{"n":{"type":"integer","minimum":3,"description":"d"},"l":{"type":"array","items":{"enum":["x","y"]}}}}}`,
		`{"name":"***","instructions":"i","exemptTools":["Read"],"windowTurns":0,"examples":[{"patch":{}}],"initialState":{},"schema":{"type":"object"}}`,
	} {
		p.write("domains/d.json", source)
		contains(t, p.bridge(object{"operation": "command", "line": "start ./domains/d.json"}), "Started ")
		inGo := must(must(specs.Parse("d", []byte(source))).Compiled())
		same(t, ojson.Canonical(must(ojson.Parse([]byte(p.read(".skillstate/domain.json"))))), ojson.Canonical(must(ojson.Parse(inGo))))
		same(t, string(must(must(specs.Parse("d", inGo)).Compiled())), string(inGo))
	}
}

func TestFieldsAreDescribedAlikeInBothLanguages(t *testing.T) {
	t.Parallel()
	js, d, compared := startTwin(t), dice{rand.New(rand.NewPCG(7, 8))}, 0
	for range 300 {
		fields := ojson.NewObject("a", d.schema(3), "b", d.schema(2), d.key(), d.schema(2))
		schema := ojson.NewObject("type", "object", "properties", fields, "allOf", []any{ojson.NewObject("properties", d.members(func() any { return d.schema(1) }))})
		spec, err := specs.Parse("spec", []byte(specWith(ojson.Compact(schema), `"protectedFields":["b"]`)))
		if err != nil {
			continue
		}
		compared++
		text := must(spec.Compiled())
		inGo := ojson.As[*ojson.Object](must(ojson.ParseObject(text)), "compiled")
		inGo.Delete("generation")
		if inJS := js.ask(object{"spec": json.RawMessage(text)}); inJS != ojson.Compact(inGo) {
			t.Fatalf("schema %s\nGo %s\nJS %s", spec.Schema, ojson.Compact(inGo), inJS)
		}
	}
	if compared < 200 {
		t.Errorf("only %d schemas were compared", compared)
	}
}

func TestTheSkillAndTheHookDescribeAFieldAlike(t *testing.T) {
	t.Parallel()
	p := newProject(t, specWith(`{"tags":{"type":"object","additionalProperties":{"const":1},"maxProperties":3,"description":"d"}}`))
	contains(t, p.read(".claude/skills/skillstate/SKILL.md"), "| tags | object of 1 | maxProperties 3 | d |")
	contains(t, p.hook("session-start-compact", object{}).context(), "- tags (object of 1, maxProperties 3): d")
}

func TestGoKeepsTheMembersOfTheSwitchThatItDoesNotKnow(t *testing.T) {
	t.Parallel()
	p := newProject(t, notes)
	p.write(".skillstate/bounded.json", `{"later":{"a":1},"serial":4}`)
	for _, command := range []string{"start", "stop", "resume", "reset"} {
		check(p.command(builtCLI(), command).Run())
	}
	contains(t, p.read(".skillstate/bounded.json"), `"later":{"a":1}`, `"serial":8`)
}
