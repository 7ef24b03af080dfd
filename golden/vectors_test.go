package golden

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/store"
	"github.com/skillstate/skillstate/runtime/state"
	"github.com/skillstate/skillstate/specs"
)

func TestVectors(t *testing.T) {
	var vectors []struct {
		Name               string
		Spec               map[string]json.RawMessage
		State, Patch, Want json.RawMessage
		Warns, Refused     []string
	}
	check(json.Unmarshal(must(os.ReadFile("vectors.json")), &vectors))
	js := startTwin(t)
	for _, v := range vectors {
		t.Run(v.Name, func(t *testing.T) {
			members := object{"name": "n", "instructions": "i", "schema": object{"type": "object"}}
			for name, value := range v.Spec {
				members[name] = value
			}
			spec := must(specs.Parse("spec", must(json.Marshal(members))))
			rules, before := must(state.NewRules(spec)), cmp.Or(string(v.State), "{}")
			verdict, after := judgeInGo(rules, before, string(v.Patch))
			same(t, js.judge(spec, before, string(v.Patch)), verdict)

			result, err := rules.Apply([]byte(before), v.Patch)
			got, want := result.Warnings, v.Warns
			if v.Refused != nil {
				got, want = strings.Split(fmt.Sprint(err), "\n"), v.Refused
			} else {
				same(t, after, ojson.Compact(must(ojson.Parse(v.Want))))
			}
			if len(got) != len(want) {
				t.Fatalf("got %q, want %q", got, want)
			}
			for i := range want {
				contains(t, got[i], want[i])
			}
		})
	}
}

