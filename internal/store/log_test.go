package store

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/skillstate/skillstate/internal/ojson"
)

// randomValue draws from few keys, items and lines, so that two values have much in common.
func randomValue(r *rand.Rand, depth int) any {
	switch kind := r.IntN(5); {
	case depth == 0 || kind == 0:
		return []any{nil, true, 1.0, "a", ""}[r.IntN(5)]
	case kind == 1:
		lines := make([]string, r.IntN(5))
		for i := range lines {
			lines[i] = []string{"", "a", "b"}[r.IntN(3)]
		}
		return strings.Join(lines, "\n")
	case kind == 2:
		items := make([]any, r.IntN(6)+r.IntN(8)/7*12)
		for i := range items {
			items[i] = randomValue(r, depth-1)
		}
		return items
	}
	object := ojson.NewObject()
	for range r.IntN(5) {
		object.Set([]string{"is", "members", "x", "2", "1"}[r.IntN(5)], randomValue(r, depth-1))
	}
	return object
}

func TestAChangeGivesTheExactValue(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		before, after := randomValue(r, 3), randomValue(r, 3)
		was := ojson.Compact(before)
		change, _ := ojson.Parse([]byte(ojson.Compact(Diff(before, after))))
		got, err := Apply(before, change)
		if err != nil || ojson.Compact(got) != ojson.Compact(after) || ojson.Compact(before) != was {
			t.Fatalf("%s with %s gave %s, %v; want %s", was, ojson.Compact(change), ojson.Compact(got), err, ojson.Compact(after))
		}
	}
}

func TestALongLogIsReadInBothDirections(t *testing.T) {
	const last, damaged = 1130, 990
	db, id := Inner(t.TempDir()), NewID()
	err := db.Change(func(db Store) error {
		log, head := db.Log(id, ""), NewHead(nil)
		for n := range last + 1 {
			log.Add(head, Revision{Number: n, State: ojson.NewObject("n", float64(n))}, "")
		}
		log.PutBytes(log.revisionFile(damaged), []byte("{"))
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	var want []string
	for n := range last + 1 {
		if n < damaged || n >= wholeEvery { // A damaged revision takes along those that build on it.
			want = append(want, fmt.Sprintf(`%d{"n":%[1]d}`, n))
		}
	}
	spell := func(revisions iter.Seq[Revision]) (all []string) {
		for r := range revisions {
			all = append(all, fmt.Sprint(r.Number, ojson.Compact(r.State)))
		}
		return all
	}
	log := db.Log(id, "")
	backward := spell(log.Backward())
	if slices.Reverse(backward); !slices.Equal(spell(log.Forward(0)), want) || !slices.Equal(backward, want) {
		t.Errorf("forward %v\nbackward %v", spell(log.Forward(0)), backward)
	}
	if log.At(damaged+1) != nil || ojson.Compact(log.At(last)) != `{"n":1130}` {
		t.Errorf("got %v and %v", log.At(damaged+1), log.At(last))
	}
}
