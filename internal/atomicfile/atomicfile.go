// Package atomicfile replaces a file in one step, through a symlink and with its mode.
package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
)

// TempName is a new name beside file.
func TempName(file string) string {
	return fmt.Sprintf("%s.tmp.%d.%s", file, os.Getpid(), strconv.FormatUint(rand.Uint64(), 36))
}

// Target is the file that a write to file reaches, which need not exist.
func Target(file string) string {
	for range 40 {
		link, err := os.Readlink(file)
		if err != nil {
			break
		}
		if dir, err := filepath.EvalSymlinks(filepath.Dir(file)); err == nil && !filepath.IsAbs(link) {
			link = filepath.Join(dir, link)
		}
		file = link
	}
	return file
}

// Write replaces file, or creates it with mode. With confirm, the data reaches the
// disk first, and confirm may call the write off at the last moment.
func Write(file string, data []byte, mode fs.FileMode, confirm func() error) error {
	target := Target(file)
	old, statErr := os.Stat(target)
	if statErr == nil {
		mode = old.Mode().Perm()
	}
	temp, err := os.OpenFile(TempName(target), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = temp.Write(data)
	if err == nil && statErr == nil {
		err = temp.Chmod(mode) // The umask must not narrow what the user chose.
	}
	if err == nil && confirm != nil {
		err = temp.Sync()
	}
	err = errors.Join(err, temp.Close())
	if err == nil && confirm != nil {
		err = confirm()
	}
	if err == nil {
		err = os.Rename(temp.Name(), target)
	}
	if err != nil {
		_ = os.Remove(temp.Name())
	}
	return err
}
