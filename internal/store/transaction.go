package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/place"
)

const (
	lockName   = "store"
	pendingDir = "pending"
	version    = 2
)

// ErrReadOnly is in the error of a store that this process may not write.
var ErrReadOnly = errors.New("cannot be written")

type transaction struct {
	lock  disk.Lock
	files map[string][]byte
	// file is nil until the write has read the state file, whose lock it then holds.
	file *heldFile
	// removed are the files and folders that go once the write has happened, in this order.
	removed []string
}

// Change runs work under the store's lock. What work puts is written all together, or if it fails not at all.
// Its Store reads what has been put so far.
func (s Store) Change(work func(Store) error) error {
	if s.tx != nil {
		return work(s)
	}
	if err := s.prepare(); err != nil {
		return s.explain(err)
	}
	return s.explain(s.WithLock(lockName, func(lock disk.Lock) error {
		s.tx = &transaction{lock: lock, files: map[string][]byte{}}
		if err := s.settle(); err != nil {
			return err
		}
		defer func() { s.tx.file.release() }()
		if err := work(s); err != nil {
			return err
		}
		if err := s.tx.file.around(s.commit); err != nil {
			return err
		}
		for _, name := range s.tx.removed {
			if err := s.RemoveAll(name); err != nil {
				return err
			}
		}
		return nil
	}))
}

// prepare keeps a store that lies in the checkout out of git's sight.
func (s Store) prepare() error {
	if s.IsInGit() {
		return nil
	}
	return s.Own.Prepare()
}

func (s Store) explain(err error) error {
	failure, ok := errors.AsType[*fs.PathError](err)
	switch {
	case errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG):
		return fmt.Errorf("%w; free some space, and try again (nothing was changed)", err)
	case ok && (errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)):
		return fmt.Errorf("the store %s %w (%s: %w); run this outside any sandbox, as a user who may write there (nothing was changed)", s.Dir, ErrReadOnly, failure.Path, failure.Err)
	}
	return err
}

func (s Store) commit() error {
	var files []disk.File
	for _, name := range slices.Sorted(maps.Keys(s.tx.files)) {
		isDurable := path.Base(name) == headName || path.Base(name) == recordName || path.Dir(name) == "names"
		if len(s.tx.files) == 1 {
			return s.Write(name, s.tx.files[name], disk.Options{Durable: isDurable, Lock: s.tx.lock})
		}
		// A file that could not be moved to its place would hold up every later write.
		if info, err := s.Stat(name); err == nil && info.IsDir() {
			return fmt.Errorf("%s is a folder, where a file belongs; move it away (nothing was changed)", s.Path(name))
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		files = append(files, disk.File{Name: strings.ReplaceAll(name, "/", "+"), Content: s.tx.files[name], Durable: isDurable})
	}
	if files == nil {
		return nil
	}
	if err := s.WriteFolder(pendingDir, files, s.tx.lock); err != nil {
		return err
	}
	_ = s.settle() // The write has happened, and the next holder of the lock does what is left.
	return nil
}

// settle moves the files of a write that has happened to their places.
func (s Store) settle() error {
	if _, err := s.Stat(pendingDir); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	names, err := s.Folder.Names(pendingDir + "/")
	if err != nil {
		return err
	}
	for _, name := range names {
		s.tx.lock.Renew()
		if err := s.Rename(pendingDir+"/"+name, strings.ReplaceAll(name, "+", "/")); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return s.Remove(pendingDir)
}

// Read returns a file as the last write left it.
func (s Store) Read(name string) ([]byte, error) {
	if s.tx == nil {
		if content, err := s.Folder.Read(pendingDir + "/" + strings.ReplaceAll(name, "/", "+")); err == nil {
			return content, nil
		}
	} else if content, ok := s.tx.files[name]; ok {
		return content, nil
	}
	return s.Folder.Read(name)
}

// Names lists dir, which ends in a slash, as the last write left it.
func (s Store) Names(dir string) ([]string, error) {
	coming, _ := s.Folder.Names(pendingDir + "/")
	if s.tx != nil {
		coming = slices.Collect(maps.Keys(s.tx.files))
	}
	names, err := s.Folder.Names(dir)
	for _, name := range coming {
		if rest, ok := strings.CutPrefix(strings.ReplaceAll(name, "+", "/"), dir); ok {
			first, _, _ := strings.Cut(rest, "/")
			names = append(names, first)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

// stems lists the JSON files in dir, without their endings.
func (s Store) stems(dir string) (stems []string, err error) {
	names, err := s.Names(dir)
	for _, name := range names {
		if stem, ok := strings.CutSuffix(name, ".json"); ok {
			stems = append(stems, stem)
		}
	}
	return stems, err
}

// PutBytes adds a file to the write. It is for use inside [Store.Change].
func (s Store) PutBytes(name string, content []byte) {
	s.tx.lock.Renew()
	s.tx.files[name] = content
}

// Put is [Store.PutBytes] for one of our records, which always marshal.
func (s Store) Put(name string, value any) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	s.PutBytes(name, text.Bytes())
}

// PutMembers is [Store.Put] for a record that has no struct. It gets the present version unless it has one.
func (s Store) PutMembers(name string, members *ojson.Object) {
	file := ojson.NewObject("version", float64(version))
	for key, value := range members.All() {
		file.Set(key, value)
	}
	s.PutBytes(name, []byte(ojson.Compact(file)+"\n"))
}

// DamageError is the error of a record that is there but cannot be used. Such a file is never overwritten.
type DamageError struct {
	Path  string
	Cause error
	// WayOut says what a person can do, other than repair the file.
	WayOut string
}

func (e *DamageError) Error() string {
	return fmt.Sprintf("%s cannot be read (%v), so it is left as it is; repair it, or %s", e.Path, e.Cause, e.WayOut)
}

// record is a file that can tell whether it has the members that it needs.
type record interface{ isWhole() bool }

// get reads a record. The error is fs.ErrNotExist if there is none.
func (s Store) get(name string, into record, wayOut string) error {
	text, err := s.Read(name)
	if err != nil {
		return err
	}
	text = bytes.TrimPrefix(text, []byte(place.BOM))
	var file struct{ Version int }
	if err = json.Unmarshal(text, &file); err == nil && file.Version > version {
		err = errors.New("a newer skillstate wrote it")
	} else if err == nil {
		err = json.Unmarshal(text, into)
	}
	if _, isWrong := errors.AsType[*json.UnmarshalTypeError](err); isWrong || (err == nil && !into.isWhole()) {
		err = errors.New("a member is missing, or of the wrong kind")
	}
	if err != nil {
		return &DamageError{s.Path(name), err, wayOut}
	}
	return nil
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// IsDamage reports whether err holds a [DamageError].
func IsDamage(err error) bool {
	_, ok := errors.AsType[*DamageError](err)
	return ok
}

// Purge deletes the store.
func (s Store) Purge() error {
	err := s.Change(func(s Store) error {
		names, err := s.Names("")
		s.tx.removed = slices.DeleteFunc(names, func(name string) bool { return name == lockName+".lock" })
		return err
	})
	s.RemoveIfEmpty()
	disk.Folder{Dir: filepath.Dir(s.Dir)}.RemoveIfEmpty()
	return err
}

// CheckWritable fails if this process may not write the store. It changes nothing that lasts.
func (s Store) CheckWritable() error {
	dir := s.Dir
	for !exists(dir) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	probe, err := os.CreateTemp(dir, lockName+".tmp.0.0000")
	if err != nil {
		return err
	}
	return errors.Join(probe.Close(), unlessMissing(os.Remove(probe.Name())))
}
