// Package compat holds the files that each release wrote, and the tests that the
// present code opens, upgrades and removes them. It is for tests only. In testdata,
// freeze.sh makes an archive, and the release's own script shows what is in it.
package compat

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"embed"
	"errors"
	"io"
	"os"
	"path/filepath"
)

//go:embed testdata/*.tar.gz
var archives embed.FS

// Release is the commit of a release. Each one's files have:
//
//	project/                after `init --host all` and some work on every surface
//	home/                   after `install`
//	opencode-messages.json  the messages of the bounded session
type Release string

const (
	// BeforeTasks also has original/, the user's own files in project/ and home/ as they
	// were before, and templates/, the release's.
	BeforeTasks Release = "a9b3781"
	// WithTasks also has the exports fix-css.json and review-2.json, pack/, and
	// elsewhere/, a repository in which that pack has been used.
	WithTasks Release = "53f0db6"
)

// Unpack writes the release's files into dir.
//
// Absolute paths in the files lead into dir. They are not escaped, so dir must
// hold nothing that JSON or a shell's double quotes would escape. Every file is
// dated now, so that none is swept for its age.
func (r Release) Unpack(dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	archive, err := archives.ReadFile("testdata/" + string(r) + ".tar.gz")
	if err != nil {
		return err
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return err
	}
	for entries := tar.NewReader(unzipped); ; {
		entry, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := unpackEntry(dir, entry, entries); err != nil {
			return err
		}
	}
}

func unpackEntry(dir string, entry *tar.Header, body io.Reader) error {
	path, info := filepath.Join(dir, entry.Name), entry.FileInfo()
	if info.IsDir() {
		return os.MkdirAll(path, info.Mode().Perm())
	}
	content, err := io.ReadAll(body)
	if err != nil {
		return err
	}
	content = bytes.ReplaceAll(content, []byte("@ROOT@"), []byte(filepath.ToSlash(dir)))
	return os.WriteFile(path, content, info.Mode().Perm())
}
