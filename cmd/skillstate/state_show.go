package main

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/skillstate/skillstate/internal/store"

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
		warn("nothing has been written yet; this is the initial state")
	}
	current, err := store.Read()
	return "now", current, err
}

func showState(at target, store *state.Store, args []string) error {
	if len(args) == 0 && at.Agent == "" {
		at.Task.Refresh(at.spec, true)
	}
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

func logState(at target, asJSON bool) error {
	st, err := at.Task.Stored(at.Agent)
	if err != nil {
		return err
	}
	numbers, checkpoints := st.Numbers(), []string{}
	for _, checkpoint := range st.Checkpoints() {
		checkpoints = append(checkpoints, checkpoint.ID)
	}
	if asJSON {
		return ojson.WritePretty(stdout, ojson.NewObject("revisions", store.Stream(st.Backward()), "checkpoints", ojson.List(checkpoints)))
	}
	if len(numbers)+len(checkpoints) == 0 {
		note("There are no revisions yet.")
	}
	for _, number := range slices.Backward(numbers) {
		if revision := st.Entry(number); revision.IsReadable() {
			sayRevision(revision)
		}
	}
	for _, id := range checkpoints {
		sayColoured(yellow, "checkpoint "+plain.Line(id, 80))
		say()
	}
	return nil
}

func sayRevision(revision store.Revision) {
	sayColoured(yellow, fmt.Sprint("revision ", revision.Number))
	sayf("\nDate:    %s\nSurface: %s\n", revision.Time.Parsed().Local().Format(taskreport.TimeLayout), plain.Line(revision.Surface, 40))
	if revision.Session != "" {
		sayf("Session: %s\n", plain.Line(revision.Session, 100))
	}
	say()
	for _, line := range []string{revision.Note, state.Changes(revision.Changes).String()} {
		if line != "" {
			sayf("    %s\n", plain.Line(line, 200))
		}
	}
	for field, change := range revision.Patch.All() {
		sayf("      %s\n", plain.Line(field+": "+ojson.Compact(change), 110))
	}
	say()
}
