package bounding

import (
	"slices"

	"github.com/skillstate/skillstate/internal/store"

	"github.com/skillstate/skillstate/cmd/skillstate/internal/wiring"
	"github.com/skillstate/skillstate/gen"
)

// CutsByDefault is true of a host that cuts with no further step.
func CutsByDefault(host gen.Host) bool { return host.Cuts }

// CutsExperimentally is true of a host that needs "experimentalCuts" in the spec.
func CutsExperimentally(host gen.Host) bool { return host.ExperimentalCuts }

func canCut(host gen.Host) bool { return host.Cuts || host.ExperimentalCuts }

func anyOf(names []string, can func(gen.Host) bool) bool {
	return slices.ContainsFunc(gen.Hosts(), func(host gen.Host) bool { return can(host) && slices.Contains(names, host.Name) })
}

// NoHostCuts reports whether the project is wired, and only for hosts that cannot cut.
func (c Control) NoHostCuts() bool {
	wired, _ := wiring.Wired(c.Project.Root)
	return wired != nil && !anyOf(wired, canCut)
}

// HostWarnings name the wired hosts in which bounding will have no effect, or none without a further step.
func (c Control) HostWarnings() (warnings []string) {
	if db, err := store.Locate(c.Project.Root, c.Project.Dir); err == nil && len(db.PackedFiles()) > 0 {
		return nil // An installed pack cuts, whatever the project is wired for.
	}
	wired, _ := wiring.Wired(c.Project.Root)
	if !anyOf(wired, canCut) {
		return []string{"history can be cut only in " + wiring.HostTitles(canCut) + ", and this project is wired for none of them; see `skillstate init --host`"}
	}
	spec := wiring.GeneratedSpec(c.Project.Root)
	for _, host := range gen.Hosts() {
		if host.ExperimentalCuts && slices.Contains(wired, host.Name) && spec != nil && spec.ExperimentalCuts {
			warnings = append(warnings, host.Title+": "+host.CutsStep)
		}
	}
	if !anyOf(wired, CutsByDefault) && spec != nil && !spec.ExperimentalCuts {
		warnings = append(warnings, "history is not cut in "+wiring.HostTitles(CutsExperimentally)+`; for that, set "experimentalCuts": true in skill-spec.json, and run `+"`skillstate init`")
	}
	if uncut := wiring.HostTitles(func(host gen.Host) bool { return !canCut(host) && slices.Contains(wired, host.Name) }); uncut != "" {
		warnings = append(warnings, "history is never cut in "+uncut+", so a session there is not bounded")
	}
	return warnings
}
