package taskreport

import (
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/skillstate/skillstate/cmd/skillstate/internal/usage"
)

// extent is the range of a report's points, of which there must be some.
type extent struct{ first, last, tokens int }

func (r *Report) extent() extent {
	return extent{first: r.Points[0].Request, last: r.Points[len(r.Points)-1].Request, tokens: max(1, r.Tokens.Context.Largest)}
}

// span counts the requests from the first point to the last.
func (e extent) span() float64 { return float64(e.last) - float64(e.first) + 1 }

// roundStep is the least of 1, 2, 5, 10, 20 and so on that covers span in at most that many steps.
func roundStep(span float64, steps int) float64 {
	for power := 1.0; ; power *= 10 {
		for _, step := range []float64{power, 2 * power, 5 * power} {
			if step*float64(steps) >= span {
				return step
			}
		}
	}
}

// short spells a number for an axis, as in "1.5k".
func short(n float64) string {
	value, prefix := humanize.ComputeSI(n)
	return humanize.Ftoa(math.Round(value*10)/10) + prefix
}

// sessions groups the points, in the order in which the sessions first appear.
func (r *Report) sessions() (groups [][]usage.Point) {
	index := map[string]int{}
	for _, point := range r.Points {
		if _, ok := index[point.Session]; !ok {
			index[point.Session], groups = len(groups), append(groups, nil)
		}
		groups[index[point.Session]] = append(groups[index[point.Session]], point)
	}
	return groups
}

// plotNote says what a reader must know of the points.
func (r *Report) plotNote() string {
	notes := []string{fmt.Sprintf("The largest context shown is %s tokens.", usage.Count(r.Tokens.Context.Largest))}
	if count := len(r.sessions()); count > 1 {
		notes = append(notes, fmt.Sprintf("The requests come from %d sessions, each with its own context.", count))
	}
	if all := r.Tokens.Spent.Requests; len(r.Points) < all {
		notes = append(notes, fmt.Sprintf("This shows %s of the %s requests; the totals count them all.", usage.Count(len(r.Points)), usage.Count(all)))
	}
	return strings.Join(notes, " ")
}
