// Package drift says briefly how generated files differ from what their spec gives.
package drift

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/skillstate/skillstate/merge"
)

// Describe shows the diff of what people read, and a line for each script.
func Describe(changes []merge.Change) string {
	var diffs, scripts strings.Builder
	shown := map[string]string{}
	for _, change := range changes {
		if slices.Contains([]string{".js", ".cjs"}, path.Ext(change.Path)) {
			fmt.Fprintf(&scripts, "%s: %s\n", change.Path, scriptDrift(change))
			continue
		}
		hunks := briefHunks(string(change.Before), string(change.After))
		if twin, ok := shown[hunks]; ok {
			fmt.Fprintf(&diffs, "%s: the same change as in %s\n", change.Path, twin)
		} else {
			shown[hunks] = change.Path
			fmt.Fprintf(&diffs, "--- a/%s\n+++ b/%[1]s\n%s", change.Path, hunks)
		}
	}
	return diffs.String() + scripts.String()
}

func scriptDrift(change merge.Change) string {
	switch {
	case change.Before == nil:
		return "is missing"
	case change.After == nil:
		return "is no longer generated"
	}
	return "differs"
}

// briefHunks has one line of context, and of a long line only the part around its
// change: in a compiled spec the whole procedure is one line.
func briefHunks(before, after string) string {
	diff, _ := udiff.ToUnified("a", "b", before, udiff.Lines(before, after), 1) // The edits are made from this text.
	lines := slices.Collect(strings.Lines(diff))
	lines = lines[min(2, len(lines)):]
	var out strings.Builder
	for i, line := range lines {
		var counterpart string
		if line[0] == '-' && i+1 < len(lines) && lines[i+1][0] == '+' {
			counterpart = lines[i+1]
		} else if line[0] == '+' && i > 0 && lines[i-1][0] == '-' {
			counterpart = lines[i-1]
		} else if line[0] == ' ' {
			counterpart = line
		}
		out.WriteString(withoutCommonEnds(line, counterpart))
	}
	return out.String()
}

func withoutCommonEnds(line, counterpart string) string {
	const kept = 60
	if counterpart == "" {
		return line
	}
	text, other := []rune(line[1:]), []rune(counterpart[1:])
	head, tail := 0, 0
	for head < min(len(text), len(other)) && text[head] == other[head] {
		head++
	}
	for tail < min(len(text), len(other))-head && text[len(text)-1-tail] == other[len(other)-1-tail] {
		tail++
	}
	if head == len(text) { // A line of context keeps its start.
		head, tail = 0, len(text)
	}
	if tail > 2*kept {
		text = append(text[:len(text)-tail+kept], '…', '\n')
	}
	if head > 2*kept {
		text = append([]rune{'…'}, text[head-kept:]...)
	}
	return line[:1] + string(text)
}
