package hooks_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/skillstate/skillstate/merge/hooks"
)

func Example() {
	settings := []byte(`{"hooks": {"Stop": [{"hooks": [{"command": "say done"}]}]}}`)
	fragment := []byte(`{"hooks": {"Stop": [{"hooks": [{"command": "mytool stop"}]}]}}`)
	owner := func(command string) string {
		if identity, ok := strings.CutPrefix(command, "mytool "); ok {
			return identity
		}
		return ""
	}

	added, undo, err := hooks.Add(settings, fragment, owner, hooks.Undo{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(added))

	removed, err := hooks.Remove(added, owner, undo)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(removed))
	// Output:
	// {"hooks": {"Stop": [{"hooks": [{"command": "say done"}]}, {"hooks": [{"command": "mytool stop"}]}]}}
	// {"hooks": {"Stop": [{"hooks": [{"command": "say done"}]}]}}
}
