package toml

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
	"github.com/tailscale/hujson"

	"github.com/skillstate/skillstate/internal/ojson"
)

// A value is an argument of Set, as a tree and as TOML.
type value struct {
	*node
	// inline is its text after an equals sign.
	inline string
	// entries are the texts of its pairs or items.
	entries []string
}

func parseValue(raw []byte) (value, error) {
	if _, err := ojson.Parse(raw); err != nil {
		return value{}, err
	}
	syntax, err := ojson.Syntax(raw)
	if err != nil {
		return value{}, err
	}
	return valueOf(syntax)
}

func valueOf(syntax hujson.Value) (value, error) {
	switch syntax := syntax.Value.(type) {
	case *hujson.Object:
		return tableOf(syntax)
	case *hujson.Array:
		return arrayOf(syntax)
	}
	decoded, literal := ojson.Decode(syntax), string(syntax.Value.(hujson.Literal))
	v := value{node: &node{scalar: decoded}, inline: literal}
	switch decoded := decoded.(type) {
	case nil:
		return v, errors.New("TOML has no null")
	case string:
		v.inline = quote(decoded)
	case float64:
		kind := unstable.Integer
		if strings.ContainsAny(literal, ".eE") {
			kind = unstable.Float
		}
		if read, _ := scalarOf(kind, literal); read != decoded {
			return v, fmt.Errorf("%s is too large to be kept exactly", literal)
		}
	}
	return v, nil
}

func tableOf(object *hujson.Object) (value, error) {
	table := value{node: &node{form: inline}, inline: "{}"}
	for _, m := range object.Members {
		key := ojson.Decode(m.Name).(string)
		member, err := valueOf(m.Value)
		if err != nil {
			return table, err
		}
		if table.members[key] != nil {
			return table, fmt.Errorf("%s appears twice", ojson.Compact(key))
		}
		table.put(key, member.node)
		table.entries = append(table.entries, member.under(key))
	}
	if len(table.entries) > 0 {
		table.inline = "{ " + strings.Join(table.entries, ", ") + " }"
	}
	return table, nil
}

func arrayOf(items *hujson.Array) (value, error) {
	list := value{node: &node{form: array}}
	for _, element := range items.Elements {
		item, err := valueOf(element)
		if err != nil {
			return list, err
		}
		list.children, list.entries = append(list.children, item.node), append(list.entries, item.inline)
	}
	list.inline = "[" + strings.Join(list.entries, ", ") + "]"
	return list, nil
}

// under is the pair that gives v this dotted key.
func (v value) under(key ...string) string { return dottedKey(key) + " = " + v.inline }

var bareKey = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

func dottedKey(path []string) string {
	parts := make([]string, len(path))
	for i, key := range path {
		if parts[i] = key; !bareKey.MatchString(key) {
			parts[i] = quote(key)
		}
	}
	return strings.Join(parts, ".")
}

// quote writes a basic string, which is JSON's except that DEL needs an escape.
func quote(s string) string { return strings.ReplaceAll(ojson.Compact(s), "\x7f", `\u007f`) }
