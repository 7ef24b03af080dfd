package toml

import (
	"slices"
	"strings"
)

// A spelling is the text that defines a target.
type spelling struct {
	// Pairs stand in the body of the target's holder.
	Pairs []string `json:"pairs,omitempty"`
	// Tables is whole lines, from a header on.
	Tables string `json:"tables,omitempty"`
}

// spelling returns the one that the target has now.
func (t target) spelling() (s spelling) {
	pairs, tables := t.found.definition()
	for _, p := range pairs {
		s.Pairs = append(s.Pairs, t.src.of(span{p.start, p.end}))
	}
	texts, newline := make([]string, len(tables)), t.src.newline()
	for i, table := range tables {
		if texts[i] = t.src.of(table.span); !t.src.startsLine(table.to) {
			texts[i] += newline
		}
	}
	s.Tables = strings.Join(texts, newline)
	return s
}

// write makes s the target's spelling. It takes the places of the first pair
// and the first table that are there, and the others are cut.
func (t target) write(s spelling) (splices []splice) {
	holder, _ := t.holder()
	pairs, tables := t.found.definition()
	separator := t.src.newline()
	if holder.form == inline {
		separator = ", "
	}
	switch joined := strings.Join(s.Pairs, separator); {
	case joined == "":
	case len(pairs) > 0:
		splices, pairs = append(splices, splice{pairs[0].start, pairs[0].end, joined}), pairs[1:]
	case holder.form == inline:
		splices = t.src.addInBraces(holder.body, joined)
	default:
		splices = append(splices, t.src.addLine(holder.body, joined))
	}
	switch {
	case s.Tables == "":
	case len(tables) > 0:
		splices, tables = append(splices, tables[0].becomes(s.Tables)), tables[1:]
	default:
		splices = append(splices, t.src.addTable(s.Tables))
	}
	return slices.Concat(splices, t.src.cutPairs(holder.body, pairs), t.src.cutTables(tables))
}
