package golden

import (
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/runtime/loop"
	"github.com/skillstate/skillstate/runtime/state"
	"github.com/skillstate/skillstate/specs"
)

func admitter(spec *specs.Spec) func(patch string) bool {
	// encoding/json would read every half of a surrogate pair as the same character.
	apart := strings.NewReplacer(`\ud83d`, `\ue000`, `\ud83e`, `\ue001`).Replace
	compiled := jsonschema.MustCompileString("reply.json", apart(must(loop.ReplySchema(spec))))
	return func(patch string) bool {
		var reply any
		check(json.Unmarshal([]byte(`{"state_patch":`+apart(patch)+`,"action":"a"}`), &reply))
		return compiled.Validate(reply) == nil
	}
}

// canonical spells a patch that made after of before as docs/reference/run.md asks. It does not look at the schema, so where
// that has any constant, it spells every operator out.
func canonical(before, patch, after *ojson.Object, hasConstants bool) *ojson.Object {
	spelt := ojson.NewObject()
	for key, change := range patch.All() {
		old, value := before.Get(key), after.Get(key)
		inner, _ := change.(*ojson.Object)
		oldObject, _ := old.(*ojson.Object)
		newObject, _ := value.(*ojson.Object)
		isOperation := slices.ContainsFunc(inner.Keys(), func(key string) bool { return slices.Contains(operators, key) })
		switch {
		case before.Has(key) == after.Has(key) && ojson.Equal(old, value):
			continue
		case inner == nil:
		case !isOperation:
			change = canonical(oldObject, inner, newObject, hasConstants)
		case hasConstants && newObject == nil:
			change = value
		case ojson.TypeOf(value) == "string":
			change = ojson.NewObject("$append", strings.Join(ojson.Strings(inner.Get("$append")), "\n"))
		default:
			change = canonicalOperation(old, inner, hasConstants)
		}
		spelt.Set(key, change)
	}
	return spelt
}

var operators = []string{"$append", "$remove", "$update", "$increment"}

func canonicalOperation(old any, operation *ojson.Object, hasConstants bool) *ojson.Object {
	operation = operation.Copy()
	items, _ := old.([]any)
	if object, ok := old.(*ojson.Object); ok {
		items = ojson.List(object.Keys())
	}
	if unwanted, ok := operation.Get("$remove").([]any); ok {
		operation.Set("$remove", slices.DeleteFunc(slices.Clone(unwanted), func(item any) bool {
			return !slices.ContainsFunc(items, func(other any) bool { return ojson.Equal(item, other) })
		}))
	}
	for _, entry := range ojson.As[[]any](operation, "$update") { // The dice give one at most.
		entry := entry.(*ojson.Object)
		item := items[slices.IndexFunc(items, func(item any) bool {
			object, _ := item.(*ojson.Object)
			where := ojson.As[*ojson.Object](entry, "where")
			return !slices.ContainsFunc(where.Keys(), func(key string) bool { return !object.Has(key) || !ojson.Equal(object.Get(key), where.Get(key)) })
		})].(*ojson.Object)
		set := ojson.As[*ojson.Object](entry, "set")
		changed := must(ojson.ParseObject(must(openRules.Apply([]byte(ojson.Compact(item)), []byte(ojson.Compact(set)))).State))
		operation.Set("$update", []any{ojson.NewObject("where", entry.Get("where"), "set", canonical(item, set, changed, hasConstants))})
	}
	return operation
}

var openRules = must(state.NewRules(must(specs.Parse("spec", []byte(specWith(`{"type":"object"}`))))))

// typedSchema is like those that people write. Most of dice.schema's have no type, and so admit any patch.
func (d dice) typedSchema(depth int) any {
	inner := func() any { return d.typedSchema(depth - 1) }
	switch n := d.IntN(12); {
	case n == 0:
		return d.schema(1)
	case depth > 0 && n < 4:
		return ojson.NewObject("type", "array", "items", inner(), pick(d, "examples", "examples", "prefixItems"), []any{inner()})
	case depth > 0 && n < 8:
		return ojson.NewObject("type", pick[any](d, "object", []any{"object", "null"}), "properties", d.members(inner),
			"required", pick(d, []any{}, []any{}, []any{d.key()}), "additionalProperties", pick(d, false, false, inner()))
	case depth > 0 && n < 9:
		return ojson.NewObject(pick(d, "anyOf", "oneOf", "allOf"), []any{inner(), inner()})
	}
	return ojson.NewObject("type", pick[any](d, "string", "integer", "number", "boolean", []any{"string", "null"}))
}

