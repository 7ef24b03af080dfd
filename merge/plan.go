// Package merge lands artifacts in a folder that people own, and takes them out
// again. It plans everything before it writes anything.
//
// [Install] and [Uninstall] read the disk and return a [Plan]; [Plan.Diff] shows
// it and [Plan.Apply] carries it out, whole or not at all. The subpackages are
// the editors, one for each kind of file.
package merge

import (
	"bytes"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/skillstate/skillstate/internal/disk"
)

// Change is what a plan does to one file.
type Change struct {
	// Path is relative to the root, with forward slashes, unless it lies outside.
	Path string
	// Before and After are nil where there is no file.
	Before, After []byte
	// Bookkeeping is true for the manifest and the like, which a diff leaves out.
	Bookkeeping bool

	// target is where the file really lies: at name in folder.
	target, name string
	folder       disk.Folder
	// mode is 0 for a new file.
	mode                    fs.FileMode
	inState, isLink, backUp bool
	// generated is true if Before has our header, and restore is the advice for its backup.
	generated bool
	restore   string
}

// tempName is what the file's temporary files are named for. Other programs keep
// theirs beside the same configs, so ours say whose they are.
func (c *Change) tempName() string {
	if c.inState {
		return ManifestName
	}
	return c.name + ".skillstate"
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
	state          disk.Folder
	// files holds every file that was read, so that Apply can tell if one has changed.
	files    []*Change
	byTarget map[string]*Change
	realDirs map[string]string
	// manifestFile is one of files. While the others change, it holds interim.
	manifestFile *Change
	interim      []byte
	// prunable folders go if the plan leaves them empty, the deepest first.
	prunable  []string
	noBackups bool
}

func newPlan(root, stateDir string) (*Plan, error) {
	root, err := filepath.Abs(root)
	p := &Plan{root: root, realDirs: map[string]string{}, stateDir: stateDir, byTarget: map[string]*Change{}}
	p.state = disk.State(p.abs(stateDir))
	return p, err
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

func (p *Plan) notef(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

func (p *Plan) warnf(format string, args ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
}
