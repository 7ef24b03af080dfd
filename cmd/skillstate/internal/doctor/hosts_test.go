package doctor

import (
	"slices"
	"testing"

	"github.com/skillstate/skillstate/gen"
)

func TestEveryHostHasOneTable(t *testing.T) {
	var hosts, served []string
	for _, host := range gen.Hosts() {
		hosts = append(hosts, host.Name)
	}
	for _, table := range hostTables() {
		served = append(served, table.names...)
	}
	slices.Sort(hosts)
	slices.Sort(served)
	if !slices.Equal(hosts, served) {
		t.Errorf("the hosts are %q, but the tables serve %q", hosts, served)
	}
}

func TestEveryHostHasAScriptThatIsTried(t *testing.T) {
	for _, host := range gen.Hosts() {
		layout, err := gen.Layout(gen.Options{Hosts: []string{host.Name}})
		if err != nil {
			t.Fatal(err)
		}
		if !slices.ContainsFunc(layout, func(a gen.Artifact) bool { return len(trialsOf(a)) > 0 }) {
			t.Errorf("no script of %s has a trial", host.Name)
		}
	}
}
