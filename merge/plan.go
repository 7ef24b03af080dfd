// Package merge lands artifacts in a folder that people own, and takes them out
// again. It plans everything before it writes anything.
//
// [Install] and [Uninstall] read the disk and return a [Plan]; [Plan.Diff] shows
// it and [Plan.Apply] carries it out, whole or not at all. The subpackages are
// the editors, one for each kind of file.
package merge

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/skillstate/skillstate/internal/atomicfile"
)

const maxConfigBytes = 16 << 20

// Change is what a plan does to one file.
type Change struct {
	// Path is relative to the root, with forward slashes, unless it lies outside.
	Path string
	// Before and After are nil where there is no file.
	Before, After []byte
	// Bookkeeping is true for the manifest and the like, which a diff leaves out.
	Bookkeeping bool

	target string
	mode   fs.FileMode
	isLink bool
	backUp bool
}

func (c *Change) changes() bool {
	return (c.Before == nil) != (c.After == nil) || !bytes.Equal(c.Before, c.After)
}

// Plan is a set of changes that have not been made yet.
type Plan struct {
	// Notes say what the plan takes over or retires.
	Notes []string
	// Warnings say what will not work as it is.
	Warnings []string

	root, stateDir string
	// files holds every file that was read, so that Apply can tell if one has changed.
	files    []*Change
	byTarget map[string]*Change
	// keptDirs stay even if the plan empties them.
	keptDirs  map[string]bool
	noBackups bool
}

func newPlan(root, stateDir string) (*Plan, error) {
	root, err := filepath.Abs(root)
	return &Plan{root: root, stateDir: stateDir, byTarget: map[string]*Change{}, keptDirs: map[string]bool{}}, err
}

// Changes lists the files that the plan changes.
func (p *Plan) Changes() []Change {
	var changes []Change
	for _, file := range p.files {
		if file.changes() {
			changes = append(changes, *file)
		}
	}
	return changes
}

// Diff shows the plan as a unified diff.
func (p *Plan) Diff() string {
	var diff strings.Builder
	for _, change := range p.Changes() {
		if change.Bookkeeping {
			continue
		}
		label := func(side string, content []byte) string {
			if content == nil {
				return "/dev/null"
			}
			return side + strings.TrimPrefix(change.Path, "/")
		}
		diff.WriteString(udiff.Unified(label("a/", change.Before), label("b/", change.After), string(change.Before), string(change.After)))
	}
	return diff.String()
}

func (p *Plan) abs(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(p.root, filepath.FromSlash(path))
}

// open returns the file at path as the plan has it so far. Two paths that lead to
// one file, through a symlink, get the same one.
func (p *Plan) open(path string) (*Change, error) {
	target := atomicfile.Target(p.abs(path))
	file := &Change{Path: path, target: resolveDirs(target), mode: 0o666, isLink: target != p.abs(path)}
	if seen := p.byTarget[file.target]; seen != nil {
		return seen, nil
	}
	info, err := os.Stat(file.target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s: is not a regular file; move it away", path)
	case info.Size() > maxConfigBytes:
		return nil, fmt.Errorf("%s: is over the limit of 16 MiB; shorten it", path)
	default:
		if file.Before, err = os.ReadFile(file.target); err != nil {
			return nil, err
		}
		file.After, file.mode = file.Before, info.Mode().Perm()
	}
	p.byTarget[file.target], p.files = file, append(p.files, file)
	return file, nil
}

// resolveDirs resolves the symlinks among the folders of path that exist.
func resolveDirs(path string) string {
	dir := filepath.Dir(path)
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		return filepath.Join(resolved, filepath.Base(path))
	} else if dir == path {
		return path
	}
	return filepath.Join(resolveDirs(dir), filepath.Base(path))
}

func (p *Plan) notef(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

func (p *Plan) warnf(format string, args ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
}
