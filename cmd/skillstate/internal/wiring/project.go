// Package wiring decides what a project should hold: which hosts, which spec and
// which state. Package merge then plans the edits.
package wiring

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"github.com/skillstate/skillstate/gen"
	"github.com/skillstate/skillstate/merge"
	"github.com/skillstate/skillstate/runtime/state"
	"github.com/skillstate/skillstate/specs"
)

// Setup is what `init` was asked for.
type Setup struct {
	Project state.Project
	Home    string
	Spec    *specs.Spec
	// Hosts is the value of --host.
	Hosts              []string
	ReplaceSpec, Force bool
}

// Glue is a project's glue as it should be, and the plan that makes it so.
type Glue struct {
	Plan  *merge.Plan
	Hosts []gen.Host

	setup   Setup
	request merge.Request
	// earlier is what the last `init` left behind.
	earlier history
}

const statePath = state.DirName + "/" + state.FileName

// Plan plans an `init`. Hosts that are wired stay wired and get the same spec,
// unless the spec has dropped them from its hosts.
func (s Setup) Plan() (*Glue, error) {
	if s.Project.IsHome() {
		return nil, errors.New("this is your home folder, where the glue would act in every project; run init in a project")
	}
	names, err := s.asked()
	if err != nil {
		return nil, err
	}
	found, former := Wired(s.Project.Root)
	earlier := readHistory(s.Project)
	wired := Join(without(found, earlier.pending.Unwire), earlier.pending.Wire...)
	if names == nil {
		names = Join(Join(slices.Clone(wired), former...), installed(s.Home)...)
	}
	names = Join(names, slices.DeleteFunc(slices.Clone(wired), func(name string) bool {
		return s.Spec.Hosts != nil && slices.Contains(earlier.hosts, name) && !slices.Contains(s.Spec.Hosts, name)
	})...)
	if names == nil {
		return nil, errors.New("no host was found on this machine or in this project; name yours with --host, as in --host claude or --host all")
	}

	unwire := without(slices.Concat(wired, earlier.pending.Unwire), names)
	request, err := s.request(names, unwire)
	if err != nil {
		return nil, err
	}
	request.StateDir = state.DirName
	request.Extra = map[string]any{"statePath": statePath, "fields": fieldNames(s.Spec)}
	newFields := without(fieldNames(s.Spec), earlier.fields)
	if len(unwire)+len(former) > 0 || earlier.pending.Wire != nil || (hasState(s.Project) && len(newFields) > 0) {
		request.Extra["pending"] = pending{names, unwire, earlier.fields}
	}
	if !hasState(s.Project) {
		if request.Files[statePath], err = state.Envelope(s.Spec.InitialState); err != nil {
			return nil, err
		}
	}
	plan, err := merge.Install(request)
	return &Glue{plan, hostsNamed(names), s, request, earlier}, err
}

// Check plans the changes that the committed glue lacks. It looks at neither home
// nor the state folder.
func (s Setup) Check() (*merge.Plan, error) {
	names, err := s.asked()
	if err != nil {
		return nil, err
	}
	if names == nil {
		wired, former := Wired(s.Project.Root)
		names = Join(Join(nil, wired...), former...)
	}
	if names == nil {
		return nil, errors.New("no host is wired in this project; run `skillstate init`, or name the hosts with --host")
	}
	s.ReplaceSpec, s.Force = true, true
	request, err := s.request(names, nil)
	if err != nil {
		return nil, err
	}
	return merge.Install(request)
}

// asked returns the hosts of --host, else the spec's, else nil.
func (s Setup) asked() ([]string, error) {
	names := s.Hosts
	if len(names) == 0 {
		names = s.Spec.Hosts
	}
	hosts, err := gen.SelectHosts(names)
	return namesOf(hosts), err
}

// request wires the named hosts, and unwires the others.
func (s Setup) request(names, unwire []string) (merge.Request, error) {
	request := merge.Request{Root: s.Project.Root, Force: s.Force, Files: map[string][]byte{}}
	request.Layout = Layout(hostsNamed(slices.Concat(names, unwire)))
	var err error
	if request.Artifacts, err = Render(s.Project.Root, s.Spec, names, ""); err != nil {
		return request, err
	}
	if same, err := s.hasSpec(); !same {
		request.Files[specs.FileName] = s.Spec.Source
		return request, err
	}
	return request, nil
}

// hasSpec reports whether the project's skill-spec.json says what the spec says.
func (s Setup) hasSpec() (bool, error) {
	present, err := os.ReadFile(filepath.Join(s.Project.Root, specs.FileName))
	if err != nil {
		return false, nil // Planning the write reports any cause but absence.
	}
	if bytes.Equal(present, s.Spec.Source) {
		return true, nil
	}
	if other, err := specs.Parse(specs.FileName, present); err == nil && SameSpec(other, s.Spec) {
		return true, nil
	}
	if s.ReplaceSpec {
		return false, nil
	}
	diff := udiff.Unified(path.Join("a", specs.FileName), path.Join("b", specs.FileName), string(present), string(s.Spec.Source))
	return false, fmt.Errorf("%s%s holds a different spec; leave out --spec to use it, or replace it with --replace-spec", diff, specs.FileName)
}
