package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/skillstate/skillstate/cmd/skillstate/internal/taskreport"
	"github.com/skillstate/skillstate/cmd/skillstate/internal/usage"
	"github.com/skillstate/skillstate/internal/plain"
	"github.com/skillstate/skillstate/runtime/state"
	"github.com/skillstate/skillstate/runtime/task"
)

func taskListCommand() *cobra.Command {
	var all, asJSON bool
	cmd := &cobra.Command{
		Use: "list", Short: "List main and the open tasks, the last changed first", Example: "  skillstate task list --all", Args: cobra.NoArgs,
		RunE: withProject(func(project state.Project, _ []string) error {
			tasks, err := task.List(project)
			if err != nil {
				return err
			}
			if spec, err := project.OwnSpec(); err == nil {
				main, _ := task.Open(project, task.Main)
				main.Refresh(spec, false)
			}
			count := len(tasks)
			tasks = slices.DeleteFunc(tasks, func(info task.Info) bool {
				return !all && !info.IsOpen() && info.Damage == "" && info.Name != task.Main
			})
			tasks = maskedTasks(tasks)
			if asJSON {
				return printJSON(tasks)
			}
			sayTasks(tasks)
			if hidden := count - len(tasks); hidden > 0 {
				fmt.Fprintf(stderr, "--all also lists the %d finished.\n", hidden)
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "list the finished tasks too")
	addJSONFlag(cmd, &asJSON)
	return cmd
}

func maskedTasks(tasks []task.Info) (masked []task.Info) {
	secrets := findSecrets()
	for _, info := range tasks {
		masked = append(masked, info.Masked(secrets.Mask))
	}
	return masked
}

func sayTasks(tasks []task.Info) {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	skillsDiffer := slices.ContainsFunc(tasks, func(info task.Info) bool { return info.Skill != tasks[0].Skill && info.Damage == "" })
	hasBranches := slices.ContainsFunc(tasks, func(info task.Info) bool { return info.Branch != "" })
	row := func(name, status, skill, branch, changed, about string) {
		if skillsDiffer {
			status += "\t" + skill
		}
		if hasBranches {
			status += "\t" + branch
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", name, status, changed, about)
	}
	row("NAME", "STATUS", "SKILL", "BRANCH", "CHANGED", "ABOUT")
	for _, info := range tasks {
		about := cmp.Or(plain.Line(cmp.Or(info.Result, info.Objective), 80), "-")
		if info.Damage != "" {
			about = "`skillstate doctor` says more"
		}
		changed := "-"
		if !info.UpdatedAt.IsZero() {
			changed = info.UpdatedAt.Local().Format("2006-01-02 15:04")
		}
		row(info.Name, plain.Line(info.Status, 20), cmp.Or(plain.Line(info.Skill, 64), "-"), cmp.Or(plain.Line(info.Branch, 40), "-"), changed, about)
	}
	_ = table.Flush()
	sayf("%s", text.String())
}

func taskShowCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "show [NAME]", Short: "Show a task's skill, objective, status, results, usage and state",
		Long: `Show a task's skill, objective, status, results, usage and state.

Without NAME it is the calling session's task, else $SKILLSTATE_TASK, else main.`,
		Example: "  skillstate task show fix-css",
	}
	addJSONFlag(cmd, &asJSON)
	return onNamedTask(cmd, func(at target) error {
		at.Task.Refresh(at.spec, true)
		current, err := at.read()
		if err != nil {
			return err
		}
		info := at.Task.Info().Masked(findSecrets().Mask)
		used, isReadable := at.totals()
		if asJSON {
			return printJSON(struct {
				task.Info
				State  json.RawMessage `json:"state"`
				Tokens *usage.Usage    `json:"tokens"`
			}{info, current, used})
		}
		sayFacts(append(taskreport.Facts(info), taskreport.Costs(used, isReadable)...))
		say()
		return printJSON(current)
	})
}

func sayFacts(facts []taskreport.Fact) {
	for _, fact := range facts {
		sayf("%s: %s\n", fact.Name, fact.Value)
	}
}
