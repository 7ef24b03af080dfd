// Package plain makes text for a terminal, in which a model's words cannot act.
package plain

import (
	"fmt"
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
		if isObeyed(r) {
			return unicode.ReplacementChar
		}
		return r
	}, string(runes))
}

// Escape spells out the characters that a terminal would obey, as JSON does. Tabs
// and line ends stay.
func Escape(text string) string {
	var out strings.Builder
	for i, r := range text {
		endsLine := r == '\n' || strings.HasPrefix(text[i:], "\r\n")
		if isObeyed(r) && r != '\t' && !endsLine {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func isObeyed(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }
