package merge

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"syscall"

	"github.com/skillstate/skillstate/gen"
	"github.com/skillstate/skillstate/internal/ojson"
)

// Request says what a folder should hold.
type Request struct {
	// Root is the folder that the artifacts' paths are relative to.
	Root string
	// Artifacts are to be there.
	Artifacts []gen.Artifact
	// Layout, from [gen.Layout], is what else may be there. Whatever of it is ours
	// and not among Artifacts is taken out.
	Layout []gen.Artifact
	// Files are written by path, a new JSON file with the indentation of the root's package.json. They are the user's from then on.
	Files map[string][]byte
	// Delete names files of the user's to delete, after all else. Each is backed up in StateDir.
	Delete []string
	// Force replaces a file or an entry of the user's that has our name.
	Force bool
	// StateDir holds the manifest and the backups. Without it there are neither.
	StateDir string
	// Extra members go into the manifest.
	Extra map[string]any
}

// planner holds what is found out while one plan is made.
type planner struct {
	*Plan
	manifest *manifest
	force    bool
	// sawFormer is true once a trace of the npm predecessor has been seen.
	sawFormer bool
	// present holds the folders in which something of ours already was.
	present map[string]bool
	// follows holds the names of the entries that come after another in their config.
	follows map[string]bool
	// moved holds the entries of ours that the plan has removed, by [placeOf], for one that takes their place.
	moved map[string]*ojson.Object
	// retired holds the records that the plan takes out of the manifest.
	retired map[string]*fileRecord
	// sums are those of the files that the plan generates.
	sums map[string]string
	// stopped is what an earlier plan left in the manifest, if it did not come to its end.
	stopped unfinished
}

func newPlanner(root, stateDir string) (*planner, error) {
	plan, err := newPlan(root, stateDir)
	return &planner{
		Plan: plan, manifest: newManifest(), present: map[string]bool{}, follows: map[string]bool{},
		moved: map[string]*ojson.Object{}, retired: map[string]*fileRecord{}, sums: map[string]string{},
	}, err
}

// Install plans the changes that bring a folder in line with a request. Its error
// names every file that stands in the way.
func Install(request Request) (*Plan, error) {
	s, err := newPlanner(request.Root, request.StateDir)
	if err != nil {
		return nil, err
	}
	s.force = request.Force
	s.noteFollowers(request.Layout)
	s.noteFollowers(request.Artifacts)
	if err := s.beginManifest(); err != nil {
		return nil, err
	}

	var errs []error
	for _, a := range s.followersFirst(request.Layout) {
		wanted := func(b gen.Artifact) bool { return a.Name == b.Name && a.Path == b.Path }
		if !slices.ContainsFunc(request.Artifacts, wanted) {
			errs = append(errs, s.remove(a))
		}
	}
	for _, a := range doubtfulLast(request.Artifacts) {
		errs = append(errs, s.add(a))
	}
	errs = append(errs, s.addFiles(request.Files), s.deleteFiles(request.Delete))
	if err := joinDistinct(errs); err != nil {
		return nil, err
	}

	for _, file := range s.files {
		// A generated SKILL.md may be a copy from another project, which this one cannot make again.
		file.backUp = file.backUp || (file.After == nil && path.Ext(file.Path) == ".md")
	}
	s.backUpIrreplaceable(true)
	s.noteFoundDirs(request.Artifacts)
	if err := s.finish(request.Extra); err != nil {
		return nil, err
	}
	if s.manifestFile == nil {
		return s.Plan, nil
	}
	s.manifest.Sums = s.sums // Until now it has had the old ones, for a plan that is stopped.
	if s.manifestFile.After, err = s.manifest.encode(request.Extra); err != nil {
		return nil, err
	}
	return s.Plan, nil
}

func (s *planner) beginManifest() error {
	if s.stateDir != "" {
		if err := s.ignoreStateDir(); err != nil {
			return err
		}
		former, damage, err := s.openManifest()
		switch file := s.manifestFile; {
		case err != nil:
			return err
		case errors.Is(damage, errNewerManifest):
			return fmt.Errorf("%s: %w; upgrade skillstate", file.Path, damage)
		case damage != nil:
			s.warnf("%s cannot be read (%v), so it is backed up and made anew", file.Path, damage)
		case former:
			s.notef("%s: replaced the npm predecessor's manifest", file.Path)
		}
		s.manifestFile.backUp = damage != nil || former
	}
	s.manifest.Hosts, s.manifest.SkillPath = map[string]map[string]map[string]string{}, ""
	return nil
}

func doubtfulLast(artifacts []gen.Artifact) []gen.Artifact {
	var sure, doubtful []gen.Artifact
	for _, a := range artifacts {
		if a.FormerIsDoubtful {
			doubtful = append(doubtful, a)
		} else {
			sure = append(sure, a)
		}
	}
	return append(sure, doubtful...)
}

func (s *planner) add(a gen.Artifact) error {
	switch a.Kind {
	case gen.Text:
		return nil
	case gen.Retirement:
		return s.remove(a)
	case gen.File:
		return s.addFile(a)
	}
	return s.addToConfig(a)
}

func (s *planner) remove(a gen.Artifact) error {
	switch a.Kind {
	case gen.Text:
		return nil
	case gen.File:
		return unlessAbsent(s.removeFile(a))
	}
	return s.removeFromConfigs(a)
}

// unlessAbsent drops the error for a path that cannot exist, because a file has the name of one of its folders.
func unlessAbsent(err error) error {
	if errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	return err
}

// joinDistinct reports each fault once, although two entries in one config both meet it.
func joinDistinct(errs []error) error {
	seen := map[string]bool{}
	return errors.Join(slices.DeleteFunc(errs, func(err error) bool {
		text := fmt.Sprint(err)
		repeated := seen[text]
		seen[text] = true
		return repeated
	})...)
}

func (s *planner) notePresent(file string) {
	for _, dir := range ancestors(file) {
		s.present[dir] = true
	}
}

// noteFoundDirs records the user's folders that we are the first of ours to write into.
func (s *planner) noteFoundDirs(artifacts []gen.Artifact) {
	seen := map[string]bool{}
	for _, a := range artifacts {
		for _, dir := range ancestors(a.Path) {
			if seen[dir] {
				continue
			}
			seen[dir] = true
			if _, err := os.Stat(s.abs(dir)); err == nil && !s.present[dir] && !slices.Contains(s.stopped.Dirs, dir) && !slices.Contains(s.manifest.FoundDirs, dir) {
				s.manifest.FoundDirs = append(s.manifest.FoundDirs, dir)
			}
		}
	}
}

// Traces reports whether a folder holds any of the artifacts, as we or as the npm
// predecessor wrote them. A file that cannot be read holds neither.
func Traces(root string, artifacts []gen.Artifact) (ours, former bool) {
	s, err := newPlanner(root, "")
	if err != nil {
		return false, false
	}
	for _, a := range artifacts {
		_ = s.remove(a)
	}
	return len(s.Changes()) > 0 && !s.sawFormer, s.sawFormer
}
