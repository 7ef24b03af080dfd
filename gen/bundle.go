package gen

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
)

// bundler inlines the JavaScript parts under js/. They are ES modules in a plain
// style: a blank line between top-level declarations, default imports from Node
// and named imports from each other. A script gets only the declarations that it
// reaches, with their comments, in the order of their files.
type bundler struct {
	source fs.FS
	// parts holds a func() (*part, error) for each file, which reads it once.
	parts sync.Map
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
	var pieces []string
	for _, name := range slices.Sorted(maps.Keys(modules)) {
		if commonJS {
			pieces = append(pieces, fmt.Sprintf("const %s = require(%q);\n", name, modules[name]))
		} else {
			pieces = append(pieces, fmt.Sprintf("import %s from %q;\n", name, modules[name]))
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
			pieces = append(pieces, heading, "\n", d.text, "\n")
			heading = ""
		}
	}
	return strings.TrimSpace(strings.Join(pieces, "")), nil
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
	for _, word := range d.uses {
		if err := b.reach(p.origins[word], word, reached, modules); err != nil {
			return err
		}
	}
	return nil
}

// inOrder lists the parts under files, each after those that it imports.
func (b *bundler) inOrder(files []string, seen map[string]bool) []*part {
	var ordered []*part
	for _, file := range files {
		if seen[file] {
			continue
		}
		if p, err := b.load(file); err == nil {
			seen[file] = true
			ordered = append(append(ordered, b.inOrder(p.dependencies, seen)...), p)
		}
	}
	return ordered
}

func (b *bundler) load(file string) (*part, error) {
	load, known := b.parts.Load(file)
	if !known {
		load, _ = b.parts.LoadOrStore(file, sync.OnceValues(func() (*part, error) { return readPart(b.source, file) }))
	}
	return load.(func() (*part, error))()
}
