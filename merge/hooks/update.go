package hooks

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/skillstate/skillstate/merge/jsonc"
)

// update brings our handlers, all of which are wanted by now, up to date.
func (d *document) update(wants wantList) error {
	var edited []byte
	copied := 0
	for _, e := range d.events {
		for _, g := range e.groups {
			text, err := updateGroup(d.text(g.node), g, wants)
			if err != nil {
				return err
			}
			if bytes.Equal(text, d.text(g.node)) {
				continue
			}
			if err := adopt(g.node, text); err != nil {
				return err
			}
			edited = append(append(edited, d.src[copied:g.node.StartOffset]...), text...)
			copied = g.node.EndOffset
		}
	}
	if edited == nil {
		return nil
	}
	return d.commit(append(edited, d.src[copied:]...))
}

func updateGroup(text []byte, g group, wants wantList) (_ []byte, err error) {
	var matchers []string
	for _, h := range g.handlers {
		w, ok := wants.byHook[h.hook]
		if !ok {
			continue
		}
		matchers = append(matchers, w.matcher)
		for key, value := range w.handler.All() {
			if text, _, err = jsonc.Set(text, []string{hooksKey, strconv.Itoa(h.index), key}, raw(value)); err != nil {
				return nil, err
			}
		}
	}
	if len(matchers) != g.size || len(slices.Compact(matchers)) != 1 || matchers[0] == stringAt(g.node, "matcher") {
		return text, nil
	}
	// An empty matcher means the same as none, and keeps a duplicate key hidden.
	if old, _ := member(g.node, "matcher"); matchers[0] == "" && !old.hides {
		return jsonc.Remove(text, []string{"matcher"}, jsonc.Undo{})
	}
	text, _, err = jsonc.Set(text, []string{"matcher"}, raw(matchers[0]))
	return text, err
}
