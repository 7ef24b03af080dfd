package gen

import (
	"encoding/json"
	"strings"
	"sync"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/wizard"
	"github.com/skillstate/skillstate/specs"
)

// Domains is the JavaScript constant that `/skill-state start` chooses from: the
// built-ins, and the schema that checks a domain's file. Each takes one line,
// being the same for every spec.
func (data) Domains() (string, error) { return domains() }

// Wizard is the questions of `/skill-state new`, on one line.
func (data) Wizard() (string, error) { return jsonText(json.RawMessage(wizard.Data)) }

var domains = sync.OnceValues(func() (string, error) {
	var text strings.Builder
	text.WriteString("{\n  builtins: {\n")
	for _, name := range specs.Builtins() {
		spec, err := specs.Load("@" + name)
		if err != nil {
			return "", err
		}
		compiled, err := jsonText(spec)
		if err != nil {
			return "", err
		}
		text.WriteString("    " + ojson.Compact(name) + ": " + compiled + ",\n")
	}
	fileSchema, err := ojson.ParseObject(specs.FileSchema())
	members := ojson.As[*ojson.Object](fileSchema, "properties")
	for _, member := range members.All() {
		member.(*ojson.Object).Delete("description")
	}
	// A host takes no field map, so a schema's faults need not hide in an anyOf.
	members.Set("schema", ojson.NewObject("type", "object", "$ref", "#/$defs/schema"))
	return text.String() + "  },\n  fileSchema: " + ojson.Compact(fileSchema) + ",\n}", err
})
