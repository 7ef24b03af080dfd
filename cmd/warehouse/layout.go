package main

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/skillstate/skillstate/specs"
)

// layout is a warehouse's size and its words.
type layout struct {
	source  []byte
	shelves []string
	// itemName names the nth item to arrive, from 1.
	itemName func(n int) string
	// The events, each with a place for its item or shelf.
	arrival, order, maintenance string
}

func (l layout) spec() (*specs.Spec, error) { return specs.Parse("the warehouse's spec", l.source) }

var (
	//go:embed spec.json
	paperSource []byte
	//go:embed small.json
	smallSource []byte
)

func shelfName(n int) string { return fmt.Sprint("shelf_", n) }

func paperLayout() layout {
	shelves := make([]string, 500)
	for n := range shelves {
		shelves[n] = shelfName(n)
	}
	return layout{
		paperSource, shelves, func(n int) string { return fmt.Sprint("item_", n) },
		"a shipment arrived with %s", "a customer ordered %s", "%s needs maintenance",
	}
}

// smallLayout is for a model that mixes up numbered names, and cannot tell an empty shelf by its absence from the state.
func smallLayout() layout {
	goods := strings.Fields("rice soap glue rope salt tea oil wool sand milk corn paint wire coal silk flour")
	return layout{
		smallSource, []string{"A", "B", "C", "D"}, func(n int) string { return goods[(n-1)%len(goods)] },
		"new stock arrived: %s", "an order came to ship %s", "shelf %s needs maintenance",
	}
}
