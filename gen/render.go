package gen

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"text/template"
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
	if options.Templates != nil {
		if err := checkOverrides(options.Templates); err != nil {
			return nil, err
		}
	}
	b := newBuilder(options, data)
	if err := b.planHosts(); err != nil {
		return nil, err
	}
	return b.result()
}

// RenderMachine returns the glue that serves every project on a machine, each with
// its own spec. folder is the absolute path of the host's config folder, which the
// artifacts' paths are relative to.
func RenderMachine(host, folder string) ([]Artifact, error) {
	at := slices.IndexFunc(Hosts(), func(h Host) bool { return h.Name == host && h.planMachine != nil })
	if at < 0 || !isAbsolute(folder) {
		return nil, fmt.Errorf("there is no machine glue for the host %q in the folder %q", host, folder)
	}
	b := newBuilder(Options{}, data{
		Header: strings.Replace(header, "Change skill-spec.json, then run: skillstate init", "To make it again, run: skillstate install", 1),
		Host:   host, Constant: "null",
	})
	Hosts()[at].planMachine(b, folder)
	return b.result()
}

// Layout returns every artifact that any spec could have for the hosts, without
// content. It is what finding and removing the glue needs.
func Layout(options Options) ([]Artifact, error) {
	b := &builder{options: options}
	if err := b.planHosts(); err != nil {
		return nil, err
	}
	return b.result()
}

// builder collects artifacts. It keeps the first error, so that a host's plan
// reads as a plain list.
type builder struct {
	options Options
	data    data
	// source is nil for a layout.
	source    fs.FS
	functions template.FuncMap
	parsed    map[string]*template.Template
	artifacts []Artifact
	err       error
}

func newBuilder(options Options, data data) *builder {
	source := templates.FS()
	if options.Templates != nil {
		source = overlay{options.Templates}
	}
	return &builder{options: options, data: data, source: source, functions: functions(source), parsed: map[string]*template.Template{}}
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

func (b *builder) result() ([]Artifact, error) {
	if b.err != nil {
		return nil, b.err
	}
	return b.artifacts, nil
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
	if b.source != nil && templateName != "" && b.err == nil {
		artifact.Content, b.err = b.execute(templateName, data)
		if b.err == nil && artifact.Kind == File {
			artifact.Content, b.err = withHeader(artifact, data.Header)
		}
	}
	b.artifacts = append(b.artifacts, artifact)
}

func (b *builder) execute(name string, data data) ([]byte, error) {
	if b.parsed[name] == nil {
		text, err := readSource(b.source, name)
		if err != nil {
			return nil, err
		}
		if b.parsed[name], err = template.New(name).Funcs(b.functions).Option("missingkey=error").Parse(text); err != nil {
			return nil, err
		}
	}
	var out bytes.Buffer
	err := b.parsed[name].Execute(&out, data)
	return out.Bytes(), err
}

// readSource gives the same text however a checkout or an editor has saved it.
func readSource(source fs.FS, name string) (string, error) {
	text, err := fs.ReadFile(source, name)
	return strings.ReplaceAll(strings.TrimPrefix(string(text), "\ufeff"), "\r\n", "\n"), err
}
