package jsonc_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/skillstate/skillstate/merge/jsonc"
)

func Example() {
	config := []byte(`{
    "theme": "dark" // easier at night
}`)
	path := []string{"mcp", "notes"}

	added, undo, err := jsonc.Set(config, path, []byte(`{"enabled":true}`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(added))

	removed, err := jsonc.Remove(added, path, undo)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(bytes.Equal(removed, config))
	// Output:
	// {
	//     "theme": "dark", // easier at night
	//     "mcp": {
	//         "notes": {
	//             "enabled": true
	//         }
	//     }
	// }
	// true
}
