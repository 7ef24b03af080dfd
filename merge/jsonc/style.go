package jsonc

import (
	"bytes"
	"strings"

	"github.com/skillstate/skillstate/internal/ojson"
)

// A style is how the entries of one container are written.
type style struct {
	newline string
	// indent is that of an entry, and unit what one more level adds.
	indent, unit string
	// space follows a comma in a container that is on one line.
	colon, space             string
	multiline, trailingComma bool
}

// style learns from each container of the trail in turn, so the nearest example
// of a habit wins.
func (d document) style(trail []container) style {
	s := style{newline: lineEnd(d.src), unit: "  ", colon: ": ", space: " ", multiline: true}
	for _, c := range trail {
		s = s.withPunctuation(c).withLayout(d.src, c)
	}
	return s
}

func (s style) withPunctuation(c container) style {
	if len(c.entries) == 0 {
		return s
	}
	last := c.entries[len(c.entries)-1]
	s.trailingComma = last.comma >= 0
	if !c.isArray() {
		s.space = leadingSpace(last.value.BeforeExtra)
		s.colon = leadingSpace(last.first.AfterExtra) + ":" + s.space
	}
	if len(c.entries) > 1 && !last.startsLine() {
		s.space = leadingSpace(last.first.BeforeExtra)
	}
	return s
}

func (s style) withLayout(src []byte, c container) style {
	outer, tail := indentAt(src, c.from), c.from
	if n := len(c.entries); n > 0 {
		s.multiline, tail = false, c.entries[n-1].end()
	}
	s.indent = outer + s.unit
	if gap := src[tail:c.to]; bytes.Contains(gap, []byte("\n")) {
		outer = indentAt(src, c.to)
		// What follows a comment there has to start a line of its own.
		s.multiline = len(c.entries) == 0 || hasComment(gap)
	}
	for i := len(c.entries) - 1; i >= 0; i-- {
		if e := c.entries[i]; e.startsLine() {
			s.multiline, s.indent = true, indentAt(src, e.first.StartOffset)
			if unit, ok := strings.CutPrefix(s.indent, outer); ok {
				s.unit = unit
			}
			break
		}
	}
	return s
}

func lineEnd(src []byte) string {
	if i := bytes.IndexByte(src, '\n'); i > 0 && src[i-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

// indentAt is the indentation of the line that offset is on.
func indentAt(src []byte, offset int) string {
	line := src[bytes.LastIndexByte(src[:offset], '\n')+1 : offset]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

func leadingSpace(gap []byte) string {
	if len(gap) > 0 && gap[0] != '/' {
		return " "
	}
	return ""
}

// render writes value as it would stand in an entry of this style.
func (s style) render(value any) string {
	inner := s
	inner.indent += s.unit
	var entries []string
	var left, right string
	switch value := value.(type) {
	case []any:
		left, right = "[", "]"
		for _, item := range value {
			entries = append(entries, inner.render(item))
		}
	case *ojson.Object:
		left, right = "{", "}"
		for key, member := range value.All() {
			entries = append(entries, inner.member(key, member))
		}
	}
	switch {
	case len(entries) == 0:
		return ojson.Compact(value)
	case !s.multiline || isShortList(value):
		return left + strings.Join(entries, ","+s.space) + right
	case s.trailingComma:
		entries[len(entries)-1] += ","
	}
	lead := s.newline + inner.indent
	return left + lead + strings.Join(entries, ","+lead) + s.newline + s.indent + right
}

// isShortList is true of a list of words, such as the hosts, which formatters keep on one line.
func isShortList(value any) bool {
	items, isList := value.([]any)
	return isList && len(ojson.Strings(items)) == len(items) && len(ojson.Compact(items)) <= 60
}

func (s style) member(key string, value any) string {
	return ojson.Compact(key) + s.colon + s.render(value)
}
