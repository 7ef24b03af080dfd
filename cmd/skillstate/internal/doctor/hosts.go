package doctor

import (
	"slices"

	"github.com/skillstate/skillstate/gen"
)

// hostTables is in the order of the report.
func hostTables() []hostTable {
	return []hostTable{claude(), codex(), copilot(), gemini(), opencode(), pi()}
}

// hostTable is all that doctor knows of one host.
type hostTable struct {
	// names are those of gen.Hosts that the table serves.
	names []string
	// checks run if the host is wired in the project or on the machine.
	checks []func(*checkup)
	// trials are by the part of an artifact's name after "HOST/". They add to
	// standardTrials, and replace those of the same name.
	trials map[string][]trial
	// trialEnv keeps the host's scripts away from the real project and home. It may be nil.
	trialEnv func(scratch string) []string
}

func tableOf(host string) (hostTable, bool) {
	for _, table := range hostTables() {
		if slices.Contains(table.names, host) {
			return table, true
		}
	}
	return hostTable{}, false
}

func hostNamed(name string) gen.Host {
	hosts, _ := gen.SelectHosts([]string{name}) // A test holds every table to a known host.
	return hosts[0]
}
