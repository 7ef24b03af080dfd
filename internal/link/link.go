// Package link joins the JavaScript parts under js/, which are ES modules, into
// scripts. A script gets only the declarations that its entries reach, with their
// comments and without their type annotations. Nothing is renamed, and what cannot
// be joined safely is refused, with its file and line.
//
// Start at [New]. [Linker.CommonJS] and [Linker.Module] make one self-contained
// script, and [Linker.Split] files that several scripts share.
package link

import "io/fs"

// Linker reads each part once.
type Linker struct {
	source fs.FS
	parts  map[string]*part
}

// New returns a Linker of the parts under js/ in source. Its entries have the form "part.js:name".
func New(source fs.FS) *Linker { return &Linker{source, map[string]*part{}} }

// CommonJS returns the code that the entries need, which requires Node's modules.
// It begins with "use strict", which holds only if no code is put before it.
func (l *Linker) CommonJS(entries ...string) (string, error) { return l.code(entries, true) }

// Module returns the code that the entries need, which imports Node's modules.
func (l *Linker) Module(entries ...string) (string, error) { return l.code(entries, false) }

func (l *Linker) code(entries []string, commonJS bool) (string, error) {
	s, err := l.link(entries, commonJS, nil)
	if err != nil {
		return "", err
	}
	return s.code(""), nil
}
