package ojson

import (
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// A JavaScript string may hold half of a surrogate pair, as when a model cuts
// an emoji in two. encoding/json would replace it; here it is kept in the three
// bytes that UTF-8 would give it, and written back as the same escape.

const (
	escapeLetters = `"\bfnrt`
	escapedBytes  = "\"\\\b\f\n\r\t"
)

// unquote decodes a string literal that is known to be valid.
func unquote(literal []byte) string {
	rest := literal[1 : len(literal)-1]
	var out []byte
	for {
		plain, escape, found := bytes.Cut(rest, []byte(`\`))
		if !found && out == nil {
			return string(plain)
		}
		out = append(out, plain...)
		switch {
		case !found:
			return string(out)
		case escape[0] == 'u':
			out, rest = appendCodePoint(out, escape[1:])
		case escape[0] == '/':
			out, rest = append(out, '/'), escape[1:]
		default:
			out, rest = append(out, escapedBytes[strings.IndexByte(escapeLetters, escape[0])]), escape[1:]
		}
	}
}

func appendCodePoint(out, hex []byte) (grown, rest []byte) {
	unit := func(digits []byte) rune {
		n, _ := strconv.ParseUint(string(digits[:4]), 16, 16)
		return rune(n)
	}
	r, rest := unit(hex), hex[4:]
	if !utf16.IsSurrogate(r) {
		return utf8.AppendRune(out, r), rest
	}
	if bytes.HasPrefix(rest, []byte(`\u`)) {
		if pair := utf16.DecodeRune(r, unit(rest[2:])); pair != utf8.RuneError {
			return utf8.AppendRune(out, pair), rest[6:]
		}
	}
	return append(out, 0xED, 0x80|byte(r>>6)&0x3F, 0x80|byte(r)&0x3F), rest
}

func decodeRune(text string) (r rune, size int) {
	if len(text) >= 3 && text[0] == 0xED && text[1] >= 0xA0 {
		return 0xD000 | rune(text[1]&0x3F)<<6 | rune(text[2]&0x3F), 3
	}
	return utf8.DecodeRuneInString(text)
}

// Runes reads a text by code point, as JavaScript's iterator does: half of a surrogate pair is one.
type Runes struct{ Rest string }

// ReadRune implements [io.RuneReader].
func (t *Runes) ReadRune() (r rune, size int, err error) {
	if t.Rest == "" {
		return 0, 0, io.EOF
	}
	r, size = decodeRune(t.Rest)
	t.Rest = t.Rest[size:]
	return r, size, nil
}

func appendQuoted(out []byte, text string) []byte {
	out = append(out, '"')
	for text != "" {
		if c := text[0]; c >= ' ' && c < utf8.RuneSelf && c != '"' && c != '\\' {
			out, text = append(out, c), text[1:]
			continue
		}
		r, size := decodeRune(text)
		if i := strings.IndexByte(escapedBytes, text[0]); i >= 0 {
			out = append(out, '\\', escapeLetters[i])
		} else if r < ' ' || utf16.IsSurrogate(r) {
			out = fmt.Appendf(out, `\u%04x`, r)
		} else {
			out = utf8.AppendRune(out, r)
		}
		text = text[size:]
	}
	return append(out, '"')
}

// Chars is the length of text as JavaScript counts it, in UTF-16 units.
func Chars(text string) int {
	n := 0
	for text != "" {
		r, size := decodeRune(text)
		n += max(utf16.RuneLen(r), 1)
		text = text[size:]
	}
	return n
}
