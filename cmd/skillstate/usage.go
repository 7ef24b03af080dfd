package main

import (
	"github.com/skillstate/skillstate/cmd/skillstate/internal/usage"
	"github.com/skillstate/skillstate/internal/taskdir"
)

func (at target) dir() taskdir.Task {
	return taskdir.In(at.project.Dir, at.Task.Name())
}

// totals is the task's usage without its points, or nil. A record that cannot be read must not hide the rest of the task.
func (at target) totals() (_ *usage.Usage, isReadable bool) {
	used, err := usage.Read(at.dir())
	if err != nil {
		warn(err.Error())
	} else if used != nil {
		used.Points = nil
	}
	return used, err == nil
}

func sayUsage(used *usage.Usage, isReadable bool) {
	switch {
	case !isReadable:
		sayf("Spent: %s\n", usage.Unreadable)
	case used == nil:
		sayf("Spent: %s\n", usage.None)
	default:
		sayf("Spent: %s\n", used.SpentText())
		if context := used.ContextText(); context != "" {
			sayf("Context: %s\n", context)
		}
	}
}

func sayCuts(used *usage.Usage) {
	if used != nil && used.Cuts > 0 {
		sayf("Cuts: %s\n", used.CutsText())
	}
}
