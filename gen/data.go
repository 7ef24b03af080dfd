package gen

import (
	"encoding/json"
	"strings"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/specs"
)

// data is what a template is given. docs/go-api.md describes it to people who
// override templates, so its fields are part of the public contract.
type data struct {
	Header   string
	Host     string
	Spec     *specs.Spec
	Fields   []specs.Field
	Example  string
	Compiled string
	Constant string

	Hook       hook
	RunsTwice  bool
	Groups     []group
	ServerArgs []string

	Shared bool
	// RuntimeDir and SpecFile are relative to a stub's folder.
	RuntimeDir, SpecFile string
	Chunk                string
	Generated            []string
}

// RuntimeMissing is what a stub says when it cannot load the shared runtime.
func (data) RuntimeMissing() string {
	return "skillstate: " + runtimeDir + "/ or spec.json is missing or damaged, so no state is kept; restore it from git, or run `skillstate init`"
}

func newData(spec *specs.Spec) (data, error) {
	text, err := spec.Compiled()
	if err != nil {
		return data{}, err
	}
	d := data{Header: header, Spec: spec, Shared: spec.Scripts == "shared"}
	d.Compiled = lineSeparators.Replace(strings.TrimSuffix(string(text), "\n"))
	var parts struct {
		Compiled struct {
			Fields  []specs.Field
			Example *ojson.Object
		}
	}
	err = json.Unmarshal(text, &parts)
	d.Constant, d.Fields, d.Example = d.Compiled, parts.Compiled.Fields, lineSeparators.Replace(ojson.Compact(parts.Compiled.Example))
	return d, err
}
