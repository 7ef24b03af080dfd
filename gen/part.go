package gen

import (
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"
)

// part is one file under js/, split into its top-level declarations.
type part struct {
	name string
	// dependencies are the parts that it imports, in order.
	dependencies []string
	// origins gives the part, or the "node:" module, that each name comes from.
	origins      map[string]string
	declarations []*declaration
	byName       map[string]*declaration
}

type declaration struct {
	name, text string
	uses       []string
}

func readPart(source fs.FS, file string) (*part, error) {
	text, err := readSource(source, file)
	if err != nil {
		return nil, err
	}
	p := &part{name: file, origins: map[string]string{}, byName: map[string]*declaration{}}
	var last *declaration
	for paragraph := range strings.SplitSeq(strings.TrimSpace(text), "\n\n") {
		switch {
		case strings.HasPrefix(paragraph, "import "):
			p.addImports(paragraph)
		case strings.HasPrefix(paragraph, " ") && last != nil:
			last.text += "\n\n" + paragraph
		default:
			last = &declaration{text: paragraph}
			p.declarations = append(p.declarations, last)
		}
	}
	for _, d := range p.declarations {
		d.readName()
		p.byName[d.name], p.origins[d.name] = d, file
	}
	for _, d := range p.declarations {
		d.findUses(p)
	}
	return p, nil
}

func (p *part) addImports(paragraph string) {
	for statement := range strings.SplitSeq(strings.TrimSuffix(paragraph, ";"), ";") {
		names, from, _ := strings.Cut(statement, " from ")
		if from = strings.Trim(from, `"`); !strings.HasPrefix(from, "node:") {
			from = path.Join(path.Dir(p.name), from)
			p.dependencies = append(p.dependencies, from)
		}
		for name := range identifiers(strings.TrimPrefix(strings.TrimSpace(names), "import")) {
			p.origins[name] = from
		}
	}
}

func isComment(line string) bool {
	code := strings.TrimLeft(line, " ")
	return strings.HasPrefix(code, "//") || strings.HasPrefix(code, "/*") || strings.HasPrefix(code, "*")
}

// readName finds the declaration's name, and drops its "export".
func (d *declaration) readName() {
	start := 0
	for line := range strings.Lines(d.text) {
		if !isComment(line) {
			break
		}
		start += len(line)
	}
	if code, exported := strings.CutPrefix(d.text[start:], "export "); exported {
		d.text = d.text[:start] + code
	}
	for word := range identifiers(d.text[start:]) {
		if !slices.Contains([]string{"async", "function", "const", "let", "class"}, word) {
			d.name = word
			return
		}
	}
}

// findUses notes which of its part's names a declaration mentions.
func (d *declaration) findUses(p *part) {
	for line := range strings.Lines(d.text) {
		if isComment(line) {
			continue
		}
		for word := range identifiers(withoutStrings(line)) {
			if p.origins[word] != "" && !slices.Contains(d.uses, word) {
				d.uses = append(d.uses, word)
			}
		}
	}
}

func identifiers(code string) iter.Seq[string] {
	return strings.FieldsFuncSeq(code, func(r rune) bool {
		return r != '_' && (r|' ' < 'a' || r|' ' > 'z') && (r < '0' || r > '9')
	})
}

// withoutStrings drops a line's double-quoted strings, whose words name nothing.
// It leaves alone a line in which a quote might be something else.
func withoutStrings(line string) string {
	if !strings.Contains(line, `"`) {
		return line
	}
	pieces := strings.Split(line, `"`)
	var code []string
	for i := 0; i < len(pieces); i += 2 {
		code = append(code, pieces[i])
	}
	if rest := strings.Join(code, " "); len(pieces)%2 == 1 && !strings.Contains(line, `\`) && !strings.ContainsAny(rest, "/'`") {
		return rest
	}
	return line
}
