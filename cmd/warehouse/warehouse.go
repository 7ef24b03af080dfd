package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/skillstate/skillstate/runtime/loop"
)

// warehouse is the truth, which the player never sees.
type warehouse struct {
	layout
	dice  *rand.Rand
	stock map[string]string
	items int
	// verb, item and shelf are what the pending event calls for.
	verb, item, shelf string
	correct           int
}

func newWarehouse(l layout, seed uint64) *warehouse {
	return &warehouse{layout: l, dice: rand.New(rand.NewPCG(seed, 0)), stock: map[string]string{}}
}

// nextEvent draws one of the events that are possible now.
func (w *warehouse) nextEvent() string {
	var possible []string
	if len(w.stock) < len(w.shelves) {
		possible = append(possible, "Store")
	}
	if len(w.stock) > 0 {
		possible = append(possible, "Ship")
	}
	if len(possible) == 2 {
		possible = append(possible, "Move")
	}
	if w.verb = possible[w.dice.IntN(len(possible))]; w.verb == "Store" {
		w.item = w.newItem()
		return event(w.arrival, w.item)
	}
	w.shelf = slices.Sorted(maps.Keys(w.stock))[w.dice.IntN(len(w.stock))]
	if w.item = w.stock[w.shelf]; w.verb == "Ship" {
		return event(w.order, w.item)
	}
	return event(w.maintenance, w.shelf)
}

func event(format, subject string) string { return "Event: " + fmt.Sprintf(format, subject) + "." }

// newItem passes over a name that is still in stock.
func (w *warehouse) newItem() string {
	for {
		w.items++
		if item := w.itemName(w.items); !slices.Contains(slices.Collect(maps.Values(w.stock)), item) {
			return item
		}
	}
}

func (w *warehouse) isEmpty(shelf string) bool {
	return slices.Contains(w.shelves, shelf) && w.stock[shelf] == ""
}

// act carries out an action only if it is a right answer to the pending event.
func (w *warehouse) act(words []string) bool {
	if len(words) < 3 || words[0] != w.verb || words[1] != w.item {
		return false
	}
	switch places := words[2:]; {
	case w.verb == "Store" && len(places) == 1 && w.isEmpty(places[0]):
		w.stock[places[0]] = w.item
	case w.verb == "Ship" && len(places) == 1 && places[0] == w.shelf:
		delete(w.stock, w.shelf)
	case w.verb == "Move" && len(places) == 2 && places[0] == w.shelf && w.isEmpty(places[1]):
		delete(w.stock, w.shelf)
		w.stock[places[1]] = w.item
	default:
		return false
	}
	return true
}

func (w *warehouse) execute(_ context.Context, action string, _ json.RawMessage) (loop.Outcome, error) {
	words := slices.DeleteFunc(strings.Fields(action), func(word string) bool { return word == "from" || word == "to" || word == "on" })
	if !w.act(words) {
		return loop.Outcome{Output: "Refused.\n" + w.nextEvent(), ExitStatus: 1, Source: "warehouse"}, nil
	}
	w.correct++
	return loop.Outcome{Output: w.nextEvent(), Source: "warehouse"}, nil
}
