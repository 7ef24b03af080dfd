package hooks

import (
	"encoding/json"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/place"
)

// A want is one group of a fragment.
type want struct {
	matcher        string
	group, handler *ojson.Object
}

// A wantList is a fragment: the hooks in their order, and what each should be.
type wantList struct {
	order  []hook
	byHook map[hook]want
}

func parseFragment(fragment []byte, owner Owner) (wantList, error) {
	wants := wantList{byHook: map[hook]want{}}
	doc, err := parse(fragment, owner)
	if err != nil {
		return wants, err
	}
	for _, e := range doc.events {
		for _, g := range e.groups {
			// One that owner does not know would be added again on every run.
			if g.size != 1 || len(g.handlers) != 1 || g.handlers[0].hook.identity == "" {
				return wants, place.Errorf(fragment, g.node.StartOffset, "a group must hold exactly one handler, and it must be ours")
			}
			h := g.handlers[0]
			if _, twice := wants.byHook[h.hook]; twice {
				return wants, place.Errorf(fragment, h.node.StartOffset, "%s has the hook %q twice", e.name, h.hook.identity)
			}
			w := want{matcher: stringAt(g.node, "matcher")}
			w.group, _ = ojson.Decode(*g.node).(*ojson.Object)
			w.handler, _ = ojson.Decode(*h.node).(*ojson.Object)
			wants.order, wants.byHook[h.hook] = append(wants.order, h.hook), w
		}
	}
	return wants, nil
}

func raw(value any) json.RawMessage { return json.RawMessage(ojson.Compact(value)) }
