package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillstate/skillstate/gen"
	"github.com/skillstate/skillstate/specs"
)

func addSpecFlag(cmd *cobra.Command, ref *string) {
	cmd.Flags().StringVar(ref, "spec", "", "the spec, as `PATH|@name` (default: the project's, else "+specs.Default+")")
	_ = cmd.RegisterFlagCompletionFunc("spec", completeSpecs)
}

// completeSpecs offers the built-ins; the shell offers files when none matches.
func completeSpecs(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	var names []string
	for _, name := range specs.Builtins() {
		names = append(names, "@"+name)
	}
	return names, cobra.ShellCompDirectiveDefault
}

// hostList is the value of --host, checked as it is parsed.
type hostList []string

func (h *hostList) String() string { return strings.Join(*h, ",") }

func (h *hostList) Type() string { return "hosts" }

func (h *hostList) Set(value string) error {
	for name := range strings.SplitSeq(value, ",") {
		*h = append(*h, strings.TrimSpace(name))
	}
	_, err := gen.SelectHosts(*h)
	return err
}

func addHostFlag(cmd *cobra.Command, hosts *hostList, fallback string) {
	var names []string
	for _, host := range gen.Hosts() {
		names = append(names, host.Name)
	}
	cmd.Flags().Var(hosts, "host", "the `HOSTS`, with commas: "+strings.Join(names, ", ")+", or all (default: "+fallback+")")
	_ = cmd.RegisterFlagCompletionFunc("host", func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		earlier := typed[:strings.LastIndex(typed, ",")+1]
		var choices []string
		for _, name := range append(names, "all") {
			choices = append(choices, earlier+name)
		}
		return choices, cobra.ShellCompDirectiveNoFileComp
	})
}

func addDryRunFlag(cmd *cobra.Command, dryRun *bool) {
	cmd.Flags().BoolVar(dryRun, "dry-run", false, "show the changes as a diff, and write nothing")
}

func addForceFlag(cmd *cobra.Command, force *bool) {
	cmd.Flags().BoolVar(force, "force", false, "replace files and entries of yours that have skillstate's names")
}

func addConfigFlag(cmd *cobra.Command, file *string) {
	cmd.Flags().StringVar(file, "config", "", "the settings file at `PATH` (default: ./skillstate.json, if there is one)")
}
