// Package jsonc edits JSON files that people own, and changes no byte that the
// edit does not need. The files may have comments, trailing commas and a BOM.
//
// Start with [Set] or [Append], which write in the file's own style, and keep
// the [Undo] that they return: with it, [Remove] gives back the original bytes.
// [Get] reads a value, and [Strict] tells whether a plain JSON parser would
// take the file.
//
// A path names a value from the root down: a key for an object, a decimal index
// for an array. Of duplicate keys the last counts. A file that is empty, or
// holds only white space and comments, has no values yet. A fault in the file,
// such as a path that leads through a string, reads "line:column: cause".
//
// No function modifies its arguments, and each takes time linear in the size of
// the file. An edit is parsed again and compared with the expected value before
// it is returned.
package jsonc

import (
	"encoding/json"

	"github.com/skillstate/skillstate/internal/ojson"
)

// Get returns the value at path as compact, strict JSON, or nil if it is
// absent. An empty path is the root. Numbers and key order are JavaScript's.
func Get(src []byte, path []string) (json.RawMessage, error) {
	doc, err := parse(src)
	if err != nil || doc.blank {
		return nil, err
	}
	_, node, err := doc.follow(path)
	if err != nil || node == nil {
		return nil, err
	}
	return json.RawMessage(ojson.Compact(ojson.Decode(*node))), nil
}

// Strict returns an error that locates the first comment or trailing comma, or
// a syntax error. A BOM is fine, and so is a file of nothing but white space.
func Strict(src []byte) error {
	doc, err := parse(src)
	if err != nil || doc.root.IsStandard() {
		return err
	}
	_, err = ojson.Parse(doc.src)
	return err
}
