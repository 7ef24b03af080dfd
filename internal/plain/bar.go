package plain

import "strings"

// Bar draws used out of a positive limit.
func Bar(used, limit int) string {
	const width = 30
	filled := min(max(int(float64(used)/float64(limit)*width), 0), width)
	return "[" + strings.Repeat("█", filled) + strings.Repeat("░", width-filled) + "]"
}
