package link

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

// script is the content of one output file.
type script struct {
	commonJS     bool
	entries      []binding
	declarations []*declaration
	// fromNode and taken are the bindings that come from Node, and from other files.
	fromNode, taken []binding
}

// link leaves out the declarations that are in elsewhere, and what only they reach.
func (l *Linker) link(entries []string, commonJS bool, elsewhere map[*declaration]*file) (*script, error) {
	s, reached, ordered := &script{commonJS: commonJS}, map[*declaration]bool{}, map[*part]bool{}
	var reach func(*declaration)
	reach = func(d *declaration) {
		if d != nil && !reached[d] && elsewhere[d] == nil {
			reached[d] = true
			for _, name := range d.uses {
				reach(d.part.names[name].declaration)
			}
		}
	}
	for _, text := range entries {
		entry, err := l.entry(text)
		if err != nil {
			return nil, err
		}
		s.entries = append(s.entries, entry)
		reach(entry.declaration)
	}
	// A part comes after those that it imports, as Node would run them.
	var order func(*part)
	order = func(p *part) {
		if !ordered[p] {
			ordered[p] = true
			for _, needed := range p.needs {
				order(needed)
			}
			for _, d := range p.declarations {
				if reached[d] {
					s.declarations = append(s.declarations, d)
				}
			}
		}
	}
	for _, entry := range s.entries {
		order(entry.declaration.part)
	}
	return s, s.bindNames(elsewhere)
}

func (l *Linker) entry(text string) (binding, error) {
	file, name, _ := strings.Cut(text, ":")
	if name == "" {
		return binding{}, fmt.Errorf(`the entry %q names nothing; write "part.js:name"`, text)
	}
	p, err := l.load("js/" + file)
	if errors.Is(err, fs.ErrNotExist) {
		return binding{}, fmt.Errorf("js/%s does not exist; add it, or eject the template again to correct the entry %q", file, text)
	} else if err != nil {
		return binding{}, err
	} else if p.names[name].declaration == nil {
		return binding{}, place{p.file, 1}.errorf("this part does not declare %s; declare it, or correct the entry %q", name, text)
	}
	return p.names[name], nil
}

// Node declares these around a CommonJS file.
var commonJSNames = []string{"require", "module", "exports", "__filename", "__dirname"}

// bindNames gives each name one meaning, since the parts come to share one scope.
func (s *script) bindNames(elsewhere map[*declaration]*file) error {
	type use struct {
		binding
		by *declaration
	}
	meanings := map[string]use{}
	for _, d := range s.declarations {
		if s.commonJS && d.usesImportMeta {
			return d.errorf("CommonJS has no import.meta; have the template pass in what is needed")
		}
		for _, name := range slices.Concat(d.names, d.uses) {
			b := d.part.names[name]
			b.name = name
			switch first, isKnown := meanings[name]; {
			case isKnown && first.binding != b:
				return d.errorf("%s means something else at %s, and one script needs both; rename one, or import it in both", name, first.by.place)
			case isKnown:
				continue
			case s.commonJS && !b.isGlobal() && slices.Contains(commonJSNames, name):
				return d.errorf("CommonJS has a %s of its own; rename this one", name)
			case b.module != "":
				s.fromNode = append(s.fromNode, b)
			case elsewhere[b.declaration] != nil:
				s.taken = append(s.taken, b)
			}
			meanings[name] = use{b, d}
		}
	}
	return nil
}
