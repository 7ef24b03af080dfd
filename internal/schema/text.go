package schema

import (
	"encoding/hex"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/skillstate/skillstate/internal/ojson"
)

// The library reads every half of a surrogate pair as the same character, and leaves an
// empty key out of a path. So it gets such texts, in schemas and in values, in hex behind a NUL.
// That keeps equality, and the keywords that look inside a text are enforced here.

func armour(text string) string {
	if text != "" && text[0] != 0 && utf8.ValidString(text) {
		return text
	}
	return "\x00" + hex.EncodeToString([]byte(text))
}

func unarmour(text string) string {
	digits, isArmoured := strings.CutPrefix(text, "\x00")
	if !isArmoured {
		return text
	}
	decoded, _ := hex.DecodeString(digits)
	return string(decoded)
}

// armoured converts a value to the maps and slices that the library takes.
func armoured(value any) any {
	switch value := value.(type) {
	case string:
		return armour(value)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = armoured(item)
		}
		return items
	case *ojson.Object:
		members := make(map[string]any, value.Len())
		for key, member := range value.All() {
			members[armour(key)] = armoured(member)
		}
		return members
	}
	return value
}

// textKeyword compiles one keyword that looks inside a text, from the user's own node.
type textKeyword struct {
	name     string
	lowering *lowering
}

type checkFunc func(jsonschema.ValidationContext, any) error

func (f checkFunc) Validate(ctx jsonschema.ValidationContext, value any) error { return f(ctx, value) }

func (k textKeyword) Compile(ctx jsonschema.CompilerContext, lowered map[string]any) (jsonschema.ExtSchema, error) {
	number, _ := lowered[originKey].(json.Number)
	index, err := number.Int64()
	if err != nil || !k.lowering.origins[index].node.Has(k.name) {
		return nil, nil //nolint:nilerr,nilnil // The library's way of saying that the keyword is absent.
	}
	node := k.lowering.origins[index].node
	limit := ojson.As[float64](node, k.name)
	holds := func(text string) bool { return length(text) <= limit }
	switch k.name {
	case "patternProperties":
		return compileMembers(ctx, node)
	case "minLength":
		holds = func(text string) bool { return length(text) >= limit }
	case "pattern":
		if holds, err = matcher(ojson.As[string](node, k.name)); err != nil {
			return nil, err
		}
	}
	return checkFunc(func(ctx jsonschema.ValidationContext, value any) error {
		if text, ok := value.(string); ok && !holds(unarmour(text)) {
			return ctx.Error(k.name, "fails")
		}
		return nil
	}), nil
}

func length(text string) (n float64) {
	for runes := (ojson.Runes{Rest: text}); runes.Rest != ""; n++ {
		_, _, _ = runes.ReadRune()
	}
	return n
}

func matcher(pattern string) (func(string) bool, error) {
	translated, _ := translatePattern(pattern)
	compiled, err := regexp.Compile(translated)
	return func(text string) bool { return compiled.MatchReader(&ojson.Runes{Rest: text}) }, err
}

// compileMembers enforces patternProperties, and the additionalProperties that depends on it.
func compileMembers(ctx jsonschema.CompilerContext, node *ojson.Object) (_ jsonschema.ExtSchema, err error) {
	patterns := ojson.As[*ojson.Object](node, "patternProperties").Keys()
	matchers, schemas := make([]func(string) bool, len(patterns)), make([]*jsonschema.Schema, len(patterns)+1)
	for i := range schemas {
		if schemas[i], err = ctx.Compile(membersKey+"/"+strconv.Itoa(i), false); err == nil && i < len(patterns) {
			matchers[i], err = matcher(patterns[i])
		}
		if err != nil {
			return nil, err
		}
	}
	return checkFunc(func(ctx jsonschema.ValidationContext, value any) error {
		var failures []error
		members, _ := value.(map[string]any)
		for key, member := range members {
			apply := func(i int) {
				if err := ctx.Validate(schemas[i], membersKey+"/"+strconv.Itoa(i), member, pointerToken(key)); err != nil {
					failures = append(failures, err)
				}
			}
			isDeclared := ojson.As[*ojson.Object](node, "properties").Has(unarmour(key))
			for i, matches := range matchers {
				if matches(unarmour(key)) {
					isDeclared = true
					apply(i)
				}
			}
			if !isDeclared {
				apply(len(patterns))
			}
		}
		if failures == nil {
			return nil
		}
		return jsonschema.ValidationError{}.Group(ctx.Error(membersKey, "fails"), failures...)
	}), nil
}
