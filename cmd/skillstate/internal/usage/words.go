package usage

import (
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// What is said in the place of a task's totals.
const (
	None       = "no usage is recorded for this task"
	Unreadable = "not known, since the record of usage cannot be read"
)

// Count spells a number of tokens.
func Count(n int) string { return humanize.Comma(int64(n)) }

// SpentText gives the exact totals, in a line.
func (u *Usage) SpentText() string {
	t := u.Spent
	return fmt.Sprintf("%s input, %s read from the cache, %s written to it and %s output tokens, in %s",
		Count(t.Input), Count(t.CacheRead), Count(t.CacheWrite), Count(t.Output), english.Plural(t.Requests, "request", ""))
}

// ContextText gives the context's size in a line, or "" if no host has reported one.
func (u *Usage) ContextText() string {
	if u.Context == nil {
		return ""
	}
	return fmt.Sprintf("%s tokens at the last request, and %s at the largest", Count(u.Context.Last), Count(u.Context.Largest))
}

// CutsText says in a line how many cuts there were and what they dropped, or "" if there were none.
func (u *Usage) CutsText() string {
	switch {
	case u.Cuts == 0:
		return ""
	case u.DroppedChars == nil:
		return Count(u.Cuts)
	}
	return fmt.Sprintf("%s, dropping %s characters of history", Count(u.Cuts), Count(*u.DroppedChars))
}
