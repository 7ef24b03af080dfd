package main

import (
	"encoding/json"
	"fmt"

	"github.com/aymanbagabas/go-udiff"

	"github.com/skillstate/skillstate/cmd/skillstate/internal/taskreport"
	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/plain"
	"github.com/skillstate/skillstate/runtime/state"
)

// stateNamed returns the revision or checkpoint that args begins with, else the present state.
func stateNamed(store *state.Store, args []string) (label string, _ json.RawMessage, _ error) {
	if len(args) > 0 {
		return store.StateAt(args[0])
	}
	if !store.Exists() {
		warn(store.Path() + " does not exist yet; this is the initial state")
	}
	current, err := store.Read()
	return "now", current, err
}

func showState(store *state.Store, args []string) error {
	_, shown, err := stateNamed(store, args)
	if err != nil {
		return err
	}
	return printJSON(shown)
}

func diffState(store *state.Store, args []string) error {
	toLabel, to, err := stateNamed(store, args[min(1, len(args)):])
	if err != nil {
		return err
	}
	fromLabel, from, err := store.StateAt(append(args, "")[0])
	if err != nil && len(args) == 0 {
		note("There is no earlier state that differs.")
		return nil
	} else if err != nil {
		return err
	}
	indented := func(text json.RawMessage) string {
		value, _ := ojson.Parse(text)
		return string(ojson.Pretty(value))
	}
	sayf("%s", udiff.Unified(fromLabel, toLabel, indented(from), indented(to)))
	return nil
}

func logState(store *state.Store, asJSON bool) error {
	revisions, checkpoints := store.Revisions(), []string{}
	for _, checkpoint := range store.Checkpoints() {
		checkpoints = append(checkpoints, checkpoint.ID)
	}
	if asJSON {
		return printJSON(struct {
			Revisions   []state.Revision `json:"revisions"`
			Checkpoints []string         `json:"checkpoints"`
		}{append([]state.Revision{}, revisions...), checkpoints})
	}
	if len(revisions)+len(checkpoints) == 0 {
		note("There are no revisions yet.")
	}
	for _, revision := range revisions {
		sayRevision(revision)
	}
	for _, id := range checkpoints {
		sayColoured(yellow, "checkpoint "+plain.Line(id, 80))
		say()
	}
	return nil
}

func sayRevision(revision state.Revision) {
	sayColoured(yellow, fmt.Sprint("revision ", revision.Number))
	sayf("\nDate:    %s\nSurface: %s\n", revision.Time.Local().Format(taskreport.TimeLayout), plain.Line(revision.Surface, 40))
	if revision.Session != "" {
		sayf("Session: %s\n", plain.Line(revision.Session, 100))
	}
	say()
	for _, line := range []string{revision.Note, revision.Changes.String()} {
		if line != "" {
			sayf("    %s\n", plain.Line(line, 200))
		}
	}
	patch, _ := ojson.ParseObject(revision.Patch)
	for field, change := range patch.All() {
		sayf("      %s\n", plain.Line(field+": "+ojson.Compact(change), 110))
	}
	say()
}
