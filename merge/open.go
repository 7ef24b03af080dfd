package merge

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillstate/skillstate/internal/disk"
)

const maxConfigBytes = 16 << 20

// open returns the file at path as the plan has it so far. Two paths that lead to
// one file, through a link, get the same one.
func (p *Plan) open(path string) (*Change, error) {
	if name, err := filepath.Rel(p.state.Dir, p.abs(path)); p.stateDir != "" && err == nil && filepath.IsLocal(name) {
		return p.openInState(filepath.ToSlash(name))
	}
	target := linkTarget(p.abs(path))
	file := &Change{Path: path, target: filepath.Join(p.realDir(filepath.Dir(target)), filepath.Base(target)), isLink: target != p.abs(path)}
	if seen := p.byTarget[file.target]; seen != nil {
		return seen, nil
	}
	file.folder, file.name = disk.Of(file.target)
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

// openInState opens a file of the state folder, where a link counts as no file.
func (p *Plan) openInState(name string) (*Change, error) {
	file := &Change{
		Path: filepath.ToSlash(filepath.Join(p.stateDir, name)), target: p.state.Path(name),
		folder: p.state, name: name, inState: true,
	}
	if seen := p.byTarget[file.target]; seen != nil {
		return seen, nil
	}
	content, err := p.state.Read(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if info, statErr := p.state.Stat(name); err == nil && statErr == nil {
		file.mode = info.Mode().Perm()
	}
	file.Before, file.After = content, content
	p.byTarget[file.target], p.files = file, append(p.files, file)
	return file, nil
}

func (p *Plan) openBookkeeping(name string) (*Change, error) {
	file, err := p.openInState(filepath.ToSlash(name))
	if err == nil {
		file.Bookkeeping = true
	}
	return file, err
}

// linkTarget is the file that a write to file reaches, which need not exist.
func linkTarget(file string) string {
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

// realDir resolves the links among the folders of dir that exist.
func (p *Plan) realDir(dir string) string {
	resolved, known := p.realDirs[dir]
	if known {
		return resolved
	}
	if resolved = dir; dir != filepath.Dir(dir) {
		resolved = filepath.Join(p.realDir(filepath.Dir(dir)), filepath.Base(dir))
	}
	if disk.IsLink(resolved) {
		if target, err := filepath.EvalSymlinks(resolved); err == nil {
			resolved = target
		}
	}
	p.realDirs[dir] = resolved
	return resolved
}

func (p *Plan) isOutside(resolved string) bool {
	return !strings.HasPrefix(resolved, strings.TrimSuffix(p.realDir(p.root), string(filepath.Separator))+string(filepath.Separator))
}

// refuseLinkOut is for a write that would create a file, or replace one whole. A
// link in a clone must not be able to aim that at any file of the user's.
func (p *Plan) refuseLinkOut(file *Change) error {
	if file.isLink && p.isOutside(file.target) {
		return fmt.Errorf("%s is a link to %s, outside the project, and is not written through; delete the link", file.Path, file.target)
	}
	return nil
}

// warnOfLinksOut names each link through which the plan's files lie outside the root.
func (p *Plan) warnOfLinksOut() {
	var links []string
	for _, file := range p.files {
		if file.Before == nil && file.After == nil {
			continue
		}
		for i, char := range file.Path + "/" {
			if char == '/' && !slices.Contains(links, file.Path[:i]) && filepath.IsLocal(file.Path[:i]) {
				links = append(links, file.Path[:i])
			}
		}
	}
	if p.stateDir != "" && filepath.IsLocal(p.stateDir) {
		links = append(links, filepath.ToSlash(filepath.Join(p.stateDir, disk.StateName)))
	}
	for _, link := range slices.Compact(slices.Sorted(slices.Values(links))) {
		if !disk.IsLink(p.abs(link)) {
			continue
		}
		if target, err := filepath.EvalSymlinks(p.abs(link)); err == nil && p.isOutside(target) {
			p.warnf("%s is a link that leaves %s, to %s", link, p.root, target)
		}
	}
}
