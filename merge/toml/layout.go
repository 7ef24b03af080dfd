package toml

import "slices"

// The cuts here take exactly the white space and commas that the additions
// write, so that a removal is nearly always exact without an Undo.

func (src text) addTable(lines string) splice {
	if len(src) > 0 {
		lines = src.newline() + lines
	}
	return src.insertLines(len(src), lines)
}

func (src text) cutTables(tables []*body) (cuts []splice) {
	for _, table := range tables {
		cuts = append(cuts, src.withBlankLine(table.span).becomes(""))
	}
	return cuts
}

func (src text) addLine(b *body, added string) splice {
	if n := len(b.pairs); n > 0 {
		added = src.of(src.spacesBefore(b.pairs[n-1].start)) + added
	}
	return src.insertLines(b.to, added+src.newline())
}

func (src text) insertLines(at int, lines string) splice {
	if !src.startsLine(at) {
		lines = src.newline() + lines
	}
	return insertion(at, lines)
}

func (src text) addInBraces(b *body, added string) (splices []splice) {
	if len(b.pairs) == 0 {
		return []splice{insertion(b.open, src.of(src.spacesAfter(b.open))+added)}
	}
	last := b.pairs[len(b.pairs)-1]
	if last.comma < 0 {
		splices = append(splices, insertion(last.end, ","))
	} else {
		added += ","
	}
	taken, alone := src.ownLines(span{last.start, max(last.end, last.comma+1)})
	if alone {
		return append(splices, insertion(taken.to, src.of(span{taken.from, last.start})+added+src.newline()))
	}
	return append(splices, insertion(taken.to, " "+added))
}

// cutPairs takes some of the pairs of b, given in the file's order.
func (src text) cutPairs(b *body, gone []*pair) (cuts []splice) {
	for _, p := range gone {
		whole := span{p.start, p.end}
		if p.comma == src.spacesAfter(p.end).to {
			whole.to = p.comma + 1
		} else if p.comma >= 0 {
			cuts = append(cuts, splice{From: p.comma, To: p.comma + 1})
		}
		taken, _ := src.ownLines(whole)
		cuts = append(cuts, taken.becomes(""))
	}
	// TOML 1.0 has no trailing commas, so the pair that is now last loses its own.
	for i, p := range slices.Backward(b.pairs) {
		if n := len(gone); n > 0 && gone[n-1] == p {
			gone = gone[:n-1]
			continue
		}
		if last := len(b.pairs) - 1; i < last && p.comma >= 0 && b.pairs[last].comma < 0 {
			cuts = append(cuts, splice{From: p.comma, To: p.comma + 1})
		}
		break
	}
	return cuts
}
