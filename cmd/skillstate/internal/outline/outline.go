// Package outline lays a state out in lines for people, with its differences from an
// earlier one marked. No line holds a character that a terminal obeys.
//
// Start with [Of] or [Compare]. [Changes] keeps only what differs.
package outline

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/plain"
)

// Mark says whether a line is in both states.
type Mark string

// The marks, as a diff spells them.
const (
	Same    Mark = " "
	Added   Mark = "+"
	Removed Mark = "-"
)

// Bullet is the label of a list's item that takes one line.
const Bullet = "•"

// shortItem is the size up to which an object in a list takes one line, so that a change to it shows which it is.
const shortItem = 160

// Line is a value, or the heading of the deeper lines that follow it.
type Line struct {
	Mark  Mark
	Depth int
	// Label is "key:", [Bullet], "#3" for a larger item, or "" for a line of a text.
	Label string
	Text  string
}

// Body is the line without its mark and indentation.
func (l Line) Body() string {
	if l.Label == "" || l.Text == "" {
		return l.Label + l.Text
	}
	return l.Label + " " + l.Text
}

// String is the line as a diff has it.
func (l Line) String() string {
	return strings.TrimRight(string(l.Mark)+" "+strings.Repeat("  ", l.Depth)+l.Body(), " ")
}

// Of lays out a state with no marks.
func Of(state *ojson.Object) []Line { return Compare(state, state) }

// Compare lays out after, and among its lines those that only before has.
func Compare(before, after *ojson.Object) []Line {
	var o outline
	o.compareMembers(0, before, after)
	return o.lines
}

type outline struct{ lines []Line }

// node is a value under its label.
type node struct {
	label string
	value any
}

// verbatim is a value that is already spelt as one line.
type verbatim string

func (o *outline) add(mark Mark, depth int, n node) {
	inner := n.children()
	o.addHeading(mark, depth, n, len(inner) > 0)
	for _, child := range inner {
		o.add(mark, depth+1, child)
	}
}

func (o *outline) addHeading(mark Mark, depth int, n node, hasChildren bool) {
	line := Line{Mark: mark, Depth: depth, Label: plain.Escape(n.label)}
	if !hasChildren {
		line.Text = plain.Escape(spell(n.value))
	}
	o.lines = append(o.lines, line)
}

func (o *outline) compare(depth int, before, after node) {
	was, is := before.children(), after.children()
	oldText, wasText := before.value.(string)
	newText, isText := after.value.(string)
	oldObject, _ := before.value.(*ojson.Object)
	newObject, _ := after.value.(*ojson.Object)
	switch {
	case before.identity() == after.identity():
		o.add(Same, depth, after)
	case len(was)+len(is) == 0 || before.kind() != after.kind():
		o.add(Removed, depth, before)
		o.add(Added, depth, after)
	case wasText && isText:
		o.addHeading(Same, depth, after, newText != "")
		o.compareItems(depth+1, linesOf(oldText), linesOf(newText))
	case newObject != nil:
		o.addHeading(Same, depth, after, len(is) > 0)
		o.compareMembers(depth+1, oldObject, newObject)
	default:
		o.addHeading(Same, depth, after, len(is) > 0)
		o.compareItems(depth+1, was, is)
	}
}

func (o *outline) compareMembers(depth int, before, after *ojson.Object) {
	for key, value := range after.All() {
		if old, ok := before.Lookup(key); ok {
			o.compare(depth, member(key, old), member(key, value))
		} else {
			o.add(Added, depth, member(key, value))
		}
	}
	for key, old := range before.All() {
		if !after.Has(key) {
			o.add(Removed, depth, member(key, old))
		}
	}
}

func (o *outline) compareItems(depth int, before, after []node) {
	addAll := func(mark Mark, items []node) {
		for _, item := range items {
			o.add(mark, depth, item)
		}
	}
	done := 0
	for _, diff := range lcs.DiffLines(identities(before), identities(after)) {
		addAll(Same, after[done:diff.ReplStart])
		removed, added := before[diff.Start:diff.End], after[diff.ReplStart:diff.ReplEnd]
		if len(removed) == len(added) { // Most likely each was changed in its place.
			for i := range added {
				o.compare(depth, removed[i], added[i])
			}
		} else {
			addAll(Removed, removed)
			addAll(Added, added)
		}
		done = diff.ReplEnd
	}
	addAll(Same, after[done:])
}

func identities(nodes []node) []string {
	texts := make([]string, len(nodes))
	for i, n := range nodes {
		texts[i] = n.identity()
	}
	return texts
}

// identity is the same for two nodes of equal value.
func (n node) identity() string {
	if text, ok := n.value.(verbatim); ok {
		return "=" + string(text)
	}
	return ojson.Canonical(n.value)
}

func (n node) kind() string { return fmt.Sprintf("%T", n.value) }

// children is empty for a value that takes one line.
func (n node) children() (nodes []node) {
	switch value := n.value.(type) {
	case *ojson.Object:
		for key, inner := range value.All() {
			nodes = append(nodes, member(key, inner))
		}
	case []any:
		for i, inner := range value {
			nodes = append(nodes, item(i, inner))
		}
	case string:
		if strings.Contains(value, "\n") {
			return linesOf(value)
		}
	}
	return nodes
}

func member(key string, value any) node {
	if key == "" || strings.TrimSpace(key) != key || strings.Contains(key, "\n") {
		key = ojson.Compact(key)
	}
	return node{key + ":", value}
}

func item(index int, value any) node {
	large := node{fmt.Sprint("#", index+1), value}
	if len(large.children()) == 0 {
		return node{Bullet, value}
	}
	if _, isText := value.(string); !isText {
		if text := ojson.Compact(value); len(text) <= shortItem {
			return node{Bullet, verbatim(text)}
		}
	}
	return large
}

func linesOf(text string) (nodes []node) {
	if text == "" {
		return nil
	}
	for line := range strings.SplitSeq(text, "\n") {
		nodes = append(nodes, node{"", verbatim(line)})
	}
	return nodes
}

// spell leaves the quotes off a string, unless it could then be taken for another value.
func spell(value any) string {
	switch text := value.(type) {
	case verbatim:
		return string(text)
	case string:
		if text != "" && strings.TrimSpace(text) == text && !json.Valid([]byte(text)) {
			return text
		}
	}
	return ojson.Compact(value)
}

// Changes keeps the marked lines of [Compare], under their headings.
func Changes(lines []Line) []Line {
	var kept, headings []Line
	for _, line := range lines {
		headings = slices.DeleteFunc(headings, func(heading Line) bool { return heading.Depth >= line.Depth })
		if headings = append(headings, line); line.Mark != Same {
			kept, headings = append(kept, headings...), nil
		}
	}
	return kept
}
