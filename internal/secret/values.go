package secret

import (
	"regexp"
	"strings"
	"unicode"
)

const digits = "0123456789"

var (
	// placeholder matches what stands in for a credential in examples and templates.
	placeholder = regexp.MustCompile(`^(?:\$[A-Z_]\w*|\$[a-z_]+|\$[{(].*|\{.*\}.*|\{\{.*|<.*|%\w+%?|\[.*|` +
		`(?i:[x*.]+|pass(?:word|wd)?|secret|token|change_?me|redacted|your.*|.*example.*|.*\.\.\.))$`)
	// location matches a path, a URL, or a member of something in code.
	location = regexp.MustCompile(`^(?:\w+://.*|[\w~.-]*(?:[./][\w-]+)+)$`)
)

func isPlaceholder(value string) bool { return placeholder.MatchString(value) }

// isOpaque is true of a value that a machine drew. Such a one goes from letters to digits, and up in case, far more often than a name.
func isOpaque(value string) bool {
	changes, previous := 0, ' '
	for _, r := range value {
		toDigit, fromDigit := unicode.IsLetter(previous) && unicode.IsDigit(r), unicode.IsDigit(previous) && unicode.IsLetter(r)
		if toDigit || fromDigit || (unicode.IsLower(previous) && unicode.IsUpper(r)) {
			changes++
		}
		previous = r
	}
	return len(value) >= 16 && changes*5 >= len(value) && !strings.Contains(value, " ")
}

// isDistinctive is true of a value that ordinary text is unlikely to hold by chance.
func isDistinctive(value string) bool {
	isMixed := strings.ContainsAny(value, digits+"!#$%&*+@^") && strings.ContainsFunc(value, unicode.IsLetter)
	return isOpaque(value) || (len(value) >= 8 && (isMixed || len(value) >= 16) && !isPlaceholder(value) && !location.MatchString(value))
}
