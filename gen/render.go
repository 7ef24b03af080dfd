package gen

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/skillstate/skillstate/specs"
	"github.com/skillstate/skillstate/templates"
)

// Options adjusts the artifacts. The zero value gives what `skillstate init --host all` writes.
type Options struct {
	// Hosts defaults to the spec's, and then to "all".
	Hosts []string
	// ScriptDir holds the hooks and the MCP server of one host, in place of its
	// standard folder. It is relative to the project, or absolute.
	ScriptDir string
	// HookCommand is the shell text that runs a hook's script. The default is "node".
	HookCommand string
	// Timeout is how long a hook may run, rounded up to seconds. The default is 30 s.
	Timeout time.Duration
	// Templates overrides the files of package templates that have the same names.
	Templates fs.FS
}

// Render returns the artifacts of a spec.
func Render(spec *specs.Spec, options Options) ([]Artifact, error) {
	data, err := newData(spec)
	if err != nil {
		return nil, err
	}
	if len(options.Hosts) == 0 {
		options.Hosts = spec.Hosts
	}
	source := templates.FS()
	if options.Templates != nil {
		if err := checkOverrides(options.Templates); err != nil {
			return nil, err
		}
		source = overlay{options.Templates}
	}
	b := &builder{options: options, data: data}
	if err := b.planHosts(); err != nil {
		return nil, err
	}
	return b.render(source)
}

// RenderMachine returns the glue that serves every project on a machine, each with
// its own spec. folder is the absolute path of the host's config folder, which the
// artifacts' paths are relative to.
func RenderMachine(host, folder string) ([]Artifact, error) {
	at := slices.IndexFunc(Hosts(), func(h Host) bool { return h.Name == host && h.planMachine != nil })
	if at < 0 || !isAbsolute(folder) {
		return nil, fmt.Errorf("there is no machine glue for the host %q in the folder %q", host, folder)
	}
	b := &builder{data: data{
		Header: strings.Replace(header, "Change skill-spec.json, then run: skillstate init", "To make it again, run: skillstate install", 1),
		Host:   host, Constant: "null",
	}}
	Hosts()[at].planMachine(b, folder)
	return b.render(templates.FS())
}

// Layout returns every artifact that any spec could have for the hosts, without
// content. It is what finding and removing the glue needs.
func Layout(options Options) ([]Artifact, error) {
	b := &builder{options: options}
	if err := b.planHosts(); err != nil {
		return nil, err
	}
	return b.artifacts, b.err
}

// builder collects artifacts. It keeps the first error, so that a host's plan
// reads as a plain list.
type builder struct {
	options   Options
	data      data
	artifacts []Artifact
	// inputs holds the data for each artifact's template.
	inputs []data
	err    error
}

func (b *builder) planHosts() error {
	if b.options.Timeout < 0 {
		return errors.New("the timeout is negative")
	}
	names := b.options.Hosts
	if len(names) == 0 {
		names = []string{"all"}
	}
	hosts, err := SelectHosts(names)
	for _, host := range hosts {
		b.data.Host = host.Name
		host.plan(b)
	}
	b.data.Host = ""
	b.add(Artifact{Name: "append-prompt", Kind: Text}, "shared/append-prompt.txt.tmpl", b.data)
	return err
}

// skill adds the skill and the compiled spec under a host's folder.
func (b *builder) skill(folder string) {
	dir := folder + "/skills/skillstate/"
	b.add(Artifact{Name: "skill", Path: dir + "SKILL.md", Former: formerSkill, FormerIsDoubtful: true}, "shared/skill.md.tmpl", b.data)
	b.add(Artifact{Name: "spec", Path: dir + "spec.json"}, "shared/spec.json.tmpl", b.data)
}

func (b *builder) add(artifact Artifact, templateName string, data data) {
	artifact.Host, artifact.Template = data.Host, templateName
	if artifact.Kind == File {
		artifact.Ours = ourFile
		twin := slices.IndexFunc(b.artifacts, func(other Artifact) bool { return other.Path == artifact.Path })
		if twin >= 0 && b.artifacts[twin].Name != artifact.Name && b.err == nil {
			b.err = fmt.Errorf("%s and %s would both be %s; give each host its own script folder", b.artifacts[twin].Name, artifact.Name, artifact.Path)
		}
		if twin >= 0 {
			return
		}
	}
	b.artifacts, b.inputs = append(b.artifacts, artifact), append(b.inputs, data)
}
