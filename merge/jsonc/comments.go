package jsonc

import (
	"bytes"

	"github.com/tailscale/hujson"

	"github.com/skillstate/skillstate/internal/place"
)

// StrictButComments is [Strict] for a plain JSON parser that is handed the file
// without its comments. It takes neither a trailing comma nor a BOM.
func StrictButComments(src []byte) error {
	if bytes.HasPrefix(src, []byte(place.BOM)) {
		return place.Errorf(src, 0, "a byte order mark is not allowed")
	}
	doc, err := parse(src)
	if err != nil {
		return err
	}
	return doc.trailingComma(doc.root)
}

func (d document) trailingComma(node *hujson.Value) error {
	entries := d.container(node).entries
	for i, e := range entries {
		if err := d.trailingComma(e.value); err != nil {
			return err
		}
		if i == len(entries)-1 && e.comma >= 0 {
			return place.Errorf(d.src, e.comma, "a trailing comma is not allowed")
		}
	}
	return nil
}
