package taskreport

import (
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/skillstate/skillstate/cmd/skillstate/internal/usage"
)

const (
	// maxSteps between the labels of an axis is what a narrow window has room for.
	maxSteps = 5
	// Beyond these, dots on the line and rules at the cuts would hide it.
	maxDots  = 40
	maxRules = 30
	// sessionColours is how many page.css has.
	sessionColours = 4
)

// percent is a place across or down the plot. Since nothing is placed in pixels,
// the plot fits any window, and its labels and marks keep their size.
type percent float64

func (p percent) String() string { return humanize.FtoaWithDigits(float64(p), 2) }

// plot is context size by request, laid out for the page.
type plot struct {
	Requests, Tokens  []tick
	Curves            []curve
	Cuts, Compactions []percent
	HasRules          bool
	Columns           []column
	Note              string
}

type tick struct {
	At    percent
	Label string
}

type place struct{ X, Y percent }

// curve is one session, whose context has nothing to do with another's.
type curve struct {
	Colour int
	// Context and Area are the points of SVG shapes.
	Context, Area string
	Dots          []place
}

// column is the part of the plot that is nearest to a point, and tells of it under the pointer.
type column struct {
	X, Width percent
	Title    string
}

func (r *Report) plot() *plot {
	if len(r.Points) == 0 {
		return nil
	}
	e := r.extent()
	tokenStep := roundStep(float64(e.tokens), maxSteps)
	top := math.Ceil(float64(e.tokens)/tokenStep) * tokenStep
	x := func(request float64) percent { return percent(100 * (request - float64(e.first) + 0.5) / e.span()) }
	y := func(tokens float64) percent { return percent(100 - 100*max(tokens, 0)/top) }

	p := &plot{Note: r.plotNote()}
	for tokens := 0.0; tokens <= top; tokens += tokenStep {
		p.Tokens = append(p.Tokens, tick{y(tokens), short(tokens)})
	}
	requestStep := roundStep(e.span(), maxSteps)
	for i := range maxSteps + 1 {
		if request := (math.Ceil(float64(e.first)/requestStep) + float64(i)) * requestStep; request <= float64(e.last) {
			label := humanize.Commaf(request)
			if requestStep >= 1000 {
				label = short(request)
			}
			p.Requests = append(p.Requests, tick{x(request), label})
		}
	}

	sessions := r.sessions()
	for i, points := range sessions {
		var context []place
		for _, point := range points {
			context = append(context, place{x(float64(point.Request)), y(float64(point.Context))})
		}
		c := curve{Colour: i % sessionColours, Context: path(context...)}
		if len(sessions) == 1 {
			c.Area = c.Context + " " + path(place{context[len(context)-1].X, 100}, place{context[0].X, 100})
		}
		if len(points) == 1 || len(r.Points) <= maxDots {
			c.Dots = context
		}
		p.Curves = append(p.Curves, c)
	}

	left := percent(0)
	for i, point := range r.Points {
		at, right := x(float64(point.Request)), percent(100)
		if i+1 < len(r.Points) {
			right = (at + x(float64(r.Points[i+1].Request))) / 2
		}
		p.Columns, left = append(p.Columns, column{left, right - left, r.describe(point)}), right
		if point.Cuts > 0 {
			p.Cuts = append(p.Cuts, at)
		}
		if point.Compactions > 0 {
			p.Compactions = append(p.Compactions, at)
		}
	}
	p.HasRules = len(p.Cuts)+len(p.Compactions) <= maxRules
	return p
}

func path(places ...place) string {
	pairs := make([]string, len(places))
	for i, p := range places {
		pairs[i] = p.X.String() + "," + p.Y.String()
	}
	return strings.Join(pairs, " ")
}

func (r *Report) describe(point usage.Point) string {
	text := fmt.Sprintf("Request %s: %s tokens", usage.Count(point.Request), usage.Count(point.Context))
	if point.Cuts > 0 {
		text += ", after " + english.Plural(point.Cuts, "cut", "")
	}
	if point.Compactions > 0 {
		text += ", after " + english.Plural(point.Compactions, "compaction", "")
	}
	return text
}
