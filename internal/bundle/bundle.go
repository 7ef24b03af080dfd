// Package bundle joins the JavaScript parts under js/, which are ES modules, into
// scripts. A script gets only the declarations that its entries reach, with their
// comments and without their type annotations. No declaration is renamed, and
// what cannot be joined safely is refused, with its file and line.
//
// Start at [New]. [Bundler.CommonJS] and [Bundler.Module] make one self-contained
// script, and [Bundler.Split] files that several scripts share.
package bundle

import (
	"bytes"
	"io"
	"io/fs"
	"strings"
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

// Output is a file that is being written, into which code goes without a copy on the way.
type Output struct {
	bytes.Buffer
	// Rest is about how many bytes will follow the code, so that they too fit without a copy.
	Rest int
}

// WriteCommonJS adds to out what [Bundler.CommonJS] returns.
func (b *Bundler) WriteCommonJS(out *Output, entries ...string) error {
	return b.write(out, entries, true)
}

// WriteModule adds to out what [Bundler.Module] returns.
func (b *Bundler) WriteModule(out *Output, entries ...string) error {
	return b.write(out, entries, false)
}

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
	var out Output
	err := b.write(&out, entries, commonJS)
	return out.String(), err
}

func (b *Bundler) write(out *Output, entries []string, commonJS bool) error {
	s, err := b.link(entries, commonJS, nil)
	if err == nil {
		s.write(&out.Buffer, "", out.Rest)
	}
	return err
}

func (b *Bundler) load(file string) (*part, error) {
	load, known := b.parts.Load(file)
	if !known {
		load, _ = b.parts.LoadOrStore(file, sync.OnceValues(func() (*part, error) {
			source, err := readText(b.source, file)
			if err != nil {
				b.parts.Delete(file)
				return nil, err
			}
			return parsePart(file, source)
		}))
	}
	return load.(func() (*part, error))()
}

// readText is fs.ReadFile without the second copy that making a string would take.
func readText(source fs.FS, name string) (string, error) {
	file, err := source.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	var text strings.Builder
	if info, err := file.Stat(); err == nil {
		text.Grow(int(info.Size()))
	}
	buffer := scratch.Get().(*[]byte)
	defer scratch.Put(buffer)
	_, err = io.CopyBuffer(&text, file, (*buffer)[:cap(*buffer)])
	return text.String(), err
}
