package harness

import (
	"encoding/json"
	"fmt"
	"strings"
)

// An object is a JSON object whose shape is the host's to decide.
type object = map[string]any

// encode writes compact JSON with sorted keys.
func encode(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(fmt.Sprintf("harness: %v", err))
	}
	return strings.TrimSuffix(out.String(), "\n")
}

// member follows keys into a value, and returns zero if no T is there.
func member[T any](value any, keys ...string) T {
	for _, key := range keys {
		parent, _ := value.(object)
		value = parent[key]
	}
	found, _ := value.(T)
	return found
}
