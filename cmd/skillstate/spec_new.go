package main

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"charm.land/huh/v2"
	"github.com/spf13/cobra"

	"github.com/skillstate/skillstate/internal/wizard"
	"github.com/skillstate/skillstate/specs"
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
	if err := wizard.CheckName(name, specs.Builtins()); err != nil {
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
	if _, err := wizard.Build(name, answers); err != nil {
		return usageError{err}
	}
	for _, q := range open {
		if err := askQuestion(name, q, answers); err != nil {
			return err
		}
	}
	config, err := wizard.Build(name, answers)
	if err != nil {
		return err
	}
	fmt.Printf("%s", config)
	if confirmed := true; open != nil {
		if err := ask(huh.NewConfirm().Title("Write " + shown + "?").Value(&confirmed)); err != nil || !confirmed {
			return errCancelled
		}
	}
	if err := createFile(file, config); errors.Is(err, fs.ErrExist) {
		return taken
	} else if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "created %s\nUse it for one task with `skillstate start %s`, or as the project's spec with `skillstate init --spec %[1]s`.\n", shown, name)
	return nil
}

var errCancelled = errors.New("cancelled; nothing was written")

func ask(field huh.Field) error {
	err := huh.NewForm(huh.NewGroup(field)).WithOutput(os.Stderr).Run()
	if errors.Is(err, huh.ErrUserAborted) {
		return errCancelled
	}
	return err
}

func askQuestion(name string, q wizard.Question, answers map[string]string) error {
	const typeOwn = "\x00"
	var options []huh.Option[string]
	for _, option := range q.Options {
		options = append(options, huh.NewOption(fmt.Sprintf("%-15s %s", option.Label, option.Description), option.Label))
	}
	if q.Typed != "" {
		options = append(options, huh.NewOption("something else…", typeOwn))
	}
	var answer string
	err := ask(huh.NewSelect[string]().Title(q.Question).Options(options...).Value(&answer))
	if err == nil && answer == typeOwn {
		answer = ""
		err = ask(huh.NewInput().Title(q.Question).Description(q.Typed).Value(&answer).Validate(func(typed string) error {
			trial := maps.Clone(answers)
			trial[q.ID] = typed
			_, err := wizard.Build(name, trial)
			return err
		}))
	}
	answers[q.ID] = answer
	return err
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
