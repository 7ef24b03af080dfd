// Package schema enforces the subset of JSON Schema that specs may use. The
// jsonschema library gives the verdicts; this package words them exactly as
// templates/js/state/validate.js does, so every surface refuses a patch alike.
//
// [Check] finds what the two could not enforce alike; [Compile] takes a schema
// that passed it.
package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/skillstate/skillstate/internal/ojson"
)

// Fault is one way in which a value fails.
type Fault struct {
	Path    ojson.Path
	Message string
	// Value is what stands at Path, if anything does.
	Value any
	// Stray marks a key that its object may not have.
	Stray bool
}

// Validator checks values against one schema.
type Validator struct {
	compiled *jsonschema.Schema
	lowering *lowering
}

// Compile prepares root, a schema as an ojson value.
func Compile(root any) (*Validator, error) {
	l := lower(root)
	text, err := json.Marshal(l.document)
	if err != nil {
		return nil, err
	}
	const url = "mem:///schema"
	compiler := jsonschema.NewCompiler()
	// For 2020-12 the library looks for dynamic anchors in time quadratic in the fields.
	compiler.Draft = jsonschema.Draft2019
	for _, name := range []string{"minLength", "maxLength", "pattern", "patternProperties"} {
		compiler.RegisterExtension(name, nil, textKeyword{name, l})
	}
	if err := compiler.AddResource(url, bytes.NewReader(text)); err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(url)
	if err != nil {
		return nil, err
	}
	return &Validator{compiled, l}, nil
}

// Validate returns every fault of value, ordered by path.
func (v *Validator) Validate(value any) []Fault {
	err := v.compiled.Validate(armoured(value))
	if err == nil {
		return nil
	}
	var failure *jsonschema.ValidationError
	if !errors.As(err, &failure) {
		return []Fault{{Message: err.Error()}}
	}
	byText := map[string]Fault{}
	for _, fault := range v.collect(nil, failure, value) {
		byText[fault.Path.String()+"\x00"+fault.Message] = fault
	}
	var faults []Fault
	for _, text := range slices.Sorted(maps.Keys(byText)) {
		faults = append(faults, byText[text])
	}
	return faults
}

func (v *Validator) collect(faults []Fault, failure *jsonschema.ValidationError, root any) []Fault {
	from, keyword, ok := v.lowering.originOf(failure.AbsoluteKeywordLocation)
	if !ok || (wording[keyword] == "" && keyword != "required") {
		for _, cause := range failure.Causes {
			faults = v.collect(faults, cause, root)
		}
		return faults
	}
	tokens := pointerTokens(failure.InstanceLocation)
	for i, token := range tokens {
		tokens[i] = unarmour(token)
	}
	value, path, _ := ojson.Follow(root, tokens)
	fault := Fault{Path: path, Value: value, Stray: from.stray}
	switch {
	case keyword == "required":
		fault = Fault{Path: path.With(from.required), Message: "is required"}
	case from.message != "":
		fault.Message = from.message
	case keyword == "type":
		fault.Message = fmt.Sprintf(wording[keyword], strings.Join(ojson.Strings(from.node.Get("type")), " or "), ojson.TypeOf(value))
	default:
		fault.Message = strings.Replace(wording[keyword], "%s", ojson.Compact(from.node.Get(keyword)), 1)
	}
	return append(faults, fault)
}

var wording = map[string]string{
	"type":             "must be of type %s, not %s",
	"enum":             "must be one of %s",
	"const":            "must be %s",
	"minimum":          "must be at least %s",
	"maximum":          "must be at most %s",
	"exclusiveMinimum": "must be more than %s",
	"exclusiveMaximum": "must be less than %s",
	"multipleOf":       "must be a multiple of %s",
	"minLength":        "must have at least %s characters",
	"maxLength":        "must have at most %s characters",
	"pattern":          "must match the pattern %s",
	"minItems":         "must have at least %s items",
	"maxItems":         "must have at most %s items",
	"uniqueItems":      "must not repeat an item",
	"minProperties":    "must have at least %s keys",
	"maxProperties":    "must have at most %s keys",
	"anyOf":            "must match at least one of %s",
	"oneOf":            "must match exactly one of %s",
	"not":              "must not match %s",
}
