package packing

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/internal/secret"
	"github.com/skillstate/skillstate/internal/skilldir"
)

// The limits on a pack's skills, all together. A file that several links lead to counts for each.
const (
	maxBytes = 64 << 20
	maxFiles = 10_000
)

// neverPacked are names in a skill's folder that are no part of the skill.
var neverPacked = []string{".git", disk.DirName, ".DS_Store"}

// skillReader collects the files of skills.
type skillReader struct {
	root string
	// secrets learns those in the files that stay behind.
	secrets *secret.Finder
	// ignored has the names that git ignores, by real folder.
	ignored map[string][]string
	// leftOut has a line for each file or folder that stays behind.
	leftOut      []string
	bytes, count int64

	// Of the skill being read: folder is as people know it, and real is its absolute path, with no links.
	folder, real string
	files        map[string]file
}

// readSkill returns a skill's files, by their paths in its folder. A link to something in
// the skill becomes a copy of that, and any other link is an error.
func (r *skillReader) readSkill(folder string) (map[string]file, error) {
	r.folder, r.real, r.files = folder, disk.RealPath(filepath.Join(r.root, folder)), map[string]file{}
	return r.files, r.read(".", r.real, nil)
}

// read takes the file or folder at name. place is its path with no link but perhaps itself, and above has the folders around it.
func (r *skillReader) read(name, place string, above []string) error {
	shown := path.Join(r.folder, name)
	if isLeft, err := r.leaveOut(name, place); isLeft || err != nil {
		return err
	}
	resolved, err := filepath.EvalSymlinks(place)
	if err != nil {
		return fmt.Errorf("%s is a link that leads nowhere; repair or delete it", shown)
	}
	if within, err := filepath.Rel(r.real, resolved); err != nil || !filepath.IsLocal(within) {
		return fmt.Errorf("%s is a link out of the skill, which pack does not follow; put a copy in its place, or delete it", shown)
	}
	if isLeft, err := r.leaveOut(name, resolved); isLeft || err != nil {
		return err
	}
	info, err := os.Stat(resolved)
	if err != nil {
		return err
	}
	if r.bytes, r.count = r.bytes+info.Size(), r.count+1; r.bytes > maxBytes || r.count > maxFiles {
		return fmt.Errorf("%s takes the pack past its limit of %d MiB and %d files; move it away, or have git ignore it", shown, maxBytes>>20, maxFiles)
	}
	switch {
	case info.Mode().IsRegular():
		content, err := os.ReadFile(resolved)
		r.files[name] = file{content, info.Mode()&0o100 != 0}
		return err
	case !info.IsDir():
		return fmt.Errorf("%s is not a regular file; move it away", shown)
	case slices.Contains(above, resolved):
		return fmt.Errorf("%s is a link to a folder that it is in; delete it", shown)
	}
	names, err := disk.Folder{Dir: resolved}.Names("")
	for _, inner := range names {
		if err == nil && !slices.Contains(neverPacked, inner) {
			err = r.read(path.Join(name, inner), filepath.Join(resolved, inner), append(above, resolved))
		}
	}
	return err
}

// leaveOut notes name as left out if what is at place, or a folder around that, must not be published.
func (r *skillReader) leaveOut(name, place string) (bool, error) {
	for ; place != r.real; place = filepath.Dir(place) {
		why, err := r.whyPrivate(filepath.Dir(place), filepath.Base(place))
		switch {
		case err != nil:
			return false, err
		case why == "":
		case name == skilldir.ProcedureName || name == skilldir.SpecName:
			return false, fmt.Errorf("%s/%s cannot be packed, since %s; to publish the skill, add its files with `git add --force`", r.folder, name, why)
		default:
			r.secrets.LearnFile(place)
			r.leftOut = append(r.leftOut, path.Join(r.folder, name)+": "+why)
			return true, nil
		}
	}
	return false, nil
}

func (r *skillReader) whyPrivate(dir, name string) (string, error) {
	info, err := os.Stat(filepath.Join(dir, name))
	isPlainFolder := err == nil && info.IsDir() && name[0] != '.'
	if (secret.IsFileName(name) && !isPlainFolder) || slices.Contains(neverPacked, name) {
		return "it is named like a key or an environment file", nil
	}
	if _, isAsked := r.ignored[dir]; !isAsked {
		names, err := disk.Folder{Dir: dir}.Names("")
		if err == nil {
			r.ignored[dir], err = ignoredIn(disk.RealPath(r.root), dir, names)
		}
		if err != nil {
			return "", err
		}
	}
	if slices.Contains(r.ignored[dir], name) {
		return "git ignores it", nil
	}
	return "", nil
}
