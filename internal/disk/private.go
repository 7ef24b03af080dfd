package disk

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillstate/skillstate/internal/place"
)

// Private is the mode of a file that is for its owner alone.
const Private fs.FileMode = 0o600

// IgnoreName is the file with which a state folder keeps itself out of git.
const IgnoreName = ".gitignore"

// Prettier reads no ignore file but the root's, so a state folder has a config that keeps it out.
const (
	PrettierName  = ".prettierrc"
	PrettierRules = "requirePragma: true\nparser: yaml\n"
)

// Mode is the mode for a state folder's files: private, unless its state file is group-writable.
func (f Folder) Mode() fs.FileMode {
	if info, err := os.Stat(f.stateFile); err == nil && info.Mode().IsRegular() && info.Mode()&0o020 != 0 {
		return info.Mode() & 0o660
	}
	return Private
}

// MakeLike makes a store that is as open to the group as another folder is, and gives it the file that says so.
func (f Folder) MakeLike(other Folder, content []byte) error {
	mode := other.Mode()
	if err := f.Make(); err != nil || mode == Private {
		return err
	}
	if info, err := os.Stat(f.Dir); err == nil {
		_ = os.Chmod(f.Dir, info.Mode()&fs.ModeSetgid|mode|mode&0o444>>2) // Some file systems have no modes.
	}
	if err := f.Write(filepath.Base(f.stateFile), content, Options{Mode: mode, New: true}); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// isNamedOurs is false for a folder that a program chose, which may be the user's too.
func (f Folder) isNamedOurs() bool {
	return filepath.Base(f.Dir) == DirName || filepath.Base(filepath.Dir(f.Dir)) == DirName
}

// IgnoreRules returns what the folder's ignore file should hold. The rules that
// it has stay, after ours, so that they can make exceptions.
func (f Folder) IgnoreRules(present []byte) []byte {
	rest := bytes.TrimLeft(bytes.ReplaceAll(present, []byte{0}, nil), place.BOM+" \t\r\n")
	lines := strings.Split(strings.ReplaceAll(strings.TrimPrefix(string(present), place.BOM), "\r\n", "\n"), "\n")
	if slices.Contains(lines, "*") || (len(rest) > 0 && !f.isNamedOurs()) {
		return present
	}
	return append([]byte("*\n"), rest...)
}

// Make makes a state folder, and closes it to others, and to the group unless its state is shared.
// That also hides what earlier releases left readable.
func (f Folder) Make() error {
	if err := f.Check(); err != nil {
		return err
	}
	info, err := os.Stat(f.Dir)
	if err != nil {
		if err := os.MkdirAll(filepath.Dir(f.Dir), 0o777); err != nil {
			return err
		}
		BeforeChange()
		return os.MkdirAll(f.Dir, 0o700)
	}
	closed := fs.FileMode(0o007)
	if f.Mode() == Private {
		closed = 0o077
	}
	if f.isNamedOurs() && info.Mode()&closed != 0 {
		_ = os.Chmod(f.Dir, info.Mode()&^closed) // It may be someone else's, or on a file system with no modes.
	}
	return nil
}

// Prepare makes a state folder ready for a write: made, and out of git's sight.
func (f Folder) Prepare() error {
	if err := f.Make(); err != nil || f.isStore {
		return err
	}
	present, err := f.Read(IgnoreName)
	if rules := f.IgnoreRules(present); unlessMissing(err) == nil && !bytes.Equal(rules, present) {
		if err := f.Write(IgnoreName, rules, Options{}); err != nil || !f.isNamedOurs() {
			return err
		}
		return f.Write(PrettierName, []byte(PrettierRules), Options{})
	}
	return unlessMissing(err)
}
