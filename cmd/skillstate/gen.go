package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/skillstate/skillstate/cmd/skillstate/internal/wiring"
	"github.com/skillstate/skillstate/gen"
	"github.com/skillstate/skillstate/merge"
	"github.com/skillstate/skillstate/specs"
)

type genFlags struct {
	spec, out string
	hosts     hostList
	list      bool
}

func genCommand() *cobra.Command {
	var flags genFlags
	cmd := &cobra.Command{
		Use:   "gen [ARTIFACT]",
		Short: "Print what a spec generates, without a project or a host",
		Example: `  skillstate gen --list
  skillstate gen skill --spec @software
  skillstate gen --host claude --out preview`,
		Args: cobra.MaximumNArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return artifactNames(), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: action(func(_ *cobra.Command, args []string) error { return flags.run(strings.Join(args, "")) }),
	}
	addSpecFlag(cmd, &flags.spec)
	addHostFlag(cmd, &flags.hosts, "the spec's, else all")
	cmd.Flags().BoolVar(&flags.list, "list", false, "list the artifacts, a line each")
	cmd.Flags().StringVar(&flags.out, "out", "", "write the artifacts under `DIR`, at their paths")
	cmd.MarkFlagsMutuallyExclusive("list", "out")
	return cmd
}

func artifactNames() []string {
	names := []string{"append-prompt"}
	for _, a := range wiring.Layout(gen.Hosts()) {
		if a.Kind != gen.Retirement && !slices.Contains(names, a.Name) {
			names = append(names, a.Name)
		}
	}
	return names
}

func (f genFlags) run(name string) error {
	spec, err := loadSpec(f.spec)
	if err != nil {
		return err
	}
	artifacts, err := f.render(spec, name)
	switch {
	case err != nil:
		return err
	case f.out != "":
		_, err = carryOut(false, func() (*merge.Plan, error) { return merge.Install(merge.Request{Root: f.out, Artifacts: artifacts}) })
	case f.list:
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		for _, a := range artifacts {
			fmt.Fprintf(table, "%s\t%s\n", a.Name, cmp.Or(a.Path, "(stdout only)"))
		}
		err = table.Flush()
	case name != "":
		_, err = os.Stdout.Write(artifacts[0].Content)
	default:
		for _, a := range artifacts {
			fmt.Printf("==> %s <==\n%s\n", cmp.Or(a.Path, a.Name), a.Content)
		}
	}
	return err
}

// render gives the artifacts that have content, or those called name.
func (f genFlags) render(spec *specs.Spec, name string) ([]gen.Artifact, error) {
	if name != "" && !slices.Contains(artifactNames(), name) {
		return nil, usagef("unknown artifact %q; choose from %s", name, strings.Join(artifactNames(), ", "))
	}
	options := gen.Options{Hosts: f.hosts}
	if host, _, ok := strings.Cut(name, "/"); ok {
		options.Hosts = []string{host}
	}
	artifacts, err := gen.Render(spec, options)
	if err != nil {
		return nil, err
	}
	artifacts = slices.DeleteFunc(artifacts, func(a gen.Artifact) bool { return a.Kind == gen.Retirement || (name != "" && a.Name != name) })
	if len(artifacts) == 0 {
		return nil, fmt.Errorf(`%s is generated only for a spec with "injectEveryTool": true`, name)
	}
	if f.out != "" && name != "" && artifacts[0].Kind == gen.Text {
		return nil, usagef("%s has no path; leave out --out, and redirect the output", name)
	}
	return artifacts, nil
}
