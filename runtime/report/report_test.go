package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skillstate/skillstate/runtime/loop"
	"github.com/skillstate/skillstate/runtime/report"
)

func ExampleParse() {
	r, _ := report.Parse([]byte(`{"steps": [
		{"step": 1, "promptChars": 100, "responseChars": 5, "observation": {"content": "0123456789"}},
		{"step": 2, "promptChars": 120, "responseChars": 5, "observation": {"content": "0123456789"}},
		{"step": 3, "promptChars": 140, "responseChars": 5, "observation": {"content": "0123456789"}}]}`))
	c := r.Comparison
	fmt.Printf("%d sent; upper bound %d (%.2fx); transcript %d\n", c.StateChars, c.ConversationChars, c.ReductionFactor, c.TranscriptChars)
	// Output: 360 sent; upper bound 680 (1.89x); transcript 345
}

func TestAModelsTextStaysText(t *testing.T) {
	r := report.New(report.Session{}, []loop.Step{{Step: 1, Action: "a|b\n<i>[x](y)\t\x1b[2J"}})
	if want := "| 1 | a\\|b &lt;i&gt;\\[x\\](y) \uFFFD\\[2J | 0 |"; !strings.Contains(r.Markdown(), want) {
		t.Error(r.Markdown())
	}
	if !strings.Contains(r.Dashboard(), "a|b <i>[x](y) \uFFFD[2J") {
		t.Error(r.Dashboard())
	}
}
