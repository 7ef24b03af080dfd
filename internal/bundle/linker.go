package bundle

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

// binding is what a name at the top of a script stands for: a declaration, an
// export of one of Node's modules, or with neither a global.
type binding struct {
	name           string
	declaration    *declaration
	module, export string
}

func (b binding) isGlobal() bool { return b.declaration == nil && b.module == "" }

// use is a binding, and a place to name in an error.
type use struct {
	binding
	part *part
	at   int
}

// linked is what is worked out once for a declaration, whichever scripts reach it.
type linked struct {
	declares, uses []use
	text           string
	err            error
}

// script is the content of one output file.
type script struct {
	commonJS     bool
	entries      []use
	declarations []*declaration
	// fromNode and taken are the bindings that come from Node, and from other files.
	fromNode, taken []use
}

// link leaves out the declarations that are in elsewhere, and what only they reach.
func (b *Bundler) link(entries []string, commonJS bool, elsewhere map[*declaration]*file) (*script, error) {
	s := &script{commonJS: commonJS}
	var parts []*part
	seen, reached := make(map[*part]bool, 64), make(map[*declaration]bool, 400)
	for _, text := range entries {
		entry, err := b.entry(text)
		if err == nil {
			parts, err = b.inOrder(parts, entry.part, seen)
		}
		if err == nil {
			err = b.reach(entry.declaration, reached, elsewhere)
		}
		if err != nil {
			return nil, err
		}
		s.entries = append(s.entries, entry)
	}
	for _, p := range parts {
		for _, d := range p.declarations {
			if reached[d] {
				s.declarations = append(s.declarations, d)
			}
		}
	}
	return s, s.bindNames(elsewhere)
}

func (b *Bundler) entry(text string) (use, error) {
	file, name, _ := strings.Cut(text, ":")
	if name == "" {
		return use{}, fmt.Errorf(`the entry %q names nothing; write "part.js:name"`, text)
	}
	p, err := b.load("js/" + file)
	if errors.Is(err, fs.ErrNotExist) {
		return use{}, fmt.Errorf("js/%s does not exist; add it, or correct the entry %q", file, text)
	} else if err != nil {
		return use{}, err
	}
	e, exported := p.exported[name]
	if !exported {
		e.local = name
	}
	found, err := b.resolve(p, e.local)
	switch {
	case err != nil:
		return use{}, err
	case found.isGlobal():
		return use{}, p.errorAt(0, "this part does not declare %s; declare it, or correct the entry %q", name, text)
	case found.declaration == nil || found.name != name:
		return use{}, p.errorAt(e.at, "the entry %s is another name for something else; declare it under this name", name)
	}
	return use{found, p, e.at}, nil
}

// inOrder adds p after the parts that it imports, as Node would run them, and checks its imports.
func (b *Bundler) inOrder(parts []*part, p *part, seen map[*part]bool) ([]*part, error) {
	if seen[p] {
		return parts, nil
	}
	seen[p] = true
	p.once.Do(func() { p.importErr = b.checkImports(p) })
	err := p.importErr
	for _, dependency := range p.needs {
		if err == nil {
			parts, err = b.inOrder(parts, dependency, seen)
		}
	}
	return append(parts, p), err
}

func (b *Bundler) checkImports(p *part) error {
	for _, i := range p.dependencies {
		dependency, err := b.dependency(p, i)
		if err != nil {
			return err
		}
		p.needs = append(p.needs, dependency)
	}
	for _, i := range p.imports {
		if _, err := b.resolve(p, i.local); err != nil {
			return err
		}
	}
	return nil
}

func (b *Bundler) dependency(p *part, i *imported) (*part, error) {
	dependency, err := b.load(i.from)
	if unread, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, p.errorAt(i.at, "cannot read %s (%v); add it, or correct the path, which ends in .js", i.from, unread.Err)
	}
	return dependency, err
}

// resolve follows a name at the top level of p through imports and exports.
func (b *Bundler) resolve(p *part, name string) (binding, error) {
	var followed []*imported
	for written := name; ; {
		i := p.imported[name]
		switch {
		case i == nil:
			return binding{name: name, declaration: p.declared[name]}, nil
		case i.fromNode():
			return binding{name: written, module: i.from, export: i.name}, nil
		case slices.Contains(followed, i):
			return binding{}, p.errorAt(i.at, "%s is passed round in a circle; declare it in one part", i.name)
		}
		dependency, err := b.dependency(p, i)
		if err != nil {
			return binding{}, err
		}
		e, exported := dependency.exported[i.name]
		if !exported {
			return binding{}, p.errorAt(i.at, "%s does not export %s; export it there, or correct the name", i.from, i.name)
		}
		if p, name = dependency, e.local; p.declared[name] == nil {
			followed = append(followed, i)
		}
	}
}

