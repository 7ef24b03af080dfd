package bundle

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

// edit replaces a span of the source. One without text marks a comment.
type edit struct {
	span
	text string
}

// scratch holds buffers for text on its way into a string, so that only the string is allocated.
var scratch = sync.Pool{New: func() any { return new(make([]byte, 8<<10)) }}

func (d *declaration) text(edits []edit) string {
	source, comments := d.part.source, d.part.comments
	if d.lacksSemicolon {
		edits = append(edits, edit{span{d.code.end, d.code.end}, ";"})
	}
	first, _ := slices.BinarySearchFunc(comments, d.lead.start, func(c span, at int) int { return c.start - at })
	for _, c := range comments[first:] {
		if c.start >= d.trailEnd {
			break
		}
		edits = append(edits, edit{span: c})
	}
	slices.SortStableFunc(edits, func(a, b edit) int { return a.start - b.start })
	buffer := scratch.Get().(*[]byte)
	defer scratch.Put(buffer)
	out := (*buffer)[:0]
	for _, piece := range []span{d.lead, {d.code.start, d.trailEnd}} {
		at := piece.start
		for _, e := range edits {
			if e.start < piece.start || e.end > piece.end {
				continue
			}
			out, at = append(out, source[at:e.start]...), e.end
			if out = append(out, e.text...); e.text == "" {
				var skipped int
				out, skipped = appendComment(out, source[e.start:e.end], source[e.end:piece.end])
				at += skipped
			}
		}
		out = append(out, source[at:piece.end]...)
	}
	*buffer = out
	return string(bytes.TrimSpace(out))
}

// write puts links, the lines that take names from other files, before Node's modules.
// It writes no blank line first and no newline last, and leaves room for spare more bytes.
func (s *script) write(out *bytes.Buffer, links string, spare int) {
	size := 1024 + len(links)
	for _, d := range s.declarations {
		size += len(d.linked.text) + 16
	}
	out.Grow(size + spare)
	start := out.Len()
	if s.commonJS {
		// The parts are modules, and those are always strict.
		out.WriteString("\"use strict\";\n")
	}
	out.WriteString(links)
	s.writeNodeImports(out)
	var previous *declaration
	for _, d := range s.declarations {
		if previous == nil || previous.part != d.part {
			if out.Len() > start {
				out.WriteByte('\n')
			}
			out.WriteString("// ---- " + strings.TrimPrefix(d.part.file, "js/") + " ----\n\n")
		} else if strings.Contains(previous.linked.text, "\n") || strings.Contains(d.linked.text, "\n") {
			out.WriteByte('\n')
		}
		out.WriteString(d.linked.text)
		out.WriteByte('\n')
		previous = d
	}
	if out.Len() > start {
		out.Truncate(out.Len() - 1)
	}
}

func (s *script) writeNodeImports(out *bytes.Buffer) {
	whole, namespace, alias := "import %s from %q;\n", "import * as %s from %q;\n", " as "
	if s.commonJS {
		whole, namespace, alias = "const %s = require(%q);\n", "const %s = { ...require(%[2]q), default: require(%[2]q) };\n", ": "
	}
	named := map[string][]string{}
	slices.SortFunc(s.fromNode, func(a, b use) int { return cmp.Compare(a.name, b.name) })
	for _, u := range s.fromNode {
		switch u.export {
		case "default":
			fmt.Fprintf(out, whole, u.name, u.module)
		case "*":
			fmt.Fprintf(out, namespace, u.name, u.module)
		case u.name:
			named[u.module] = append(named[u.module], u.name)
		default:
			named[u.module] = append(named[u.module], u.export+alias+u.name)
		}
	}
	for _, module := range slices.Sorted(maps.Keys(named)) {
		if s.commonJS {
			out.WriteString(requireLine(named[module], module))
		} else {
			out.WriteString(braced("import ", named[module], fmt.Sprintf(" from %q;", module)))
		}
	}
}

func requireLine(names []string, from string) string {
	return braced("const ", names, fmt.Sprintf(" = require(%q);", from))
}

// braced lists names in braces, on as few lines as hold them.
func braced(before string, names []string, after string) string {
	if len(names) == 0 {
		return before + "{}" + after + "\n"
	}
	if line := before + "{ " + strings.Join(names, ", ") + " }" + after; len(line) <= lineWidth {
		return line + "\n"
	}
	text, line := before+"{\n", " "
	for _, name := range names {
		if line != " " && len(line)+len(name)+2 > lineWidth {
			text, line = text+line+"\n", " "
		}
		line += " " + name + ","
	}
	return text + line + "\n}" + after + "\n"
}
