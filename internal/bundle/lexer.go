package bundle

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endOfFile tokenKind = iota
	word
	privateName
	number
	quoted
	punctuator
)

type token struct {
	text         string
	start        int
	kind         tokenKind
	afterNewline bool
}

type span struct{ start, end int }

type problem struct {
	at   int
	text string
}

// lexer reads a token at a time. Only the grammar can tell a regular expression
// from a division, or where a template goes on, so the parser asks for those.
type lexer struct {
	source string
	cursor
	comments []span
	// hasSeparators spares most files a search of each comment for U+2028 and U+2029.
	hasSeparators bool
}

// cursor is what must be put back after looking ahead.
type cursor struct {
	token
	position, previousEnd int
	problem               problem
}

// fail keeps the first problem and ends the input, which ends every loop of the parser.
func (l *lexer) fail(at int, text string) {
	if !l.failed() {
		l.problem = problem{at, text}
	}
	l.position = len(l.source)
	l.token = token{start: l.position}
}

func (l *lexer) failed() bool { return l.problem.text != "" }

var asciiWord = func() (table [256]bool) {
	for _, c := range "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$" {
		table[c] = true
	}
	return table
}()

func (l *lexer) byteAt(i int) byte {
	if i < len(l.source) {
		return l.source[i]
	}
	return 0
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func (l *lexer) next() {
	l.previousEnd, l.afterNewline = l.position, false
	source, i := l.source, l.position
	for i < len(source) {
		start, kind := i, punctuator
		switch c := source[i]; c {
		case ' ', '\t', '\v', '\f':
			i++
			continue
		case '\n':
			l.afterNewline = true
			i++
			continue
		case '(', ')', '[', ']', '{', '}', ',', ';', ':', '~', '`':
			i++
		case '"', '\'':
			kind, i = quoted, l.stringEnd(i)
		case '#':
			kind, i = privateName, l.wordEnd(i+1)
		case '0', '1', '2', '3', '4', '5', '6', '7', '8', '9':
			kind, i = number, l.numberEnd(i)
		case '.':
			if isDigit(l.byteAt(i + 1)) {
				kind, i = number, l.numberEnd(i)
			} else if i++; strings.HasPrefix(source[i:], "..") {
				i += 2
			}
		case '/', '=', '!', '<', '>', '+', '-', '*', '%', '&', '|', '^', '?':
			if second := l.byteAt(i + 1); c == '/' && (second == '/' || second == '*') {
				i = l.commentEnd(i)
				continue
			}
			i = l.operatorEnd(i)
		default:
			if kind, i = word, l.wordEnd(i); i > start {
				break
			}
			r, size := utf8.DecodeRuneInString(source[i:])
			if r == '\u2028' || r == '\u2029' {
				l.afterNewline = true
			} else if r != '\ufeff' && !unicode.Is(unicode.Zs, r) {
				l.fail(i, "the character "+string(r)+" is not understood here; remove it, and write names without escapes")
				return
			}
			i += size
			continue
		}
		if !l.failed() {
			l.text, l.start, l.kind, l.position = source[start:i], start, kind, i
		}
		return
	}
	l.text, l.start, l.kind, l.position = "", len(source), endOfFile, len(source)
}

func (l *lexer) peek() token {
	before, comments := l.cursor, len(l.comments)
	l.next()
	ahead := l.token
	l.cursor, l.comments = before, l.comments[:comments]
	return ahead
}

func (l *lexer) wordEnd(i int) int {
	for source := l.source; i < len(source); {
		if asciiWord[source[i]] {
			i++
			continue
		}
		if source[i] < utf8.RuneSelf {
			break
		}
		r, size := utf8.DecodeRuneInString(source[i:])
		if r != '\u200c' && r != '\u200d' && !unicode.In(r, unicode.L, unicode.Nl, unicode.Nd, unicode.Mn, unicode.Mc,
			unicode.Pc, unicode.Other_ID_Start, unicode.Other_ID_Continue) {
			break
		}
		i += size
	}
	return i
}

// numberEnd leaves an exponent's sign to be read as an operator, which names nothing either.
func (l *lexer) numberEnd(i int) int {
	end := l.wordEnd(i)
	if l.byteAt(end) == '.' && strings.Trim(l.source[i:end], "0123456789_") == "" {
		return l.wordEnd(end + 1)
	}
	return end
}

func (l *lexer) operatorEnd(i int) int {
	c, second, end := l.source[i], l.byteAt(i+1), i+1
	switch {
	case c == '=' && second == '>', (c == '+' || c == '-') && second == c, c == '?' && second == '.' && !isDigit(l.byteAt(i+2)):
		return i + 2
	case c == '?' && second != '?':
		return end
	case c == '<' && strings.HasPrefix(l.source[i:], "<!--"):
		l.fail(i, "<!-- would start a comment in CommonJS; put a space after the <")
	case second == c && strings.IndexByte("<>*&|?", c) >= 0:
		if end++; c == '>' && l.byteAt(end) == '>' {
			end++
		}
	case (c == '=' || c == '!') && second == '=':
		end++
	}
	if l.byteAt(end) == '=' {
		end++
	}
	return end
}

func (l *lexer) stringEnd(start int) int {
	for i := start + 1; i < len(l.source) && l.source[i] != '\n'; i++ {
		switch l.source[i] {
		case '\\':
			i++
		case l.source[start]:
			return i + 1
		}
	}
	l.fail(start, "this string never ends; close it on the same line")
	return len(l.source)
}

func (l *lexer) commentEnd(start int) int {
	rest, end := l.source[start+2:], len(l.source)
	if l.source[start+1] == '/' {
		if length := strings.IndexByte(rest, '\n'); length >= 0 {
			end = start + 2 + length
		}
	} else if length := strings.Index(rest, "*/"); length >= 0 {
		end = start + length + 4
		l.afterNewline = l.afterNewline || strings.Contains(rest[:length], "\n")
	} else {
		l.fail(start, "this comment never ends; close it with */")
	}
	if l.hasSeparators && strings.ContainsAny(l.source[start:end], "\u2028\u2029") {
		l.fail(start, "this comment holds U+2028 or U+2029, which ends a line; use a plain line break")
		return len(l.source)
	}
	l.comments = append(l.comments, span{start, end})
	return end
}

// regularExpression reads on from the present token, a slash.
func (l *lexer) regularExpression() {
	inClass := false
	for i := l.start + 1; i < len(l.source) && l.source[i] != '\n'; i++ {
		switch c := l.source[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			l.position = l.wordEnd(i + 1)
			l.next()
			return
		}
	}
	l.fail(l.start, "this regular expression never ends; close it on the same line")
}

// templateText reads on from a backtick or a closing brace, and says whether it stopped at a "${".
func (l *lexer) templateText(opened int) bool {
	for i := l.position; i < len(l.source); i++ {
		switch c := l.source[i]; {
		case c == '\\':
			i++
		case c == '`':
			l.position = i + 1
			l.next()
			return false
		case c == '$' && l.byteAt(i+1) == '{':
			l.position = i + 2
			l.next()
			return true
		}
	}
	l.fail(opened, "this template literal never ends; close it with a backtick")
	return false
}
