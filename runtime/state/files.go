package state

import (
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"
)

// ourPaths are the files of a state folder that we, or the npm predecessor, write.
const ourPaths = `^(?:global/)?(?:agents/[\w-]+/)?(?:global/\.gitignore|backups/.+\.bak\.[\dT-]+Z|` +
	`history/(?:\.ignore|[\w-]+\.\d+\.txt)|(?:revisions/\d+|checkpoints/\d+-[\w-]+|(?:runs|sessions)/[\w-]+|` +
	`skillstate|domain|bounded|claims|install-manifest|\.session-meta|\.diff-baseline|\.run|\.build)` +
	`\.json(?:\.(?:lock|tmp|snapshot|unreadable).*)?)$`

// Files lists the files of a state folder that are skillstate's, relative to it.
// The folder's .gitignore is one of them only if nothing else needs it.
func Files(dir string) ([]string, error) {
	ours := regexp.MustCompile(ourPaths) // Here, so that no other command compiles it at its start.
	var names []string
	ignore := []string{}
	err := filepath.WalkDir(dir+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		name, err := filepath.Rel(dir, path)
		switch {
		case name == ".gitignore" && ignore != nil:
			ignore = []string{name}
		case ours.MatchString(filepath.ToSlash(name)) && entry.Type().IsRegular():
			names = append(names, name)
		default:
			ignore = nil
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return append(names, ignore...), err
}
