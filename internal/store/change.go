package store

import (
	"errors"
	"slices"
	"strings"

	"github.com/skillstate/skillstate/internal/ojson"
)

// A change turns one value into another, and is about as large as their difference. For a list that
// has gained an item it is {"items": [[0, 3], {"is": "new"}]}: the three earlier items, and then a new one.

var errChange = errors.New("its change does not fit the state before it")

// These stop a made-up log that doubles a value with each revision.
const (
	maxItems     = 1 << 22
	maxTextBytes = 1 << 26
)

// identical is [ojson.Equal], except that the order of keys counts.
func identical(a, b any) bool {
	switch a := a.(type) {
	case []any:
		b, ok := b.([]any)
		return ok && len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0] || slices.EqualFunc(a, b, identical))
	case *ojson.Object:
		b, ok := b.(*ojson.Object)
		return ok && (a == b || slices.EqualFunc(a.Keys(), b.Keys(), func(x, y string) bool { return x == y && identical(a.Get(x), b.Get(y)) }))
	}
	return a == b
}

func linesOf(text string) []any { return ojson.List(strings.Split(text, "\n")) }

// Diff returns the change from before to after.
func Diff(before, after any) *ojson.Object {
	switch after := after.(type) {
	case *ojson.Object:
		if before, ok := before.(*ojson.Object); ok {
			return diffMembers(before, after)
		}
	case []any:
		if before, ok := before.([]any); ok {
			return ojson.NewObject("items", piecesOf(before, after))
		}
	case string:
		if before, ok := before.(string); ok && strings.Contains(after, "\n") {
			return ojson.NewObject("lines", piecesOf(linesOf(before), linesOf(after)))
		}
	}
	return ojson.NewObject("is", after)
}

func diffMembers(before, after *ojson.Object) *ojson.Object {
	members, natural := ojson.NewObject(), before.Copy()
	for _, key := range before.Keys() {
		if !after.Has(key) {
			members.Set(key, nil)
			natural.Delete(key)
		}
	}
	for key, value := range after.All() {
		if old, ok := before.Lookup(key); !ok || !identical(old, value) {
			members.Set(key, Diff(old, value))
			natural.Set(key, value)
		}
	}
	if !slices.Equal(natural.Keys(), after.Keys()) {
		return ojson.NewObject("members", members, "order", ojson.List(after.Keys()))
	}
	return ojson.NewObject("members", members)
}

func piecesOf(before, after []any) []any {
	pieces, find := []any{}, finder(before)
	for i := 0; i < len(after); {
		start, count := find(after[i]), 1
		if start < 0 {
			pieces, i = append(pieces, ojson.NewObject("is", after[i])), i+1
			continue
		}
		for start+count < len(before) && i+count < len(after) && identical(before[start+count], after[i+count]) {
			count++
		}
		pieces, i = append(pieces, []any{float64(start), float64(count)}), i+count
	}
	return pieces
}

// finder gives the first place of an item, or -1. Most changes look for only a few, which is not worth a table.
func finder(items []any) func(item any) int {
	const few = 8
	searches, places := 0, map[string]int{}
	return func(item any) int {
		if searches++; searches <= few {
			return slices.IndexFunc(items, func(other any) bool { return identical(other, item) })
		}
		if len(places) == 0 {
			for at, other := range slices.Backward(items) {
				places[ojson.Compact(other)] = at + 1
			}
		}
		return places[ojson.Compact(item)] - 1
	}
}

// Apply returns what change makes of before, and shares with it what has not changed.
func Apply(before, change any) (any, error) {
	form, _ := change.(*ojson.Object)
	if value, ok := form.Lookup("is"); ok {
		return value, nil
	}
	switch before := before.(type) {
	case *ojson.Object:
		if members, ok := form.Get("members").(*ojson.Object); ok && before != nil {
			return applyMembers(before, members, ojson.Strings(form.Get("order")))
		}
	case []any:
		return applyPieces(before, form.Get("items"))
	case string:
		lines, err := applyPieces(linesOf(before), form.Get("lines"))
		size := 0
		for _, line := range ojson.Strings(lines) {
			size += len(line)
		}
		if size > maxTextBytes {
			return nil, errChange
		}
		return strings.Join(ojson.Strings(lines), "\n"), err
	}
	return nil, errChange
}

func applyMembers(before, members *ojson.Object, order []string) (any, error) {
	after := before.Copy()
	for key, change := range members.All() {
		if change == nil {
			after.Delete(key)
			continue
		}
		value, err := Apply(before.Get(key), change)
		if err != nil {
			return nil, err
		}
		after.Set(key, value)
	}
	for _, key := range order {
		if value, ok := after.Lookup(key); ok {
			after.Delete(key)
			after.Set(key, value)
		}
	}
	return after, nil
}

func applyPieces(before []any, given any) ([]any, error) {
	pieces, ok := given.([]any)
	if !ok {
		return nil, errChange
	}
	after := make([]any, 0, len(before)+len(pieces))
	for _, piece := range pieces {
		if object, _ := piece.(*ojson.Object); object.Has("is") {
			after = append(after, object.Get("is"))
			continue
		}
		run, _ := piece.([]any)
		if len(run) != 2 || len(after) > maxItems {
			return nil, errChange
		}
		start, _ := run[0].(float64)
		count, _ := run[1].(float64)
		if start < 0 || count < 1 || start+count > float64(len(before)) {
			return nil, errChange
		}
		after = append(after, before[int(start):int(start+count)]...)
	}
	return after, nil
}
