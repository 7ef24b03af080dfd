// Package migrate knows all the stored forms of earlier releases and of the npm predecessor, so that no
// other code does. [Open] gives a project's store, with whatever they left moved into it.
// templates/js/project/migrate.js is its twin, and docs/reference/storage.md has the steps.
package migrate

import (
	"cmp"
	"path/filepath"
	"regexp"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/store"
)

// RunStateFile is where the npm predecessor's `run` kept its state, in the working directory.
const RunStateFile = ".skillstate.json"

// RunSubStateFile is how the reports of earlier releases name the state that `run` has by default.
const RunSubStateFile = ".skillstate/agents/run/skillstate.json"

// Usage brings a usage file to version 2, in place. Version 1 had an estimate, and did not measure what cuts dropped.
func Usage(file *ojson.Object) *ojson.Object {
	if file.Get("version") != 1.0 {
		return file
	}
	file.Set("version", 2.0)
	file.Delete("estimate")
	if ojson.As[float64](file, "cuts") == 0 {
		file.Set("droppedChars", 0.0)
	}
	for _, point := range ojson.As[[]any](file, "points") {
		if point, ok := point.(*ojson.Object); ok {
			point.Delete("uncut")
		}
	}
	return file
}

// SubStateStatus leaves out "running", with which earlier releases marked a sub-state that has not ended.
func SubStateStatus(status string) string {
	if status == "merged" || status == store.Completed || status == store.Failed {
		return status
	}
	return ""
}

// StateOfFile knows the file of main, and those in which earlier releases kept the other states of a project.
func StateOfFile(file string) (root, task, agent string, ok bool) {
	match := regexp.MustCompile(`^(.*)/\.skillstate/(?:tasks/([\w-]+)/)?(?:agents/([\w-]+)/)?skillstate\.json$`).FindStringSubmatch(filepath.ToSlash(file))
	if match == nil {
		return "", "", "", false
	}
	return filepath.Clean(match[1] + "/"), cmp.Or(match[2], store.Main), match[3], true
}
