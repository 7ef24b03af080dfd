package toml

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/place"
)

var (
	errRoot       = errors.New("the path is empty, and the root cannot be edited as a whole")
	errUnexpected = errors.New("the edited file would not have the expected value")
)

// A target is a path in a parsed file. An edit makes its change twice, in the
// tree and as text, and check compares the two.
type target struct {
	file []byte
	src  text
	root *node
	path []string
	// trail is the tables along the path, from the root, as far as they exist.
	trail []*node
	found *node
}

func locate(file []byte, path []string) (t target, err error) {
	t.file, t.src, t.path = file, bytes.TrimPrefix(file, []byte(place.BOM)), path
	if t.root, err = parse(t.src); err != nil {
		return t, err
	}
	t.found = t.root
	for _, key := range path {
		if !t.found.isTable() {
			kind := "array"
			if t.found.form == scalar {
				kind = ojson.TypeOf(t.found.scalar)
			}
			return t, place.Errorf(t.src, t.found.at, "%s must be a table, found %s", ojson.Compact(t.found.key), kind)
		}
		t.trail = append(t.trail, t.found)
		if t.found = t.found.members[key]; t.found == nil {
			break
		}
	}
	return t, nil
}

// holder returns the table in whose body the target's pairs stand, and the
// dotted key that leads from there to the target.
func (t target) holder() (table *node, key []string) {
	depth := len(t.trail) - 1
	for t.trail[depth].body == nil {
		depth--
	}
	return t.trail[depth], t.path[depth:]
}

// expect gives the target a value in the tree.
func (t target) expect(value *node) {
	table, last := t.root, len(t.path)-1
	for _, key := range t.path[:last] {
		table, _ = table.member(key, implied, 0)
	}
	table.put(t.path[last], value)
}

// expectNone takes the target out of the tree, with the tables that exist only
// because its keys name them.
func (t target) expectNone() {
	for depth, table := range slices.Backward(t.trail) {
		table.drop(t.path[depth])
		if len(table.children) > 0 || table.body != nil {
			return
		}
	}
}

// edit returns the same path in the edited file, and the splices that lead back.
func (t target) edit(splices []splice) (after target, reverse []splice, err error) {
	edited, reverse, ok := t.src.apply(splices)
	if !ok {
		return after, nil, errUnexpected
	}
	bom := append([]byte{}, t.file[:len(t.file)-len(t.src)]...)
	if after, err = locate(append(bom, edited...), t.path); err != nil {
		// Not wrapped, for its place is in a text that nobody will see.
		return after, nil, fmt.Errorf("the edited file would not parse: %s", err.Error())
	}
	return after, reverse, nil
}

// check returns the edited file if it has the value that the tree has.
func (t target) check(after target) ([]byte, error) {
	if !equal(t.root, after.root) {
		return nil, errUnexpected
	}
	return after.file, nil
}
