package jsonc

import (
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/skillstate/skillstate/internal/ojson"
)

// Undo is what [Remove] needs to reverse one [Set] or [Append] exactly. Store it
// as JSON; the zero value is no record. Remove does not trust it, and ignores
// one that is for another path or whose text does not fit.
type Undo struct {
	// Path leads to the member or the item that was written.
	Path []string `json:"path,omitempty"`
	// Existed counts the containers along Path that were there before, from the
	// root down. The others were created.
	Existed int `json:"existed,omitempty"`
	// Inside is the white space and comments in the last of those, if it had no
	// entries. If not even the root existed, it is the whole file.
	Inside string `json:"inside,omitempty"`
	// Old is the exact text of the value that was replaced, if one was.
	Old string `json:"old,omitempty"`
}

// replaced returns the value that Set replaced at path, if it did.
func (u Undo) replaced(path []string) (hujson.Value, bool) {
	old, err := ojson.Syntax([]byte(u.Old))
	return old, err == nil && old.EndOffset-old.StartOffset == len(u.Old) && slices.Equal(u.Path, path)
}

// added reports whether u records the addition of the entry at path. An item's
// index does not count, since it changes when the user adds one before it.
func (u Undo) added(path []string, isItem bool) bool {
	last := len(path) - 1
	return u.Old == "" && u.Existed >= 0 && len(u.Path) == len(path) &&
		slices.Equal(u.Path[:last], path[:last]) && (isItem || u.Path[last] == path[last])
}

// sameComments reports whether Inside differs from gap only in the white space
// around it.
func (u Undo) sameComments(gap string) bool {
	return strings.Trim(u.Inside, whitespace) == strings.Trim(gap, whitespace)
}

// inside returns the text for a container that a removal leaves with just gap.
func (u Undo) inside(gap string) string {
	if u.sameComments(gap) && fitsBrackets(u.Inside) {
		return u.Inside
	}
	if !hasComment([]byte(gap)) {
		return ""
	}
	return gap
}
