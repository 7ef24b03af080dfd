package main

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/skillstate/skillstate/specs"
)

func specCommand() *cobra.Command {
	return group(
		&cobra.Command{Use: "spec", Short: "List, show, check and write specs", Example: "  skillstate spec validate"},
		&cobra.Command{
			Use: "list", Short: "List the built-in specs", Example: "  skillstate spec list",
			Args: cobra.NoArgs, RunE: action(listSpecs),
		},
		withSpec(&cobra.Command{
			Use: "show [PATH|@name]", Short: "Print a spec, compiled, with every default filled in",
			Example: "  skillstate spec show @software",
		}, showSpec),
		withSpec(&cobra.Command{
			Use: "validate [PATH|@name]", Short: "Check a spec, and report every fault with its line and column",
			Example: "  skillstate spec validate skill-spec.json",
		}, describeSpec),
		&cobra.Command{
			Use: "schema", Short: "Print the JSON Schema of spec files, for editors",
			Example: "  skillstate spec schema > skill-spec.schema.json",
			Args:    cobra.NoArgs,
			RunE: action(func(*cobra.Command, []string) error {
				err := printExact(specs.FileSchema())
				return err
			}),
		},
		specNewCommand(),
	)
}

// withSpec gives a command a spec, named by its argument or by --spec.
func withSpec(cmd *cobra.Command, work func(*specs.Spec) error) *cobra.Command {
	var ref string
	addSpecFlag(cmd, &ref)
	cmd.Args, cmd.ValidArgsFunction = cobra.MaximumNArgs(1), completeSpecs
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 && ref != "" {
			return usagef("name the spec once")
		}
		ref = cmp.Or(strings.Join(args, ""), ref)
		if ref == "" && !fileExists(findProject().Root, specs.FileName) && cmd.Name() == "validate" {
			return fmt.Errorf("there is no %s in this project; name the spec to check", specs.FileName)
		}
		spec, err := loadSpec(ref)
		if err != nil {
			return err
		}
		return work(spec)
	})
	return cmd
}

func listSpecs(*cobra.Command, []string) error {
	table := tabwriter.NewWriter(stdout, 0, 0, 2, ' ', 0)
	for _, name := range specs.Builtins() {
		spec, err := specs.Load("@" + name)
		if err != nil {
			return err
		}
		var fields []string
		for _, field := range spec.Fields() {
			fields = append(fields, field.Name)
		}
		fmt.Fprintf(table, "@%s\t%s\n", name, strings.Join(fields, ", "))
	}
	return table.Flush()
}

func showSpec(spec *specs.Spec) error {
	compiled, err := spec.Compiled()
	if err == nil {
		_, err = stdout.Write(compiled)
	}
	return err
}

func describeSpec(spec *specs.Spec) error {
	sayf("%q is valid, with %d fields.\n", spec.Name, len(spec.Fields()))
	if spec.DomainConfig {
		say(`It is a domain config, so its gate is "exact" and its historyBudgetChars is 0.`)
	}
	return nil
}
