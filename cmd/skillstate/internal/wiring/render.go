package wiring

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/skillstate/skillstate/gen"
	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/merge/toml"
	"github.com/skillstate/skillstate/specs"
)

// Render renders a spec and its project's contents with the templates of the folder dir, or with "" of the
// folder that the spec names under root.
func Render(root string, spec *specs.Spec, contents Contents, hosts []string, dir string) ([]gen.Artifact, error) {
	options := gen.Options{Hosts: hosts, Skills: contents.skills.specs(), Domains: contents.domains}
	if dir == "" && spec.Templates != "" {
		dir = filepath.Join(root, filepath.FromSlash(spec.Templates))
	}
	if dir == "" {
		return gen.Render(spec, options)
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s: there is no such folder of templates; create it, or correct its name", dir)
	}
	options.Templates = os.DirFS(dir)
	artifacts, err := gen.Render(spec, options)
	for _, a := range artifacts {
		err = cmp.Or(err, checkSyntax(a))
	}
	if err != nil {
		return nil, fmt.Errorf("in %s: %w", dir, err)
	}
	return artifacts, nil
}

// checkSyntax blames the template for output that would not parse, before an edit blames the user's config.
func checkSyntax(a gen.Artifact) (err error) {
	switch {
	case a.Template == "":
	case a.Kind == gen.Table:
		_, err = toml.Get(a.Content, nil)
	case filepath.Ext(a.Path) == ".json":
		_, err = ojson.Parse(a.Content)
	}
	if err != nil {
		return fmt.Errorf("%s: its output does not parse, at %w", a.Template, err)
	}
	return nil
}
