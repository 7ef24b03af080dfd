package merge

import (
	"slices"

	"github.com/skillstate/skillstate/gen"
)

// noteFollowers finds the entries that go into a config after another of the same host.
// A follower has an undo record of its own, and leaves the file first.
func (s *planner) noteFollowers(artifacts []gen.Artifact) {
	first := map[[2]string]string{}
	for _, a := range artifacts {
		if !slices.Contains([]gen.Kind{gen.Hooks, gen.Member, gen.Table}, a.Kind) {
			continue
		}
		config := [2]string{a.Host, a.Path}
		if first[config] == "" {
			first[config] = a.Name
		}
		s.follows[a.Name] = s.follows[a.Name] || first[config] != a.Name
	}
}

// recordKey is where the manifest keeps the record of an entry in the config at path.
func (s *planner) recordKey(a gen.Artifact, path string) string {
	if s.follows[a.Name] {
		return path + "#" + a.Name
	}
	return path
}

// followersFirst orders a removal.
func (s *planner) followersFirst(layout []gen.Artifact) (ordered []gen.Artifact) {
	for _, a := range layout {
		if s.follows[a.Name] {
			ordered = slices.Insert(ordered, 0, a)
		} else {
			ordered = append(ordered, a)
		}
	}
	return ordered
}
