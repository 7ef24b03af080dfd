package jsonc

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/place"
)

// Remove takes out the member or the item at path, and returns src if it is
// absent. Comments around it stay; those within it go with it.
//
// With the Undo of the edit that added the entry, the containers which that edit
// created go if they are now empty, and the others come back as they were. With
// the Undo of a replacement, the old value comes back instead. With none, every
// container that this empties goes, except the root. A container stays in any
// case if it holds a comment, or hides an earlier member of the same name.
//
// Removing a member that hides another is an error, as it would bring that one
// into force.
func Remove(src []byte, path []string, undo Undo) ([]byte, error) {
	if len(path) == 0 {
		return nil, errRoot
	}
	doc, err := parse(src)
	if err != nil {
		return nil, err
	}
	trail, node, err := doc.follow(path)
	if err != nil {
		return nil, err
	}
	if node == nil {
		return src, nil
	}
	if old, ok := undo.replaced(path); ok {
		return doc.replace(node, undo.Old, old)
	}
	depth := len(path) - 1
	c := trail[depth]
	if i := c.shadowed(path[depth]); i >= 0 {
		return nil, place.Errorf(src, c.entries[i].first.StartOffset,
			"%s appears again below, and removing that one would bring this one into force; delete one of them",
			ojson.Compact(path[depth]))
	}
	if !undo.added(path, c.isArray()) {
		undo = Undo{Existed: 1}
	}
	for depth >= max(undo.Existed, 1) && doc.goesWithEntry(trail[depth], trail[depth-1], path[depth-1]) {
		depth--
	}
	c = trail[depth]
	edited := doc.withoutEntry(c, undo)
	switch node := c.node.Value.(type) {
	case *hujson.Object:
		node.Members = slices.Delete(node.Members, c.at, c.at+1)
	case *hujson.Array:
		node.Elements = slices.Delete(node.Elements, c.at, c.at+1)
	}
	return doc.check(edited)
}

// goesWithEntry reports whether nothing is lost or uncovered by removing c,
// which has this name in parent, along with its entry.
func (d document) goesWithEntry(c, parent container, name string) bool {
	holder := parent.entries[parent.at]
	keyEnd := min(holder.first.EndOffset, c.from)
	return d.holdsOnlyEntry(c) && !hasComment(d.src[keyEnd:c.from]) && parent.shadowed(name) < 0
}

func (d document) holdsOnlyEntry(c container) bool {
	e := c.entries[0]
	return len(c.entries) == 1 && !hasComment(e.first.BeforeExtra) && !hasComment(d.src[e.value.EndOffset:c.to])
}

func (d document) withoutEntry(c container, undo Undo) []byte {
	e := c.entries[c.at]
	if c.at < len(c.entries)-1 {
		// What comes next, be it a comment or an entry, moves up into its place.
		next := c.entries[c.at+1].first
		gap := slices.Concat(e.value.AfterExtra, next.BeforeExtra)
		return d.splice(e.first.StartOffset, next.StartOffset, string(bytes.TrimLeft(gap, whitespace)))
	}
	gap := closeGap(string(e.first.BeforeExtra), string(e.value.AfterExtra)+string(d.src[e.end():c.to]))
	switch {
	case c.at > 0 && e.comma >= 0:
		return d.splice(c.entries[c.at-1].end(), c.to, gap)
	case c.at > 0:
		return d.splice(c.entries[c.at-1].comma, c.to, gap)
	case c.node == d.root && undo.Existed == 0 && !c.isArray() && d.holdsOnlyEntry(c):
		return d.withoutRoot(undo)
	}
	return d.splice(c.from, c.to, undo.inside(gap))
}

// closeGap joins the text before and after a last entry, less the white space
// that withLastEntry writes ahead of one.
func closeGap(before, after string) string {
	comments := strings.TrimRight(before, whitespace)
	rest := strings.TrimLeft(after, " \t\r")
	switch lineStart := strings.LastIndexByte(before, '\n'); {
	case lineStart < len(comments):
		return comments + after
	case strings.HasPrefix(rest, "\n"), rest == "" && fitsBrackets(comments):
		return strings.TrimSuffix(before[:lineStart], "\r") + after
	}
	return before + rest
}

func (d document) withoutRoot(undo Undo) []byte {
	rest := slices.Concat(d.src[:d.root.StartOffset], bytes.TrimLeft(d.src[d.root.EndOffset:], whitespace))
	if undo.sameComments(string(rest)) {
		if original, err := parse([]byte(undo.Inside)); err == nil && original.blank {
			return []byte(undo.Inside)
		}
	}
	return rest
}
