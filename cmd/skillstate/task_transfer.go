package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/skillstate/skillstate/internal/compiled"

	"github.com/spf13/cobra"

	"github.com/skillstate/skillstate/internal/plain"
	"github.com/skillstate/skillstate/runtime/state"
	"github.com/skillstate/skillstate/runtime/task"
	"github.com/skillstate/skillstate/specs"
)

func taskExportCommand() *cobra.Command {
	var options task.ExportOptions
	cmd := &cobra.Command{
		Use: "export [NAME]", Short: "Print a task as one JSON file, with its spec, state, sub-states, checkpoints and usage",
		Long: `Print a task as one JSON file, with its spec, state, sub-states, checkpoints and usage.

Without NAME it is the calling session's task, else $SKILLSTATE_TASK, else main.`,
		Example: "  skillstate task export fix-css > fix-css.json",
	}
	cmd.Flags().BoolVar(&options.Log, "log", false, "add the earlier revisions, which hold what later patches removed")
	cmd.Flags().BoolVar(&options.AllowSecrets, "allow-secrets", false, "export states that hold a credential, as they are")
	return onNamedTask(cmd, func(at target) error { return exportTask(at, options) })
}

func exportTask(at target, options task.ExportOptions) error {
	masked, err := at.Task.ExportTo(exactOutput(), options)
	if errors.Is(err, task.ErrSecret) {
		return fmt.Errorf("%w; take it out with `skillstate state patch --task %s`, or give --allow-secrets (nothing was exported)", err, at.Task.Name())
	} else if errors.Is(err, task.ErrTooLarge) && options.Log {
		return fmt.Errorf("%w; leave out --log", err)
	} else if err != nil {
		return err
	}
	sayMasked(masked)
	if _, err := at.usage(); err != nil {
		warn("the export has no usage: " + err.Error())
	}
	return nil
}

func taskImportCommand() *cobra.Command {
	var name string
	cmd := &cobra.Command{
		Use: "import FILE|-", Short: "Create a task from an export, given as a file or on stdin",
		Example: "  skillstate task import fix-css.json --as header", Args: cobra.ExactArgs(1),
		RunE: withProject(func(project state.Project, args []string) error { return importTask(project, args[0], name) }),
	}
	cmd.Flags().StringVar(&name, "as", "", "give the task this `NAME` (default: the one in the file)")
	return cmd
}

func importTask(project state.Project, source, name string) (err error) {
	input := os.Stdin
	if source != "-" {
		if input, err = os.Open(source); err != nil {
			return err
		}
		defer input.Close()
	}
	if info, err := input.Stat(); err == nil && info.Size() > task.MaxExportBytes {
		return fmt.Errorf("%s: %w (nothing was changed)", source, task.ErrTooLarge)
	}
	file, err := io.ReadAll(io.LimitReader(input, task.MaxExportBytes+1))
	if err != nil {
		return err
	}
	imported, err := task.Import(project, file, name)
	if errors.Is(err, task.ErrExists) {
		return fmt.Errorf("%w; give this one another name with --as NAME (nothing was changed)", err)
	} else if err != nil {
		return err
	}
	sayf("Imported the task %s.\n", imported.Name())
	sayHowToJoin(imported)
	warnOfImportedSpec(project, imported)
	return nil
}

func warnOfImportedSpec(project state.Project, imported *task.Task) {
	spec, err := imported.Spec()
	if err != nil {
		return
	}
	if misfits := misfitsOf(imported, spec); misfits != nil {
		warn("the state does not fit the task's spec, " + plain.Line(spec.ID, 200) + "; mend it with `skillstate state patch`:\n" + misfits.Error())
	}
	skill, _ := imported.SkillSpec()
	if skill != nil && slices.Contains(task.Skills(project), skill.ID) {
		return
	}
	if own, err := project.OwnSpec(); skill != nil || err != nil || !compiled.Same(own, spec) {
		warn("the task keeps the spec that it came with, " + plain.Line(spec.Name, 200) + ", which is not this project's; the model will follow its procedure")
	}
}

// misfitsOf is nil if the task's state fits spec, or cannot be read.
func misfitsOf(t *task.Task, spec *specs.Spec) state.Refusal {
	store, err := t.Store(spec, "")
	if err != nil {
		return nil
	}
	current, _ := store.Read()
	misfits, _ := store.Rules().Misfits(current)
	return misfits
}
