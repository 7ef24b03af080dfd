package wiring

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillstate/skillstate/gen"
	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/internal/skilldir"
	"github.com/skillstate/skillstate/specs"
)

// Source is one spec file of a project.
type Source struct {
	// File is relative to the root, with forward slashes.
	File string
	// Spec is nil if the file does not load.
	Spec *specs.Spec
	// Err says why the file cannot be used.
	Err error
}

// Sources returns every spec of a project: its own if it has one, its skills' and its domains'.
func Sources(root string) (sources []Source) {
	own := Source{File: specs.FileName}
	if text, err := skilldir.Read(filepath.Join(root, specs.FileName)); err == nil {
		own.Spec, own.Err = specs.Parse(own.File, text)
		sources = append(sources, own)
	} else if own.Err = err; !errors.Is(err, os.ErrNotExist) {
		sources = append(sources, own)
	}
	for _, skill := range StatefulSkills(root, own.Spec) {
		sources = append(sources, skill.Source)
	}
	domains, _ := Domains(root)
	return append(sources, domains...)
}

// Domains returns the specs under domains/, and those of them that load as package gen takes them.
func Domains(root string) (sources []Source, sound []gen.Domain) {
	entries, _ := os.ReadDir(filepath.Join(root, "domains"))
	for _, entry := range entries {
		name, isJSON := strings.CutSuffix(entry.Name(), ".json")
		if !isJSON || name == "" || name[0] == '.' {
			continue
		}
		source := Source{File: "domains/" + entry.Name()}
		text, err := skilldir.Read(filepath.Join(root, source.File))
		if err != nil || !mentionsASpec(text) {
			continue
		}
		if source.Spec, source.Err = specs.Parse(source.File, text); source.Err == nil {
			sound = append(sound, gen.Domain{Name: name, Spec: source.Spec, File: text})
		}
		sources = append(sources, source)
	}
	return sources, sound
}

// mentionsASpec tells a domain, even a broken one, from a file in a domains/ folder
// that has nothing to do with us.
func mentionsASpec(text []byte) bool {
	text = bytes.ReplaceAll(text, []byte{0}, nil) // It may be UTF-16.
	return bytes.Contains(text, []byte(`"instructions"`)) || bytes.Contains(text, []byte(`"initialState"`))
}

// Contents is what a project has beside its own spec.
type Contents struct {
	skills  Skills
	domains []gen.Domain
	// BrokenDomains are the faults of the domains that are left out.
	BrokenDomains []error
}

// ReadContents reads the skills and domains of a project with that spec. A broken skill is an error.
func ReadContents(root string, own *specs.Spec) (Contents, error) {
	return withDomains(root, StatefulSkills(root, own))
}

func withDomains(root string, skills Skills) (Contents, error) {
	sources, sound := Domains(root)
	contents := Contents{skills: skills, domains: sound}
	for _, source := range sources {
		if source.Err != nil {
			contents.BrokenDomains = append(contents.BrokenDomains, source.Err)
		}
	}
	return contents, skills.Err()
}

// ArtifactNames are those that `gen` knows the contents by.
func (c Contents) ArtifactNames() (names []string) {
	layout, _ := gen.Layout(gen.Options{Skills: c.skills.specs(), Domains: c.domains})
	for _, a := range layout {
		if (strings.HasPrefix(a.Name, "skills/") || strings.HasPrefix(a.Name, "domains/")) && !slices.Contains(names, a.Name) {
			names = append(names, a.Name)
		}
	}
	return names
}

// LayoutIn is everything of ours that a project could hold.
func LayoutIn(root string) []gen.Artifact {
	contents, _ := ReadContents(root, nil)
	contents.skills = slices.DeleteFunc(contents.skills, func(skill *Skill) bool { return !isInside(root, skill.real) })
	return append(Layout(gen.Hosts()), generatedIn(root, gen.Hosts(), contents.ArtifactNames())...)
}

// generatedIn lists what was generated for skills and domains, present or gone. A folder
// outside the project may serve other projects too, so only the named artifacts count there.
func generatedIn(root string, hosts []gen.Host, names []string) []gen.Artifact {
	layout := gen.LayoutIn(os.DirFS(root), hosts)
	for i, a := range layout {
		if slices.Contains(names, a.Name) { // Its spec is kept.
			layout[i].Restore = ""
		}
	}
	return slices.DeleteFunc(layout, func(a gen.Artifact) bool {
		return !slices.Contains(names, a.Name) && !isInside(root, disk.RealPath(filepath.Join(root, a.Path)))
	})
}
