package toml

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Set gives path a value, which must be strict JSON without null. If the value
// there is already equal, it returns src and the zero Undo.
//
// An addition only inserts bytes. An object becomes a table at the end of the
// file, after a blank line, and anything else the last key of its table. Within
// an inline table, both go inside the braces.
//
// Of a `key = value` that exists, just the value is replaced. A table is
// replaced whole, with its sub-tables, in the place where it begins.
func Set(src []byte, path []string, value json.RawMessage) ([]byte, Undo, error) {
	if len(path) == 0 {
		return nil, Undo{}, errRoot
	}
	v, err := parseValue(value)
	if err != nil {
		// Not wrapped, or its place would be taken for one in the file.
		return nil, Undo{}, fmt.Errorf("the value to write: %s", err.Error())
	}
	t, err := locate(src, path)
	if err != nil {
		return nil, Undo{}, err
	}
	if t.found != nil && equal(t.found, v.node) {
		return src, Undo{}, nil
	}
	spelled := t.spell(v)
	after, reverse, err := t.edit(t.write(spelled))
	if err != nil {
		return nil, Undo{}, err
	}
	undo := Undo{Path: slices.Clone(path)}
	if t.found == nil {
		undo.Header, undo.Unterminated = !v.isTable() && spelled.Tables != "", !t.src.startsLine(len(t.src))
	} else {
		undo.Old, undo.Sum, undo.Reverse = t.spelling(), after.src.sum(), reverse
	}
	t.expect(v.node)
	edited, err := t.check(after)
	if err != nil {
		return nil, Undo{}, err
	}
	return edited, undo, nil
}

// spell chooses the form in which TOML lets v stand at the target.
func (t target) spell(v value) spelling {
	holder, key := t.holder()
	last := len(t.path) - 1
	switch {
	case t.found != nil && t.found.pair != nil:
		return spelling{Pairs: []string{t.src.of(span{t.found.pair.start, t.found.pair.value}) + v.inline}}
	case holder.form == inline, t.found != nil && t.found.form == dotted:
	case v.isTable():
		return t.table(t.path, v.entries...)
	case len(t.trail) <= last || t.trail[last].form == implied:
		// A dotted key would forbid the header that the user may write later.
		return t.table(t.path[:last], v.under(t.path[last]))
	}
	return spelling{Pairs: []string{v.under(key...)}}
}

func (t target) table(path []string, pairs ...string) spelling {
	lines := slices.Concat([]string{"[" + dottedKey(path) + "]"}, pairs, []string{""})
	return spelling{Tables: strings.Join(lines, t.src.newline())}
}