// changeOf makes changes that often suit the old value, so that deep ones are accepted too.
func (d dice) changeOf(old any, depth int) any {
	switch old := old.(type) {
	case *ojson.Object:
		if d.IntN(4) > 0 {
			key := pick(d, append(old.Keys(), d.key())...)
			return pick[any](d, ojson.NewObject(key, d.changeOf(old.Get(key), depth-1)), ojson.NewObject(key, d.changeOf(old.Get(key), depth-1), d.key(), nil))
		}
	case []any:
		if len(old) > 0 && d.IntN(2) == 0 {
			item := pick(d, old...)
			if object, _ := item.(*ojson.Object); object.Len() > 0 && d.IntN(4) > 0 {
				key := pick(d, object.Keys()...)
				entry := ojson.NewObject("where", ojson.NewObject(key, object.Get(key)), "set", d.changeOf(object, depth-1))
				return ojson.NewObject("$update", []any{entry})
			}
			return pick(d, ojson.NewObject("$remove", []any{item}), ojson.NewObject("$remove", []any{item}, "$append", []any{item, item}))
		}
	}
	return pick[any](d, d.value(2), d.value(0), nil, ojson.NewObject("$append", []any{d.value(1)}), ojson.NewObject("$append", "x"),
		ojson.NewObject("$increment", pick(d, 1.0, 0.5)), ojson.NewObject("$remove", []any{d.key()}))
}

func TestTheReplySchemaAdmitsAcceptedRandomPatches(t *testing.T) {
	t.Parallel()
	d, seen := dice{rand.New(rand.NewPCG(5, 6))}, map[string]int{}
	for range sampled(250) {
		fields := ojson.NewObject("a", d.typedSchema(3), "b", ojson.NewObject("type", "array", "items", d.typedSchema(2)), "c", d.schema(2))
		schema := ojson.NewObject("type", "object", "properties", fields, "additionalProperties", d.IntN(4) == 0)
		spec := must(specs.Parse("spec", []byte(specWith(ojson.Compact(schema), `"initialState":{}`))))
		rules, admits, before := must(state.NewRules(spec)), admitter(spec), ojson.NewObject()
		hasConstants := regexp.MustCompile(`"enum"|"const"`).Match(spec.Schema)
		for range 150 {
			key := pick(d, "a", "a", "b", "b", "c", "stray")
			patch := ojson.NewObject(key, d.changeOf(before.Get(key), 3))
			result, err := rules.Apply([]byte(ojson.Compact(before)), []byte(ojson.Compact(patch)))
			if err != nil {
				if !admits(ojson.Compact(patch)) {
					seen["ruled out"]++
				}
				continue
			}
			after := must(ojson.ParseObject(result.State))
			spelt := ojson.Compact(canonical(before, patch, after, hasConstants))
			again, err := rules.Apply([]byte(ojson.Compact(before)), []byte(spelt))
			if err != nil || !ojson.Equal(must(ojson.Parse(again.State)), after) || !admits(spelt) {
				t.Fatalf("%v\nschema %s\nstate  %s\npatch  %s\nspelt  %s", err, spec.Schema, ojson.Compact(before), ojson.Compact(patch), spelt)
			}
			for _, word := range append(operators, "null") {
				seen[word] += strings.Count(spelt, word)
			}
			before = after
		}
	}
	for word, n := range seen {
		if t.Log(word, n); n < sampled(20) || len(seen) != 6 {
			t.Errorf("%d times %s: the dice are lopsided", n, word)
		}
	}
}

func TestTheReplySchemaRulesOutWhatAGrammarCan(t *testing.T) {
	admits := admitter(must(specs.Load("@plan")))
	for patch, want := range map[string]bool{
		`{}`: true, `{"notes":{"$append":"x"},"goal":null}`: true,
		`{"steps":{"$append":[{"id":1,"title":"t","status":"todo"}]}}`:           true,
		`{"steps":{"$update":[{"where":{"id":1},"set":{"status":"done"}}]}}`:     true,
		`{"steps":[{"id":0,"title":"under the minimum","status":"todo"}]}`:       true,
		`{"steps":{"$update":[{"where":{"id":1},"set":{"status":"finished"}}]}}`: false,
		`{"steps":{"$update":[{"where":{"id":1},"set":{"title":null}}]}}`:        false,
		`{"steps":{"$append":[{"id":1}]}}`:                                       false,
		`{"steps":{"$push":[]}}`:                                                 false, `{"steps":{}}`: false, `{"stray":1}`: false, `{"goal":{"$increment":1}}`: false, `[]`: false,
	} {
		if admits(patch) != want {
			t.Errorf("%s: admitted is not %v", patch, want)
		}
	}
}

func TestTheReplySchemaOfARecursiveOneIsBounded(t *testing.T) {
	node := `{"$ref":"#/$defs/n"}`
	spec := must(specs.Parse("spec", []byte(specWith(`{"type":"object","additionalProperties":false,"properties":{"tree":`+node+`,"last":{"type":"string"}},"$defs":{"n":{"type":"object","properties":{`+
		`"a":`+node+`,"b":`+node+`,"c":`+node+`,"d":{"type":"array","items":`+node+`}}}}}`))))
	deep := strings.Repeat(`{"a":`, 20) + "{}" + strings.Repeat("}", 20)
	if admits, size := admitter(spec), len(must(loop.ReplySchema(spec))); size > 50_000 || !admits(`{"tree":`+deep+`,"last":"x"}`) || admits(`{"stray":1}`) {
		t.Errorf("it has %d bytes, or the wrong verdicts", size)
	}
}
