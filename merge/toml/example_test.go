package toml_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/skillstate/skillstate/merge/toml"
)

func Example() {
	config := []byte("theme = 'dark' # easier at night\n")
	path := []string{"mcp_servers", "notes"}

	added, undo, err := toml.Set(config, path, []byte(`{"command":"node","args":["notes.cjs","--stdio"]}`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(added))

	removed, err := toml.Remove(added, path, undo)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(bytes.Equal(removed, config))
	// Output:
	// theme = 'dark' # easier at night
	//
	// [mcp_servers.notes]
	// command = "node"
	// args = ["notes.cjs", "--stdio"]
	// true
}
