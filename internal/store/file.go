package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/internal/ojson"
)

const nextSuffix = ".next"

// Envelope is the content of a state file.
func Envelope(state *ojson.Object) []byte {
	return ojson.Pretty(ojson.NewObject("version", 1.0, "state", state))
}

// Unwrap reads a state file: one of version 1 or 0, one with no version, or a bare state. A number that
// was typed in with more digits than a double holds becomes a string, so that no digit changes, and is listed.
func Unwrap(text []byte) (state *ojson.Object, quoted []string, err error) {
	file, quoted, err := ojson.ParseObjectQuotingInexact(text)
	state = ojson.As[*ojson.Object](file, "state")
	version, hasVersion := file.Lookup("version")
	switch {
	case err != nil:
		return nil, nil, err
	case !hasVersion && (state == nil || file.Len() > 1):
		return file, quoted, nil
	case hasVersion && version != 0.0 && version != 1.0:
		return nil, nil, fmt.Errorf("its version is %s, and this release reads 1", ojson.Compact(version))
	case state == nil:
		return nil, nil, errors.New("its state is not an object")
	}
	return state, quoted, nil
}

// file is a state file that people open: that of main, or one that a program chose.
type file struct {
	disk.Folder
	name string
}

func (f file) path() string { return f.Path(f.name) }

// hasNext is true while a write is under way, and after one that was stopped.
func (f file) hasNext() bool {
	f, _ = f.follow()
	_, err := f.Stat(f.name + nextSuffix)
	return err == nil
}

// follow leads to the state behind a link. This is the only file of ours that may be a link, and only to a state.
func (f file) follow() (file, error) {
	info, err := f.Stat(f.name)
	if err == nil && info.IsDir() {
		return f, fmt.Errorf("%s is a folder, not a state file; move it away", f.path())
	} else if err != nil || info.Mode()&fs.ModeSymlink == 0 {
		return f, unlessMissing(err)
	}
	target, err := filepath.EvalSymlinks(f.path())
	if err != nil || !disk.IsStateFile(target) {
		target, _ = os.Readlink(f.path())
		return f, fmt.Errorf("%s is a link to %s, which is not a state; repair that file, or delete the link (nothing was changed)", f.path(), target)
	}
	f.Folder, f.name = disk.Of(target)
	return f, nil
}

// heldFile is a state file whose lock a write holds.
type heldFile struct {
	file
	options disk.Options
	unlock  func()
	// next is what the write puts there, or nil.
	next *ojson.Object
}

// readFile returns a state file's content, or nil if there is none. filed is the state that was last put there.
// A write takes the file's lock first, since a linked one may be shared with another project.
func (s Store) readFile(link file, filed *ojson.Object) ([]byte, error) {
	f, err := link.follow()
	if err != nil {
		return nil, err
	}
	if s.tx != nil && s.tx.file == nil {
		held := heldFile{file: f, options: disk.Options{Mode: s.Own.Mode()}}
		if info, err := f.Stat(f.name); err == nil && f != link {
			held.options.Mode = info.Mode().Perm()
		}
		if held.options.Lock, held.unlock, err = f.Acquire(f.name); err != nil {
			return nil, err
		}
		s.tx.file = &held
	}
	if s.tx != nil && s.tx.file.next != nil {
		return Envelope(s.tx.file.next), nil
	}
	if text, err := f.Read(f.name + nextSuffix); err == nil {
		if next, _, err := Unwrap(text); err == nil && filed != nil && ojson.Equal(next, filed) {
			if s.tx == nil {
				return text, nil
			}
			return text, f.Rename(f.name+nextSuffix, f.name) // Its writer died after it had committed.
		}
		if s.tx != nil {
			_ = f.Remove(f.name + nextSuffix) // Its writer died before then.
		}
	}
	text, err := f.Read(f.name)
	return text, unlessMissing(err)
}

// around fills the next file before commit, so that a full disk stops the write, and renames it afterwards.
func (f *heldFile) around(commit func() error) error {
	if f == nil || f.next == nil {
		return commit()
	}
	if err := f.Write(f.name+nextSuffix, Envelope(f.next), f.options); err != nil {
		return err
	}
	err := commit()
	switch {
	case f.options.Lock.Confirm() != nil: // The next file may be another writer's by now.
	case err != nil:
		_ = f.Remove(f.name + nextSuffix)
	default:
		_ = f.Rename(f.name+nextSuffix, f.name) // The write has happened, and readers know this file too.
	}
	return err
}

func (f *heldFile) release() {
	if f != nil {
		f.unlock()
	}
}
