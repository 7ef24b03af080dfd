package state

import (
	"io/fs"
	"path/filepath"
	"regexp"

	"github.com/skillstate/skillstate/internal/disk"
)

// ourPaths are the files of a state folder that we write, or that earlier releases or the npm predecessor did.
const ourPaths = `^(?:global/)?(?:(?:agents|revisions|tasks)(?:\.tmp\.\d+\.[0-9a-z]+)?|(?:store|migrating\.\w+|backups/unmigrated\.\w+)/.+|(?:claims\.json/|tasks/[\w-]+/)?(?:agents/[\w-]+/)?(?:backups/.+\.bak\.[\dT-]+Z|` +
	`history/(?:\.ignore|(?:[\w.-]+/)?[\w.-]*\d\.txt)|(?:revisions/\d+|checkpoints/\d+-[\w-]+|(?:runs|sessions|bindings|packed|processes)/[\w-]+|` +
	`skillstate|skill|domain|bounded|claims|usage|tasks?|install-manifest|\.session-meta|\.diff-baseline|\.run|\.build)` +
	`\.json(?:\.lock(?:\.break)*|\.next|\.snapshot|\.unreadable\.[\dT-]+Z)?|\.gitignore|\.prettierrc)(?:\.tmp\.\d+\.[0-9a-z]+)?)$`

// Files lists the files of a state folder that are skillstate's, relative to it.
// The folder's .gitignore is one of them only if nothing else needs it.
func Files(dir string) ([]string, error) {
	ours := regexp.MustCompile(ourPaths) // Here, so that no other command compiles it at its start.
	var names []string
	hasIgnore, hasOthers := false, false
	err := disk.State(dir).Walk(func(name string, entry fs.DirEntry) {
		switch {
		case entry.IsDir():
		case name == disk.IgnoreName:
			hasIgnore = true
		case ours.MatchString(name) && entry.Type().IsRegular():
			names = append(names, filepath.FromSlash(name))
		default:
			hasOthers = true
		}
	})
	if hasIgnore && !hasOthers {
		names = append(names, disk.IgnoreName)
	}
	return names, err
}
