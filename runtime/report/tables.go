package report

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/skillstate/skillstate/internal/plain"
)

// table is a section of either view. Its first row is the heading.
type table struct {
	title string
	rows  [][]string
	note  string
}

func percent(share *float64, absent string) string {
	if share == nil {
		return absent
	}
	return fmt.Sprintf("%.1f%%", 100**share)
}

func (r *Report) facts() [][]string {
	s := r.Session
	facts := [][]string{
		{"Model", plain.Line(cmp.Or(s.Model, "not recorded"), 80)},
		{"Platform", plain.Line(s.Platform, 40)},
		{"Started", time.UnixMilli(s.StartedAt).UTC().Format(time.RFC3339)},
		{"Stopped", plain.Line(cmp.Or(string(s.Stop), "not recorded")+" "+s.Error, 200)},
	}
	if s.Task != "" {
		facts = append(facts, []string{"Task", plain.Line(s.Task, 200)})
	}
	return facts
}

func (r *Report) tables() []table {
	m, c, n := r.Metrics, r.Comparison, strconv.Itoa
	tokens := "none"
	if m.ReportedPromptTokens+m.ReportedCompletionTokens > 0 {
		tokens = fmt.Sprintf("%d in, %d out", m.ReportedPromptTokens, m.ReportedCompletionTokens)
	}
	history := [][]string{{"Step", "Action", "Prompt chars", "Reply chars", "Retries", "Patch"}}
	for _, step := range r.Steps {
		verdict := map[bool]string{true: "accepted", false: "refused"}[step.Success]
		history = append(history, []string{n(step.Step), plain.Line(step.Action, 40), n(step.PromptChars), n(step.ResponseChars), n(step.Retries), verdict})
	}
	return []table{
		{title: "Metrics", rows: [][]string{
			{"Metric", "Value"},
			{"Steps", n(m.StepCount)},
			{"Patch acceptance", percent(m.Accuracy, "no steps")},
			{"Task score", percent(r.Session.Score, "not measured")},
			{"Retries", n(m.Retries)},
			{"Mean prompt, characters", fmt.Sprintf("%.0f", m.AveragePromptSize)},
			{"Prompts and replies, characters", n(m.TotalChars + m.RetryPromptChars)},
			{"Tokens reported by the provider", tokens},
		}},
		{title: "Comparison", rows: [][]string{
			{"Prompts", "Characters", "Ratio"},
			{"This run, retries included", n(c.StateChars + m.RetryPromptChars), "1.00x"},
			{"This run as one transcript: the procedure once, plus every earlier observation and reply", n(c.TranscriptChars), fmt.Sprintf("%.2fx", c.TranscriptFactor)},
			{"Upper bound: every earlier prompt again, (T+1)/2 by construction", n(c.ConversationChars), fmt.Sprintf("%.2fx", c.ReductionFactor)},
		}, note: "Characters are not cost: a provider caches most of a conversation. The upper bound's ratio leaves retries out."},
		{title: "Step History", rows: history},
	}
}
