// Package wizard builds a domain config from the answers to six questions. The
// Claude Code plugin asks the same ones, from the same wizard.json.
package wizard

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/skillstate/skillstate/internal/ojson"
)

// Data is the questions, templates and field types, as JSON.
//
//go:embed wizard.json
var Data string

// Question is one of the six. Its first option is the recommended one.
type Question struct {
	ID, Header, Question string
	// Typed says what may be typed in place of an option, if anything.
	Typed   string
	Options []struct{ Label, Description string }
}

type wizardData struct {
	NamePattern, FieldPattern             string
	ReservedNames                         []string
	Questions                             []Question
	Types                                 map[string]*ojson.Object
	LastField, GenericProcedure, Protocol string
	Templates                             map[string]struct {
		Fields, Procedure string
		MaxStateChars     float64
	}
}

var data = sync.OnceValue(func() (d wizardData) {
	if err := json.Unmarshal([]byte(Data), &d); err != nil {
		panic(err)
	}
	return d
})

// Questions returns the questions in order.
func Questions() []Question { return data().Questions }

// CheckName refuses a name that a domain cannot have. Only the built-ins of release a9b3781
// are reserved: `start` prefers a file under domains/, and @NAME gives the built-in.
func CheckName(name string) error {
	if !regexp.MustCompile(data().NamePattern).MatchString(name) {
		return fmt.Errorf(`%q cannot be a name; use up to 40 lower-case letters, digits, "_" and "-", starting with a letter`, name)
	}
	if slices.Contains(data().ReservedNames, name) {
		return fmt.Errorf("%s is a built-in spec; choose another name", name)
	}
	return nil
}

// Build returns the domain config for answers, by question id. A question without
// an answer gets its first option.
func Build(name string, answers map[string]string) ([]byte, error) {
	given := map[string]string{}
	for _, q := range Questions() {
		given[q.ID] = cmp.Or(strings.TrimSpace(answers[q.ID]), q.Options[0].Label)
	}
	template, ok := data().Templates[given["template"]]
	if !ok {
		return nil, fmt.Errorf("template: %q is not one of coding, investigation, runbook, minimal", given["template"])
	}
	properties, initial, fieldErr := fields(slices.Concat(list(template.Fields), list(given["fields"]), list(data().LastField)))
	window, windowErr := count("window-turns", given["window-turns"], 0)
	procedure := cmp.Or(map[string]string{"template": template.Procedure, "generic": data().GenericProcedure}[given["procedure"]], given["procedure"])
	config := ojson.NewObject(
		"name", name,
		"instructions", procedure+"\n\n"+data().Protocol,
		"schema", ojson.NewObject("type", "object", "additionalProperties", false, "required", ojson.List(properties.Keys()), "properties", properties),
		"initialState", initial,
		"exemptTools", ojson.List(list(given["exempt-tools"])),
		"windowTurns", window,
		"maxStateChars", template.MaxStateChars,
	)
	var capErr error
	if answer := given["max-observation-chars"]; answer != "none" {
		var limit float64
		limit, capErr = count("max-observation-chars", answer, 1)
		config.Set("maxObservationChars", limit)
	}
	return ojson.Pretty(config), errors.Join(fieldErr, windowErr, capErr)
}

var (
	aroundColon = regexp.MustCompile(`\s*:\s*`)
	listItem    = regexp.MustCompile(`[^\s,+]+`)
)

func list(answer string) []string {
	if answer == "none" {
		return nil
	}
	return listItem.FindAllString(aroundColon.ReplaceAllString(answer, ":"), -1)
}

func count(id, answer string, least int) (float64, error) {
	n, err := strconv.ParseInt(answer, 10, 32)
	if err != nil || int(n) < least {
		return 0, fmt.Errorf("%s: %q is not a whole number of at least %d", id, answer, least)
	}
	return float64(n), nil
}

func fields(pairs []string) (properties, initial *ojson.Object, err error) {
	properties, initial = ojson.NewObject(), ojson.NewObject()
	validName := regexp.MustCompile(data().FieldPattern)
	for _, pair := range pairs {
		name, kind, _ := strings.Cut(pair, ":")
		switch {
		case !validName.MatchString(name) || ojson.Unsafe(name):
			err = errors.Join(err, fmt.Errorf(`fields: %q cannot be a field's name; use up to 40 lower-case letters, digits and "_"`, name))
		case data().Types[kind] == nil:
			err = errors.Join(err, fmt.Errorf("fields: %q needs a type, as in %s:text; the types are text, list, map, flag and number", pair, name))
		case properties.Has(name):
			err = errors.Join(err, fmt.Errorf("fields: the state already has %s", name))
		default:
			properties.Set(name, data().Types[kind].Get("schema"))
			initial.Set(name, data().Types[kind].Get("initial"))
		}
	}
	return properties, initial, err
}
