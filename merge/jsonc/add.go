package jsonc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/place"
)

var errRoot = errors.New("the path is empty, and the root cannot be edited as a whole")

// Set gives path a value, which must be strict JSON. A new member goes last,
// inside any objects that have to be created for it, and only inserts bytes. Of
// a member or an item that exists, just the value is replaced. If that value is
// already equal, Set returns src and the zero Undo.
func Set(src []byte, path []string, value json.RawMessage) ([]byte, Undo, error) {
	a, err := newAddition(src, path, value)
	switch {
	case err != nil:
		return nil, Undo{}, err
	case a.found == nil:
		return a.insert(path, a.value)
	case ojson.Equal(ojson.Decode(*a.found), a.value):
		return src, Undo{}, nil
	}
	old := string(src[a.found.StartOffset:a.found.EndOffset])
	edited, err := a.replace(a.found, a.style(a.trail).render(a.value), syntaxOf(a.value))
	if err != nil {
		return nil, Undo{}, err
	}
	return edited, Undo{Path: slices.Clone(path), Old: old}, nil
}

// Append adds value, which must be strict JSON, as the last item of the array
// at path, and only inserts bytes. It creates the array and the objects around
// it if they are missing. To take the item out, give [Remove] the path with the
// item's index at its end.
func Append(src []byte, path []string, value json.RawMessage) ([]byte, Undo, error) {
	a, err := newAddition(src, path, value)
	if err != nil {
		return nil, Undo{}, err
	}
	if a.found == nil {
		return a.insert(slices.Concat(path, []string{"0"}), []any{a.value})
	}
	array := a.container(a.found)
	if !array.isArray() {
		return nil, Undo{}, a.wrongShape(a.found, path, "an array")
	}
	a.trail = append(a.trail, array)
	return a.insert(slices.Concat(path, []string{strconv.Itoa(len(array.entries))}), a.value)
}

// An addition is the arguments of Set or Append, parsed and checked.
type addition struct {
	document
	original []byte
	trail    []container
	found    *hujson.Value
	// missing is the end of the path, from the first name that is not there.
	missing []string
	value   any
}

func newAddition(src []byte, path []string, value json.RawMessage) (a addition, err error) {
	if len(path) == 0 {
		return a, errRoot
	}
	if a.value, err = ojson.ParseExact(value); err != nil {
		return a, fmt.Errorf("the value to write: %w", err)
	}
	if hasInfinity(a.value) {
		return a, errors.New("the value to write has a number that a double cannot hold")
	}
	a.value, _ = ojson.Parse(value) // Of duplicate keys the last counts.
	if a.document, err = parse(src); err != nil {
		return a, err
	}
	a.original = src
	if a.trail, a.found, err = a.follow(path); err != nil || a.found != nil {
		return a, err
	}
	a.missing = path[len(a.trail)-1:]
	if c := a.trail[len(a.trail)-1]; c.isArray() {
		return a, place.Errorf(src, c.node.StartOffset, "the array has no item %s", a.missing[0])
	}
	return a, nil
}

// insert adds an entry to the last container of the trail: value itself, or the
// missing members that lead to it. path is where Remove will find the value.
func (a addition) insert(path []string, value any) ([]byte, Undo, error) {
	c, s := a.trail[len(a.trail)-1], a.style(a.trail)
	var text string
	switch node := c.node.Value.(type) {
	case *hujson.Array:
		text = s.render(value)
		node.Elements = append(node.Elements, syntaxOf(value))
	case *hujson.Object:
		for _, key := range slices.Backward(a.missing[1:]) {
			value = ojson.NewObject(key, value)
		}
		text = s.member(a.missing[0], value)
		node.Members = append(node.Members, hujson.ObjectMember{Name: syntaxOf(a.missing[0]), Value: syntaxOf(value)})
	}
	edited, err := a.check(a.withLastEntry(c, s, text))
	if err != nil {
		return nil, Undo{}, err
	}
	undo := Undo{Path: slices.Clone(path), Existed: len(a.trail)}
	if a.blank {
		undo.Existed, undo.Inside = 0, string(a.original)
	} else if len(c.entries) == 0 {
		undo.Inside = string(a.src[c.from:c.to])
	}
	return edited, undo, nil
}

// withLastEntry writes text after the container's last entry and comment. The
// comma goes straight after that entry, where no comment can swallow it.
func (d document) withLastEntry(c container, s style, text string) []byte {
	tail, comma := c.from, ""
	if n := len(c.entries); n > 0 {
		tail = c.entries[n-1].end()
		if !s.trailingComma {
			comma = ","
		}
	}
	if s.trailingComma && (s.multiline || len(c.entries) > 0) {
		text += ","
	}
	comments := string(bytes.TrimRight(d.src[tail:c.to], whitespace))
	padding := string(d.src[tail+len(comments) : c.to])
	switch {
	case !s.multiline && len(c.entries) == 0:
		text = padding + text + padding
	case !s.multiline:
		text = s.space + text + padding
	case strings.Contains(padding, "\n"):
		i := strings.IndexAny(padding, "\r\n")
		text = padding[:i] + s.newline + s.indent + text + padding[i:]
	case len(c.entries) > 0:
		text = s.newline + s.indent + text + padding
	default:
		// The space in "{ }" becomes indentation if it can, and does not trail.
		if strings.HasPrefix(s.indent, padding) {
			padding = ""
		}
		text = padding + s.newline + s.indent + text + s.newline + indentAt(d.src, c.from)
	}
	return d.splice(tail, c.to, comma+comments+text)
}

// replace puts text, which stands for value, in place of node.
func (d document) replace(node *hujson.Value, text string, value hujson.Value) ([]byte, error) {
	node.Value = value.Value
	return d.check(d.splice(node.StartOffset, node.EndOffset, text))
}

// syntaxOf is the tree of a value. It is empty for one that nests too deep,
// which check then reports.
func syntaxOf(value any) hujson.Value {
	tree, _ := ojson.Syntax([]byte(ojson.Compact(value)))
	return tree
}

// hasInfinity finds the numbers that [ojson.ParseExact] has marked as inexact.
func hasInfinity(value any) bool {
	switch value := value.(type) {
	case float64:
		return math.IsInf(value, 0)
	case []any:
		return slices.ContainsFunc(value, hasInfinity)
	case *ojson.Object:
		for _, member := range value.All() {
			if hasInfinity(member) {
				return true
			}
		}
	}
	return false
}
