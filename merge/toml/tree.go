package toml

import (
	"maps"
	"slices"

	"github.com/skillstate/skillstate/internal/ojson"
)

// A form is how a value is written, which decides how TOML lets it grow.
type form uint8

const (
	scalar form = iota
	array
	// tableArray is made by [[headers]].
	tableArray
	// headed is the root, or a table with a header of its own.
	headed
	// implied is a table that is only named in the headers of its sub-tables.
	implied
	dotted
	inline
)

// A node is a value, and where the file defines it.
type node struct {
	form form
	// at is the offset of the key that first names it.
	at     int
	scalar any
	// children are an array's items, or a table's members in the file's order.
	children []*node
	key      string
	members  map[string]*node
	// pair is set if the node is the value of one.
	pair *pair
	// body is set for a headed or an inline table.
	body *body
}

// A pair is the offsets of one `key = value`.
type pair struct {
	start, value, end int
	// comma is the one that follows in an inline table, or -1.
	comma int
}

// A body is the pairs under one header, or between two braces.
type body struct {
	// span is a header's line and those up to its last pair's.
	span
	// open is the offset past the header's last key, or past the opening brace.
	open  int
	pairs []*pair
}

func (n *node) isTable() bool { return n.form >= headed }

// put adds a member, or replaces one in place.
func (n *node) put(key string, child *node) *node {
	child.key = key
	if old := n.members[key]; old != nil {
		n.children[slices.Index(n.children, old)] = child
	} else {
		n.children = append(n.children, child)
	}
	if n.members == nil {
		n.members = map[string]*node{}
	}
	n.members[key] = child
	return child
}

func (n *node) drop(key string) {
	n.children = slices.DeleteFunc(n.children, func(child *node) bool { return child.key == key })
	delete(n.members, key)
}

// equal compares values; their forms and the order of keys do not count.
func equal(a, b *node) bool {
	if a.isTable() || b.isTable() {
		return a.isTable() == b.isTable() && maps.EqualFunc(a.members, b.members, equal)
	}
	return a.scalar == b.scalar && slices.EqualFunc(a.children, b.children, equal)
}

// appendJSON does not go through an ojson.Object, which puts numeric keys first.
func (n *node) appendJSON(out []byte) []byte {
	if n.form == scalar {
		return append(out, ojson.Compact(n.scalar)...)
	}
	brackets := "[]"
	if n.isTable() {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for i, child := range n.children {
		if i > 0 {
			out = append(out, ',')
		}
		if n.isTable() {
			out = append(out, ojson.Compact(child.key)+":"...)
		}
		out = child.appendJSON(out)
	}
	return append(out, brackets[1])
}

// definition returns all that defines n, in the file's order: pairs in the body
// that holds n, and the bodies of headers, which may be anywhere.
func (n *node) definition() (pairs []*pair, tables []*body) {
	var visit func(n *node, underHeader bool)
	visit = func(n *node, underHeader bool) {
		if n.pair != nil {
			if !underHeader {
				pairs = append(pairs, n.pair)
			}
			return
		}
		if n.form == headed {
			tables, underHeader = append(tables, n.body), true
		}
		for _, child := range n.children {
			visit(child, underHeader)
		}
	}
	if n != nil {
		visit(n, false)
	}
	slices.SortFunc(pairs, func(a, b *pair) int { return a.start - b.start })
	slices.SortFunc(tables, func(a, b *body) int { return a.from - b.from })
	return pairs, tables
}
