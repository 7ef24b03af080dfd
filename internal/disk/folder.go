// Package disk is the one way into a state folder, and writes every file that
// must be replaced in one step. templates/js/folder is its twin, and docs/reference/storage.md
// has the rules that they share.
//
// A clone can hold any link. So a [Folder] refuses a link on the way to a name, and
// takes one at the end for no file. os.Root keeps it inside even if a link appears
// after that check. Start with [State], and write under [Folder.WithLock].
package disk

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/skillstate/skillstate/internal/ojson"
)

// Names in a project.
const (
	DirName   = ".skillstate"
	StateName = "skillstate.json"
)

// Folder is a folder, which need not exist. Names in it have forward slashes.
type Folder struct {
	Dir string
	// stateFile decides who may read the files. It is "" for a folder of the user's.
	stateFile string
	// isStore is true of a store, which is never a link and needs no ignore file of its own.
	isStore bool
}

// State is the state folder at dir.
func State(dir string) Folder { return Folder{Dir: dir, stateFile: filepath.Join(dir, StateName)} }

// Store is the store at dir, whose file of that name decides who may read the others.
func Store(dir, name string) Folder { return Folder{dir, filepath.Join(dir, name), true} }

// RecordsOf is the folder that keeps the revisions of a state file that lies elsewhere.
func RecordsOf(file string) Folder { return Folder{Dir: file + ".d", stateFile: file} }

// Of is the user's folder that holds file, and the file's name in it.
func Of(file string) (Folder, string) { return Folder{Dir: filepath.Dir(file)}, filepath.Base(file) }

// Path spells a name for messages.
func (f Folder) Path(name string) string { return filepath.Join(f.Dir, filepath.FromSlash(name)) }

func linkError(path, why string) error {
	return fmt.Errorf("%s is a link %s; delete the link (nothing was changed)", path, why)
}

// IsLink reports whether path is a symbolic link, or on Windows a junction.
func IsLink(path string) bool { return isLink(os.Lstat(path)) }

func isLink(info fs.FileInfo, err error) bool {
	return err == nil && (info.Mode()&fs.ModeSymlink != 0 || info.Mode()&fs.ModeIrregular != 0 && info.IsDir())
}

// IsStateFile reports whether file holds a state in its envelope. Any JSON object
// opens as a state of the oldest form, so that form is not enough for a link.
func IsStateFile(file string) bool {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return false
	}
	text, _ := os.ReadFile(file)
	saved, _ := ojson.ParseObject(text)
	isOther := func(key string) bool { return key != "state" && key != "version" }
	return ojson.As[*ojson.Object](saved, "state") != nil && !slices.ContainsFunc(saved.Keys(), isOther)
}

const topNames = `^(?:\.gitignore|\.prettierrc|agents|backups|bindings|checkpoints|global|history|packed|processes|revisions|runs|sessions|store|tasks|migrating\.\w+|` +
	`(?:skillstate|domain|bounded|claims|usage|tasks?|install-manifest|\.session-meta|\.diff-baseline)\.json)(?:\..+)?$`

// isStateFolder is true of a folder with a state, or with nothing but our names and, unless
// it is empty, a file that only we would have put there.
func isStateFolder(dir string) bool {
	entries, err := os.ReadDir(dir)
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == ".DS_Store" })
	ours, begun, foreign := regexp.MustCompile(topNames), len(entries) == 0, false
	for _, entry := range entries {
		begun = begun || regexp.MustCompile(`^(?:skillstate\.json|install-manifest\.json|\.gitignore\.tmp\.)`).MatchString(entry.Name())
		foreign = foreign || !ours.MatchString(entry.Name())
	}
	rules, _ := Folder{Dir: dir}.Read(IgnoreName)
	return err == nil && (((begun || string(rules) == "*\n") && !foreign) || IsStateFile(filepath.Join(dir, StateName)))
}

// Check refuses a state folder that is a link to anything but a state folder.
func (f Folder) Check() error {
	if f.stateFile != "" && IsLink(f.Dir) && (f.isStore || !isStateFolder(f.Dir)) {
		return linkError(f.Dir, "to something that is not a state folder")
	}
	return nil
}

// enter runs work in the folder, if none of the folders that lead to name is a link.
func (f Folder) enter(name string, work func(*os.Root) error) error {
	if err := f.Check(); err != nil {
		return err
	}
	root, err := os.OpenRoot(f.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for i, char := range name {
		if char == '/' && isLink(root.Lstat(name[:i])) {
			return linkError(f.Path(name[:i]), "where a folder of skillstate's belongs")
		}
	}
	err = work(root)
	if failure := (*fs.PathError)(nil); errors.As(err, &failure) && !filepath.IsAbs(failure.Path) {
		failure.Path = f.Path(failure.Path)
	}
	return err
}

// Stat describes name itself, even if it is a link.
func (f Folder) Stat(name string) (info fs.FileInfo, err error) {
	err = f.enter(name, func(root *os.Root) error {
		info, err = root.Lstat(path.Clean(name))
		return err
	})
	return info, err
}

// Read returns a file. For anything but a plain file the error is fs.ErrNotExist.
func (f Folder) Read(name string) (content []byte, err error) {
	err = f.enter(name, func(root *os.Root) error {
		content, err = readPlain(root, name)
		return err
	})
	return content, err
}

func readPlain(root *os.Root, name string) ([]byte, error) {
	if info, err := root.Lstat(name); err == nil && !info.Mode().IsRegular() {
		return nil, &fs.PathError{Op: "read", Path: name, Err: fs.ErrNotExist}
	}
	return root.ReadFile(name)
}

// ReadRecord decodes a file that only keeps books, and reports whether it could.
func (f Folder) ReadRecord(name string, into any) bool {
	text, err := f.Read(name)
	return err == nil && json.Unmarshal(text, into) == nil
}

// Names lists dir, which is "" or ends in a slash. A missing one is empty.
func (f Folder) Names(dir string) (names []string, err error) {
	err = f.enter(dir, func(root *os.Root) error {
		file, err := root.Open(path.Clean(dir))
		if err != nil {
			return err
		}
		defer file.Close()
		names, err = file.Readdirnames(-1)
		return err
	})
	slices.Sort(names)
	return names, unlessMissing(err)
}

// Walk visits everything in the folder, parents first.
func (f Folder) Walk(visit func(name string, entry fs.DirEntry)) error {
	return unlessMissing(f.enter("", func(root *os.Root) error {
		return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && name != "." {
				visit(name, entry)
			}
			return unlessMissing(err)
		})
	}))
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// RealPath is path made absolute and without links, as far as that can be done.
func RealPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
