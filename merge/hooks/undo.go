package hooks

import (
	"maps"

	"github.com/skillstate/skillstate/merge/jsonc"
)

// Undo is what [Remove] needs to reverse any number of calls to [Add] exactly.
// Store it as JSON; the zero value is no record. It is not trusted: the most
// that a wrong one decides is white space, and whether an empty container stays.
type Undo struct {
	// Root records the addition of the "hooks" member.
	Root jsonc.Undo `json:"root,omitzero"`
	// Existed says of each container that Add wrote to, named "hooks" or
	// "hooks/<Event>", whether it was there before any handler of ours.
	Existed map[string]bool `json:"existed,omitempty"`
	// Inside is the white space and comments in those that had no entries.
	Inside map[string]string `json:"inside,omitempty"`
}

const hooksKey = "hooks"

func eventKey(name string) string { return hooksKey + "/" + name }

func (u Undo) clone() Undo {
	u.Existed, u.Inside = maps.Clone(u.Existed), maps.Clone(u.Inside)
	return u
}

// note records a container that Add is about to write to, which has no node if
// Add creates it. The first record of one that is there stands: by the next Add,
// an event that we created and the user emptied looks like the user's.
func (u *Undo) note(d *document, key string, container entry, holdsOurs bool) {
	if _, known := u.Existed[key]; known && container.node != nil {
		return
	}
	if u.Existed == nil {
		u.Existed = map[string]bool{}
	}
	u.Existed[key] = container.node != nil && !holdsOurs
	delete(u.Inside, key)
	if !u.Existed[key] || len(members(container.node))+len(items(container.node)) > 0 {
		return
	}
	if text := d.text(container.node); !isBare(text) {
		if u.Inside == nil {
			u.Inside = map[string]string{}
		}
		u.Inside[key] = string(text[1 : len(text)-1])
	}
}

// isBare reports whether the text of a container is only its brackets.
func isBare(text []byte) bool { return len(text) == len("[]") }
