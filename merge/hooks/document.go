package hooks

import (
	"errors"
	"fmt"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/tailscale/hujson"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/place"
	"github.com/skillstate/skillstate/merge/jsonc"
)

// A document is a hooks file and its syntax tree. To spare parses of the whole
// file, an edit hands jsonc only the parts that change. It changes the tree to
// match, and commit compares the two.
type document struct {
	src   []byte
	owner Owner
	root  *hujson.Value
	// hooks has no node if the file has no such member.
	hooks  entry
	events []event
}

type event struct {
	entry
	groups []group
}

type group struct {
	node, list *hujson.Value
	index      int
	// size also counts the items of list that are not objects, so not handlers.
	size     int
	handlers []handler
}

type handler struct {
	node  *hujson.Value
	index int
	hook  hook
}

// A hook names a handler of ours. The identity of any other is "".
type hook struct{ event, identity string }

func parse(src []byte, owner Owner) (*document, error) {
	root, err := ojson.Syntax(src)
	if err != nil {
		// jsonc also takes a file that has no value yet.
		if _, err := jsonc.Get(src, nil); err != nil {
			return nil, err
		}
		root = hujson.Value{Value: &hujson.Object{}}
	}
	d := &document{src: src, owner: owner, root: &root}
	if root.Value.Kind() != '{' {
		return nil, d.wrongShape(d.root, "the top level must be an object")
	}
	var found bool
	if d.hooks, found = member(d.root, "hooks"); !found {
		return d, nil
	}
	if d.hooks.node.Value.Kind() != '{' {
		return nil, d.wrongShape(d.hooks.node, `"hooks" must be an object`)
	}
	for _, m := range members(d.hooks.node) {
		if m.hidden || isSwitch(m) {
			continue
		}
		if m.node.Value.Kind() != '[' {
			return nil, d.wrongShape(m.node, ojson.Compact(m.name)+" must be an array")
		}
		d.events = append(d.events, event{m, d.groups(m)})
	}
	return d, nil
}

// isSwitch is true for a setting among the events, such as "enabled": true, where Gemini CLI once kept it.
// Every host that shares such a file begins the names of its events with a capital.
func isSwitch(m entry) bool {
	first, _ := utf8.DecodeRuneInString(m.name)
	return unicode.IsLower(first) && (m.node.Value.Kind() == 't' || m.node.Value.Kind() == 'f')
}

func (d *document) wrongShape(node *hujson.Value, rule string) error {
	return place.Errorf(d.src, node.StartOffset, "%s, found %s", rule, ojson.TypeOf(ojson.Decode(*node)))
}

func (d *document) groups(e entry) []group {
	var groups []group
	for i, item := range items(e.node) {
		g := group{node: item.node, index: i}
		if list, ok := member(item.node, "hooks"); ok {
			entries := items(list.node)
			g.list, g.size, g.handlers = list.node, len(entries), d.handlers(e.name, entries)
		}
		groups = append(groups, g)
	}
	return groups
}

func (d *document) handlers(event string, entries []entry) []handler {
	var handlers []handler
	for i, item := range entries {
		if item.node.Value.Kind() != '{' {
			continue
		}
		h := handler{node: item.node, index: i, hook: hook{event: event}}
		if command := stringAt(item.node, "command"); command != "" {
			h.hook.identity = d.owner(command)
		}
		handlers = append(handlers, h)
	}
	return handlers
}

// ours returns our handlers in these events, in the order of the file.
func ours(events ...event) []handler {
	var found []handler
	for _, e := range events {
		for _, g := range e.groups {
			for _, h := range g.handlers {
				if h.hook.identity != "" {
					found = append(found, h)
				}
			}
		}
	}
	return found
}

func (d *document) text(node *hujson.Value) []byte { return d.src[node.StartOffset:node.EndOffset] }

// splice returns the file with text in place of node.
func (d *document) splice(node *hujson.Value, text []byte) []byte {
	return slices.Concat(d.src[:node.StartOffset], text, d.src[node.EndOffset:])
}

// commit makes edited the document, if it has the value that the tree has.
func (d *document) commit(edited []byte) error {
	after, err := parse(edited, d.owner)
	if err != nil {
		return fmt.Errorf("the edited file would not parse: %w", err)
	}
	if !ojson.Equal(ojson.Decode(*d.root), ojson.Decode(*after.root)) {
		return errors.New("the edited file would not have the expected value")
	}
	*d = *after
	return nil
}

// adopt gives node the value of text, which jsonc has edited and checked.
func adopt(node *hujson.Value, text []byte) error {
	tree, err := ojson.Syntax(text)
	node.Value = tree.Value
	return err
}
