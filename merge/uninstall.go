package merge

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/skillstate/skillstate/gen"
)

// Removal says what to take out of a folder.
type Removal struct {
	// Root is the folder that the layout's paths are relative to.
	Root string
	// Layout, from [gen.Layout], is what may be there. Only what is ours goes.
	Layout []gen.Artifact
	// StateDir holds the manifest, if there is one, and takes the backups.
	StateDir string
	// StateFiles, relative to StateDir, are deleted too. Then no backups are made.
	StateFiles []string
}

// Uninstall plans the removal of everything of ours. With the manifest, each
// config gets back the bytes that it had, but for what the user has changed since.
// The plan is empty if there is nothing of ours.
func Uninstall(removal Removal) (*Plan, error) {
	s, err := newPlanner(removal.Root, removal.StateDir)
	if err != nil {
		return nil, err
	}
	if s.stateDir != "" {
		if _, damage, err := s.openManifest(); err != nil {
			return nil, err
		} else if damage != nil {
			return nil, fmt.Errorf("%s: the manifest is corrupt (%w); delete it to uninstall by content", s.manifestFile.Path, damage)
		}
		s.manifestFile.After = nil
	}

	var errs []error
	s.noteFollowers(removal.Layout)
	for _, a := range doubtfulLast(s.followersFirst(removal.Layout)) {
		errs = append(errs, s.remove(a))
	}
	for _, name := range removal.StateFiles {
		if !filepath.IsLocal(name) {
			return nil, fmt.Errorf("%s is not inside the state folder", name)
		}
		file, err := s.openBookkeeping(name)
		if errs = append(errs, err); err == nil {
			file.After, s.noBackups = nil, true
		}
	}
	s.backUpIrreplaceable(false)
	backsUp := func(c Change) bool { return c.backUp }
	if s.stateDir != "" && !s.noBackups && slices.ContainsFunc(s.Changes(), backsUp) {
		errs = append(errs, s.ignoreStateDir())
	}
	if err := joinDistinct(errs); err != nil {
		return nil, err
	}
	if err := s.finish(nil); err != nil {
		return nil, err
	}
	return s.Plan, nil
}
