package toml

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	gotoml "github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/skillstate/skillstate/internal/ojson"
)

// scalarOf converts a token to a string, a bool or a float64. The parser has
// checked its syntax, but neither a number's range nor anything in a date.
func scalarOf(kind unstable.Kind, token string) (any, error) {
	switch kind {
	case unstable.String:
		return token, nil
	case unstable.Bool:
		return token == "true", nil
	case unstable.Integer:
		n, err := strconv.ParseInt(token, 0, 64)
		if err != nil {
			return nil, errors.New("the integer does not fit in 64 bits")
		}
		if digits := strconv.FormatInt(n, 10); digits != ojson.Compact(float64(n)) {
			return digits, nil
		}
		return float64(n), nil
	case unstable.Float:
		if strings.HasSuffix(token, "inf") || strings.HasSuffix(token, "nan") {
			return token, nil
		}
		n, err := strconv.ParseFloat(strings.ReplaceAll(token, "_", ""), 64)
		if err != nil {
			return nil, errors.New("the number is too large for a double")
		}
		return n, nil
	}
	var decoded map[string]any
	if err := gotoml.Unmarshal([]byte("date = "+token), &decoded); err != nil {
		return nil, fmt.Errorf("not a date or a time: %s", strings.TrimPrefix(err.Error(), "toml: "))
	}
	return token, nil
}
