package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/skillstate/skillstate/cmd/skillstate/internal/specform"

	"github.com/spf13/cobra"

	"github.com/skillstate/skillstate/internal/wizard"
)

func specNewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "new NAME",
		Short: "Write domains/NAME.json from the answers to six questions",
		Long: `Write domains/NAME.json from the answers to six questions.

On a terminal it asks those that no flag answers. Elsewhere they get their defaults.`,
		Example: `  skillstate spec new review
  skillstate spec new triage --template investigation --fields severity:text,owners:list`,
		Args: cobra.ExactArgs(1),
		RunE: action(newSpec),
	}
	for _, q := range wizard.Questions() {
		var choices []string
		for _, option := range q.Options {
			choices = append(choices, option.Label)
		}
		help := q.Question + " " + strings.Join(choices, " | ")
		if q.Typed != "" {
			help += " | " + q.Typed
		}
		cmd.Flags().String(q.ID, choices[0], help)
		_ = cmd.RegisterFlagCompletionFunc(q.ID, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
	}
	return cmd
}

func newSpec(cmd *cobra.Command, args []string) error {
	name := args[0]
	if err := wizard.CheckName(name); err != nil {
		return usageError{err}
	}
	shown := "domains/" + name + ".json"
	file := filepath.Join(findProject().Root, shown)
	taken := fmt.Errorf("%s exists, and is not overwritten; choose another name", shown)
	if fileExists(file) {
		return taken
	}

	answers := map[string]string{}
	var open []wizard.Question
	for _, q := range wizard.Questions() {
		if flag := cmd.Flag(q.ID); flag.Changed {
			answers[q.ID] = flag.Value.String()
		} else if isTerminal(os.Stdin) && isTerminal(os.Stderr) {
			open = append(open, q)
		}
	}
	config, err := wizard.Build(name, answers)
	if err != nil {
		return usageError{err}
	}
	if open == nil {
		_ = printExact(config)
	} else if config, err = specform.New(name, shown, answers, open).Run(printExact, colourOptions()...); err != nil {
		return err
	}
	if err := createFile(file, config); errors.Is(err, fs.ErrExist) {
		return taken
	} else if err != nil {
		return err
	}
	fmt.Fprintf(stderr, "created %s\nUse it for one task with `skillstate start %s`, or as the project's spec with `skillstate init --spec %[1]s`.\n", shown, name)
	return nil
}

func createFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}
