// Package plain makes text for a terminal, in which a model's words cannot act.
package plain

import (
	"strings"
	"unicode"
)

// Line makes text one line of at most width characters, with no control characters.
func Line(text string, width int) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > width {
		runes = append(runes[:width-1], '…')
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return unicode.ReplacementChar
		}
		return r
	}, string(runes))
}
