package schema

import (
	"slices"

	"github.com/skillstate/skillstate/internal/ojson"
)

// Past these, a reply's schema takes any value. A state's schema may be recursive, and a grammar must stay small.
const (
	replyDepth = 8
	replyNodes = 5000
	// usesOfRef counts for each place that has a $ref. The operators of one list use its items six times.
	usesOfRef = 6
)

// Reply describes {state_patch, action} for a state of the given schema. It uses only the keywords that servers can
// turn into a grammar, so it admits more than validation does, but refuses no patch in its canonical spelling.
// docs/reference/run.md says what that is.
func Reply(stateSchema []byte) (string, error) {
	root, err := ojson.Parse(stateSchema)
	if err != nil {
		return "", err
	}
	d := deriving{root: root, uses: map[*ojson.Object]int{}}
	patch := d.members([]*ojson.Object{Flatten(root, root)}, 0)
	// A grammar keeps this order, in which a small model decides before it records.
	members := ojson.NewObject("action", ojson.NewObject("type", "string", "minLength", 1.0), "state_patch", patch)
	return ojson.Compact(closed(members, "action", "state_patch")), nil
}

// deriving works on lists of schemas, of which a value must fit one.
type deriving struct {
	root  any
	nodes int
	uses  map[*ojson.Object]int
}

// choices are the forms that a value may take.
type choices struct {
	isAny           bool
	constants       []any
	scalars         []string
	arrays, objects []*ojson.Object
}

func (d *deriving) choicesOf(nodes []any, depth int) (c choices) {
	for _, node := range nodes {
		d.addChoices(&c, node, depth)
	}
	return c
}

func (d *deriving) addChoices(c *choices, node any, depth int) {
	own, _ := node.(*ojson.Object)
	if d.nodes++; own.Has("$ref") {
		d.uses[own]++
	}
	if node == false {
		return
	} else if depth > replyDepth || d.nodes > replyNodes || d.uses[own] > usesOfRef {
		c.isAny = true
		return
	}
	flat := Flatten(d.root, node)
	constants, types := ojson.As[[]any](flat, "enum"), ojson.Strings(flat.Get("type"))
	if constant, ok := flat.Lookup("const"); ok {
		constants = []any{constant}
	}
	branches := ojson.As[[]any](flat, "anyOf")
	if branches == nil {
		branches = ojson.As[[]any](flat, "oneOf")
	}
	switch {
	case constants != nil:
		c.constants = append(c.constants, constants...)
		// A patch merges into an object, so it need not be one of them.
		c.isAny = c.isAny || slices.ContainsFunc(constants, func(v any) bool { return ojson.TypeOf(v) == "object" })
	case len(types) > 0:
		for _, name := range types {
			if name == "array" {
				c.arrays = append(c.arrays, flat)
			} else if name == "object" {
				c.objects = append(c.objects, flat)
			} else if !slices.Contains(c.scalars, name) {
				c.scalars = append(c.scalars, name)
			}
		}
	case branches != nil:
		for _, branch := range branches {
			d.addChoices(c, branch, depth+1)
		}
	default:
		c.isAny = true
	}
}

// value describes a whole value.
func (d *deriving) value(nodes []any, depth int) any {
	c := d.choicesOf(nodes, depth)
	if c.isAny {
		return anyValue()
	}
	forms := d.plainForms(c, depth)
	for _, object := range c.objects {
		whole := d.object([]*ojson.Object{object}, func(inner []any, _ bool) any { return d.value(inner, depth+1) })
		required := slices.DeleteFunc(ojson.Strings(object.Get("required")), func(key string) bool {
			return !ojson.As[*ojson.Object](whole, "properties").Has(key)
		})
		if len(required) > 0 {
			whole.Set("required", ojson.List(required))
		}
		forms = append(forms, whole)
	}
	return oneOfThese(forms)
}

// plainForms are all but objects. A patch gives them whole.
func (d *deriving) plainForms(c choices, depth int) (forms []any) {
	if c.constants != nil {
		forms = append(forms, ojson.NewObject("enum", c.constants))
	}
	for _, name := range c.scalars {
		forms = append(forms, ojson.NewObject("type", name))
	}
	if c.arrays != nil {
		forms = append(forms, listOf(d.value(itemsOf(c.arrays), depth+1)))
	}
	return forms
}

