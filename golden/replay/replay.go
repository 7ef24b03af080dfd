// Package replay prices the real cut rule on workloads, with no host, so that a
// change to it is judged in seconds. `go test -bench . ./golden/replay` prints the table.
package replay

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/skillstate/skillstate/specs"
)

// Model says when the scripted model patches.
type Model string

// The models. Each but Never also patches when a call is denied.
const (
	Asked  Model = "asked"  // beside the call that follows a note
	Eager  Model = "eager"  // as Asked, and beside seven calls in eight
	Fourth Model = "fourth" // as Asked, and beside every fourth call
	Denied Model = "denied"
	Never  Model = "never"
)

// Case is a model at work in a host.
type Case struct {
	Host     string   `json:"host"`
	Workload Workload `json:"workload"`
	Model    Model    `json:"model"`
	// Patch is the size of a patch, and State the size to which they fill the state.
	Patch int `json:"patch"`
	State int `json:"state"`
	// FreeOutput leaves what the model writes unpriced.
	FreeOutput bool `json:"freeOutput"`
	// Prices replace the spec's, for the rule and for the bill.
	Prices *specs.Prices `json:"prices"`
}

// Session is what one way of playing a case came to.
type Session struct {
	Cost                   float64
	Largest, Cuts, Denials int
}

// Result is a case played with nothing of ours, with a state but no bounding, and bounded.
type Result struct{ Plain, Uncut, Cut Session }

// Play replays the cases under the default spec.
func Play(cases ...Case) ([]Result, error) {
	spec, err := specs.Load(specs.Default)
	if err != nil {
		return nil, err
	}
	input, err := json.Marshal(map[string]any{"spec": spec, "cases": cases})
	if err != nil {
		return nil, err
	}
	_, here, _, _ := runtime.Caller(0)
	cmd := exec.Command("node", filepath.Join(filepath.Dir(here), "replay.mjs"))
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("replay.mjs: %w\n%s", err, &stderr)
	}
	var results []Result
	return results, json.Unmarshal(output, &results)
}
