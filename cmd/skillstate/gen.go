package main

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/skillstate/skillstate/cmd/skillstate/internal/wiring"
	"github.com/skillstate/skillstate/gen"
	"github.com/skillstate/skillstate/merge"
	"github.com/skillstate/skillstate/specs"
	"github.com/skillstate/skillstate/templates"
)

type genFlags struct {
	spec, out, templates, eject string
	hosts                       hostList
	scripts                     linking
	list                        bool
}

func genCommand() *cobra.Command {
	var flags genFlags
	cmd := &cobra.Command{
		Use:   "gen [ARTIFACT]",
		Short: "Print what a spec generates, without a project or a host",
		Long: `Print what a spec generates, without a project or a host.

With ARTIFACT it prints that one's exact bytes, and else all of them under their paths.
reply-schema is the JSON Schema of a model's reply under run --constrain. Without --spec,
the project's skills and domains are there too, as skills/ID, skills/ID/skill and domains/NAME.`,
		Example: `  skillstate gen --list
  skillstate gen skill --spec @software
  skillstate gen reply-schema --spec @review
  skillstate gen --host claude --out preview
  skillstate gen --eject skill > my-templates/shared/skill.md.tmpl`,
		Args: cobra.MaximumNArgs(1),
		ValidArgsFunction: func(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
			contents, _ := wiring.ReadContents(completedProject(cmd).Root, nil)
			return append(artifactNames(), contents.ArtifactNames()...), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: action(func(_ *cobra.Command, args []string) error { return flags.run(strings.Join(args, "")) }),
	}
	addSpecFlag(cmd, &flags.spec)
	addHostFlag(cmd, &flags.hosts, "the spec's, else all")
	addScriptsFlag(cmd, &flags.scripts)
	cmd.Flags().BoolVar(&flags.list, "list", false, "list the artifacts, a line each")
	cmd.Flags().StringVar(&flags.out, "out", "", "splice the artifacts into `DIR`, with no state or manifest")
	cmd.Flags().StringVar(&flags.templates, "templates", "", "override templates with the files in `DIR` (default: the spec's)")
	cmd.Flags().StringVar(&flags.eject, "eject", "", "print the template `NAME`, or that artifact's, to start an override from")
	cmd.MarkFlagsMutuallyExclusive("list", "out", "eject")
	_ = cmd.MarkFlagDirname("out")
	_ = cmd.MarkFlagDirname("templates")
	_ = cmd.RegisterFlagCompletionFunc("eject", func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return append(artifactNames(), templateNames()...), cobra.ShellCompDirectiveNoFileComp
	})
	return cmd
}

func artifactNames() []string {
	var names []string
	for _, a := range wiring.Layout(gen.Hosts()) {
		if a.Kind != gen.Retirement && !slices.Contains(names, a.Name) {
			names = append(names, a.Name)
		}
	}
	return names
}

func templateNames() []string {
	names, _ := fs.Glob(templates.FS(), "*/*.tmpl")
	return names
}

func eject(name string) error {
	for _, a := range wiring.Layout(gen.Hosts()) {
		if a.Name == name {
			name = a.Template
		}
	}
	text, err := fs.ReadFile(templates.FS(), name)
	if err != nil {
		known := templateNames()
		if strings.HasPrefix(name, "js") {
			known, _ = fs.Glob(templates.FS(), "js/*/*.js")
			deeper, _ := fs.Glob(templates.FS(), "js/*/*/*.js")
			known = append(known, deeper...)
		}
		return usagef("unknown template %q; name an artifact, a part under js/, or one of %s", name, strings.Join(known, ", "))
	}
	fmt.Fprintf(stderr, "To override it, save this as %s in your templates folder.\n", name)
	return printExact(text)
}

func (f genFlags) run(name string) error {
	if f.eject != "" {
		return eject(f.eject)
	}
	spec, err := loadSpec(f.spec)
	if err != nil {
		return err
	}
	spec.Scripts = cmp.Or(string(f.scripts), spec.Scripts)
	artifacts, err := f.render(spec, name)
	switch {
	case err != nil:
		return err
	case f.out != "":
		_, err = applyPlan(false, func() (*merge.Plan, error) { return merge.Install(merge.Request{Root: f.out, Artifacts: artifacts}) })
	case f.list:
		table := tabwriter.NewWriter(stdout, 0, 0, 2, ' ', 0)
		for _, a := range artifacts {
			fmt.Fprintf(table, "%s\t%s\n", a.Name, cmp.Or(a.Path, "(stdout only)"))
		}
		err = table.Flush()
	case name != "":
		err = printExact(artifacts[0].Content)
	default:
		for _, a := range artifacts {
			err = cmp.Or(err, printExact(fmt.Appendf(nil, "==> %s <==\n%s\n", cmp.Or(a.Path, a.Name), a.Content)))
		}
	}
	return err
}

// render gives the artifacts that have content, or those called name.
func (f genFlags) render(spec *specs.Spec, name string) ([]gen.Artifact, error) {
	isStandard := slices.Contains(artifactNames(), name)
	var contents wiring.Contents
	if spec.Skill != nil && name != "reply-schema" {
		return nil, usagef("%s is a skill, which is generated with its project; leave out --spec, as in: skillstate gen skills/%s", f.spec, spec.ID)
	} else if f.spec == "" && !isStandard {
		var err error
		if contents, err = wiring.ReadContents(findProject().Root, spec); err != nil {
			return nil, err
		}
		for _, fault := range contents.BrokenDomains {
			warn(fault.Error())
		}
	}
	if names := append(artifactNames(), contents.ArtifactNames()...); name != "" && !slices.Contains(names, name) {
		return nil, usagef("unknown artifact %q; choose from %s", name, strings.Join(names, ", "))
	}
	hosts := f.hosts
	if host, _, ok := strings.Cut(name, "/"); ok && isStandard && host != "runtime" {
		hosts = []string{host}
	}
	artifacts, err := wiring.Render(findProject().Root, spec, contents, hosts, f.templates)
	if err != nil {
		return nil, err
	}
	artifacts = slices.DeleteFunc(artifacts, func(a gen.Artifact) bool { return a.Kind == gen.Retirement || (name != "" && a.Name != name) })
	if len(artifacts) == 0 && strings.Contains(name, "runtime") {
		return nil, fmt.Errorf("%s is generated only with --scripts shared", name)
	} else if len(artifacts) == 0 {
		return nil, fmt.Errorf(`%s is generated only for a spec with "injectEveryTool": true`, name)
	}
	if f.out != "" && name != "" && artifacts[0].Kind == gen.Text {
		return nil, usagef("%s has no path; leave out --out, and redirect the output", name)
	}
	return artifacts, nil
}
