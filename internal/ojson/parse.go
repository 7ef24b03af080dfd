package ojson

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/skillstate/skillstate/internal/place"
)

// MaxDepth is how deep a spec, a config file or a state may nest.
const MaxDepth = 64

// parseDepth only protects the stack: the callers of Parse have limits of their own.
const parseDepth = 10000

// Syntax parses JSON that may have comments, trailing commas and a BOM, and
// nests at most MaxDepth deep. Offsets in the tree are offsets of src, but the
// tree does not pack back to src. Errors are *place.Error.
func Syntax(src []byte) (hujson.Value, error) { return syntax(src, MaxDepth) }

func syntax(src []byte, depth int) (hujson.Value, error) {
	if err := place.CheckUTF8(src); err != nil {
		return hujson.Value{}, err
	}
	if offset := tooDeep(src, depth); offset >= 0 {
		return hujson.Value{}, place.Errorf(src, offset, "nested more than %d levels deep", depth)
	}
	// hujson refuses a BOM, and a comment on a last line that has no newline.
	padded := slices.Concat(src, []byte("\n"))
	if bytes.HasPrefix(padded, []byte(place.BOM)) {
		copy(padded, "   ")
	}
	tree, err := hujson.Parse(padded)
	if err == nil {
		return tree, nil
	}
	var line, column int
	if _, scanErr := fmt.Sscanf(err.Error(), "hujson: line %d, column %d", &line, &column); scanErr != nil {
		return tree, err
	}
	cause, _, _ := strings.Cut(errors.Unwrap(err).Error(), "\n")
	cause = strings.Replace(cause, "unexpected EOF", "the text ends too early", 1)
	return tree, place.Errorf(src, place.Offset(padded, line, column), "%.120s", cause)
}

// tooDeep finds the bracket that opens level limit+1, or returns -1. hujson
// recurses without a limit.
func tooDeep(src []byte, limit int) int {
	skipPast := func(i int, end string) int {
		if n := bytes.Index(src[i+2:], []byte(end)); n >= 0 {
			return i + 1 + n + len(end)
		}
		return len(src)
	}
	for i, depth := 0, 0; i < len(src); i++ {
		switch src[i] {
		case '{', '[':
			if depth++; depth > limit {
				return i
			}
		case '}', ']':
			depth--
		case '"':
			for i++; i < len(src) && src[i] != '"'; i++ {
				if src[i] == '\\' {
					i++
				}
			}
		case '/':
			if bytes.HasPrefix(src[i:], []byte("//")) {
				i = skipPast(i, "\n")
			} else if bytes.HasPrefix(src[i:], []byte("/*")) {
				i = skipPast(i, "*/")
			}
		}
	}
	return -1
}

// Parse reads strict JSON, with or without a BOM.
func Parse(src []byte) (any, error) { return parse(src, decoder{number: rounding}) }

func rounding(literal string) any { return nearest(literal) }

// ParseExact is Parse, except that a number that a double would change becomes
// +Inf, and the value of a key that one object has twice NaN, for the caller to refuse.
func ParseExact(src []byte) (any, error) {
	return parse(src, decoder{marksRepeats: true, number: func(literal string) any {
		if losesDigits(literal) {
			return math.Inf(1)
		}
		return nearest(literal)
	}})
}

// IsRepeated reports whether [ParseExact] put value in the place of a repeated key's.
func IsRepeated(value any) bool {
	number, _ := value.(float64)
	return math.IsNaN(number)
}

// ParseObject reads strict JSON that must be an object.
func ParseObject(src []byte) (*Object, error) { return parseObject(src, rounding) }

// ParseObjectQuotingInexact is ParseObject, except that a number that a double would
// change becomes a string of its digits, and is listed.
func ParseObjectQuotingInexact(src []byte) (object *Object, quoted []string, err error) {
	object, err = parseObject(src, func(literal string) any {
		if losesDigits(literal) {
			quoted = append(quoted, literal)
			return literal
		}
		return nearest(literal)
	})
	return object, quoted, err
}

func parseObject(src []byte, number func(string) any) (*Object, error) {
	value, err := parse(src, decoder{number: number})
	if err != nil {
		return nil, err
	}
	object, ok := value.(*Object)
	if !ok {
		return nil, place.Errorf(src, 0, "expected a JSON object, found %s", TypeOf(value))
	}
	return object, nil
}

func parse(src []byte, d decoder) (any, error) {
	tree, err := syntax(src, parseDepth)
	if err != nil {
		return nil, err
	}
	if !tree.IsStandard() {
		tree.Standardize()
		// Standardize blanks what it removes, so the first difference is the place.
		standard, offset := tree.Pack(), len(src)-len(bytes.TrimPrefix(src, []byte(place.BOM)))
		for offset < len(src) && src[offset] == standard[offset] {
			offset++
		}
		return nil, place.Errorf(src, offset, "JSON has no comments or trailing commas")
	}
	return d.decode(tree), nil
}

// Decode converts a syntax tree to a value. Of duplicate keys the last counts.
func Decode(tree hujson.Value) any { return decoder{number: rounding}.decode(tree) }

type decoder struct {
	number       func(literal string) any
	marksRepeats bool
}

func (d decoder) decode(tree hujson.Value) any {
	switch node := tree.Value.(type) {
	case *hujson.Object:
		object := &Object{members: make(map[string]member, len(node.Members))}
		for _, m := range node.Members {
			if key := unquote(m.Name.Value.(hujson.Literal)); d.marksRepeats && object.Has(key) {
				object.Set(key, math.NaN())
			} else {
				object.Set(key, d.decode(m.Value))
			}
		}
		return object
	case *hujson.Array:
		items := make([]any, len(node.Elements))
		for i, element := range node.Elements {
			items[i] = d.decode(element)
		}
		return items
	case hujson.Literal:
		switch node[0] {
		case '"':
			return unquote(node)
		case 't', 'f':
			return node[0] == 't'
		case 'n':
			return nil
		}
		return d.number(string(node))
	}
	return nil
}
