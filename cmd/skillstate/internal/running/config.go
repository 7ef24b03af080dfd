package running

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/skilldir"
)

// Config holds the settings: skillstate.json, and over it the SKILLSTATE_* variables.
// An empty SpecPath or StatePath is the project's own.
type Config struct {
	SpecPath, StatePath, ReportPath, Platform, SessionName string
	MaxSteps, MaxValidationRetries, TimeoutMs, MaxChars    int
	// Warnings name the members of the file that mean nothing.
	Warnings []string
}

const defaultReport = "skillstate-report.json"

var wordStart = regexp.MustCompile(`[A-Z]`)

// LoadConfig reads file, or with "" an optional ./skillstate.json. Its error names every bad value.
func LoadConfig(file string) (Config, error) {
	c := Config{ReportPath: defaultReport, Platform: "generic", SessionName: "skillstate", MaxSteps: 100, MaxValidationRetries: 2}
	settings := map[string]any{
		"specPath": &c.SpecPath, "statePath": &c.StatePath, "reportPath": &c.ReportPath, "platform": &c.Platform,
		"sessionName": &c.SessionName, "maxSteps": &c.MaxSteps, "timeoutMs": &c.TimeoutMs,
		"maxValidationRetries": &c.MaxValidationRetries, "maxChars": &c.MaxChars,
	}
	members, err := readConfig(file)
	if err != nil {
		return c, err
	}
	file = cmp.Or(file, defaultFile)
	var errs []error
	for name, value := range members.All() {
		if name == "tokenBudgetChars" && !members.Has("maxChars") {
			name = "maxChars"
		}
		if settings[name] == nil {
			c.Warnings = append(c.Warnings, fmt.Sprintf("%s: %s is not a setting; it is ignored", file, name))
		} else if value != nil {
			errs = append(errs, setValue(file+": "+name, name, settings[name], value))
		}
	}
	for name, target := range settings {
		variable := "SKILLSTATE_" + strings.ToUpper(wordStart.ReplaceAllString(name, "_$0"))
		if value := os.Getenv(variable); value != "" {
			errs = append(errs, setValue(variable, name, target, value))
		}
	}
	return c, errors.Join(errs...)
}

const defaultFile = "skillstate.json"

func readConfig(given string) (*ojson.Object, error) {
	file := cmp.Or(given, defaultFile)
	text, err := skilldir.Read(file)
	if given == "" && errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the config: %w", err)
	} else if len(text) > skilldir.MaxBytes {
		return nil, fmt.Errorf("%s is over the limit of 1 MiB, so it is hardly a config", file)
	}
	tree, err := ojson.Syntax(text)
	if err != nil {
		return nil, fmt.Errorf("%s:%w; correct the JSON", file, err)
	}
	members, ok := ojson.Decode(tree).(*ojson.Object)
	if !ok {
		return nil, fmt.Errorf("%s:1:1: the config must be a JSON object", file)
	}
	return members, nil
}

var platforms = []string{"claude", "opencode", "generic"}

func setValue(where, name string, target, value any) error {
	text, isText := value.(string)
	switch target := target.(type) {
	case *int:
		n, err := strconv.ParseUint(cmp.Or(strings.TrimSpace(text), ojson.Compact(value)), 10, 31)
		if err != nil {
			return fmt.Errorf("%s is %s; use a whole number from 0 to 2147483647", where, ojson.Compact(value))
		}
		*target = int(n)
	case *string:
		if name == "platform" {
			if text = strings.ToLower(text); !slices.Contains(platforms, text) {
				return fmt.Errorf("%s is %s; use one of %s", where, ojson.Compact(value), strings.Join(platforms, ", "))
			}
		} else if !isText || strings.TrimSpace(text) == "" {
			return fmt.Errorf("%s is %s; use a string that is not blank", where, ojson.Compact(value))
		}
		*target = text
	}
	return nil
}
