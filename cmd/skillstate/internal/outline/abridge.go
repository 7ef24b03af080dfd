package outline

import (
	"slices"
	"unicode/utf8"
)

// Sizes in characters.
const (
	longText = 600
	// lead is what stays of the start that two long texts share.
	lead = 60
	// lineCost is counted for each line, so that many short ones use up a budget too.
	lineCost = 40
)

// Abridge shortens long lines, and keeps the first that fit in about budget characters.
// Where one long text replaces another, it keeps the part in which they begin to differ.
func Abridge(lines []Line, budget int) (kept []Line, isWhole bool) {
	kept = slices.Clone(lines)
	for i := range kept {
		if budget <= 0 {
			return kept[:i], false
		}
		line := &kept[i]
		if line.Mark == Removed && i+1 < len(kept) && kept[i+1].Mark == Added {
			line.Text, kept[i+1].Text = fromDifference(line.Text, kept[i+1].Text)
		}
		line.Label, line.Text = clip(line.Label), clip(line.Text)
		budget -= lineCost + utf8.RuneCountInString(line.Body())
	}
	return kept, slices.Equal(kept, lines)
}

func fromDifference(before, after string) (string, string) {
	a, b := []rune(before), []rune(after)
	shared := 0
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	if max(len(a), len(b)) <= longText || shared <= lead {
		return before, after
	}
	return "…" + string(a[shared-lead:]), "…" + string(b[shared-lead:])
}

func clip(text string) string {
	if runes := []rune(text); len(runes) > longText {
		return string(runes[:longText-1]) + "…"
	}
	return text
}
