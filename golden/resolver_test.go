package golden

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillstate/skillstate/runtime/state"
	"github.com/skillstate/skillstate/runtime/task"
)

type resolved struct {
	Task, Agent string
	Asked       bool
}

type resolverVector struct {
	Name, Task, Agent, Session, SubAgent string
	Env                                  map[string]string
	Bindings                             map[string]object
	Files                                []string
	Want                                 resolved
	Error                                string
}

func resolverVectors() (vectors []resolverVector) {
	check(json.Unmarshal(must(os.ReadFile("resolver.json")), &vectors))
	return vectors
}

// lay writes the vector's bindings and states into a state folder.
func (v resolverVector) lay(dir string) {
	write := func(name string, content []byte) {
		check(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		check(os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	for session, binding := range v.Bindings {
		binding["version"] = 1
		write("bindings/"+session+".json", must(json.Marshal(binding)))
	}
	for _, name := range v.Files {
		write(name, must(state.Envelope([]byte("{}"))))
	}
}

func TestGoResolvesTheVectors(t *testing.T) {
	for _, v := range resolverVectors() {
		t.Run(v.Name, func(t *testing.T) {
			for _, name := range []string{"SKILLSTATE_TASK", "SKILLSTATE_AGENT_ID"} {
				t.Setenv(name, v.Env[name])
			}
			project := state.Project{Dir: t.TempDir()}
			v.lay(project.Dir)
			target, err := task.Resolve(project, task.Call{Task: v.Task, Agent: v.Agent, Session: v.Session, SubAgent: v.SubAgent})
			if v.Error != "" {
				contains(t, fmt.Sprint(err), v.Error)
				return
			}
			check(err)
			if got := (resolved{target.Task.Name(), target.Agent, v.Want.Asked}); got != v.Want { // Only the scripts need Asked.
				t.Errorf("got %+v, want %+v", got, v.Want)
			}
		})
	}
}

func TestJavaScriptResolvesTheVectors(t *testing.T) {
	t.Parallel()
	p := newProject(t, notes)
	var calls bytes.Buffer
	for _, v := range resolverVectors() {
		dir := t.TempDir()
		v.lay(dir)
		check(json.NewEncoder(&calls).Encode(object{"call": struct {
			resolverVector
			Dir string
		}{v, dir}}))
	}
	cmd := exec.Command("node", "twin.cjs", p.path(".claude/hooks/skillstate/mcp-server.cjs"))
	cmd.Stdin = &calls
	answers := strings.Split(string(p.run(cmd)), "\n")
	for i, v := range resolverVectors() {
		if v.Error != "" {
			contains(t, strings.ReplaceAll(answers[i], `\"`, `"`), v.Error)
		} else {
			same(t, v.Name+answers[i], v.Name+string(must(json.Marshal(v.Want))))
		}
	}
}
