package compiled

import "github.com/skillstate/skillstate/internal/ojson"

// Same reports whether two values of specs.Spec say the same, however their files are
// written, and whichever hosts and linking they record.
func Same(a, b any) bool {
	essence := func(spec any) string {
		value, _ := ojson.From(spec)
		if members, ok := value.(*ojson.Object); ok {
			members.Delete("hosts")
			members.Delete("scripts")
			members.Delete("experimentalCuts")
		}
		return ojson.Compact(value)
	}
	return essence(a) == essence(b)
}
