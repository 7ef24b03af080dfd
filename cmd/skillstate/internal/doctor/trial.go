package doctor

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skillstate/skillstate/cmd/skillstate/internal/wiring"
	"github.com/skillstate/skillstate/gen"
	"github.com/skillstate/skillstate/merge"
	"github.com/skillstate/skillstate/runtime/state"
	"github.com/skillstate/skillstate/specs"
)

// trial is what a script is given, and what it must answer.
type trial struct {
	input, want string
	// loader runs in place of the script, for one that a host would import.
	loader string
}

const injected = "Current skill state (JSON): "

// The patches are empty or not an object, so that they fare alike under any spec.
var trials = map[string]trial{
	"user-prompt-submit":    {input: `{}`, want: injected},
	"session-start-compact": {input: `{"source":"compact"}`, want: injected},
	"pre-compact":           {input: `{}`, want: injected},
	"pre-tool-use":          {input: `{}`, want: injected},
	"post-tool-use":         {input: `{"tool_response":{"state_patch":{}}}`, want: "accepted as revision"},
	"stop":                  {input: `{"last_assistant_message":"{\"state_patch\":1}"}`, want: "was refused"},
	"plugin-bridge":         {input: `{"operation":"update","session":"doctor","args":{"patch":{}}}`, want: "accepted as revision"},
	"opencode/plugin": {want: `"revision":`, loader: `
		const copy = process.argv[1] + ".mjs";
		(await import("node:fs")).copyFileSync(process.argv[1], copy);
		const plugin = await import((await import("node:url")).pathToFileURL(copy));
		const hooks = await plugin.default.server({ client: { session: { get: async () => ({}) } } });
		console.log(await hooks.tool.skillstate_update.execute({ patch: {} }, { sessionID: "doctor" }));`},
	"mcp-server": {input: `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18"}}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"state.patch","arguments":{"patch":{}}}}
`, want: `\"revision\":`},
}

func trialOf(a gen.Artifact) trial { return cmp.Or(trials[a.Name], trials[path.Base(a.Name)]) }

func (e *exam) tryProject(artifacts []gen.Artifact) {
	e.tryScripts("", e.spec, e.project.Root, artifacts, "skillstate init")
}

func (e *exam) tryMachine(machine wiring.Machine) {
	spec := e.spec
	if spec == nil {
		var err error
		if spec, err = specs.Load(specs.Default); err != nil {
			e.report(Fail, "machine scripts", "report this", "%v", err)
			return
		}
	}
	// The machine's pre-tool-use hook is silent unless the project's spec asks for it.
	injecting := *spec
	injecting.InjectEveryTool = true
	e.tryScripts("machine ", &injecting, machine.Root, machine.Artifacts, "skillstate install")
}

// tryScripts runs, in a scratch project, each script under root that is byte for
// byte what we generate. Anything else there could be anyone's code.
func (e *exam) tryScripts(prefix string, spec *specs.Spec, root string, artifacts []gen.Artifact, command string) {
	if !e.hasNode {
		return
	}
	scripts := slices.DeleteFunc(slices.Clone(artifacts), func(a gen.Artifact) bool {
		return a.Kind != gen.File || trialOf(a).want == ""
	})
	scratch, err := os.MkdirTemp("", "skillstate-doctor")
	if err == nil {
		defer os.RemoveAll(scratch)
		err = fillScratch(scratch, spec, scripts)
	}
	if err != nil {
		e.report(Fail, prefix+"scripts", "make the temporary folder writable", "no scratch copy could be made: %v", err)
		return
	}
	for _, a := range scripts {
		if !bytes.Equal(bytes.ReplaceAll(readFile(root, a.Path), []byte("\r\n"), []byte("\n")), a.Content) {
			remedy := "run `" + command + "`"
			if prefix == "" && spec.Templates != "" {
				remedy = "if your templates override it, test it yourself; else " + remedy
			}
			e.report(Warn, prefix+a.Name, remedy, "not run: %s is missing, or not the standard script", a.Path)
		} else if err := e.try(scratch, a); err != nil {
			e.report(Fail, prefix+a.Name, "check NODE_OPTIONS and the Node installation; if they are sound, report this", "%v", err)
		} else {
			e.pass(prefix+a.Name, "it ran, and answered as it should")
		}
	}
}

func fillScratch(scratch string, spec *specs.Spec, scripts []gen.Artifact) error {
	compiled, err := spec.Compiled()
	if err != nil {
		return err
	}
	initial, err := state.Envelope(spec.InitialState)
	if err != nil {
		return err
	}
	plan, err := merge.Install(merge.Request{Root: scratch, Artifacts: scripts, Files: map[string][]byte{
		specs.FileName: compiled, ".agents/skills/skillstate/spec.json": compiled, path.Join(state.DirName, state.FileName): initial,
	}})
	if err != nil {
		return err
	}
	return plan.Apply()
}

func (e *exam) try(scratch string, a gen.Artifact) error {
	ctx, cancel := context.WithTimeout(e.ctx, 30*time.Second)
	defer cancel()
	t := trialOf(a)
	cmd := exec.CommandContext(ctx, "node", filepath.Join(scratch, a.Path))
	if t.loader != "" {
		cmd = exec.CommandContext(ctx, "node", "--input-type=module", "--eval", t.loader, filepath.Join(scratch, a.Path))
	}
	cmd.Dir, cmd.Stdin = scratch, strings.NewReader(t.input)
	cmd.Env = append(os.Environ(), "CLAUDE_PROJECT_DIR="+scratch, "CODEX_HOME="+filepath.Join(scratch, "unused"), "SKILLSTATE_AGENT_ID=", "TMPDIR="+scratch)
	out, err := cmd.CombinedOutput()
	if err != nil {
		return fmt.Errorf("it failed (%w): %.500s", err, out)
	}
	if !bytes.Contains(out, []byte(t.want)) {
		return fmt.Errorf("it answered %.500q", out)
	}
	return nil
}
