package disk

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// BeforeChange runs before each change to the disk. Tests set it, to stop a command there.
var BeforeChange = func() {}

// TempSuffix is the pattern of what a temporary file's name adds to another's.
const TempSuffix = `\.tmp\.\d+\.[0-9a-z]{8,13}`

func tempName(name string) string {
	return fmt.Sprintf("%s.tmp.%d.%s", name, os.Getpid(), strconv.FormatUint(rand.Uint64()|1<<63, 36))
}

// Options adjusts a write.
type Options struct {
	// Mode is the file's exact mode. The default is the state folder's, and in a
	// folder of the user's what the umask leaves.
	Mode fs.FileMode
	// Durable has the content reach the disk before the rename.
	Durable bool
	// New makes the write fail with fs.ErrExist if there is such a file.
	New bool
	// Lock is the lock that the write depends on.
	Lock Lock
}

// Write replaces a file in one step. Under a lock, the temporary file is named for
// the locked one, and is there before the lock is checked. Whoever takes the lock
// next deletes it, so a holder that stalls has nothing left to rename.
func (f Folder) Write(name string, content []byte, o Options) error {
	if o.Mode == 0 && f.stateFile != "" {
		o.Mode = f.Mode()
	}
	return f.enter(name, func(root *os.Root) error {
		err := f.makeDirs(root, path.Dir(name))
		for tries := 0; err == nil; tries++ {
			// A waiter may sweep the temporary file away without taking the lock.
			if err = replace(root, name, content, o); !errors.Is(err, fs.ErrNotExist) || o.Lock.Confirm == nil || tries == 5 {
				break
			}
			err = o.Lock.Confirm()
		}
		return err
	})
}

func replace(root *os.Root, name string, content []byte, o Options) error {
	temp := tempName(cmp.Or(o.Lock.Name, name))
	err := create(root, temp, content, o)
	if err == nil && o.Lock.Confirm != nil {
		err = o.Lock.Confirm()
	}
	if err == nil && o.New {
		BeforeChange()
		if linkErr := root.Link(temp, name); errors.Is(linkErr, fs.ErrExist) { // Some file systems have no links.
			err = linkErr
		}
	}
	if err == nil {
		err = retryWhileBusy(func() error { return root.Rename(temp, name) })
	}
	if err != nil || o.New { // Renaming a file onto its own hard link leaves both.
		_ = remove(root, temp)
	}
	return err
}

func create(root *os.Root, name string, content []byte, o Options) error {
	BeforeChange()
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, cmp.Or(o.Mode, 0o666))
	if err != nil {
		return err
	}
	if _, err = file.Write(content); err == nil && o.Mode != 0 {
		_ = file.Chmod(o.Mode) // The umask must not narrow what the user chose. Some file systems have no modes.
	}
	if err == nil && o.Durable {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

func (f Folder) makeDirs(root *os.Root, dir string) error {
	if dir == "." {
		return nil
	}
	if _, err := root.Lstat(dir); err == nil {
		return nil
	}
	if err := f.makeDirs(root, path.Dir(dir)); err != nil {
		return err
	}
	BeforeChange()
	if err := root.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if info, err := root.Lstat(dir); err == nil && f.Mode() != Private {
		_ = root.Chmod(dir, info.Mode()&fs.ModeSetgid|f.Mode()|f.Mode()&0o444>>2)
	}
	return nil
}

// retryWhileBusy is for Windows, where a rename or a delete fails while a virus
// scanner or a reader has the file open.
func retryWhileBusy(change func() error) error {
	const sharingViolation = syscall.Errno(32)
	BeforeChange()
	for wait := 5 * time.Millisecond; ; wait *= 2 {
		err := change()
		busy := errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EBUSY) || (runtime.GOOS == "windows" && errors.Is(err, sharingViolation))
		if !busy || wait > 500*time.Millisecond {
			return err
		}
		time.Sleep(wait)
	}
}

