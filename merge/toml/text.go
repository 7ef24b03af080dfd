package toml

import (
	"bytes"
	"cmp"
	"slices"
)

const spaces = " \t"

// A text is a file without its BOM, which go-toml refuses.
type text []byte

type span struct{ from, to int }

// A splice puts Text in place of the bytes between two offsets.
type splice struct {
	From int    `json:"from"`
	To   int    `json:"to"`
	Text string `json:"text,omitempty"`
}

func (s span) becomes(text string) splice { return splice{s.from, s.to, text} }

func insertion(at int, text string) splice { return splice{at, at, text} }

// apply returns the edited text and the splices that reverse the edit. It fails
// on splices that overlap or reach outside the text, as an Undo's may.
func (src text) apply(splices []splice) (out text, reverse []splice, ok bool) {
	out, done := make(text, 0, len(src)), 0
	for _, s := range slices.SortedStableFunc(slices.Values(splices), func(a, b splice) int {
		return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To))
	}) {
		if s.From < done || s.To < s.From || s.To > len(src) {
			return nil, nil, false
		}
		out = append(out, src[done:s.From]...)
		reverse = append(reverse, splice{len(out), len(out) + len(s.Text), string(src[s.From:s.To])})
		out, done = append(out, s.Text...), s.To
	}
	return append(out, src[done:]...), reverse, true
}

func (src text) newline() string {
	if bytes.HasSuffix(src[:src.nextLine(0)], []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

func (src text) lineStart(at int) int { return bytes.LastIndexByte(src[:at], '\n') + 1 }

// nextLine is the start of the line after the one that at is on, or the end.
func (src text) nextLine(at int) int {
	if n := bytes.IndexByte(src[at:], '\n'); n >= 0 {
		return at + n + 1
	}
	return len(src)
}

func (src text) startsLine(at int) bool { return at == 0 || src[at-1] == '\n' }

// spacesBefore is the run of spaces and tabs that ends at an offset.
func (src text) spacesBefore(at int) span { return span{len(bytes.TrimRight(src[:at], spaces)), at} }

// spacesAfter is the run of spaces and tabs that starts at an offset.
func (src text) spacesAfter(at int) span {
	return span{at, len(src) - len(bytes.TrimLeft(src[at:], spaces))}
}

func (src text) of(s span) string { return string(src[s.from:s.to]) }

// nextToken skips white space and comments.
func (src text) nextToken(at int) int {
	for at = src.spacesAfter(at).to; at < len(src) && src.endsLine(at); {
		at = src.spacesAfter(src.nextLine(at)).to
	}
	return at
}

// endsLine reports whether nothing but a comment follows on the line.
func (src text) endsLine(at int) bool {
	at = src.spacesAfter(at).to
	return at == len(src) || src[at] == '#' || src[at] == '\r' || src[at] == '\n'
}

// ownLines widens s to whole lines, unless another token shares them.
func (src text) ownLines(s span) (lines span, ok bool) {
	from := src.spacesBefore(s.from).from
	if !src.startsLine(from) || !src.endsLine(s.to) {
		return span{from, s.to}, false
	}
	return span{from, src.nextLine(s.to)}, true
}

func (src text) isBlank(s span) bool { return len(bytes.TrimSpace(src[s.from:s.to])) == 0 }

// withBlankLine widens whole lines by the one before them, if that is blank.
func (src text) withBlankLine(lines span) span {
	if before := src.lineStart(max(lines.from-1, 0)); src.isBlank(span{before, lines.from}) {
		lines.from = before
	}
	return lines
}

// pastPreamble is where the root's first pair goes: below an opening comment
// such as "#:schema", and above one that belongs to the first header.
func (src text) pastPreamble(firstHeader int) int {
	if firstHeader == len(src) {
		return firstHeader
	}
	for at := 0; at < firstHeader; at = src.nextLine(at) {
		if src.isBlank(span{at, src.nextLine(at)}) {
			return at
		}
	}
	return 0
}
