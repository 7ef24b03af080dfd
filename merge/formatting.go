package merge

import (
	"bytes"
	"regexp"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/skilldir"
)

var firstIndent = regexp.MustCompile(`\A\{\r?\n([ \t]+)`)

// indentLikeProject gives a new JSON file the indentation of the project's package.json, which
// is the one that its formatter wants. Any other text stays as it is.
func (s *planner) indentLikeProject(text []byte) []byte {
	example, _ := skilldir.Read(s.abs("package.json"))
	from, to := firstIndent.FindSubmatch(text), firstIndent.FindSubmatch(example)
	if from == nil || to == nil {
		return text
	}
	var out []byte
	for line := range bytes.Lines(text) {
		for bytes.HasPrefix(line, from[1]) {
			out, line = append(out, to[1]...), line[len(from[1]):]
		}
		out = append(out, line...)
	}
	return out
}

func isSameJSON(a, b []byte) bool {
	first, errA := ojson.Parse(a)
	second, errB := ojson.Parse(b)
	return errA == nil && errB == nil && ojson.Compact(first) == ojson.Compact(second)
}
