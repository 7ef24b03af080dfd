package wiring

import (
	"maps"
	"slices"

	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/merge"
	"github.com/skillstate/skillstate/runtime/state"
)

// previous is what the last `init` left behind.
type previous struct {
	hosts []string
	// fields is nil if they are not known.
	fields []string
	// pending is what an `init` that was stopped had set out to do.
	pending pending
}

// pending stays in the manifest until an `init` has finished, where the files that
// it changes would no longer show what is left to do.
type pending struct {
	Wire   []string `json:"wire"`
	Unwire []string `json:"unwire"`
	// Fields are those of the spec before.
	Fields []string `json:"fields"`
	// Remove is the argument of `skill remove`.
	Remove string `json:"remove,omitempty"`
	// Scripts is the linking that a first `skill add` records.
	Scripts string `json:"scripts,omitempty"`
}

// readPrevious takes the fields from the manifest if it can: after a pull, the
// compiled spec is already the new one, while the state is still the old.
func readPrevious(project state.Project) (h previous) {
	if generated := GeneratedSpec(project.Root); generated != nil {
		h = previous{hosts: generated.Hosts, fields: fieldNames(generated)}
	}
	var manifest struct {
		Fields  []string
		Pending *pending
	}
	disk.State(project.Dir).ReadRecord(merge.ManifestName, &manifest)
	if manifest.Pending != nil {
		h.pending, h.fields = *manifest.Pending, manifest.Pending.Fields
	} else if manifest.Fields != nil {
		h.fields = manifest.Fields
	}
	return h
}

// Finish follows the plan's Apply. It fits the state to the spec, and then records
// that nothing is pending.
func (r *Result) Finish() (added, warnings []string, err error) {
	if r.Hosts == nil {
		return nil, nil, nil
	}
	added, warnings = r.fitState()
	if r.request.Extra["pending"] == nil {
		return added, warnings, nil
	}
	request := r.request
	request.Files, request.Delete, request.Extra = nil, nil, maps.Clone(request.Extra)
	delete(request.Extra, "pending")
	plan, err := merge.Install(request)
	if err == nil {
		err = plan.Apply()
	}
	return added, warnings, err
}

func without(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(others, name) })
}
