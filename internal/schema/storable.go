package schema

import (
	"fmt"

	"github.com/skillstate/skillstate/internal/ojson"
)

// Messages of [Unstorable].
const (
	UnsafeKey = "is not allowed as a key"
	Repeated  = "is given twice; give it once, with all that it should hold"
	TooLarge  = "is a number too large to keep exactly, or has too many digits; use a string"
)

// Unstorable finds what no state may hold, whatever its schema: unsafe or repeated keys,
// numbers that lost digits, and too much nesting.
func Unstorable(root any) []Fault {
	var faults []Fault
	ojson.Walk(root, nil, func(value any, path ojson.Path) bool {
		if len(path) == 0 {
			return true
		}
		key, _ := path[len(path)-1].(string)
		number, _ := value.(float64)
		kind := ojson.TypeOf(value)
		switch {
		case ojson.Unsafe(key):
			faults = append(faults, Fault{Path: path.With(), Message: UnsafeKey})
		case ojson.IsRepeated(value):
			faults = append(faults, Fault{Path: path.With(), Message: Repeated})
		case ojson.Inexact(number):
			faults = append(faults, Fault{Path: path.With(), Message: TooLarge})
		case len(path) >= ojson.MaxDepth && (kind == "array" || kind == "object"):
			faults = append(faults, Fault{Path: path.With(), Message: fmt.Sprintf("is nested more than %d levels deep", ojson.MaxDepth)})
		default:
			return true
		}
		return false
	})
	return faults
}
