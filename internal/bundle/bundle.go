// Package bundle joins the JavaScript parts under js/, which are ES modules, into
// scripts. A script gets only the declarations that its entries reach, with their
// comments and without their type annotations. No declaration is renamed, and
// what cannot be joined safely is refused, with its file and line.
//
// Start at [New]. [Bundler.CommonJS] and [Bundler.Module] make one self-contained
// script, and [Bundler.Split] files that several scripts share.
package bundle

import (
	"io/fs"
	"sync"
)

// Bundler reads each part once. It is safe for concurrent use.
type Bundler struct {
	source fs.FS
	// parts holds a func() (*part, error) for each file.
	parts sync.Map
}

// New returns a Bundler of the parts under js/ in source. Its entries have the form "part.js:name".
func New(source fs.FS) *Bundler { return &Bundler{source: source} }

// CommonJS returns the code that the entries need, which requires Node's modules.
// It begins with "use strict", which holds only if no code is put before it.
func (b *Bundler) CommonJS(entries ...string) (string, error) { return b.bundle(entries, true) }

// Module returns the code that the entries need, which imports Node's modules.
func (b *Bundler) Module(entries ...string) (string, error) { return b.bundle(entries, false) }

// Preload parses every part, so that a caller can have that done while it does something else.
func (b *Bundler) Preload() {
	_ = fs.WalkDir(b.source, "js", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			_, _ = b.load(file) // Whoever needs the part gets its error.
		}
		return err
	})
}

// Loaded reports whether "js/"+part has been read so far.
func (b *Bundler) Loaded(part string) bool {
	_, known := b.parts.Load("js/" + part)
	return known
}

func (b *Bundler) bundle(entries []string, commonJS bool) (string, error) {
	s, err := b.link(entries, commonJS, nil)
	if err != nil {
		return "", err
	}
	return s.text(""), nil
}

func (b *Bundler) load(file string) (*part, error) {
	load, known := b.parts.Load(file)
	if !known {
		load, _ = b.parts.LoadOrStore(file, sync.OnceValues(func() (*part, error) {
			source, err := fs.ReadFile(b.source, file)
			if err != nil {
				b.parts.Delete(file)
				return nil, err
			}
			return parsePart(file, string(source))
		}))
	}
	return load.(func() (*part, error))()
}
