package hooks

import (
	"fmt"
	"slices"

	"github.com/tailscale/hujson"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/merge/jsonc"
)

// Add makes our handlers in src those of fragment, a hooks file with one handler
// in each group, every one of them ours.
//
// A missing group goes last in its event, which only inserts bytes. A handler of
// ours with the same event and identity stays where it is, even in a group of
// the user's, and gets the members that differ; those that the fragment lacks
// stay. Its group gets the fragment's matcher, or loses its own, if it holds
// only handlers of ours and they agree on one. Later duplicates, and handlers of
// ours that the fragment does not have, go as in [Remove].
//
// The Undo includes earlier, the one that the last Add to this file returned.
func Add(src, fragment []byte, owner Owner, earlier Undo) ([]byte, Undo, error) {
	wants, err := parseFragment(fragment, owner)
	if err != nil {
		return nil, Undo{}, fmt.Errorf("the hooks to add: %w", err)
	}
	doc, err := parse(src, owner)
	if err != nil {
		return nil, Undo{}, err
	}
	undo := earlier.clone()
	// Adding comes first, so an event that trades one hook for another keeps its place.
	if err := doc.addMissing(wants, &undo); err != nil {
		return nil, Undo{}, err
	}
	if err := doc.remove(doc.unwanted(wants), undo); err != nil {
		return nil, Undo{}, err
	}
	if err := doc.update(wants); err != nil {
		return nil, Undo{}, err
	}
	return doc.src, undo, nil
}

func (d *document) unwanted(wants wantList) []handler {
	seen := map[hook]bool{}
	return slices.DeleteFunc(ours(d.events...), func(h handler) bool {
		_, wanted := wants.byHook[h.hook]
		first := !seen[h.hook]
		seen[h.hook] = true
		return wanted && first
	})
}

func (d *document) addMissing(wants wantList, undo *Undo) error {
	present := map[hook]bool{}
	for _, h := range ours(d.events...) {
		present[h.hook] = true
	}
	missing := slices.DeleteFunc(slices.Clone(wants.order), func(h hook) bool { return present[h] })
	if len(missing) == 0 {
		return nil
	}
	undo.note(d, hooksKey, d.hooks, len(present) > 0)
	for _, h := range missing {
		var target event
		if i := slices.IndexFunc(d.events, func(e event) bool { return e.name == h.event }); i >= 0 {
			target = d.events[i]
		}
		undo.note(d, eventKey(h.event), target.entry, len(ours(target)) > 0)
	}
	if d.hooks.node == nil {
		return d.create(wants, undo)
	}
	head, tail := d.surroundings()
	excerpt := slices.Concat(head, d.text(d.hooks.node), tail)
	for _, h := range missing {
		var err error
		if excerpt, _, err = jsonc.Append(excerpt, []string{hooksKey, h.event}, raw(wants.byHook[h].group)); err != nil {
			return err
		}
	}
	text := excerpt[len(head) : len(excerpt)-len(tail)]
	if err := adopt(d.hooks.node, text); err != nil {
		return err
	}
	return d.commit(d.splice(d.hooks.node, text))
}

// create adds the "hooks" member. jsonc has checked the result and nothing is
// left to remove or update, so the tree is not built again.
func (d *document) create(wants wantList, undo *Undo) (err error) {
	events := ojson.NewObject()
	for _, h := range wants.order {
		events.Set(h.event, append(ojson.As[[]any](events, h.event), wants.byHook[h].group))
	}
	d.src, undo.Root, err = jsonc.Set(d.src, []string{hooksKey}, raw(events))
	return err
}

// surroundings is the root object around the value of "hooks", less its other
// members: enough for jsonc to see the file's style.
func (d *document) surroundings() (head, tail []byte) {
	key := d.hooks.first
	head = slices.Concat([]byte("{"), d.src[key.StartOffset-len(key.BeforeExtra):d.hooks.node.StartOffset])
	root := d.root.Value.(*hujson.Object)
	return head, d.src[root.Members[len(root.Members)-1].Value.EndOffset:d.root.EndOffset]
}
