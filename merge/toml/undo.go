package toml

import (
	"crypto/sha256"
	"fmt"
)

// Undo is what [Remove] needs to reverse one [Set] exactly. Store it as JSON;
// the zero value is no record. Remove does not trust it, and ignores one that is
// for another path, or whose text would change any value but the one at Path.
type Undo struct {
	// Path leads to the value that was written.
	Path []string `json:"path,omitempty"`
	// Header says that the added key needed a new header above it.
	Header bool `json:"header,omitempty"`
	// Unterminated says that the file had no final newline before the addition.
	Unterminated bool `json:"unterminated,omitempty"`
	// Old is the text of the value that was replaced, if one was.
	Old spelling `json:"old,omitzero"`
	// Reverse puts each piece of that text back in its own place, but only fits
	// the file as Set left it.
	Reverse []splice `json:"reverse,omitempty"`
	// Sum is the SHA-256 of that file, without its BOM.
	Sum string `json:"sum,omitempty"`
}

func (src text) sum() string { return fmt.Sprintf("%x", sha256.Sum256(src)) }

// restore puts back the value that Set replaced, if it did and the text fits.
func (u Undo) restore(t target) ([]byte, bool) {
	if len(u.Old.Pairs) == 0 && u.Old.Tables == "" {
		return nil, false
	}
	splices := u.Reverse
	if u.Sum != t.src.sum() {
		splices = t.write(u.Old)
	}
	after, _, err := t.edit(splices)
	if err != nil || after.found == nil {
		return nil, false
	}
	t.expect(after.found)
	restored, err := t.check(after)
	return restored, err == nil
}
