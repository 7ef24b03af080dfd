package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/skillstate/skillstate/merge"
)

// applyPlan makes a plan and applies it, or with dryRun shows it. It plans again
// when another process has changed the files in between.
func applyPlan(dryRun bool, makePlan func() (*merge.Plan, error)) (*merge.Plan, error) {
	for tries := 1; ; tries++ {
		plan, err := makePlan()
		if err != nil {
			return nil, fmt.Errorf("%w\nNothing was changed.", err) //nolint:revive,staticcheck // It ends a list of errors.
		}
		if dryRun {
			_ = printExact([]byte(plan.Diff()))
			for _, line := range plan.Notes {
				note("[dry-run] " + line)
			}
			fmt.Fprintf(stderr, "[dry-run] %d files would change; nothing was written\n", len(plan.Changes()))
		} else if err := plan.Apply(); errors.Is(err, merge.ErrStale) && tries < 10 {
			continue
		} else if err != nil {
			return nil, err
		} else {
			printChanges(plan)
		}
		warn(plan.Warnings...)
		return plan, nil
	}
}

// printChanges prints its lines in one write, since each write wakes whoever reads them.
func printChanges(plan *merge.Plan) {
	var lines []string
	for _, change := range plan.Changes() {
		verb := "updated"
		if change.Before == nil {
			verb = "created"
		} else if change.After == nil {
			verb = "removed"
		}
		if !change.Bookkeeping {
			lines = append(lines, verb+" "+change.Path)
		}
	}
	if lines = append(lines, plan.Notes...); len(lines) > 0 {
		say(strings.Join(lines, "\n"))
	}
}
