package report

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/skillstate/skillstate/internal/plain"
)

const (
	shownSteps = 20
	plotWidth  = 60
	plotHeight = 6
)

// Dashboard shows the report for a terminal, with the latest steps only.
func (r *Report) Dashboard() string {
	var out strings.Builder
	section := func(title string, rows [][]string) {
		out.WriteString(title + "\n")
		columns := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
		for _, row := range rows {
			_, _ = fmt.Fprintln(columns, "  "+strings.Join(row, "\t"))
		}
		_ = columns.Flush()
	}
	section("Run report: "+plain.Line(r.Session.Name, 80), r.facts())
	for _, t := range r.tables() {
		if steps := len(t.rows) - 1; steps > shownSteps {
			t.title += fmt.Sprintf(" (the last %d of %d)", shownSteps, steps)
			t.rows = slices.Delete(t.rows, 1, 1+steps-shownSteps)
		}
		if section("\n"+t.title, t.rows); t.note != "" {
			out.WriteString("  " + t.note + "\n")
		}
	}
	section("\nBudget", [][]string{
		budget("Steps", r.Metrics.StepCount, r.Session.MaxSteps),
		budget("Characters", r.Metrics.TotalChars+r.Metrics.RetryPromptChars, r.Session.MaxChars),
	})
	out.WriteString("\nPrompt size by step, in characters\n" + r.plot())
	return out.String()
}

func budget(name string, used, limit int) []string {
	if limit <= 0 {
		return []string{name, fmt.Sprintf("%d, with no limit", used)}
	}
	return []string{name, fmt.Sprintf("%s %d of %d", plain.Bar(used, limit), used, limit)}
}

// plot draws from zero. A column that stands for several steps shows their largest.
func (r *Report) plot() string {
	columns := make([]int, min(len(r.Steps), plotWidth))
	if len(columns) == 0 {
		return "  no steps\n"
	}
	for i, step := range r.Steps {
		at := i * len(columns) / len(r.Steps)
		columns[at] = max(columns[at], step.PromptChars)
	}
	top, blocks := max(slices.Max(columns), 1), []rune(" ▁▂▃▄▅▆▇█")
	var out strings.Builder
	for row := plotHeight - 1; row >= 0; row-- {
		line := []rune(fmt.Sprintf("%8d ┤", top*(row+1)/plotHeight))
		for _, size := range columns {
			line = append(line, blocks[min(max(size*plotHeight*8/top-row*8, 0), 8)])
		}
		out.WriteString(strings.TrimRight(string(line), " ") + "\n")
	}
	fmt.Fprintf(&out, "%8d └%s\n%10ssteps %d to %d\n", 0, strings.Repeat("─", len(columns)), "", r.Steps[0].Step, r.Steps[len(r.Steps)-1].Step)
	return out.String()
}
