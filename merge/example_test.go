package merge_test

import (
	"fmt"
	"os"

	"github.com/skillstate/skillstate/gen"
	"github.com/skillstate/skillstate/merge"
	"github.com/skillstate/skillstate/specs"
)

func Example() {
	root, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(root)

	spec, _ := specs.Load("@software")
	artifacts, _ := gen.Render(spec, gen.Options{Hosts: []string{"claude"}})
	plan, _ := merge.Install(merge.Request{Root: root, Artifacts: artifacts})
	fmt.Println(plan.Apply())

	plan, _ = merge.Install(merge.Request{Root: root, Artifacts: artifacts})
	fmt.Println(len(plan.Changes()), "changes the second time")
	// Output:
	// <nil>
	// 0 changes the second time
}