func (b *Bundler) reach(d *declaration, reached map[*declaration]bool, elsewhere map[*declaration]*file) error {
	if d == nil || reached[d] || elsewhere[d] != nil {
		return nil
	}
	reached[d] = true
	if d.once.Do(func() { d.linked = b.linkDeclaration(d) }); d.linked.err != nil {
		return d.linked.err
	}
	for _, u := range d.linked.uses {
		if err := b.reach(u.declaration, reached, elsewhere); err != nil {
			return err
		}
	}
	return nil
}

func (b *Bundler) linkDeclaration(d *declaration) linked {
	// This room is on the stack; only as many uses as there are get copied to the heap.
	p, uses := d.part, make([]use, 0, 32)
	var renames []edit
	for _, r := range d.references {
		found, err := b.resolve(p, r.name)
		if err != nil {
			return linked{err: err}
		}
		if r.assigned && p.imported[r.name] != nil {
			return linked{err: p.errorAt(r.at, "%s is an import, which cannot be assigned to; export a function that sets it", r.name)}
		}
		if found.name != r.name {
			if slices.ContainsFunc(p.locals, func(l local) bool { return l.name == found.name && l.start <= r.at && r.at < l.end }) {
				return linked{err: p.errorAt(r.at, "%s is bundled as %s, which a local name hides here; rename the local one", r.name, found.name)}
			}
			rename := edit{span{r.at, r.at + len(r.name)}, found.name}
			if r.shorthand {
				rename.text = r.name + ": " + found.name
			}
			renames = append(renames, rename)
		}
		if !slices.ContainsFunc(uses, func(u use) bool { return u.binding == found }) {
			uses = append(uses, use{found, p, r.at})
		}
	}
	declares := make([]use, len(d.names))
	for i, name := range d.names {
		declares[i] = use{binding{name: name, declaration: d}, p, d.code.start}
	}
	return linked{declares: declares, uses: append([]use(nil), uses...), text: d.text(renames)}
}

// Node declares these around a CommonJS file.
var commonJSNames = []string{"require", "module", "exports", "__filename", "__dirname"}

// These exports are the globals of the same names, so importing them hides nothing.
var sameAsGlobal = []binding{
	{name: "process", module: "node:process", export: "default"},
	{name: "console", module: "node:console", export: "default"},
	{name: "Buffer", module: "node:buffer", export: "Buffer"},
	{name: "URL", module: "node:url", export: "URL"},
	{name: "URLSearchParams", module: "node:url", export: "URLSearchParams"},
	{name: "TextDecoder", module: "node:util", export: "TextDecoder"},
	{name: "TextEncoder", module: "node:util", export: "TextEncoder"},
	{name: "performance", module: "node:perf_hooks", export: "performance"},
}

// bindNames gives each name one meaning, since the parts come to share one scope.
func (s *script) bindNames(elsewhere map[*declaration]*file) error {
	names := make(map[string]*use, len(s.declarations)+48)
	bind := func(u *use) error {
		first, known := names[u.name]
		switch {
		case known && first.binding == u.binding:
			return nil
		case known && first.isGlobal() && !slices.Contains(sameAsGlobal, u.binding):
			return captureError(*u, *first)
		case known && u.isGlobal() && slices.Contains(sameAsGlobal, first.binding):
			return nil
		case known && u.isGlobal():
			return captureError(*first, *u)
		case known && !first.isGlobal():
			return clashError(*u, *first)
		case s.commonJS && !u.isGlobal() && slices.Contains(commonJSNames, u.name):
			return u.part.errorAt(u.at, "CommonJS has a %s of its own; rename this one", u.name)
		case u.module != "":
			s.fromNode = append(s.fromNode, *u)
		case elsewhere[u.declaration] != nil:
			s.taken = append(s.taken, *u)
		}
		names[u.name] = u
		return nil
	}
	for _, d := range s.declarations {
		if s.commonJS && d.metaAt > 0 {
			return d.part.errorAt(d.metaAt, "CommonJS has no import.meta; have the template pass in what is needed")
		}
		for i := range d.linked.declares {
			if err := bind(&d.linked.declares[i]); err != nil {
				return err
			}
		}
	}
	for _, d := range s.declarations {
		for i := range d.linked.uses {
			if used := d.linked.uses[i].declaration; used != nil && elsewhere[used] == nil {
				continue // Most uses are of the script's own declarations, which the loop above has bound.
			}
			if err := bind(&d.linked.uses[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

// origin is where a name is declared, or imported from Node.
func (u use) origin() string {
	if d := u.declaration; d != nil {
		return d.part.place(d.code.start)
	}
	return u.part.place(u.part.imported[u.name].at)
}

func clashError(second, first use) error {
	return fmt.Errorf("%s: %s is also declared at %s, and one script needs both; rename one", second.origin(), second.name, first.origin())
}

func captureError(declared, global use) error {
	return fmt.Errorf("%s: %s would hide the global that %s uses; rename it, or import it there too",
		declared.origin(), declared.name, global.part.place(global.at))
}
