package jsonc

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/tailscale/hujson"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/place"
)

const whitespace = " \t\r\n"

// A document is a file and its syntax tree. An edit makes its change twice, in
// the tree and as text, and check compares the two.
type document struct {
	src  []byte
	root *hujson.Value
	// blank says that the file has no value, and src is the file with "{}" added.
	blank bool
}

func parse(src []byte) (document, error) {
	root, err := ojson.Syntax(src)
	if err == nil {
		return document{src: src, root: &root}, nil
	}
	seeded := withEmptyRoot(src)
	if root, seedErr := ojson.Syntax(seeded); seedErr == nil && root.StartOffset >= len(src) {
		return document{src: seeded, root: &root, blank: true}, nil
	}
	return document{}, err
}

func withEmptyRoot(src []byte) []byte {
	text := bytes.TrimPrefix(src, []byte(place.BOM))
	if len(text) == 0 || bytes.HasSuffix(text, []byte("\n")) {
		return slices.Concat(src, []byte("{}"+lineEnd(src)))
	}
	return slices.Concat(src, []byte(lineEnd(src)+"{}"))
}

// follow returns the containers along path, as far as they exist, and the value
// at its end, or nil.
func (d document) follow(path []string) ([]container, *hujson.Value, error) {
	var trail []container
	node := d.root
	for depth, name := range path {
		c := d.container(node)
		if _, isIndex := index(name); node.Value.Kind() != '{' && (!c.isArray() || !isIndex) {
			return nil, nil, d.wrongShape(node, path[:depth], "an object")
		}
		c.at = c.find(name, len(c.entries))
		trail = append(trail, c)
		if c.at < 0 {
			return trail, nil, nil
		}
		node = c.entries[c.at].value
	}
	return trail, node, nil
}

func (d document) wrongShape(node *hujson.Value, path []string, want string) error {
	name := "the top level"
	if len(path) > 0 {
		name = ojson.Compact(path[len(path)-1])
	}
	return place.Errorf(d.src, node.StartOffset, "%s must be %s, found %s", name, want, ojson.TypeOf(ojson.Decode(*node)))
}

// splice returns the file with text in place of src[from:to].
func (d document) splice(from, to int, text string) []byte {
	return slices.Concat(d.src[:from], []byte(text), d.src[to:])
}

// check returns edited if it has the value that the tree has.
func (d document) check(edited []byte) ([]byte, error) {
	after, err := parse(edited)
	if err != nil {
		return nil, fmt.Errorf("the edited file would not parse: %w", err)
	}
	if !sameTree(*d.root, *after.root) {
		return nil, errors.New("the edited file would not have the expected value")
	}
	return edited, nil
}

// sameTree compares two values entry by entry, so their order counts too.
func sameTree(a, b hujson.Value) bool {
	switch left := a.Value.(type) {
	case *hujson.Object:
		right, ok := b.Value.(*hujson.Object)
		return ok && slices.EqualFunc(left.Members, right.Members, func(x, y hujson.ObjectMember) bool {
			return sameTree(x.Name, y.Name) && sameTree(x.Value, y.Value)
		})
	case *hujson.Array:
		right, ok := b.Value.(*hujson.Array)
		return ok && slices.EqualFunc(left.Elements, right.Elements, sameTree)
	}
	right, ok := b.Value.(hujson.Literal)
	return ok && (bytes.Equal(a.Value.(hujson.Literal), right) || ojson.Equal(ojson.Decode(a), ojson.Decode(b)))
}
