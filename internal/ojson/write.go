package ojson

import (
	"encoding/json"
	"io"
	"iter"
	"math"
	"slices"
	"strconv"
)

// Compact is JavaScript's JSON.stringify(value).
func Compact(value any) string { return string(writer{}.value(nil, value, 0)) }

// Pretty is JavaScript's JSON.stringify(value, null, 2), with a final newline.
func Pretty(value any) []byte { return append(writer{indent: "  "}.value(nil, value, 0), '\n') }

// Stream stands for a list whose items are made as [WritePretty] comes to them.
type Stream iter.Seq[any]

// WritePretty writes [Pretty] of value, and holds only one item of a [Stream] at a time.
func WritePretty(to io.Writer, value any) (err error) {
	flush := func(text []byte) bool {
		if err == nil {
			_, err = to.Write(text)
		}
		return err == nil
	}
	flush(append(writer{indent: "  ", flush: flush}.value(nil, value, 0), '\n'))
	return err
}

// Canonical is Compact with sorted keys: equal values give equal texts.
func Canonical(value any) string { return string(writer{sorted: true}.value(nil, value, 0)) }

// MarshalJSON lets an Object stand inside a struct.
func (o *Object) MarshalJSON() ([]byte, error) { return []byte(Compact(o)), nil }

// UnmarshalJSON lets an Object stand inside a struct.
func (o *Object) UnmarshalJSON(src []byte) error {
	parsed, err := ParseObject(src)
	if err == nil {
		*o = *parsed
	}
	return err
}

// From converts anything that encoding/json can marshal to a value.
func From(v any) (any, error) {
	text, err := json.Marshal(v)
	if err != nil {
		return nil, err
	}
	return Parse(text)
}

type writer struct {
	indent string
	sorted bool
	flush  func([]byte) bool
}

func (w writer) value(out []byte, value any, depth int) []byte {
	switch value := value.(type) {
	case bool:
		return strconv.AppendBool(out, value)
	case string:
		return appendQuoted(out, value)
	case float64:
		return appendNumber(out, value)
	case []any:
		out = append(out, '[')
		for i, item := range value {
			out = w.value(w.separate(out, i, depth+1), item, depth+1)
		}
		return w.close(out, len(value), depth, ']')
	case Stream:
		out = append(out, '[')
		count := 0
		for item := range value {
			if !w.flush(w.value(w.separate(out, count, depth+1), item, depth+1)) {
				break
			}
			out, count = out[:0], count+1
		}
		return w.close(out, count, depth, ']')
	case *Object:
		keys := value.Keys()
		if w.sorted {
			slices.Sort(keys)
		}
		out = append(out, '{')
		for i, key := range keys {
			out = append(appendQuoted(w.separate(out, i, depth+1), key), ':')
			if w.indent != "" {
				out = append(out, ' ')
			}
			out = w.value(out, value.Get(key), depth+1)
		}
		return w.close(out, len(keys), depth, '}')
	case nil:
		return append(out, "null"...)
	}
	panic("ojson: not a JSON value")
}

func (w writer) separate(out []byte, index, depth int) []byte {
	if len(out) > 1024 && cap(out)-len(out) < 256 { // append grows a large slice by only a quarter.
		out = slices.Grow(out, len(out))
	}
	if index > 0 {
		out = append(out, ',')
	}
	if w.indent != "" {
		out = append(out, '\n')
		for range depth {
			out = append(out, w.indent...)
		}
	}
	return out
}

func (w writer) close(out []byte, length, depth int, bracket byte) []byte {
	if length > 0 {
		out = w.separate(out, 0, depth)
	}
	return append(out, bracket)
}

func appendNumber(out []byte, n float64) []byte {
	if math.IsInf(n, 0) {
		return append(out, "null"...)
	}
	if n == 0 { // Also -0, the one number that encoding/json writes differently.
		return append(out, '0')
	}
	text, _ := json.Marshal(n)
	return append(out, text...)
}
