package merge

import (
	"maps"
	"os"
	"path"
	"slices"
)

// unfinished is in the manifest only while a plan is being applied. It holds what a
// second plan could no longer see, if the first is stopped.
type unfinished struct {
	// Former is true if the npm predecessor's files were found.
	Former bool `json:"former,omitempty"`
	// Dirs are the folders that the plan makes, or may empty.
	Dirs []string `json:"dirs"`
}

func ancestors(file string) (dirs []string) {
	for dir := path.Dir(file); dir != path.Dir(dir); dir = path.Dir(dir) {
		dirs = append(dirs, dir)
	}
	return dirs
}

// finish settles what depends on the whole plan: the folders to prune, and the
// manifest that stands while the plan is applied.
func (s *planner) finish(extra map[string]any) (err error) {
	s.warnOfLinksOut()
	var dirs []string
	for _, file := range s.files {
		for _, dir := range ancestors(file.Path) {
			if file.inState || slices.Contains(dirs, dir) {
				continue
			}
			// The manifest is not trusted: only the folders of the plan's own files count.
			ours := slices.Contains(s.stopped.Dirs, dir) || (file.changes() && file.After == nil)
			if !ours && file.changes() {
				_, err := os.Stat(s.abs(dir))
				ours = err != nil
			}
			if ours {
				dirs = append(dirs, dir)
			}
		}
	}
	// A folder of a skill that is gone has no file in this plan, but lies beside those that have.
	for _, dir := range s.stopped.Dirs {
		beside := func(file *Change) bool { return !file.inState && slices.Contains(ancestors(file.Path), path.Dir(dir)) }
		if dir == path.Clean(dir) && !slices.Contains(dirs, dir) && slices.ContainsFunc(s.files, beside) {
			dirs = append(dirs, dir)
		}
	}
	slices.Sort(dirs)
	for _, dir := range slices.Backward(dirs) {
		if !slices.Contains(s.manifest.FoundDirs, dir) {
			s.prunable = append(s.prunable, dir)
		}
	}
	if s.manifestFile == nil {
		return nil
	}
	interim := *s.manifest
	interim.Unfinished, interim.Files = &unfinished{s.sawFormer, dirs}, maps.Clone(s.retired)
	for path, record := range s.manifest.Files {
		if !record.isEmpty() {
			interim.Files[path] = record
		}
	}
	s.interim, err = interim.encode(extra)
	return err
}

// retire takes a file's record out of the manifest, once the plan has been applied.
func (s *planner) retire(path string) {
	if record := s.manifest.Files[path]; record != nil && !record.isEmpty() {
		s.retired[path] = record
	}
	delete(s.manifest.Files, path)
}
