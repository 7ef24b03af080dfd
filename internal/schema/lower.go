package schema

import (
	"strconv"
	"strings"

	"github.com/skillstate/skillstate/internal/ojson"
)

// lowering is a schema rewritten for the library: draft 2019-09, no annotations (it
// would obey $schema), texts in [armour], and one error for each missing or stray
// key. Every node remembers the user's node, whose values the messages quote.
type lowering struct {
	root     any
	document map[string]any
	defs     map[string]any
	targets  map[string]string
	origins  []origin
}

type origin struct {
	node     *ojson.Object
	message  string
	required string
	stray    bool
}

const (
	originKey = "x-origin"
	// membersKey lists the schemas of patternProperties, and last that of the other members.
	membersKey = "x-members"
)

func lower(root any) *lowering {
	l := &lowering{root: root, defs: map[string]any{}, targets: map[string]string{}}
	l.document = l.node(root)
	l.document["$defs"] = l.defs
	return l
}

func (l *lowering) mark(from origin, node map[string]any) map[string]any {
	node[originKey] = len(l.origins)
	l.origins = append(l.origins, from)
	return node
}

func (l *lowering) never(from origin) map[string]any {
	return l.mark(from, map[string]any{"not": true})
}

func (l *lowering) node(schema any) map[string]any {
	if schema == false {
		return l.never(origin{message: "is not allowed"})
	}
	node, _ := schema.(*ojson.Object)
	out := l.mark(origin{node: node}, map[string]any{})
	for keyword, value := range node.All() {
		if lowered := l.keyword(node, keyword, value); lowered != nil || keyword == "const" {
			out[keyword] = lowered
		}
	}
	if patterns, ok := node.Get("patternProperties").(*ojson.Object); ok {
		var schemas []any
		for _, item := range patterns.All() {
			schemas = append(schemas, l.node(item))
		}
		others, ok := out["additionalProperties"]
		if !ok {
			others = l.node(true)
		}
		out[membersKey] = append(schemas, others)
		delete(out, "additionalProperties")
	}
	if tuple := out["prefixItems"]; tuple != nil {
		if rest := out["items"]; rest != nil {
			out["additionalItems"] = rest
		}
		out["items"] = tuple
		delete(out, "prefixItems")
	}
	all, _ := out["allOf"].([]any)
	for _, name := range ojson.Strings(node.Get("required")) {
		all = append(all, l.mark(origin{required: name}, map[string]any{"required": []string{armour(name)}}))
	}
	if item, ok := node.Lookup("contains"); ok { // As one fault of the list, and not one of each item.
		from := origin{message: "must have an item that matches " + ojson.Compact(item)}
		all = append(all, l.mark(from, map[string]any{"anyOf": []any{map[string]any{"contains": l.node(item)}}}))
	}
	if all != nil {
		out["allOf"] = all
	}
	return out
}

func (l *lowering) keyword(node *ojson.Object, keyword string, value any) any {
	switch keyword {
	case "$ref":
		return l.ref(value.(string))
	case "pattern", "minLength", "maxLength": // See [textKeyword].
		return nil
	case "propertyNames":
		from := origin{message: "has a name that does not match " + ojson.Compact(value)}
		return l.mark(from, map[string]any{"anyOf": []any{l.node(value)}})
	case "additionalProperties":
		if value == false {
			return l.never(origin{message: "is not in the schema", stray: true})
		}
		return l.node(value)
	case "items", "not", "if", "then", "else":
		return l.node(value)
	case "prefixItems", "allOf", "anyOf", "oneOf":
		var list []any
		for _, item := range value.([]any) {
			list = append(list, l.node(item))
		}
		return list
	case "properties":
		members := map[string]any{}
		for name, item := range ojson.As[*ojson.Object](node, keyword).All() {
			members[armour(name)] = l.node(item)
		}
		return members
	}
	if wording[keyword] == "" {
		return nil
	}
	return armoured(value)
}

func (l *lowering) ref(ref string) string {
	name, seen := l.targets[ref]
	if !seen {
		name = strconv.Itoa(len(l.targets))
		l.targets[ref] = name
		target, _, _ := resolve(l.root, ref)
		l.defs[name] = l.node(target)
	}
	return "#/$defs/" + name
}

// originOf finds the node and keyword at a location that the library reports.
func (l *lowering) originOf(location string) (from origin, keyword string, ok bool) {
	_, pointer, _ := strings.Cut(location, "#")
	tokens := pointerTokens(pointer)
	if len(tokens) == 0 {
		return origin{}, "", false
	}
	var at any = l.document
	for _, token := range tokens[:len(tokens)-1] {
		switch container := at.(type) {
		case map[string]any:
			at = container[token]
		case []any:
			index, _ := strconv.Atoi(token)
			at = container[index]
		}
	}
	node, _ := at.(map[string]any)
	index, ok := node[originKey].(int)
	return l.origins[index], tokens[len(tokens)-1], ok
}
