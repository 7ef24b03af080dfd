// Package toml edits TOML files that people own, and changes no byte that the
// edit does not need. It reads TOML 1.0 and 1.1, with or without a BOM.
//
// Start with [Set], which writes in the file's own line ends, and keep the
// [Undo] that it returns: with it, [Remove] gives back the original bytes.
// [Get] reads a value. Values go in and come out as JSON.
//
// A path names a value by its keys from the root down, however the file spells
// them: in headers, dotted keys or inline tables. It cannot lead into an array.
// A fault in the file, such as a duplicate table, a path that leads through a
// string, or more than 64 levels of nesting, reads "line:column: cause".
//
// No function modifies its arguments, and each takes time linear in the size of
// the file. An edit is parsed again and compared with the expected value before
// it is returned.
package toml

import "encoding/json"

// Get returns the value at path as compact, strict JSON with keys in the file's
// order, or nil if it is absent. An empty path is the root. Dates, times, inf,
// nan and integers that a double cannot hold become strings.
func Get(src []byte, path []string) (json.RawMessage, error) {
	t, err := locate(src, path)
	if err != nil || t.found == nil {
		return nil, err
	}
	return t.found.appendJSON(nil), nil
}
