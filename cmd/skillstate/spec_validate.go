package main

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/skillstate/skillstate/cmd/skillstate/internal/examples"

	"github.com/spf13/cobra"

	"github.com/skillstate/skillstate/cmd/skillstate/internal/wiring"
	"github.com/skillstate/skillstate/internal/skilldir"
	"github.com/skillstate/skillstate/specs"
)

func specValidateCommand() *cobra.Command {
	var ref string
	cmd := &cobra.Command{
		Use: "validate [PATH|@name]...", Short: "Check specs and run their examples, and report every fault with its line and column",
		Long: `Check specs and run their examples, and report every fault with its line and column.

With no argument it checks the project's. It reports on every spec, and exits 1 if any fails.`,
		Example:           "  skillstate spec validate skill-spec.json\n  skillstate spec validate domains/*.json",
		ValidArgsFunction: completeSpecs,
		RunE: action(func(_ *cobra.Command, args []string) error {
			switch {
			case len(args) > 0 && ref != "":
				return usagef("name the spec once")
			case len(args) > 1:
				return validateSpecs(args)
			case len(args) == 1:
				ref = args[0]
			}
			return validateSpec(ref, "")
		}),
	}
	addSpecFlag(cmd, &ref)
	return cmd
}

func validateSpecs(refs []string) error {
	failed := 0
	for _, ref := range refs {
		if err := validateSpec(ref, specFileName(ref)+": "); err != nil {
			note(err)
			failed++
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d specs failed", failed, len(refs))
	}
	return nil
}

// validateSpec begins each line of its result with prefix. An error names its own file.
func validateSpec(ref, prefix string) error {
	if ref == "" && !fileExists(specFileName(ref)) {
		return fmt.Errorf("there is no %s in this project; name the spec to check", specs.FileName)
	}
	spec, err := loadSpec(ref)
	if err != nil {
		return err
	}
	count, err := examples.Run(spec, specFileName(ref))
	if err != nil {
		return err
	}
	sayf("%s%q is valid, with %d fields.\n", prefix, spec.Name, len(spec.Fields()))
	if spec.DomainConfig {
		say(prefix + `It is a domain config, so its gate is "exact" and its historyBudgetChars is 0.`)
	}
	if count == 1 {
		say(prefix + "Its example passes.")
	} else if count > 1 {
		sayf("%sIts %d examples pass.\n", prefix, count)
	}
	return nil
}

// specFileName is what the messages of [loadSpec] call the spec that ref names.
func specFileName(ref string) string {
	if wiring.NamesAFolder(ref) {
		folder, _ := skilldir.Named(ref)
		return filepath.Join(folder, skilldir.SpecName)
	}
	return cmp.Or(ref, filepath.Join(findProject().Root, specs.FileName))
}
