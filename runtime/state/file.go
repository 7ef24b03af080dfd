package state

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/skillstate/skillstate/internal/migrate"

	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/plain"
)

// stateFile is where a state lies.
type stateFile struct {
	disk.Folder
	name string
}

// follow leads to the state behind a link. Its file is the only one in a state
// folder that may be a link, and only to a state.
func (f stateFile) follow() (stateFile, error) {
	info, err := f.Stat(f.name)
	if err == nil && info.IsDir() {
		return f, fmt.Errorf("%s is a folder, not a state file; move it away", f.Path(f.name))
	} else if errors.Is(err, fs.ErrNotExist) || (err == nil && info.Mode()&fs.ModeSymlink == 0) {
		return f, nil
	} else if err != nil {
		return f, err
	}
	target, err := filepath.EvalSymlinks(f.Path(f.name))
	if err != nil || !disk.IsStateFile(target) {
		target, _ = os.Readlink(f.Path(f.name))
		return f, fmt.Errorf("%s is a link to %s, which is not a state; repair that file, or delete the link and run `skillstate state rollback` (nothing was changed)", f.Path(f.name), target)
	}
	f.Folder, f.name = disk.Of(target)
	return f, nil
}

// content is nil if there is no file.
func (f stateFile) content() ([]byte, error) {
	f, err := f.follow()
	if err != nil {
		return nil, err
	}
	text, err := f.Read(f.name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return text, err
}

// held is a state whose lock is held.
type held struct {
	// records is the lock for writes to the store's other files.
	records    disk.Lock
	writeState func(content []byte) error
}

func (s *Store) locked(action func(held) error) error {
	target, err := s.file.follow()
	if err != nil {
		return err
	}
	outside := s.file.Folder != s.records
	if outside {
		if err := s.records.Prepare(); err != nil {
			return err
		}
	}
	return s.file.WithLock(s.file.name, func(lock disk.Lock) error {
		records := lock
		if outside {
			records.Name = FileName
			if err := s.records.Sweep(FileName); err != nil {
				return err
			}
		}
		run := func(mode fs.FileMode, own disk.Lock) error {
			return action(held{records, func(content []byte) error {
				return target.Write(target.name, content, disk.Options{Mode: mode, Durable: true, Lock: own})
			}})
		}
		if target == s.file {
			return run(s.records.Mode(), lock)
		}
		info, err := os.Stat(s.Path())
		if err != nil {
			return err
		}
		// A linked state may be shared with another project, so it is locked where it lies too.
		return target.WithLock(target.name, func(own disk.Lock) error {
			return run(info.Mode().Perm(), disk.Lock{Name: own.Name, Confirm: func() error { return errors.Join(lock.Confirm(), own.Confirm()) }})
		})
	})
}

// Envelope returns the content of a state file that holds state.
func Envelope(state []byte) ([]byte, error) {
	value, err := ojson.ParseObject(state)
	return envelope(value), err
}

func envelope(state *ojson.Object) []byte {
	return ojson.Pretty(ojson.NewObject("version", 1.0, "state", state))
}

// unwrapEnvelope reads a number that was typed in with more digits than a double
// holds as a string, so that no digit changes, and lists those numbers.
func unwrapEnvelope(text []byte) (state *ojson.Object, quoted []string, err error) {
	saved, quoted, err := ojson.ParseObjectQuotingInexact(text)
	if err != nil {
		return nil, nil, err
	}
	saved = migrate.Envelope(saved)
	if version := saved.Get("version"); version != 1.0 {
		return nil, nil, fmt.Errorf("its version is %s, and this release reads 1", ojson.Compact(version))
	}
	if state = ojson.As[*ojson.Object](saved, "state"); state == nil {
		return nil, nil, errors.New("its state is not an object")
	}
	return state, quoted, nil
}

// refuseToQuote fails if a number of file that was read as a string would be saved
// as one, unless the patch asks for that.
func refuseToQuote(file string, quoted []string, state, patch *ojson.Object) error {
	for _, digits := range quoted {
		if path := pathToText(state, digits); path != nil && pathToText(patch, digits) == nil {
			return fmt.Errorf("%s: %s is %s, which a number cannot keep exactly; make it a string or remove it, by a patch or in the file (nothing was changed)",
				file, plain.Shorten(path.String(), 500), plain.Shorten(digits, 500))
		}
	}
	return nil
}

func pathToText(root *ojson.Object, text string) (found ojson.Path) {
	ojson.Walk(root, nil, func(value any, path ojson.Path) bool {
		if found == nil && value == text {
			found = path.With()
		}
		return found == nil
	})
	return found
}