// change describes what a patch may have under a key.
func (d *deriving) change(nodes []any, isRequired bool, depth int) any {
	c := d.choicesOf(nodes, depth)
	if c.isAny {
		return anyValue()
	}
	c.scalars = slices.DeleteFunc(c.scalars, func(name string) bool { return name == "null" })
	forms := d.plainForms(c, depth)
	for _, name := range c.scalars {
		if operator := map[string]string{"string": "$append", "number": "$increment", "integer": "$increment"}[name]; operator != "" {
			forms = append(forms, closed(ojson.NewObject(operator, ojson.NewObject("type", name)), operator))
		}
	}
	if c.arrays != nil {
		forms = append(forms, d.listOperations(itemsOf(c.arrays), depth+1)...)
	}
	if c.objects != nil {
		forms = append(forms, d.members(c.objects, depth+1), closed(ojson.NewObject("$remove", listOf(ojson.NewObject("type", "string"))), "$remove"))
	}
	if !isRequired && len(forms) > 0 {
		forms = append(forms, ojson.NewObject("type", "null"))
	}
	return oneOfThese(forms)
}

// listOperations has a form for each operator that may come first, since an object with none would replace the list.
func (d *deriving) listOperations(items []any, depth int) (forms []any) {
	whole := listOf(d.value(items, depth))
	operators := ojson.NewObject("$remove", whole)
	if c := d.choicesOf(items, depth); c.isAny || c.objects != nil {
		where, set := ojson.NewObject("type", "object"), ojson.NewObject("type", "object")
		if !c.isAny {
			where, set = d.object(c.objects, func(inner []any, _ bool) any { return d.value(inner, depth+1) }), d.members(c.objects, depth+1)
		}
		operators.Set("$update", listOf(closed(ojson.NewObject("where", where, "set", set), "where", "set")))
	}
	operators.Set("$append", whole)
	for _, first := range operators.Keys() {
		forms = append(forms, closed(operators.Copy(), first))
		operators.Delete(first)
	}
	return forms
}

// members describes a patch of an object. One patch may turn it from one of the objects into another.
func (d *deriving) members(objects []*ojson.Object, depth int) *ojson.Object {
	return d.object(objects, func(inner []any, isRequired bool) any { return d.change(inner, isRequired, depth) })
}

// object has the keys of all the objects, none of them required. describe gives false for a key that can have no value.
func (d *deriving) object(objects []*ojson.Object, describe func(inner []any, isRequired bool) any) *ojson.Object {
	properties, others := ojson.NewObject(), make([]any, len(objects))
	for i, object := range objects {
		if others[i] = object.Get("additionalProperties"); object.Has("patternProperties") {
			others[i] = true
		}
	}
	for _, object := range objects {
		for _, key := range ojson.As[*ojson.Object](object, "properties").Keys() {
			if properties.Has(key) {
				continue
			}
			inner, isRequired := slices.Clone(others), true
			for i, other := range objects {
				if own, ok := ojson.As[*ojson.Object](other, "properties").Lookup(key); ok {
					inner[i] = own
				}
				isRequired = isRequired && slices.Contains(ojson.Strings(other.Get("required")), key)
			}
			if described := describe(inner, isRequired); described != false {
				properties.Set(key, described)
			}
		}
	}
	// llama.cpp takes an object for closed unless it is told otherwise.
	return ojson.NewObject("type", "object", "properties", properties, "additionalProperties", describe(others, false))
}

func itemsOf(arrays []*ojson.Object) (items []any) {
	for _, array := range arrays {
		items = append(append(items, ojson.As[[]any](array, "prefixItems")...), array.Get("items"))
	}
	return items
}

// anyValue names every type, since llama.cpp takes the empty schema for "an object".
func anyValue() *ojson.Object {
	return ojson.NewObject("type", []any{"string", "number", "boolean", "null", "array", "object"})
}

func listOf(item any) *ojson.Object {
	if item == false {
		return ojson.NewObject("const", []any{})
	}
	return ojson.NewObject("type", "array", "items", item)
}

func closed(properties *ojson.Object, required ...string) *ojson.Object {
	return ojson.NewObject("type", "object", "properties", properties, "required", ojson.List(required), "additionalProperties", false)
}

func oneOfThese(forms []any) any {
	switch len(forms) {
	case 0:
		return false
	case 1:
		return forms[0]
	}
	return ojson.NewObject("anyOf", forms)
}
