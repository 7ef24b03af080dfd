package hooks

import (
	"strconv"

	"github.com/tailscale/hujson"

	"github.com/skillstate/skillstate/internal/ojson"
)

// An entry is a member of an object, or an item of an array.
type entry struct {
	// name is the key or the index, as in a jsonc path.
	name string
	// first is a member's key, or an item itself.
	first, node *hujson.Value
	// Of members with one key, all but the last are hidden, and all but the
	// first hide another.
	hidden, hides bool
}

func members(node *hujson.Value) []entry {
	object, ok := node.Value.(*hujson.Object)
	if !ok {
		return nil
	}
	entries := make([]entry, len(object.Members))
	latest := map[string]int{}
	for i := range entries {
		m := &object.Members[i]
		name, _ := ojson.Decode(m.Name).(string)
		earlier, hides := latest[name]
		if hides {
			entries[earlier].hidden = true
		}
		entries[i], latest[name] = entry{name: name, first: &m.Name, node: &m.Value, hides: hides}, i
	}
	return entries
}

func items(node *hujson.Value) []entry {
	array, ok := node.Value.(*hujson.Array)
	if !ok {
		return nil
	}
	entries := make([]entry, len(array.Elements))
	for i := range entries {
		entries[i] = entry{name: strconv.Itoa(i), first: &array.Elements[i], node: &array.Elements[i]}
	}
	return entries
}

func member(node *hujson.Value, key string) (entry, bool) {
	for _, m := range members(node) {
		if m.name == key && !m.hidden {
			return m, true
		}
	}
	return entry{}, false
}

func stringAt(node *hujson.Value, key string) string {
	m, ok := member(node, key)
	if !ok {
		return ""
	}
	text, _ := ojson.Decode(*m.node).(string)
	return text
}
