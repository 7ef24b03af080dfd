// Package wiring decides what a project should hold: which hosts, which spec and
// which state. Package merge then plans the edits.
package wiring

import (
	"errors"
	"fmt"
	"slices"

	"github.com/skillstate/skillstate/gen"
	"github.com/skillstate/skillstate/internal/compiled"
	"github.com/skillstate/skillstate/merge"
	"github.com/skillstate/skillstate/runtime/state"
	"github.com/skillstate/skillstate/specs"
)

// Setup is what `init` was asked for.
type Setup struct {
	Project state.Project
	Home    string
	Spec    *specs.Spec
	// SpecRef is the value of --spec.
	SpecRef string
	// Hosts is the value of --host.
	Hosts []string
	// Scripts is the value of --scripts.
	Scripts            string
	ReplaceSpec, Force bool
	// Add is the skill to make stateful on the way, and Remove names one to make plain again.
	Add    *Addition
	Remove string
}

// Result is a project as it should be, and the plan that makes it so.
type Result struct {
	Plan  *merge.Plan
	Hosts []gen.Host
	// Spec has what init records in it.
	Spec *specs.Spec
	// Skill is the one that was added or removed.
	Skill *Skill
	// WiresAHost is true if one of Hosts was not wired before.
	WiresAHost bool

	setup   Setup
	request merge.Request
	// earlier is what the last `init` left behind.
	earlier history
}

const statePath = state.DirName + "/" + state.FileName

// Plan plans an `init`. Hosts that are wired stay wired and get the same spec,
// unless the spec has dropped them from its hosts.
func (s Setup) Plan() (*Result, error) {
	if s.Project.IsHome() {
		return nil, errors.New("this is your home folder, where the generated files would act in every project; run init in a project")
	}
	if !s.Force && Generation(s.Project.Root) > compiled.Generation {
		return nil, fmt.Errorf("%w, or replace them with --force", ErrNewer)
	}
	file, names, err := s.asked()
	if err != nil {
		return nil, err
	}
	s.Spec = file.spec
	found, former := Wired(s.Project.Root)
	earlier := readHistory(s.Project)
	wired := Join(without(found, earlier.pending.Unwire), earlier.pending.Wire...)
	if s.Remove != "" && wired == nil {
		return s.planRemovalAlone()
	} else if s.Remove != "" { // Taking a skill away wires no host.
		names = slices.Clone(wired)
	}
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
	if err := s.recordHosts(file, names); err != nil {
		return nil, err
	}
	edit, err := s.editSkills(file.spec, hostsNamed(names))
	if err != nil {
		return nil, err
	}
	request, err := s.request(file, edit, names, unwire)
	if err != nil {
		return nil, err
	}
	request.Layout = append(request.Layout, edit.generated(s.Project.Root, gen.Hosts())...)
	request.StateDir = state.DirName
	request.Extra = map[string]any{"statePath": statePath, "fields": fieldNames(s.Spec)}
	newFields := without(fieldNames(s.Spec), earlier.fields)
	if len(unwire)+len(former) > 0 || request.Delete != nil || earlier.pending.Wire != nil || (hasState(s.Project) && len(newFields) > 0) {
		request.Extra["pending"] = pending{names, unwire, earlier.fields, s.Remove}
	}
	if !hasState(s.Project) {
		if request.Files[statePath], err = state.Envelope(s.Spec.InitialState); err != nil {
			return nil, err
		}
	}
	plan, err := merge.Install(request)
	if err != nil {
		return nil, err
	}
	if err := s.keepServersInSight(plan, names); err != nil {
		return nil, err
	}
	onlyALockIsLeft := len(plan.Changes()) == 0 && !plan.Empty()
	if edit.missing != nil && earlier.pending.Remove != s.Remove && !onlyALockIsLeft {
		return nil, edit.missing
	}
	plan.Warnings = append(plan.Warnings, edit.skills.Warnings(s.Project.Root, names)...)
	if edit.othersBroken != nil {
		plan.Warnings = append(plan.Warnings, edit.othersBroken.Error()+"\nA broken skill is left as it is; correct it and run `skillstate init`.")
	}
	for _, fault := range edit.BrokenDomains {
		plan.Warnings = append(plan.Warnings, fault.Error()+"\nThat domain is left out, and `init --check` fails until it is corrected.")
	}
	return &Result{plan, hostsNamed(names), file.spec, edit.skill, len(without(names, found)) > 0, s, request, earlier}, nil
}

// Check plans the changes that the committed files lack. It looks at neither home
// nor the state folder.
func (s Setup) Check() (*merge.Plan, error) {
	if Generation(s.Project.Root) > compiled.Generation {
		return nil, ErrNewer
	}
	s.ReplaceSpec, s.Force = true, true
	file, names, err := s.asked()
	if err != nil {
		return nil, err
	}
	wired, former := Wired(s.Project.Root)
	if len(s.Hosts) == 0 {
		names = Join(Join(names, wired...), former...)
	}
	for _, host := range hostsNamed(names) {
		if slices.Contains(wired, host.GuestOf) { // That one's server entry serves both.
			names = Join(names, host.GuestOf)
		}
	}
	if names == nil {
		return nil, errors.New("no host is wired in this project; run `skillstate init`, or name the hosts with --host")
	}
	hosts := hostsNamed(names)
	edit, err := s.editSkills(file.spec, hosts)
	if err := errors.Join(append(edit.BrokenDomains, err)...); err != nil {
		return nil, err
	}
	request, err := s.request(file, edit, names, nil)
	if err != nil {
		return nil, err
	}
	request.Layout = append(request.Layout, edit.generated(s.Project.Root, hosts)...)
	plan, err := merge.Install(request)
	if err == nil {
		plan.Warnings = append(plan.Warnings, edit.skills.Warnings(s.Project.Root, names)...)
	}
	return plan, err
}

// asked returns the project's spec file, and the hosts of --host, else the spec's, else nil.
func (s Setup) asked() (*specFile, []string, error) {
	file, err := s.chooseSpecFile()
	if err == nil {
		err = file.recordScripts(s.Scripts)
	}
	if err != nil {
		return nil, nil, err
	}
	names := s.Hosts
	if len(names) == 0 {
		names = file.spec.Hosts
	}
	hosts, err := gen.SelectHosts(names)
	return file, namesOf(hosts), err
}

// recordHosts lists the hosts of --host in a spec that init creates, or that has such a
// list, so that Check notices one whose files have been deleted.
func (s Setup) recordHosts(file *specFile, names []string) error {
	listed := file.spec.Hosts
	if len(s.Hosts) == 0 || (listed == nil && !file.isNew) || len(without(names, listed)) == 0 {
		return nil
	}
	return file.recordHosts(namesOf(hostsNamed(Join(slices.Clone(names), listed...))))
}

// request wires the named hosts, and unwires the others.
func (s Setup) request(file *specFile, edit skillEdit, names, unwire []string) (request merge.Request, err error) {
	request = merge.Request{Root: s.Project.Root, Force: s.Force, Files: map[string][]byte{}}
	request.Layout = Layout(hostsNamed(slices.Concat(names, unwire)))
	if file.changed {
		request.Files[specs.FileName] = file.text
	}
	if edit.text != nil {
		request.Files[edit.skill.File] = edit.text
	} else if s.Remove != "" && edit.skill != nil {
		request.Delete = []string{edit.skill.File}
	}
	request.Artifacts, err = Render(s.Project.Root, file.spec, edit.Contents, names, "")
	return request, err
}
