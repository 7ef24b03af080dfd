package link

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// appendComment adds a comment to out without its type annotations. It is given
// the code after the comment, and says how many bytes of that to leave out too.
func appendComment(out []byte, comment, after string) ([]byte, int) {
	prose, annotated := proseOf(comment)
	if !annotated {
		return append(out, comment...), 0
	}
	before, rest := bytes.TrimRight(out, " \t"), strings.TrimLeft(after, " \t")
	startsLine := len(before) == 0 || before[len(before)-1] == '\n'
	endsLine, spaces := rest == "" || rest[0] == '\n', len(after)-len(rest)
	// A line break inside a comment can end a statement.
	breaksLine := !startsLine && !endsLine && strings.Contains(comment, "\n")
	switch {
	case len(prose) > 0:
		indent := ""
		if startsLine {
			indent = string(out[len(before):])
		}
		if out = append(out, docComment(prose, indent)...); breaksLine {
			out = append(out, '\n')
		}
		return out, 0
	case startsLine && endsLine:
		return before, min(spaces+1, len(after))
	case endsLine:
		return before, spaces
	case breaksLine:
		return append(before, '\n'), spaces
	case startsLine || len(before) < len(out) || bytes.HasSuffix(out, []byte("...")) || strings.IndexByte("([{", out[len(out)-1]) >= 0:
		return out, spaces
	}
	return append(out, ' '), spaces
}

func docComment(prose []string, indent string) string {
	// A blank line, an indented line, a list or a tag has a layout that joining would lose.
	plain := true
	for _, line := range prose[1:] {
		plain = plain && line != "" && strings.IndexByte(" -*@", line[0]) < 0
	}
	if line := "/** " + strings.Join(prose, " ") + " */"; plain && (len(prose) == 1 || len(indent)+utf8.RuneCountInString(line) <= lineWidth) {
		return line
	}
	text := "/**"
	for _, line := range prose {
		text += strings.TrimRight("\n"+indent+" * "+line, " ")
	}
	return text + "\n" + indent + " */"
}

// proseOf gives the lines of a JSDoc comment that belong to no type annotation, if it has any annotation.
func proseOf(comment string) (prose []string, annotated bool) {
	if !strings.HasPrefix(comment, "/**") || !strings.Contains(comment, "@") {
		return nil, false
	}
	tag, depth := "", 0
	for line := range strings.SplitSeq(comment[2:len(comment)-2], "\n") {
		line = strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(line), "*"), " ")
		if depth <= 0 {
			if at, found := findTypeTag(line); found != "" {
				if text := strings.TrimSpace(line[:at]); text != "" && tag == "" {
					prose = append(prose, text)
				}
				tag, line, depth, annotated = found, line[at+len(found):], 0, true
			} else if line == "" || line[0] == '@' {
				tag = ""
			}
		}
		switch tag {
		case "@typedef", "@callback":
			// The prose is about the type, and goes with it.
			return nil, true
		case "":
			if line != "" || len(prose) > 0 && prose[len(prose)-1] != "" {
				prose = append(prose, line)
			}
		default:
			line, depth = afterType(line, depth)
			// What follows this tag's type is about the code below, and not about a parameter.
			if _, another := findTypeTag(line); tag == "@type" && line != "" && another == "" {
				prose = append(prose, line)
			}
		}
	}
	if n := len(prose); n > 0 && prose[n-1] == "" {
		prose = prose[:n-1]
	}
	return prose, annotated
}

// afterType skips a type in braces, of which depth are still open from earlier lines.
func afterType(line string, depth int) (string, int) {
	line = strings.TrimSpace(line)
	if depth == 0 && !strings.HasPrefix(line, "{") {
		return line, 0
	}
	for i := range len(line) {
		switch line[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return strings.TrimSpace(line[i+1:]), 0
			}
		}
	}
	return "", depth
}

var typeTags = strings.Fields("@param @returns @return @type @typedef @callback @template @property @prop @satisfies @import @this @extends @implements @overload @yields")

// findTypeTag takes a tag in the middle of a line for one only if a type follows it.
func findTypeTag(line string) (int, string) {
	for at := range len(line) {
		if line[at] != '@' {
			continue
		}
		tag := line[at : len(line)-len(strings.TrimLeftFunc(line[at+1:], unicode.IsLetter))]
		if slices.Contains(typeTags, tag) && (strings.TrimSpace(line[:at]) == "" || line[at-1] == ' ' && strings.HasPrefix(line[at+len(tag):], " {")) {
			return at, tag
		}
	}
	return 0, ""
}
