package usage

import (
	"fmt"
	"math"
	"strings"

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

// SavingText says in a line what the cuts saved or cost, and that it is an estimate.
func (u *Usage) SavingText() string {
	e := u.Estimate
	if e == nil || e.Cost <= 0 {
		return "none, since history was not bounded"
	}
	cuts := english.Plural(u.Cuts, "cut", "")
	if u.Cuts == 0 {
		cuts = "no cuts"
	}
	verb, than := "saved", "less"
	if e.Saving < 0 {
		verb, than = "cost", "more"
	}
	var text strings.Builder
	fmt.Fprintf(&text, "an estimate: with %s, bounding ", cuts)
	if share := math.Round(100 * math.Abs(e.Saving) / e.Cost); share == 0 {
		text.WriteString("changed the price by less than 1%")
	} else {
		fmt.Fprintf(&text, "%s the price of about %s input tokens, %.0f%% %s than without it", verb, roughly(math.Abs(e.Saving)), share, than)
	}
	if e.Compactions > 0 {
		fmt.Fprintf(&text, ", where the host would have compacted %s", english.Plural(e.Compactions, "time", ""))
	}
	return text.String()
}

// roughly spells an estimate with two significant digits.
func roughly(n float64) string {
	unit := math.Pow(10, max(0, math.Floor(math.Log10(n))-1))
	return Count(int(math.Round(n/unit) * unit))
}
