package link

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const lineWidth = 120

// code puts links, the lines that take names from other files, before Node's modules.
// It has no blank line first and no newline last.
func (s *script) code(links string) string {
	var out strings.Builder
	if s.commonJS {
		// The parts are modules, and those are always strict.
		out.WriteString("\"use strict\";\n")
	}
	out.WriteString(links)
	s.writeNodeImports(&out)
	pieces := []string{strings.TrimSuffix(out.String(), "\n")}
	var previous *declaration
	for _, d := range s.declarations {
		if previous == nil || previous.part != d.part {
			pieces = append(pieces, "", "// ---- "+strings.TrimPrefix(d.file, "js/")+" ----", "")
		} else if strings.Contains(previous.text, "\n") || strings.Contains(d.text, "\n") {
			pieces = append(pieces, "")
		}
		pieces, previous = append(pieces, d.text), d
	}
	return strings.TrimSpace(strings.Join(pieces, "\n"))
}

func (s *script) writeNodeImports(out *strings.Builder) {
	whole, alias := "import %s from %q;\n", " as "
	if s.commonJS {
		whole, alias = "const %s = require(%q);\n", ": "
	}
	named := map[string][]string{}
	slices.SortFunc(s.fromNode, func(a, b binding) int { return cmp.Compare(a.name, b.name) })
	for _, u := range s.fromNode {
		switch u.export {
		case "default":
			fmt.Fprintf(out, whole, u.name, u.module)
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
