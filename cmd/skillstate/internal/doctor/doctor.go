// Package doctor finds out whether the glue of a project, and of the machine, would
// work. The hosts fail in silence, so it runs the scripts and reads their own settings.
package doctor

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillstate/skillstate/cmd/skillstate/internal/wiring"
	"github.com/skillstate/skillstate/gen"
	"github.com/skillstate/skillstate/merge"
	"github.com/skillstate/skillstate/runtime/state"
	"github.com/skillstate/skillstate/specs"
)

// Status is how a check came out.
type Status string

// A warning is a step that the person must still take, or may have taken in a way
// that no file shows.
const (
	OK   Status = "ok"
	Warn Status = "warn"
	Fail Status = "fail"
)

// Finding is the result of one check. All but OK have a remedy.
type Finding struct {
	Check  string `json:"check"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Remedy string `json:"remedy,omitempty"`
}

type exam struct {
	ctx      context.Context
	project  state.Project
	home     string
	spec     *specs.Spec
	hasNode  bool
	findings []Finding
}

func (e *exam) report(status Status, check, remedy, format string, args ...any) {
	e.findings = append(e.findings, Finding{check, status, fmt.Sprintf(format, args...), remedy})
}

func (e *exam) pass(check, format string, args ...any) { e.report(OK, check, "", format, args...) }

// Examine runs every check. It changes nothing in the project or in home.
func Examine(ctx context.Context, project state.Project, home string) []Finding {
	e := &exam{ctx: ctx, project: project, home: home}
	e.checkNode()
	machine, hasMachineGlue := installedMachine(home)
	var hosts []string
	if hasMachineGlue && !isProject(project) {
		e.pass("project", "there is none here, so only the machine's install is checked")
	} else if e.checkSpec() {
		e.checkState()
		e.checkLinks()
		hosts = e.checkProjectGlue()
	}
	if hasMachineGlue {
		e.checkMachineGlue(machine)
	}
	if slices.Contains(hosts, "claude") {
		e.checkClaude()
	}
	if slices.Contains(hosts, "codex") || hasMachineGlue {
		e.checkCodex(slices.Contains(hosts, "codex"))
	}
	if slices.Contains(hosts, "opencode") || slices.Contains(hosts, "opencode-mcp") {
		e.checkOpencode()
	}
	return e.findings
}

// isProject also knows a project that has lost its spec, by what init left there.
func isProject(project state.Project) bool {
	exists := func(path string) bool {
		_, err := os.Lstat(path)
		return err == nil
	}
	// In home, the state folder may hold no more than the machine's manifest.
	return exists(filepath.Join(project.Root, specs.FileName)) || (!project.IsHome() && exists(project.Dir)) ||
		wiring.GeneratedSpec(project.Root) != nil
}

func installedMachine(home string) (wiring.Machine, bool) {
	machine, err := wiring.FindMachine(home)
	if err != nil {
		return machine, false
	}
	ours, former := merge.Traces(machine.Root, machine.Artifacts)
	return machine, ours || former
}

func (e *exam) checkNode() {
	const remedy = "install Node 20 or later, on the PATH that the host is started with"
	out, err := exec.CommandContext(e.ctx, "node", "--version").Output()
	var major int
	if err != nil {
		e.report(Fail, "node", remedy, "node does not run (%v), so no hook or server would", err)
	} else if _, _ = fmt.Sscanf(string(out), "v%d", &major); major < 20 {
		e.report(Fail, "node", remedy, "%s is too old", strings.TrimSpace(string(out)))
	} else {
		e.hasNode = true
		e.pass("node", "%s", strings.TrimSpace(string(out)))
	}
}

func (e *exam) checkSpec() bool {
	spec, err := specs.Load(filepath.Join(e.project.Root, specs.FileName))
	if err != nil {
		e.report(Fail, "spec", "correct "+specs.FileName+", or run `skillstate init` to write one", "%v", err)
		return false
	}
	for _, warning := range spec.Warnings {
		e.report(Warn, "spec", "correct "+specs.FileName, "%v", warning)
	}
	e.spec = spec
	e.pass("spec", "%q is valid", spec.Name)
	return true
}

func (e *exam) checkState() {
	spec, err := e.project.Spec()
	if err != nil {
		e.report(Fail, "state", "run `skillstate start`, which returns to the project's spec", "%v", err)
		return
	}
	store, err := e.project.Open(spec, "")
	var current []byte
	if err == nil {
		current, err = store.Read()
	}
	if err != nil {
		e.report(Fail, "state", "repair the file, or run `skillstate state rollback`", "%v", err)
		return
	}
	switch misfits, _ := store.Rules().Misfits(current); {
	case !store.Exists():
		e.report(Warn, "state", "run `skillstate init`, or let the model make its first patch", "there is none yet, so the hooks are inert")
	case len(misfits) > 0:
		e.report(Warn, "state", "change it with `skillstate state patch`", "it does not fit the spec:\n%v", state.Refusal(misfits))
	default:
		e.pass("state", "it fits the spec, at step %d", store.Step())
	}
}

// checkDrift reports the files that a plan would change.
func (e *exam) checkDrift(check, command string, plan *merge.Plan, err error) {
	if err != nil {
		e.report(Fail, check, "correct that, then run `"+command+"`", "%v", err)
		return
	}
	for _, warning := range plan.Warnings {
		if strings.Contains(warning, " is a link ") {
			e.report(Warn, "links", "delete the link, unless you made it", "%s", warning)
		}
	}
	var paths []string
	for _, change := range plan.Changes() {
		paths = append(paths, change.Path)
	}
	if paths != nil {
		e.report(Fail, check, "run `"+command+"`", "drift from what skillstate generates, in %s", strings.Join(paths, ", "))
	} else {
		e.pass(check, "it is what skillstate generates")
	}
}

func (e *exam) checkProjectGlue() (hosts []string) {
	ours, former := wiring.Wired(e.project.Root)
	hosts = wiring.Join(nil, slices.Concat(ours, e.spec.Hosts, former)...)
	plan, err := wiring.Setup{Project: e.project, Spec: e.spec, Hosts: hosts}.Check()
	e.checkDrift("glue", "skillstate init", plan, err)
	if hosts == nil {
		return nil
	}
	if artifacts, err := gen.Render(e.spec, gen.Options{Hosts: hosts}); err == nil {
		e.checkConfigs(e.project.Root, artifacts)
		e.tryProject(artifacts)
	}
	return hosts
}

func (e *exam) checkMachineGlue(machine wiring.Machine) {
	plan, err := merge.Install(merge.Request{Root: machine.Root, Artifacts: machine.Artifacts, Force: true})
	e.checkDrift("machine glue", "skillstate install", plan, err)
	e.checkConfigs(machine.Root, machine.Artifacts)
	e.tryMachine(machine)
}
