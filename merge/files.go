package merge

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/skillstate/skillstate/gen"
	"github.com/skillstate/skillstate/internal/place"
)

// owner says whose a file or an entry is.
type owner int

const (
	nobody owner = iota
	us
	predecessor
	user
)

func (s *planner) ownerOfFile(a gen.Artifact, content []byte) owner {
	start := bytes.TrimPrefix(content[:min(len(content), 1024)], []byte(place.BOM))
	switch {
	case content == nil:
		return nobody
	case a.Ours != nil && a.Ours.Match(start):
		return us
	case a.Former != nil && a.Former.Match(start) && (s.sawFormer || !a.FormerIsDoubtful):
		s.sawFormer = true
		return predecessor
	}
	return user
}

func (s *planner) addFile(a gen.Artifact) error {
	file, err := s.open(a.Path)
	if err != nil {
		return err
	}
	s.manifest.describe(a, a.Path)
	content := a.Content
	if a.Formattable {
		content = s.indentLikeProject(content)
	}
	if bytes.Contains(file.Before, []byte("\r\n")) { // A checkout with CRLF is not drift.
		content = bytes.ReplaceAll(content, []byte("\n"), []byte("\r\n"))
	}
	if a.Formattable && isSameJSON(file.Before, content) {
		content = file.Before
	}
	whose := s.ownerOfFile(a, file.Before)
	if bytes.Equal(file.Before, content) {
		whose = us
	}
	if a.Optional && (whose == user || (whose == nobody && file.isLink)) {
		return nil
	}
	if err := s.refuseLinkOut(file); err != nil && whose != us && whose != predecessor {
		return err
	}
	switch whose {
	case nobody:
	case us:
		s.notePresent(a.Path)
		file.backUp, file.generated = a.Restore != "", true
	case predecessor:
		s.notePresent(a.Path)
		s.notef("%s: replaced the npm predecessor's file", a.Path)
		file.backUp = true
	case user:
		if !s.force {
			return fmt.Errorf("%s: this file is not skillstate's; move it away, or replace it with --force", a.Path)
		}
		s.notef("%s: replaced your file, as --force asks; uninstall puts it back", a.Path)
		file.backUp, s.manifest.file(a.Path).Replaced = true, &file.Before
	}
	file.After, s.sums[a.Path] = content, checksum(content)
	return nil
}

func (s *planner) removeFile(a gen.Artifact) error {
	file, err := s.open(a.Path)
	if err != nil {
		return err
	}
	whose := s.ownerOfFile(a, file.After)
	replaced := s.manifest.file(a.Path).Replaced
	s.retire(a.Path)
	switch {
	case whose == user || (whose == nobody && (replaced == nil || file.isLink)):
		return nil
	case replaced != nil:
		file.After = append([]byte{}, *replaced...)
	case file.isLink:
		s.warnf("%s is a symlink, so it stays; delete it yourself", a.Path)
	default:
		file.After = nil
	}
	file.generated = whose == us
	if a.Restore != "" && whose == us && file.After == nil && s.stateDir != "" {
		file.backUp, file.restore = true, a.Restore
	}
	if whose == predecessor {
		s.notef("%s: removed the npm predecessor's file", a.Path)
		file.backUp = true
	}
	s.notePresent(a.Path)
	return nil
}

func (s *planner) addFiles(files map[string][]byte) error {
	var errs []error
	for _, path := range slices.Sorted(maps.Keys(files)) {
		file, err := s.open(path)
		if err == nil {
			err = s.refuseLinkOut(file)
		}
		if errs = append(errs, err); err == nil {
			file.After, file.backUp = files[path], file.Before != nil
			if file.Before == nil && !file.inState {
				file.After = s.indentLikeProject(file.After)
			}
		}
	}
	return errors.Join(errs...)
}

func (s *planner) deleteFiles(paths []string) error {
	for _, path := range paths {
		file, err := s.open(path)
		switch {
		case err != nil:
			return err
		case file.isLink || s.isOutside(file.target):
			return fmt.Errorf("%s leads to %s, and is not deleted through a link; delete the link yourself", path, file.target)
		case file.Before != nil && s.stateDir != "":
			s.notef("%s: a copy is kept as %s/backups/%[1]s.bak.*", path, s.stateDir)
		}
		file.After, file.backUp = nil, true
	}
	return nil
}
