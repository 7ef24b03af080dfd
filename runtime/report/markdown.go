package report

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/skillstate/skillstate/internal/plain"
)

var markup = regexp.MustCompile("[\\\\|`*_~$!\\[\\]]|<|>|&")

// asText keeps a model's words from becoming a cell, a link or HTML.
func asText(text string) string {
	return markup.ReplaceAllStringFunc(text, func(char string) string {
		if entity, ok := map[string]string{"<": "&lt;", ">": "&gt;", "&": "&amp;"}[char]; ok {
			return entity
		}
		return `\` + char
	})
}

// Markdown shows the report with real tables.
func (r *Report) Markdown() string {
	var out strings.Builder
	fmt.Fprintf(&out, "# Run report: %s\n\n", asText(plain.Line(r.Session.Name, 80)))
	for _, fact := range r.facts() {
		fmt.Fprintf(&out, "- %s: %s\n", fact[0], asText(fact[1]))
	}
	for _, t := range r.tables() {
		fmt.Fprintf(&out, "\n## %s\n\n", t.title)
		for i, row := range t.rows {
			for _, cell := range row {
				out.WriteString("| " + asText(cell) + " ")
			}
			if out.WriteString("|\n"); i == 0 {
				out.WriteString(strings.Repeat("|---", len(row)) + "|\n")
			}
		}
		if t.note != "" {
			out.WriteString("\n" + t.note + "\n")
		}
	}
	return out.String()
}
