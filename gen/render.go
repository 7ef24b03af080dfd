package gen

import (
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
	// Skills are the project's stateful skills, from [specs.ParseSkill] with folders that
	// are relative to the project. Their ids must differ.
	Skills []*specs.Spec
	// Domains are the specs in the project's domains/ folder.
	Domains []Domain
}

// Render returns the artifacts of a spec.
func Render(spec *specs.Spec, options Options) ([]Artifact, error) {
	data, err := newData(spec, "", nil)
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

// RenderMachine returns the files that serve every project on a machine, each with
// its own spec. folder is the absolute path of the host's config folder, which the
// artifacts' paths are relative to.
func RenderMachine(host, folder string) ([]Artifact, error) {
	at := slices.IndexFunc(Hosts(), func(h Host) bool { return h.Name == host && h.planMachine != nil })
	if at < 0 || !isAbsolute(folder) {
		return nil, fmt.Errorf("there is no machine install for the host %q in the folder %q", host, folder)
	}
	b := &builder{data: data{
		Header: strings.Replace(header, "Change skill-spec.json, then run: skillstate init", "To make it again, run: skillstate install", 1),
		Host:   host, Constant: "null",
	}}
	Hosts()[at].planMachine(b, folder)
	return b.render(templates.FS())
}

// Layout returns every artifact that any spec could have for the hosts, without
// content. It is what finding and removing the generated files needs.
func Layout(options Options) ([]Artifact, error) {
	b := &builder{options: options, isLayout: true}
	if err := b.planHosts(); err != nil {
		return nil, err
	}
	return b.artifacts, b.err
}
