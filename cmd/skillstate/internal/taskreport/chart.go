package taskreport

import (
	"fmt"
	"math"
	"strings"

	"github.com/skillstate/skillstate/cmd/skillstate/internal/usage"
)

// The characters of a chart.
const (
	CutGlyph        = "▲"
	CompactionGlyph = "◆"
)

const (
	// axisWidth is what the labels on the left take.
	axisWidth = 8
	// maxBarWidth keeps a task of few requests from filling the chart with them.
	maxBarWidth = 3
)

var eighths = []rune(" ▁▂▃▄▅▆▇█")

// Chart draws context size by request in characters: rows of bars, an axis with the cuts on it,
// and the requests' numbers. It is empty if there are no points, or there is no room.
func (r *Report) Chart(width, rows int) []string {
	if len(r.Points) == 0 || width <= axisWidth || rows < 1 {
		return nil
	}
	e := r.extent()
	bars := r.bars(e, int(min(float64(width-axisWidth), maxBarWidth*e.span())))
	height := func(tokens int) int { return int(math.Ceil(float64(tokens) / float64(e.tokens) * float64(8*rows))) }
	var lines []string
	for row := rows - 1; row >= 0; row-- {
		line := strings.Repeat(" ", axisWidth-1) + "│"
		if row == rows-1 {
			line = fmt.Sprintf("%*s ┤", axisWidth-2, short(float64(e.tokens)))
		}
		for _, bar := range bars {
			line += string(eighths[min(max(height(bar.Context)-8*row, 0), 8)])
		}
		lines = append(lines, strings.TrimRight(line, " "))
	}
	axis := fmt.Sprintf("%*d └", axisWidth-2, 0)
	for _, bar := range bars {
		switch {
		case bar.Compactions > 0:
			axis += CompactionGlyph
		case bar.Cuts > 0:
			axis += CutGlyph
		default:
			axis += "─"
		}
	}
	numbers := usage.Count(e.first)
	if last := usage.Count(e.last); e.last > e.first {
		numbers += strings.Repeat(" ", max(1, len(bars)-len(numbers)-len(last))) + last
	}
	return append(lines, axis, strings.Repeat(" ", axisWidth)+numbers)
}

// bars gives each column the largest of its points. One with none repeats the point before it.
func (r *Report) bars(e extent, columns int) []usage.Point {
	column := func(point usage.Point) int {
		return min(int((float64(point.Request)-float64(e.first))*float64(columns)/e.span()), columns-1)
	}
	bars, next := make([]usage.Point, columns), 0
	for i := range bars {
		bar, start := &bars[i], next
		for ; next < len(r.Points) && column(r.Points[next]) == i; next++ {
			point := r.Points[next]
			bar.Context = max(bar.Context, point.Context)
			bar.Cuts, bar.Compactions = bar.Cuts+point.Cuts, bar.Compactions+point.Compactions
		}
		if next == start {
			bar.Context = r.Points[next-1].Context
		}
	}
	return bars
}

// Legend explains the characters of [Report.Chart].
func (r *Report) Legend() string {
	keys := []string{"█ context"}
	if r.Tokens.Cuts > 0 {
		keys = append(keys, CutGlyph+" cut")
	}
	if r.Tokens.Compactions > 0 {
		keys = append(keys, CompactionGlyph+" host's compaction")
	}
	return strings.Join(keys, "  ")
}
