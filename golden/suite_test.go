package golden

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/schema"
	"github.com/skillstate/skillstate/specs"
)

func TestJSONSchemaSuite(t *testing.T) {
	dir := os.Getenv("SKILLSTATE_SUITES")
	if dir == "" {
		t.Skip("SKILLSTATE_SUITES does not name a folder with json-schema/, from JSON-Schema-Test-Suite")
	}
	js := startTwin(t)
	localRef := regexp.MustCompile(`"\$ref":\s*"#`)
	accepted, refused, verdicts := 0, 0, 0
	for _, file := range must(filepath.Glob(filepath.Join(dir, "json-schema*", "*.json"))) {
		var groups []struct {
			Description string
			Schema      json.RawMessage
			Tests       []struct {
				Description string
				Data        json.RawMessage
				Valid       bool
			}
		}
		check(json.Unmarshal(must(os.ReadFile(file)), &groups))
		for _, group := range groups {
			asField := localRef.ReplaceAllLiteralString(string(group.Schema), `"$ref":"#/properties/v`)
			if _, err := specs.Parse("", []byte(specWith(`{"v":`+asField+`}`, `"initialState":{}`))); err != nil {
				refused++
				t.Logf("refused %s, %s: %.120v", filepath.Base(file), group.Description, err)
				continue
			}
			accepted++
			validator := must(schema.Compile(must(ojson.Parse(group.Schema))))
			for _, c := range group.Tests {
				verdicts++
				inGo := len(validator.Validate(must(ojson.Parse(c.Data)))) == 0
				if inJS := js.ask(object{"schema": group.Schema, "value": c.Data}); inGo != c.Valid || inJS != strconv.FormatBool(c.Valid) {
					t.Errorf("%s, %s: want %v; Go says %v, JavaScript %s", group.Description, c.Description, c.Valid, inGo, inJS)
				}
			}
		}
	}
	t.Logf("%d groups accepted, with %d verdicts; %d refused", accepted, verdicts, refused)
	if accepted < 4*refused {
		t.Errorf("only %d groups were accepted, and %d refused", accepted, refused)
	}
}
