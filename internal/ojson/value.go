// Package ojson is JSON as JavaScript holds it, so that Go and the generated
// scripts write the same bytes: ordered keys, doubles, lengths in UTF-16 units.
//
// A value is nil, bool, float64, string, []any or *Object. Start with [Parse]
// and [Compact]; [Syntax] keeps comments and positions.
package ojson

import (
	"cmp"
	"iter"
	"maps"
	"math"
	"slices"
	"strconv"
)

// Object is a JSON object in JavaScript's key order: array indexes ascending,
// then the other keys as they were added. A nil *Object reads as empty.
type Object struct {
	members map[string]member
	added   int64
}

type member struct {
	rank  int64
	value any
}

// NewObject makes an object from alternating keys and values.
func NewObject(pairs ...any) *Object {
	o := &Object{members: make(map[string]member, len(pairs)/2)}
	for i := 0; i < len(pairs); i += 2 {
		o.Set(pairs[i].(string), pairs[i+1])
	}
	return o
}

// Lookup returns the value of key, and whether it is present.
func (o *Object) Lookup(key string) (any, bool) {
	if o == nil {
		return nil, false
	}
	m, ok := o.members[key]
	return m.value, ok
}

// Get returns the value of key, or nil.
func (o *Object) Get(key string) any {
	value, _ := o.Lookup(key)
	return value
}

// Has reports whether key is present.
func (o *Object) Has(key string) bool {
	_, ok := o.Lookup(key)
	return ok
}

// As returns the value of key if it is a T, and T's zero value otherwise.
func As[T any](o *Object, key string) T {
	value, _ := o.Get(key).(T)
	return value
}

// Set adds key, or replaces its value in place.
func (o *Object) Set(key string, value any) {
	m, ok := o.members[key]
	if !ok {
		o.added++
		m.rank = math.MaxUint32 + o.added
		if index, ok := arrayIndex(key); ok {
			m.rank = index
		}
	}
	m.value = value
	o.members[key] = m
}

func arrayIndex(key string) (int64, bool) {
	if key == "" || key[0] > '9' || (key[0] <= '0' && key != "0") {
		return 0, false
	}
	index, err := strconv.ParseInt(key, 10, 64)
	return index, err == nil && index < math.MaxUint32
}

// Delete removes key.
func (o *Object) Delete(key string) { delete(o.members, key) }

// Len is the number of keys.
func (o *Object) Len() int {
	if o == nil {
		return 0
	}
	return len(o.members)
}

// Keys returns the keys in order.
func (o *Object) Keys() []string {
	keys := make([]string, o.Len())
	if o == nil {
		return keys
	}
	type ranked struct {
		rank int64
		key  string
	}
	order := make([]ranked, 0, len(keys))
	for key, m := range o.members {
		order = append(order, ranked{m.rank, key})
	}
	slices.SortFunc(order, func(a, b ranked) int { return cmp.Compare(a.rank, b.rank) })
	for i, entry := range order {
		keys[i] = entry.key
	}
	return keys
}

// All iterates over the members in order.
func (o *Object) All() iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		for _, key := range o.Keys() {
			if !yield(key, o.members[key].value) {
				return
			}
		}
	}
}

// Copy returns a shallow copy.
func (o *Object) Copy() *Object {
	if o == nil {
		return NewObject()
	}
	return &Object{members: maps.Clone(o.members), added: o.added}
}

// Equal compares two values; the order of keys does not count.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, Equal)
	case *Object:
		b, ok := b.(*Object)
		return ok && maps.EqualFunc(a.members, b.members, func(x, y member) bool { return Equal(x.value, y.value) })
	}
	return a == b
}

// TypeOf is the JSON type of a value, such as "array".
func TypeOf(value any) string {
	switch value.(type) {
	case bool:
		return "boolean"
	case float64:
		return "number"
	case string:
		return "string"
	case []any:
		return "array"
	case *Object:
		return "object"
	}
	return "null"
}

// List converts strings to a JSON array.
func List(texts []string) []any {
	items := make([]any, len(texts))
	for i, text := range texts {
		items[i] = text
	}
	return items
}

// Strings returns the strings in a JSON array, or the one string that value is.
func Strings(value any) []string {
	items, ok := value.([]any)
	if !ok {
		items = []any{value}
	}
	texts := []string{}
	for _, item := range items {
		if text, ok := item.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}
