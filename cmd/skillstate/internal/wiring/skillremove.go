package wiring

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/internal/skilldir"
	"github.com/skillstate/skillstate/merge"
	"github.com/skillstate/skillstate/runtime/state"
)

// Name is the skill's id, or its folder's name if its spec does not load.
func (s *Skill) Name() string {
	if s.Spec != nil {
		return s.Spec.ID
	}
	return path.Base(s.Folder)
}

// named finds a stateful skill by its id, else by its folder's name or path.
func (skills Skills) named(name string) (*Skill, error) {
	folder, _ := skilldir.Named(name)
	var known []string
	var byID, byFolder Skills
	for _, skill := range skills.stateful() {
		known = append(known, skill.Name())
		if strings.EqualFold(skill.Name(), name) {
			byID = append(byID, skill)
		} else if path.Base(skill.Folder) == name || skill.real == disk.RealPath(folder) {
			byFolder = append(byFolder, skill)
		}
	}
	if byID == nil {
		byID = byFolder
	}
	switch {
	case len(byID) == 1:
		return byID[0], nil
	case len(byID) > 1:
		return nil, fmt.Errorf("%q names the skills in %s and in %s; give the path of the one that you mean", name, byID[0].Folder, byID[1].Folder)
	case known == nil:
		return nil, noSuchSkillError(fmt.Sprintf("there is no stateful skill %q; this project has none", name))
	}
	return nil, noSuchSkillError(fmt.Sprintf("there is no stateful skill %q; choose from %s", name, strings.Join(slices.Compact(known), ", ")))
}

type noSuchSkillError string

func (e noSuchSkillError) Error() string { return string(e) }

// planRemovalAlone is `skill remove` where no host is wired, and none must become so.
func (s Setup) planRemovalAlone() (*Result, error) {
	skill, err := findSkills(s.Project.Root).named(s.Remove)
	if err != nil {
		return nil, err
	}
	plan, err := merge.Install(merge.Request{Root: s.Project.Root, StateDir: state.DirName, Delete: []string{skill.File}})
	return &Result{Plan: plan, Spec: s.Spec, Skill: skill, setup: s}, err
}
