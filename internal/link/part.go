package link

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2/js"
)

// place is a line of a part.
type place struct {
	file string
	line int
}

func (p place) String() string { return fmt.Sprintf("%s:%d", p.file, p.line) }

func (p place) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %s", p, fmt.Sprintf(format, args...))
}

// part is one file under js/.
type part struct {
	file         string
	declarations []*declaration
	// names has what it declares or imports, and exported the names that it offers.
	names    map[string]binding
	exported map[string]place
	// imports are of other parts, which are then in needs.
	imports []partImport
	needs   []*part
}

type partImport struct {
	place
	from  string
	names []string
}

// declaration is a top-level statement, which may declare several names.
type declaration struct {
	place
	part *part
	// uses are the names that it takes from outside itself.
	names, uses                           []string
	text                                  string
	isMutable, runsOnLoad, usesImportMeta bool
}

// binding is what a name at the top of a script stands for: a declaration, an
// export of one of Node's modules, or with neither a global.
type binding struct {
	name           string
	declaration    *declaration
	module, export string
}

func (b binding) isGlobal() bool { return b.declaration == nil && b.module == "" }

// load reads a part, and those that it imports.
func (l *Linker) load(file string) (*part, error) {
	if p := l.parts[file]; p != nil {
		return p, nil
	}
	text, err := fs.ReadFile(l.source, file)
	if err != nil {
		return nil, err
	}
	p, err := readPart(file, strings.ReplaceAll(strings.TrimPrefix(string(text), "\ufeff"), "\r\n", "\n"))
	if err != nil {
		return nil, err
	}
	l.parts[file] = p // Before its imports, which may lead back to it.
	for _, i := range p.imports {
		if err := l.bindImport(p, i); err != nil {
			clear(l.parts)
			return nil, err
		}
	}
	return p, nil
}

func (l *Linker) bindImport(p *part, i partImport) error {
	other, err := l.load(i.from)
	if unread, ok := errors.AsType[*fs.PathError](err); ok {
		return i.errorf("cannot read %s (%v); correct the path, which ends in .js, or if the parts have moved, eject this one again", i.from, unread.Err)
	} else if err != nil {
		return err
	}
	p.needs = append(p.needs, other)
	for _, name := range i.names {
		if _, isExported := other.exported[name]; !isExported {
			return i.errorf("%s does not export %s; export it there, or correct the name", i.from, name)
		}
		if err := p.bind(other.names[name], i.place); err != nil {
			return err
		}
	}
	return nil
}

func (p *part) bind(b binding, at place) error {
	if _, isTaken := p.names[b.name]; isTaken {
		return at.errorf("%s is declared twice; rename one", b.name)
	}
	p.names[b.name] = b
	return nil
}

func readPart(file, source string) (*part, error) {
	statements, err := readStatements(file, source)
	p, comments := &part{file: file, names: map[string]binding{}, exported: map[string]place{}}, ""
	for _, s := range statements {
		if comments, err = p.add(s, comments); err != nil {
			break
		}
	}
	if err != nil {
		return nil, err
	}
	return p, p.checkNames()
}

// add takes a statement with the comments above it, and returns those above the next.
func (p *part) add(s *statement, above string) (string, error) {
	nodes := slices.DeleteFunc(s.tree.List, func(node js.IStmt) bool {
		switch node.(type) {
		case *js.EmptyStmt, *js.Comment, *js.DirectivePrologueStmt:
			return true
		}
		return false
	})
	if len(nodes) > 1 {
		return "", s.errorf("a second top-level statement follows this one; begin each declaration in the first column of its own line, with no comment before it")
	} else if s.refusal != "" {
		return "", s.errorf("%s", s.refusal)
	}
	code, after, next := s.split()
	if len(nodes) == 0 {
		return next, nil
	}
	var node js.INode = nodes[0]
	export, isExported := node.(*js.ExportStmt)
	switch {
	case isExported && (export.Default || export.Decl == nil):
		return next, p.addExports(export, s.place)
	case isExported:
		node = export.Decl
	}
	switch node := node.(type) {
	case *js.ImportStmt:
		return next, p.addImport(node, s.place)
	case *js.VarDecl, *js.FuncDecl, *js.ClassDecl:
		code, isFirst := strings.CutPrefix(code, "export ")
		if isExported != isFirst || s.text[0] < 'a' {
			return "", s.errorf("this declaration cannot be linked as it is laid out; begin it in the first column of its own line")
		}
		variables, isVariable := node.(*js.VarDecl)
		if isVariable {
			code = strings.TrimSuffix(code, ";") + ";"
		}
		d := &declaration{text: strings.TrimSpace(above + code + after), isMutable: isVariable && variables.TokenType != js.ConstToken}
		return next, p.addDeclaration(d, s, isExported)
	}
	return "", s.errorf("a top-level statement cannot be linked; move it into a function that the script calls")
}

