package plain

import (
	"fmt"
	"unicode/utf16"
)

// Shorten keeps the first limit UTF-16 units of text, as templates/js/lib/text.js does.
func Shorten(text string, limit int) string {
	if len(text) > limit {
		if units := utf16.Encode([]rune(text)); len(units) > limit {
			return string(utf16.Decode(units[:limit])) + "…"
		}
	}
	return text
}

// FirstFew keeps the first 20 items, each shortened, and counts the rest.
func FirstFew(items []string) []string {
	const most = 20
	shown := make([]string, min(len(items), most))
	for i := range shown {
		shown[i] = Shorten(items[i], 500)
	}
	if len(items) > most {
		return append(shown, fmt.Sprintf("… and %d more", len(items)-most))
	}
	return shown
}
