package gen

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"
)

// bundler inlines the JavaScript parts under js/. They are ES modules in a plain
// style: a blank line between top-level declarations, default imports from Node
// and named imports from each other. A script gets only the declarations that it
// reaches, with their comments, in the order of their files.
type bundler struct {
	source fs.FS
	parts  map[string]*part
}

type part struct {
	name string
	// dependencies are the parts that it imports, in order.
	dependencies []string
	// imports gives the part, or the "node:" module, that a name comes from.
	imports      map[string]string
	declarations []*declaration
	byName       map[string]*declaration
}

type declaration struct {
	name, text string
	words      map[string]bool
}

// bundle takes entries of the form "part.js:name".
func (b *bundler) bundle(entries []string, commonJS bool) (string, error) {
	reached, modules := map[*declaration]bool{}, map[string]string{}
	var files []string
	for _, entry := range entries {
		file, name, _ := strings.Cut(entry, ":")
		files = append(files, "js/"+file)
		if err := b.reach("js/"+file, name, reached, modules); err != nil {
			return "", err
		}
	}
	var out strings.Builder
	for _, name := range slices.Sorted(maps.Keys(modules)) {
		if commonJS {
			fmt.Fprintf(&out, "const %s = require(%q);\n", name, modules[name])
		} else {
			fmt.Fprintf(&out, "import %s from %q;\n", name, modules[name])
		}
	}
	declaredIn := map[string]string{}
	for _, p := range b.inOrder(files, map[string]bool{}) {
		heading := "\n// ---- " + strings.TrimPrefix(p.name, "js/") + " ----\n"
		for _, d := range p.declarations {
			if !reached[d] {
				continue
			}
			if other, taken := declaredIn[d.name]; taken {
				return "", fmt.Errorf("%s and %s both declare %s; rename one", other, p.name, d.name)
			}
			declaredIn[d.name] = p.name
			out.WriteString(heading + "\n" + d.text + "\n")
			heading = ""
		}
	}
	return strings.TrimSpace(out.String()), nil
}

func (b *bundler) reach(file, name string, reached map[*declaration]bool, modules map[string]string) error {
	if strings.HasPrefix(file, "node:") {
		modules[name] = file
		return nil
	}
	p, err := b.load(file)
	if err != nil {
		return err
	}
	d := p.byName[name]
	if d == nil {
		return fmt.Errorf("%s does not declare %s", file, name)
	}
	if reached[d] {
		return nil
	}
	reached[d] = true
	for word := range d.words {
		from := p.imports[word]
		if p.byName[word] != nil {
			from = file
		}
		if from == "" {
			continue
		}
		if err := b.reach(from, word, reached, modules); err != nil {
			return err
		}
	}
	return nil
}

// inOrder lists the loaded parts under files, each after those that it imports.
func (b *bundler) inOrder(files []string, seen map[string]bool) []*part {
	var ordered []*part
	for _, file := range files {
		if p := b.parts[file]; p != nil && !seen[file] {
			seen[file] = true
			ordered = append(append(ordered, b.inOrder(p.dependencies, seen)...), p)
		}
	}
	return ordered
}

func (b *bundler) load(file string) (*part, error) {
	if p := b.parts[file]; p != nil {
		return p, nil
	}
	text, err := readSource(b.source, file)
	if err != nil {
		return nil, err
	}
	p := &part{name: file, imports: map[string]string{}, byName: map[string]*declaration{}}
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
		d.scan()
		p.byName[d.name] = d
	}
	b.parts[file] = p
	return p, nil
}

func (p *part) addImports(paragraph string) {
	for statement := range strings.SplitSeq(strings.TrimSuffix(paragraph, ";"), ";") {
		names, from, _ := strings.Cut(statement, " from ")
		if from = strings.Trim(from, `"`); !strings.HasPrefix(from, "node:") {
			from = path.Join(path.Dir(p.name), from)
			p.dependencies = append(p.dependencies, from)
		}
		for _, name := range identifiers(names)[1:] {
			p.imports[name] = from
		}
	}
}

// scan finds the declaration's name and the words of its code, and drops its "export".
func (d *declaration) scan() {
	d.words = map[string]bool{}
	lines := strings.Split(d.text, "\n")
	for i, line := range lines {
		if code := strings.TrimSpace(line); strings.HasPrefix(code, "//") || strings.HasPrefix(code, "/*") || strings.HasPrefix(code, "*") {
			continue
		}
		lines[i] = strings.TrimPrefix(line, "export ")
		for _, word := range identifiers(withoutStrings(lines[i])) {
			if d.name == "" && !slices.Contains([]string{"async", "function", "const", "let", "class"}, word) {
				d.name = word
			}
			d.words[word] = true
		}
	}
	d.text = strings.Join(lines, "\n")
}

func identifiers(code string) []string {
	return strings.FieldsFunc(code, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// withoutStrings drops a line's double-quoted strings, whose words name nothing.
// It leaves alone a line in which a quote might be something else.
func withoutStrings(line string) string {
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
