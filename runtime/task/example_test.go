package task_test

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/skillstate/skillstate/runtime/state"
	"github.com/skillstate/skillstate/runtime/task"
)

func Example() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	project, _ := state.Find(dir, filepath.Dir(dir))

	work, _ := task.Create(project, "fix-css", task.Options{Objective: "Fix the header"})
	spec, _ := work.Spec()
	store, _ := work.Store(spec, "")
	_, _ = store.Patch([]byte(`{"progress": {"$append": ["found the rule"]}}`), "example")
	_, _ = work.Finish(spec, "", "The header no longer wraps.")

	all, _ := task.List(project)
	for _, info := range all {
		fmt.Printf("%s is %s: %q\n", info.Name, info.Status, info.Result)
	}
	// Output:
	// main is open: ""
	// fix-css is completed: "The header no longer wraps."
}
