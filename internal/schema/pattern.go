package schema

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// JavaScript's \s and its dot cover more than Go's.
const (
	spaces    = `\t-\r \x{a0}\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}`
	notSpaces = `\x00-\x08\x0e-\x1f!-\x{9f}\x{a1}-\x{167f}\x{1681}-\x{1fff}\x{200b}-\x{2027}\x{202a}-\x{202e}` +
		`\x{2030}-\x{205e}\x{2060}-\x{2fff}\x{3001}-\x{fefe}\x{ff00}-\x{10ffff}`
	dot = `[^\n\r\x{2028}\x{2029}]`
)

var (
	escapeToken = regexp.MustCompile(`^\\(?:[dDwWsSbBfnrtv]|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|[pP]\{\w+\}|[ -/:-@\[-` + "`" + `{-~])`)
	repeatToken = regexp.MustCompile(`^(?:[*+?]|\{(?:0|[1-9]\d*)(?:,(?:0|[1-9]\d*)?)?\})\??`)
	surrogate   = regexp.MustCompile(`^\\u[dD][89a-fA-F]`)
)

// translatePattern gives the Go pattern that matches what pattern matches in
// JavaScript with the u flag, or names the part that has no such twin.
func translatePattern(pattern string) (string, error) {
	var out strings.Builder
	repeatable := false
	for rest := pattern; rest != ""; {
		token, translated, err := nextToken(rest)
		if err != nil {
			return "", err
		}
		isRepeat := strings.ContainsAny(token[:1], "*+?{")
		if isRepeat && !repeatable {
			return "", fmt.Errorf("%s has nothing to repeat", token)
		}
		repeatable = !isRepeat && !strings.ContainsAny(token[:1], "^$|(") && token != `\b` && token != `\B`
		out.WriteString(translated)
		rest = rest[len(token):]
	}
	if _, err := regexp.Compile(out.String()); err != nil {
		return "", errors.New(strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	return out.String(), nil
}

func nextToken(rest string) (token, translated string, err error) {
	switch rest[0] {
	case '\\':
		token, translated, err = nextEscape(rest)
		if token == `\s` || token == `\S` {
			translated = "[" + translated + "]"
		}
		return token, translated, err
	case '[':
		return nextClass(rest)
	case '.':
		return ".", dot, nil
	case '(':
		if strings.HasPrefix(rest, "(?:") {
			return "(?:", "(?:", nil
		}
		if strings.HasPrefix(rest, "(?") {
			return "", "", fmt.Errorf("%.4s starts a look-around, a named group or flags", rest)
		}
	case '*', '+', '?', '{', '}', ']':
		if token = repeatToken.FindString(rest); token == "" {
			return "", "", fmt.Errorf("a lone %c needs a backslash", rest[0])
		}
		return token, token, nil
	}
	return rest[:1], rest[:1], nil
}

func nextEscape(rest string) (token, translated string, err error) {
	token = escapeToken.FindString(rest)
	if token == "" || surrogate.MatchString(token) {
		return "", "", fmt.Errorf("the escape %.2s", rest)
	}
	switch token[1] {
	case 's':
		return token, spaces, nil
	case 'S':
		return token, notSpaces, nil
	case 'u':
		return token, `\x{` + token[2:] + `}`, nil
	case 'p', 'P':
		name := token[3 : len(token)-1]
		if unicode.Categories[name] == nil && unicode.CategoryAliases[name] == "" {
			return "", "", fmt.Errorf("%s is not a general category", token)
		}
	}
	return token, token, nil
}

func nextClass(rest string) (token, translated string, err error) {
	var out strings.Builder
	start := 1
	if strings.HasPrefix(rest, "[^") {
		start = 2
	}
	out.WriteString(rest[:start])
	for i := start; i < len(rest); {
		part, lowered := rest[i:i+1], rest[i:i+1]
		switch {
		case part == "]" && i == start:
			return "", "", errors.New("an empty class")
		case part == "]":
			return rest[:i+1], out.String() + "]", nil
		case part == "[":
			if strings.HasPrefix(rest[i:], "[:") {
				return "", "", errors.New("a POSIX class")
			}
		case part == `\`:
			if part, lowered, err = nextEscape(rest[i:]); err != nil {
				return "", "", err
			}
			after := rest[i+len(part):]
			inRange := (strings.HasPrefix(after, "-") && !strings.HasPrefix(after, "-]")) ||
				(i > start+1 && rest[i-1] == '-' && rest[i-2] != '\\')
			if inRange && strings.ContainsAny(part[1:2], "dDwWsSpP") {
				return "", "", fmt.Errorf("a range that starts or ends at %s (put the dash last)", part)
			}
		}
		out.WriteString(lowered)
		i += len(part)
	}
	return "", "", errors.New("a [ without its ]")
}
