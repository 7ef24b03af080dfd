package golden

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/skillstate/skillstate/gen"
	"github.com/skillstate/skillstate/specs"
)

// skillArtifacts are those of an author's skill, a generated one and a domain.
func skillArtifacts() []gen.Artifact {
	const fields = `"schema": {"seen": {"type": "integer", "default": 0}}`
	domain := []byte(`{"name": "Notes", "instructions": "Take notes.", ` + fields + "}\r\n")
	all := must(gen.Render(must(specs.Load(specs.Default)), gen.Options{
		Hosts: []string{"codex"},
		Skills: []*specs.Spec{
			must(specs.ParseSkill("", []byte("{"+fields+"}"), ".claude/skills/review", []byte("---\nname: Review\ndescription: Reviews.\n---\nRead it."))),
			must(specs.ParseSkill("", []byte(`{"instructions": "Sort $1 reports.", `+fields+"}"), ".agents/skills/triage", nil)),
		},
		Domains: []gen.Domain{{Name: "notes", Spec: must(specs.Parse("", domain)), File: domain}},
	}))
	return slices.DeleteFunc(all, func(a gen.Artifact) bool {
		return !strings.HasPrefix(a.Name, "skills/") && !strings.HasPrefix(a.Name, "domains/")
	})
}

func TestEverySkillMDPassesTheAgentSkillsRules(t *testing.T) {
	all := everySpec()
	all["long"] = must(specs.Parse("", []byte(`{"id": "1e3", "name": "n", "version": 2, "instructions": "i", "schema": {}, "description": "`+strings.Repeat("é😀: ", 400)+`"}`)))
	all["blank"] = must(specs.Parse("", []byte(`{"name": "true", "instructions": "i", "schema": {}, "description": " "}`)))
	validName := regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)
	for label, spec := range all {
		source := strings.Replace(string(spec.Source), "{", `{"id": "a-1",`, 1)
		if strings.Contains(string(spec.Source), `"id"`) && label != wholeSpec {
			source = string(spec.Source)
		}
		checked := 0
		for _, a := range must(gen.Render(spec, gen.Options{Hosts: []string{"all"}, Skills: []*specs.Spec{must(specs.ParseSkill(label, []byte(source), "f", nil))}})) {
			if path.Base(a.Path) != "SKILL.md" {
				continue
			}
			checked++
			parts := strings.SplitN(string(a.Content), "---", 3)
			var front map[string]any
			check(yaml.Unmarshal([]byte(parts[1]), &front))
			for key := range front {
				if !slices.Contains([]string{"name", "description", "license", "allowed-tools", "metadata", "compatibility"}, key) {
					t.Errorf("%s: %s has the key %s", label, a.Path, key)
				}
			}
			if name, _ := front["name"].(string); parts[0] != "" || !validName.MatchString(name) || len(name) > 64 || name != path.Base(path.Dir(a.Path)) {
				t.Errorf("%s: %s has the name %#v", label, a.Path, front["name"])
			}
			if description, _ := front["description"].(string); strings.TrimSpace(description) == "" || utf8.RuneCountInString(description) > 1024 {
				t.Errorf("%s: %s has the description %q", label, a.Path, description)
			}
			for key, value := range front["metadata"].(map[string]any) {
				if _, ok := value.(string); !ok {
					t.Errorf("%s: in %s, metadata.%s is %#v", label, a.Path, key, value)
				}
			}
		}
		if checked != 4 {
			t.Errorf("%s has %d SKILL.md files", label, checked)
		}
	}
}
