package state_test

import (
	"os"
	"strings"
	"testing"

	"github.com/skillstate/skillstate/runtime/state"
	"github.com/skillstate/skillstate/specs"
)

func TestARenamedFieldKeepsItsData(t *testing.T) {
	project := state.Project{Dir: t.TempDir()}
	open := func(schema string) *state.Store {
		spec, err := specs.Parse("spec", []byte(`{"name":"n","instructions":"i","schema":`+schema+`}`))
		if err != nil {
			t.Fatal(err)
		}
		store, _ := project.Open(spec, "")
		return store
	}
	if _, err := open(`{"todo":{},"n":{}}`).Patch([]byte(`{"todo":["a"],"n":1}`), "test"); err != nil {
		t.Fatal(err)
	}

	store := open(`{"n":{},"plan":{"x-renamed-from":["n","steps","todo"]}}`)
	read, _ := store.Read()
	if misfits, _ := store.Rules().Misfits(read); string(read) != `{"plan":["a"],"n":1}` || misfits != nil {
		t.Errorf("read %s, with the misfits %v", read, misfits)
	}
	result, err := store.Patch([]byte(`{"plan":{"$append":["b"]}}`), "test")
	if err != nil || result.Revision != 2 || result.Changes.String() != "updated plan" {
		t.Errorf("got %+v, %v; want revision 2, with no edit by hand before it", result, err)
	}
	if saved, _ := os.ReadFile(store.Path()); strings.Contains(string(saved), "todo") {
		t.Errorf("the former name is still stored: %s", saved)
	}
	if _, result, err = store.Rollback("1", "test"); err != nil || string(result.State) != string(read) {
		t.Errorf("rolled back to %s, %v", result.State, err)
	}
}
