package toml

import (
	"bytes"
	"slices"
	"strings"
)

// Remove takes out the value at path, and returns src if it is absent. A table
// goes with its sub-tables, wherever they are, each with the blank line before
// its header. Comments above and below stay; those on its lines, or between its
// keys, go with it.
//
// With the Undo of the edit that added the value, the file comes back as it
// was, apart from later edits. With the Undo of a replacement, the old text
// comes back instead. With none, a last line keeps the newline that Set gave it,
// and a header goes if this takes its last key and it has no comment.
func Remove(src []byte, path []string, undo Undo) ([]byte, error) {
	if len(path) == 0 {
		return nil, errRoot
	}
	t, err := locate(src, path)
	if err != nil {
		return nil, err
	}
	if t.found == nil {
		return src, nil
	}
	if !slices.Equal(undo.Path, path) {
		undo = Undo{Header: true}
	}
	if restored, ok := undo.restore(t); ok {
		return restored, nil
	}
	cuts := t.write(spelling{})
	if holder, _ := t.holder(); undo.Header && t.emptiesHeader() {
		_, tables := t.found.definition()
		cuts = t.src.cutTables(append(tables, holder.body))
		holder.form, holder.body = implied, nil
	}
	if undo.Unterminated {
		cuts = append(cuts, t.src.cutFinalNewline(cuts)...)
	}
	after, _, err := t.edit(cuts)
	if err != nil {
		return nil, err
	}
	t.expectNone()
	return t.check(after)
}

// emptiesHeader reports whether the target's pairs are all there is to the
// header that they stand under.
func (t target) emptiesHeader() bool {
	holder, _ := t.holder()
	pairs, _ := t.found.definition()
	return holder != t.root && holder.form == headed && len(pairs) > 0 && len(pairs) == len(holder.body.pairs) &&
		!strings.Contains(t.src.of(span{holder.body.open, pairs[0].start}), "#")
}

// cutFinalNewline takes the line end before the cuts, if nothing stays after it.
func (src text) cutFinalNewline(cuts []splice) []splice {
	first, length := len(src), 0
	for _, cut := range cuts {
		first, length = min(first, cut.From), length+cut.To-cut.From
	}
	if first+length < len(src) {
		return nil
	}
	kept := bytes.TrimSuffix(bytes.TrimSuffix(src[:first], []byte("\n")), []byte("\r"))
	return []splice{{From: len(kept), To: first}}
}
