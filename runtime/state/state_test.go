package state_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/skillstate/skillstate/runtime/state"
	"github.com/skillstate/skillstate/specs"
)

func Example() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)

	project, _ := state.Find(dir, filepath.Dir(dir))
	spec, _ := project.OwnSpec()
	store, _ := project.Open(spec, "")

	result, _ := store.Patch([]byte(`{"progress": {"$append": ["read the code"]}}`), "example")
	fmt.Println(result.Revision, result.Changes)
	_, err := store.Patch([]byte(`{"goal": 1}`), "example")
	fmt.Println(err)
	// Output:
	// 1 updated progress
	// goal: must be of type string, not number
}

func BenchmarkPatch(b *testing.B) {
	for _, earlier := range []int{100, 10000} {
		b.Run(fmt.Sprint("after ", earlier, " revisions"), func(b *testing.B) {
			spec, _ := specs.Load(specs.Default)
			store, _ := state.Project{Dir: b.TempDir()}.Open(spec, "")
			patch := func(i int) {
				if _, err := store.Patch(fmt.Appendf(nil, `{"goal":"%d"}`, i), "bench"); err != nil {
					b.Fatal(err)
				}
			}
			for i := range earlier {
				patch(i)
			}
			for i := 0; b.Loop(); i++ {
				patch(i)
			}
		})
	}
}
