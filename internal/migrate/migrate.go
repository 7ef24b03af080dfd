// Package migrate translates the stored forms of earlier releases and of the npm predecessor.
// A reader calls it once, as it opens a file, and knows only the present form from there on.
package migrate

import "github.com/skillstate/skillstate/internal/ojson"

// RunStateFile is where the npm predecessor's `run` kept its state, in the working directory.
const RunStateFile = ".skillstate.json"

// Envelope gives a state file in version 1. The oldest files are a bare state, or have
// the wrapper and no version, or version 0. Any other version is left for the reader to refuse.
func Envelope(file *ojson.Object) *ojson.Object {
	state, isWrapped := file.Get("state").(*ojson.Object)
	switch {
	case file.Get("version") == 0.0:
		return ojson.NewObject("version", 1.0, "state", file.Get("state"))
	case file.Has("version"):
		return file
	case !isWrapped || file.Len() > 1:
		state = file
	}
	return ojson.NewObject("version", 1.0, "state", state)
}

// Usage brings a usage file to version 2, in place. Version 1 had an estimate, and did not measure what cuts dropped.
func Usage(file *ojson.Object) {
	if file.Get("version") != 1.0 {
		return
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
}

// Objective finds main's objective where release a9b3781 kept it: in the record of the latest
// bounded session, unless bounded.json shows a start or a reset since.
func Objective(latestRun, bounded *ojson.Object) string {
	if ojson.As[float64](latestRun, "serial") < max(ojson.As[float64](bounded, "started"), ojson.As[float64](bounded, "reset")) {
		return ""
	}
	return ojson.As[string](latestRun, "objective")
}
