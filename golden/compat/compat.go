// Package compat holds the files that the release, commit a9b3781, wrote, and the
// tests that the present code opens, upgrades and removes them. It is for tests
// only. testdata/make-release.sh makes the archive, and shows what is in the state.
package compat

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	_ "embed" // for the archive
	"errors"
	"io"
	"os"
	"path/filepath"
)

//go:embed testdata/release.tar.gz
var archive []byte

// Unpack writes the release's files into dir:
//
//	project/                after `init --host all --force` and some work on every surface
//	home/                   after `install`
//	original/               the user's own files in project/ and home/, as they were before
//	opencode-messages.json  the messages of the bounded session
//	templates/              the release's templates, with js/
//
// Absolute paths in the files lead into dir. They are not escaped, so dir must
// hold nothing that JSON or a shell's double quotes would escape. Every file is
// dated now, so that none is swept for its age.
func Unpack(dir string) error {
	dir, err := filepath.Abs(dir)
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