func (p *part) addDeclaration(d *declaration, s *statement, isExported bool) error {
	d.place, d.part, d.runsOnLoad, d.usesImportMeta = s.place, p, s.runsOnLoad, s.usesImportMeta
	for _, free := range s.tree.Undeclared {
		if free.Uses > 0 {
			d.uses = append(d.uses, string(free.Name()))
		}
	}
	if slices.Contains(d.uses, "eval") {
		return s.errorf("eval may use names that the script leaves out; call them directly")
	}
	for _, declared := range s.tree.Declared {
		name := string(declared.Name())
		if d.names = append(d.names, name); isExported {
			p.exported[name] = s.place
		}
		if err := p.bind(binding{name: name, declaration: d}, s.place); err != nil {
			return err
		}
	}
	p.declarations = append(p.declarations, d)
	return nil
}

func (p *part) addExports(node *js.ExportStmt, at place) error {
	if node.Default || node.Module != nil || slices.ContainsFunc(node.List, func(a js.Alias) bool { return a.Name != nil }) {
		return at.errorf("a part can export only what it declares, under the same name; put export before each such declaration")
	}
	for _, name := range node.List {
		if name.Binding != nil {
			p.exported[string(name.Binding)] = at
		}
	}
	return nil
}

func (p *part) addImport(node *js.ImportStmt, at place) error {
	from := string(node.Module[1 : len(node.Module)-1])
	names := slices.DeleteFunc(node.List, func(a js.Alias) bool { return a.Binding == nil }) // That is a trailing comma.
	if node.Default != nil {
		names = append(names, js.Alias{Name: []byte("default"), Binding: node.Default})
	}
	i := partImport{place: at, from: path.Join(path.Dir(p.file), from)}
	isNodes := strings.HasPrefix(from, "node:")
	switch {
	case !isNodes && (!strings.HasPrefix(from, ".") || !strings.HasPrefix(i.from, "js/") || node.Attributes != nil):
		return at.errorf(`%s is neither a part under js/ nor a "node:" module; import one of those, or copy the code there`, from)
	case len(names) == 0:
		return at.errorf("an import for its side effects cannot be linked; import a function by name and call it")
	}
	for _, name := range names {
		local, export := string(name.Binding), string(name.Name)
		switch {
		case export == "*" || (export != "" && !isNodes):
			return at.errorf("%s is another name for what %s exports; write import { a, b } from", local, from)
		case !isNodes:
			i.names = append(i.names, local)
		default:
			if err := p.bind(binding{name: local, module: from, export: cmp.Or(export, local)}, at); err != nil {
				return err
			}
		}
	}
	if !isNodes {
		p.imports = append(p.imports, i)
	}
	return nil
}

func (p *part) checkNames() error {
	for name, at := range p.exported {
		if p.names[name].declaration == nil {
			return at.errorf("%s is exported but not declared here; declare it", name)
		}
	}
	isUsed := func(name string) bool {
		_, isExported := p.exported[name]
		return isExported || slices.ContainsFunc(p.declarations, func(d *declaration) bool { return slices.Contains(d.uses, name) })
	}
	for _, d := range p.declarations {
		if d.runsOnLoad && !slices.ContainsFunc(d.names, isUsed) {
			return d.errorf("nothing uses this declaration, so what it does on loading would be lost; move it into a function, or remove it")
		}
	}
	return nil
}
