package ojson

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Path leads from a root to a value: a string for a key, an int for an index.
type Path []any

var plainKey = regexp.MustCompile(`^[A-Za-z_$][A-Za-z0-9_$-]*$`)

// With returns a new path that goes further.
func (p Path) With(steps ...any) Path { return slices.Concat(p, steps) }

// String writes the path as `a.b[2]["odd key"]`. The root is "(root)".
func (p Path) String() string {
	if len(p) == 0 {
		return "(root)"
	}
	var text strings.Builder
	for i, step := range p {
		switch step := step.(type) {
		case int:
			text.WriteString("[" + strconv.Itoa(step) + "]")
		case string:
			if !plainKey.MatchString(step) {
				text.WriteString("[" + Compact(step) + "]")
				continue
			}
			if i > 0 {
				text.WriteByte('.')
			}
			text.WriteString(step)
		}
	}
	return text.String()
}

// Follow walks the tokens of a JSON pointer from root. Where a token leads
// nowhere it returns false, with the path so far.
func Follow(root any, tokens []string) (value any, path Path, ok bool) {
	value = root
	for _, token := range tokens {
		var step any = token
		var next any
		switch container := value.(type) {
		case *Object:
			next, ok = container.Lookup(token)
		case []any:
			index, err := strconv.Atoi(token)
			if ok = err == nil && index >= 0 && index < len(container); ok {
				step, next = index, container[index]
			}
		default:
			ok = false
		}
		if !ok {
			return nil, path, false
		}
		value, path = next, append(path, step)
	}
	return value, path, true
}

// Walk visits value and everything in it, parents first. The path is reused
// between calls. A false result skips what is inside.
func Walk(value any, path Path, visit func(value any, path Path) bool) {
	if !visit(value, path) {
		return
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			Walk(item, append(path, i), visit)
		}
	case *Object:
		for key, item := range value.All() {
			Walk(item, append(path, key), visit)
		}
	}
}

// Unsafe reports whether key could reach a prototype in JavaScript.
func Unsafe(key string) bool {
	return key == "__proto__" || key == "constructor" || key == "prototype"
}