func remove(root *os.Root, name string) error {
	return unlessMissing(retryWhileBusy(func() error { return root.Remove(name) }))
}

// Remove deletes a file, a link or an empty folder, if it is there.
func (f Folder) Remove(name string) error {
	return unlessMissing(f.enter(name, func(root *os.Root) error { return remove(root, name) }))
}

// RemoveAll deletes name and all that is in it, and follows no link.
func (f Folder) RemoveAll(name string) error {
	return unlessMissing(f.enter(name, func(root *os.Root) error {
		return retryWhileBusy(func() error { return root.RemoveAll(name) })
	}))
}

// Rename moves a file or a folder, and makes the folders on the way to its new name.
func (f Folder) Rename(from, to string) error {
	return f.enter(to, func(root *os.Root) error {
		if err := f.makeDirs(root, path.Dir(to)); err != nil {
			return err
		}
		return retryWhileBusy(func() error { return root.Rename(from, to) })
	})
}

// File is one file of [Folder.WriteFolder].
type File struct {
	Name    string
	Content []byte
	Durable bool
}

// WriteFolder makes the folder name with all of these files, or with none. It is [Folder.Write] for a folder.
func (f Folder) WriteFolder(name string, files []File, lock Lock) error {
	temp := tempName(lock.Name)
	err := f.enter(name, func(root *os.Root) error {
		if err := f.makeDirs(root, temp); err != nil {
			return err
		}
		for _, file := range files {
			lock.Renew()
			if err := create(root, temp+"/"+file.Name, file.Content, Options{Mode: f.Mode(), Durable: file.Durable}); err != nil {
				return cmp.Or(lock.Confirm(), err)
			}
		}
		if err := lock.Confirm(); err != nil {
			return err
		}
		if err := retryWhileBusy(func() error { return root.Rename(temp, name) }); err != nil {
			return cmp.Or(lock.Confirm(), err)
		}
		return nil
	})
	if err != nil {
		_ = f.RemoveAll(temp)
	}
	return err
}

// Sweep deletes what the writers of name left beside it. The caller holds their
// lock, for one of them may only be stalled, and about to rename.
func (f Folder) Sweep(name string) error {
	dir, base := path.Split(name)
	names, err := f.Names(dir)
	for _, other := range names {
		rest, ok := strings.CutPrefix(other, base)
		if !ok || rest == "" || rest == ".lock" || !regexp.MustCompile(`^(?:\.lock(?:\.break)*)?(?:`+TempSuffix+`)?$`).MatchString(rest) {
			continue
		}
		if info, statErr := f.Stat(name + rest); statErr == nil && info.Mode().IsRegular() {
			err = errors.Join(err, f.Remove(name+rest))
		} else if statErr == nil && info.IsDir() && strings.HasPrefix(rest, ".tmp.") {
			// It is renamed first, or its stalled writer could commit it half emptied.
			doomed := tempName(name)
			err = errors.Join(err, unlessMissing(f.Rename(name+rest, doomed)), f.RemoveAll(doomed))
		}
	}
	return err
}

// Prune removes the empty folders that we make in a state folder.
func (f Folder) Prune() {
	ours := regexp.MustCompile(topNames)
	var dirs []string
	_ = f.Walk(func(name string, entry fs.DirEntry) {
		if first, _, _ := strings.Cut(name, "/"); entry.IsDir() && ours.MatchString(first) {
			dirs = append(dirs, name)
		}
	})
	for _, inner := range slices.Backward(dirs) {
		if names, _ := f.Names(inner + "/"); len(names) == 0 {
			_ = f.Remove(inner)
		}
	}
}

// RemoveIfEmpty removes the folder itself, unless it holds something or is a link.
func (f Folder) RemoveIfEmpty() {
	if info, err := os.Lstat(f.Dir); err == nil && info.IsDir() && !IsLink(f.Dir) {
		BeforeChange()
		_ = os.Remove(f.Dir)
	}
}