func TestLimitsOfAPatch(t *testing.T) {
	js, spec := startTwin(t), must(specs.Parse("spec", []byte(specWith(`{"a":{}}`))))
	nested := func(depth int) string {
		return `{"a":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}"
	}
	for patch, want := range map[string]string{
		nested(64): `"ok":true`,
		nested(65): "nested more than 64 levels",
		`{"a":"` + strings.Repeat("x", 1e6) + `"}`: "the patch is over the limit",
	} {
		verdict, _ := judgeInGo(must(state.NewRules(spec)), "{}", patch)
		contains(t, verdict, want)
		same(t, js.judge(spec, "{}", patch), verdict)
	}
}

// Halves of surrogate pairs, as package ojson holds them.
const highHalf, otherHalf = "\xed\xa0\xbd", "\xed\xa0\xbe"

// dice makes small schemas and values from one vocabulary, so that they often meet.
type dice struct{ *rand.Rand }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d dice) key() string {
	return pick(d, "a", "b", "c", "7", "a/b~%", "é x", "toString", "", "\x00", highHalf, otherHalf)
}

func (d dice) list(item func() any) []any {
	items := []any{}
	for range d.IntN(4) {
		items = append(items, item())
	}
	return items
}

func (d dice) members(value func() any) *ojson.Object {
	members := ojson.NewObject()
	for range d.IntN(4) {
		members.Set(d.key(), value())
	}
	return members
}

func (d dice) value(depth int) any {
	inner := func() any { return d.value(depth - 1) }
	switch n := d.IntN(8); {
	case depth > 0 && n < 2:
		return d.list(inner)
	case depth > 0 && n < 4:
		return d.members(inner)
	}
	return pick[any](d, nil, true, 0.0, 1.0, 2.0, -3.0, 0.3, 1e21, "", "a", "a b", "7", "🦊", "\u00a0", "\r", "\ufffd", highHalf, otherHalf, highHalf+otherHalf)
}

func (d dice) change(depth int) any {
	items := func() any { return d.list(func() any { return pick[any](d, d.key(), d.value(1)) }) }
	switch d.IntN(9) {
	case 8:
		entry := func() any {
			return ojson.NewObject("where", d.members(func() any { return d.value(0) }), "set", d.members(func() any { return d.change(depth - 1) }))
		}
		return ojson.NewObject("$update", d.list(entry))
	case 0, 1:
		return ojson.NewObject("$append", items())
	case 2:
		return ojson.NewObject("$remove", items())
	case 3:
		return ojson.NewObject(pick(d, "$increment", "$increment", "$append", "$set"), d.value(0))
	case 4:
		return d.members(func() any { return d.change(depth - 1) })
	}
	return d.value(depth)
}

func (d dice) schema(depth int) any {
	if depth < 0 || d.IntN(12) == 0 {
		return d.IntN(4) > 0
	}
	inner := func() any { return d.schema(depth - 1) }
	pattern := func() string {
		return pick(d, `^.$`, `\s`, `^[a-b]+$`, `\d`, `^\S*$`, `\p{L}\b`, `[^\w\-]`, `\p{Cs}`, `^[\u0080-\uffff]$`, `\p{So}`)
	}
	node := ojson.NewObject()
	for range 1 + d.IntN(2) {
		switch d.IntN(11) {
		case 0:
			node.Set("type", pick[any](d, "string", "integer", "array", "object", []any{"number", "null"}))
		case 1:
			node.Set(pick(d, "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"), float64(d.IntN(3)))
		case 2:
			node.Set(pick(d, "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"), pick(d, 0.1, 1.0, 2.0))
		case 3:
			node.Set(pick(d, "enum", "const"), append(d.list(func() any { return d.value(1) }), "a"))
		case 4:
			node.Set(pick(d, "items", "not", "additionalProperties", "propertyNames", "contains", "if"), inner())
			if node.Has("if") {
				node.Set(pick(d, "then", "else"), inner())
			}
		case 5:
			node.Set(pick(d, "allOf", "anyOf", "oneOf", "prefixItems"), append(d.list(inner), inner()))
		case 6:
			node.Set("properties", d.members(inner))
		case 7:
			node.Set("patternProperties", ojson.NewObject(pattern(), inner(), pattern(), inner()))
		case 8:
			node.Set("pattern", pattern())
		case 9:
			node.Set(pick(d, "required", "examples"), []any{d.key(), d.key()})
			node.Set("uniqueItems", d.IntN(2) == 0)
		case 10:
			node.Set("$ref", "#")
		}
	}
	return node
}

func TestGoAndJavaScriptAgreeOnRandomPatches(t *testing.T) {
	t.Parallel()
	js, d := startTwin(t), dice{rand.New(rand.NewPCG(1, 2))}
	accepted, refused := 0, 0
	for range sampled(400) {
		fields := ojson.NewObject("a", d.schema(2), "b", d.schema(2), d.key(), d.schema(2))
		schema := ojson.NewObject("type", "object", "properties", fields, "additionalProperties", d.IntN(4) > 0)
		spec := must(specs.Parse("spec", []byte(specWith(ojson.Compact(schema), `"protectedFields":["b"],"maxStateChars":200`))))
		rules := must(state.NewRules(spec))
		current := ojson.Compact(d.members(func() any { return d.value(2) }))
		for range 15 {
			patch := ojson.Compact(d.members(func() any { return d.change(2) }))
			verdict, after := judgeInGo(rules, current, patch)
			if inJS := js.judge(spec, current, patch); inJS != verdict {
				t.Fatalf("schema %s\nstate  %s\npatch  %s\nGo     %s\nJS     %s", spec.Schema, current, patch, verdict, inJS)
			}
			if current = after; strings.HasPrefix(verdict, `{"ok":true`) {
				accepted++
			} else {
				refused++
			}
		}
	}
	if accepted < sampled(1000) || refused < sampled(1000) {
		t.Errorf("%d accepted and %d refused: the dice are lopsided", accepted, refused)
	}
}

// edited is a value with some of its parts changed, dropped, repeated or moved.
func (d dice) edited(value any) any {
	switch value := value.(type) {
	case []any:
		items := slices.Concat(value, d.list(func() any { return pick(d, append(slices.Clone(value), d.value(1))...) }))
		if d.IntN(3) == 0 {
			d.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
		}
		items = slices.DeleteFunc(items, func(any) bool { return d.IntN(5) == 0 })
		for i := range items {
			items[i] = pick(d, items[i], items[i], d.edited(items[i]))
		}
		return items
	case *ojson.Object:
		members, keys := ojson.NewObject(), slices.Concat(value.Keys(), []string{d.key()})
		if d.IntN(3) == 0 {
			slices.Reverse(keys)
		}
		for _, key := range keys {
			if d.IntN(6) > 0 {
				members.Set(key, pick(d, value.Get(key), d.edited(value.Get(key)), d.edited(value.Get(key)), d.value(2)))
			}
		}
		return members
	case string:
		return pick(d, value+"\n"+d.key(), d.key()+"\r\n"+value+"\n", value[strings.Index(value, "\n")+1:])
	}
	return value
}

func TestGoAndJavaScriptApplyEachOthersChanges(t *testing.T) {
	t.Parallel()
	js, d := startTwin(t), dice{rand.New(rand.NewPCG(6, 7))}
	raw := func(value any) json.RawMessage { return json.RawMessage(ojson.Compact(value)) }
	forms := map[string]int{}
	for range sampled(500) {
		var before any = d.members(func() any { return d.value(3) })
		for range 10 {
			after := must(ojson.Parse(raw(d.edited(before))))
			inGo := store.Diff(before, after)
			inJS := must(ojson.Parse([]byte(js.ask(object{"before": raw(before), "after": raw(after), "change": raw(inGo)})))).([]any)
			if want := ojson.Compact(after); ojson.Compact(inJS[0]) != want || ojson.Compact(must(store.Apply(before, inJS[1]))) != want {
				t.Fatalf("before %s\nafter  %s\nGo's change %s gives %s\nJavaScript's is %s", raw(before), want, raw(inGo), raw(inJS[0]), raw(inJS[1]))
			}
			for _, form := range []string{"items", "lines", "order"} {
				forms[form] += strings.Count(ojson.Compact(inJS[1]), `"`+form+`":`)
			}
			before = after
		}
	}
	if min(forms["items"], forms["lines"], forms["order"]) < sampled(200) {
		t.Errorf("%v: the dice are lopsided", forms)
	}
}
