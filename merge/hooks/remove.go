package hooks

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/tailscale/hujson"

	"github.com/skillstate/skillstate/merge/jsonc"
)

// Remove takes out our handlers, and the groups that this empties.
//
// An event that this empties goes too, and so does "hooks", unless undo says that
// it existed before, or it holds a comment, or it hides an earlier member of the
// same name. With the Undo of [Add], a file that had no handler of ours gets its
// bytes back, but for what the user has changed since.
func Remove(src []byte, owner Owner, undo Undo) ([]byte, error) {
	doc, err := parse(src, owner)
	if err != nil {
		return nil, err
	}
	if err := doc.remove(ours(doc.events...), undo); err != nil {
		return nil, err
	}
	return doc.src, nil
}

// A removal works from the handlers up, and rewrites each container once. One
// jsonc.Remove for each handler would be quadratic in a file full of duplicates.
type removal struct {
	*document
	undo Undo
	// changed is the new text of a node, or nil for one that goes.
	changed map[*hujson.Value][]byte
}

func (d *document) remove(handlers []handler, undo Undo) error {
	if len(handlers) == 0 {
		return nil
	}
	r := removal{d, undo, map[*hujson.Value][]byte{}}
	for _, h := range handlers {
		r.changed[h.node] = nil
	}
	for _, e := range d.events {
		for _, g := range e.groups {
			if err := r.thinGroup(g); err != nil {
				return err
			}
		}
		if err := r.thin(e.entry, items(e.node), eventKey(e.name)); err != nil {
			return err
		}
	}
	if err := r.thin(d.hooks, members(d.hooks.node), hooksKey); err != nil {
		return err
	}
	if text := r.changed[d.hooks.node]; text != nil {
		return d.commit(d.splice(d.hooks.node, text))
	}
	undo.Root.Old = "" // Add never replaces "hooks", so only a wrong record has one.
	edited, err := jsonc.Remove(d.src, []string{hooksKey}, undo.Root)
	*d = document{src: edited}
	return err
}

func (r removal) goes(node *hujson.Value) bool {
	text, changed := r.changed[node]
	return changed && text == nil
}

func (r removal) thinGroup(g group) error {
	if !slices.ContainsFunc(g.handlers, func(h handler) bool { return r.goes(h.node) }) {
		return nil
	}
	entries := items(g.list)
	if !slices.ContainsFunc(entries, func(e entry) bool { return !r.goes(e.node) }) {
		r.changed[g.node] = nil
		return nil
	}
	list, err := r.rewrite(g.list, entries, "")
	r.changed[g.node] = slices.Concat(r.src[g.node.StartOffset:g.list.StartOffset], list, r.src[g.list.EndOffset:g.node.EndOffset])
	return err
}

// thin works out what becomes of an event, or of "hooks", that Undo knows by key.
func (r removal) thin(container entry, entries []entry, key string) error {
	if !slices.ContainsFunc(entries, func(e entry) bool { _, changed := r.changed[e.node]; return changed }) {
		return nil
	}
	text, err := r.rewrite(container.node, entries, r.undo.Inside[key])
	commented := bytes.Contains(r.src[container.first.EndOffset:container.node.StartOffset], []byte("/"))
	if isBare(text) && !r.undo.Existed[key] && !container.hides && !commented {
		text = nil
	}
	r.changed[container.node] = text
	return err
}

// rewrite returns the text of a container after the changes to its entries.
// inside is what it held when it last had none.
func (r removal) rewrite(node *hujson.Value, entries []entry, inside string) ([]byte, error) {
	var text []byte
	copied, kept := node.StartOffset, 0
	for i, e := range entries {
		switch changed := r.changed[e.node]; {
		case r.goes(e.node) && i+1 < len(entries):
			next := entries[i+1].first
			text = append(text, r.src[copied:e.first.StartOffset]...)
			text = append(text, bytes.TrimLeft(slices.Concat(e.node.AfterExtra, next.BeforeExtra), " \t\r\n")...)
			copied = next.StartOffset
			continue
		case changed != nil:
			text = append(append(text, r.src[copied:e.node.StartOffset]...), changed...)
			copied = e.node.EndOffset
		}
		kept++
	}
	text = append(text, r.src[copied:node.EndOffset]...)
	last := entries[len(entries)-1]
	r.prune(node, entries)
	if !r.goes(last.node) {
		return text, nil
	}
	// Only the last entry takes care: it has no successor to move into its place.
	path := []string{last.name}
	if node.Value.Kind() == '[' {
		path[0] = strconv.Itoa(kept - 1)
	}
	return jsonc.Remove(text, path, jsonc.Undo{Path: path, Existed: 1, Inside: inside})
}

// prune takes the entries that go out of the tree.
func (r removal) prune(node *hujson.Value, entries []entry) {
	kept := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return r.goes(e.node) })
	switch container := node.Value.(type) {
	case *hujson.Object:
		container.Members = nil
		for _, e := range kept {
			container.Members = append(container.Members, hujson.ObjectMember{Name: *e.first, Value: *e.node})
		}
	case *hujson.Array:
		container.Elements = nil
		for _, e := range kept {
			container.Elements = append(container.Elements, *e.node)
		}
	}
}
