package jsonc

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/tailscale/hujson"

	"github.com/skillstate/skillstate/internal/ojson"
)

// A container is an object or an array, seen as a list of entries.
type container struct {
	node *hujson.Value
	// from and to bound the text between the brackets.
	from, to int
	entries  []entry
	// at is the entry that a path goes on through, or -1.
	at int
}

// An entry is a member or an item.
type entry struct {
	// first is a member's key, or an item itself.
	first, value *hujson.Value
	// comma is the offset of the comma that follows, or -1.
	comma int
}

func (d document) container(node *hujson.Value) container {
	c := container{node: node, from: node.StartOffset + 1, to: node.EndOffset - 1}
	add := func(first, value *hujson.Value) {
		comma := value.EndOffset + len(value.AfterExtra)
		if d.src[comma] != ',' {
			comma = -1
		}
		c.entries = append(c.entries, entry{first, value, comma})
	}
	switch v := node.Value.(type) {
	case *hujson.Object:
		for i := range v.Members {
			add(&v.Members[i].Name, &v.Members[i].Value)
		}
	case *hujson.Array:
		for i := range v.Elements {
			add(&v.Elements[i], &v.Elements[i])
		}
	}
	return c
}

func (c container) isArray() bool { return c.node.Value.Kind() == '[' }

func index(name string) (int, bool) {
	i, err := strconv.Atoi(name)
	return i, err == nil && i >= 0 && strconv.Itoa(i) == name
}

// find returns the last of the first n entries that has this name, or -1.
func (c container) find(name string, n int) int {
	if c.isArray() {
		if i, ok := index(name); ok && i < n {
			return i
		}
		return -1
	}
	for i, e := range slices.Backward(c.entries[:n]) {
		if ojson.Decode(*e.first) == name {
			return i
		}
	}
	return -1
}

// shadowed returns the earlier member that the one on the path hides, or -1.
func (c container) shadowed(name string) int { return c.find(name, c.at) }

// end is the offset past the entry and its comma.
func (e entry) end() int { return max(e.value.EndOffset, e.comma+1) }

// startsLine reports whether a line ends between the entry and the one before.
func (e entry) startsLine() bool { return bytes.Contains(e.first.BeforeExtra, []byte("\n")) }

// hasComment reports whether text from between two tokens holds a comment.
func hasComment(gap []byte) bool { return bytes.Contains(gap, []byte("/")) }

// fitsBrackets reports whether a bracket can follow gap. It cannot if gap ends
// in a line comment that lacks its newline.
func fitsBrackets(gap string) bool {
	_, err := ojson.Syntax([]byte("[" + gap + "]"))
	return err == nil
}
