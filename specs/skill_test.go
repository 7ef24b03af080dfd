package specs_test

import (
	"strings"
	"testing"

	"github.com/skillstate/skillstate/specs"
)

func TestFrontMatterAsPeopleWriteIt(t *testing.T) {
	for front, want := range map[string][2]string{
		"name: a\ndescription: plain":                                      {"a", "plain"},
		"name: 'a'\ndescription: \"it\\u0027s --- so\"":                    {"a", "it's --- so"},
		"name: a # why\ndescription: >\n  one\n  two":                      {"a", "one two"},
		"description: |\n  one\n  name: b\nname: a":                        {"a", "one\nname: b"},
		"name: a\ndescription: Use when: asked,\n  or when: told":          {"a", "Use when: asked, or when: told"},
		"name: a\nargument-hint: [x] [y]\ndescription: >-\n  one\n\n  two": {"a", "one\ntwo"},
		"name: a\ndescription: [WIP]":                                      {"a", "[WIP]"},
		"name: a\ndescription: `x` first\nhooks:\n\tStop: []":              {"a", "`x` first"},
		"metadata:\n  name: b\nx: &d shared\ndescription: *d":              {"folder", "shared"},
		"name: 2048\ndescription:":                                         {"2048", "2048"},
		"":                                                                 {"folder", "folder"},
	} {
		text := "---\n" + front + "\n--- \nDo it.\n\n---\nname: c\n"
		for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
			spec, err := specs.ParseSkill("f", []byte("{}"), "skills/folder", []byte(saved))
			if err != nil {
				t.Errorf("%q: %v", saved, err)
			} else if got := [2]string{spec.Name, spec.Description}; got != want {
				t.Errorf("%q gives %q, want %q", saved, got, want)
			}
		}
	}
}

func TestASkillsID(t *testing.T) {
	for _, c := range []struct{ file, name, folder, want string }{
		{`{}`, "PDF & Forms!", "f", "pdf-forms"},
		{`{}`, "a - b_c", "f", "a---b_c"},
		{`{"id": "mine"}`, "a", "f", "mine"},
		{`{}`, "レビュー", "My Review", "my-review"},
		{`{}`, strings.Repeat("a", 65), "f", "f"},
		{`{}`, "_a", "f", "f"},
		{`{}`, "NUL", "com1", `f:1:1: id is missing, and neither`},
		{`{"id": "../a"}`, "a", "f", "f:1:2: id names a file"},
		{`{"id": "A"}`, "a", "f", "f:1:2: id names a file"},
		{`{"id": 1}`, "a", "f", "f:1:2: id must be of type string"},
		{`{"instructions": "i"}`, "", "From Folder", "from-folder"},
		{`{"instructions": "i", "name": "a_b"}`, "", "f", `f:1:1: id is "a_b", but a generated skill's`},
		{`{"instructions": "i", "id": "a--b"}`, "", "f", `f:1:23: id is "a--b", but a generated skill's`},
		{`{"instructions": "i"}`, "a", "f", "f:1:2: instructions is a second procedure"},
		{`{}`, "", "f", "f:1:1: instructions is missing, and f has no SKILL.md"},
	} {
		var skillMD []byte
		if c.name != "" {
			skillMD = []byte("---\nname: " + c.name + "\n---\nDo it.")
		}
		spec, err := specs.ParseSkill("f", []byte(c.file), c.folder, skillMD)
		if err != nil && (!strings.HasPrefix(c.want, "f:") || !strings.HasPrefix(err.Error(), c.want)) {
			t.Errorf("%v: %v", c, err)
		} else if err == nil && spec.ID != c.want {
			t.Errorf("%v: the id is %q", c, spec.ID)
		}
	}
}

func TestASkillsDefaults(t *testing.T) {
	for file, exclusive := range map[string]bool{`{}`: true, `{"exclusive": false}`: false, `{"initialState": {"goal": "g"}}`: true} {
		spec, err := specs.ParseSkill("f", []byte(file), "a", []byte("Do it."))
		if err != nil {
			t.Fatal(err)
		}
		if (spec.Exclusive == nil) != exclusive || spec.Gate != "checkpoint" || spec.Fields()[0].Name != "goal" || len(spec.Warnings) > 0 {
			t.Errorf("%s gives %+v", file, spec)
		}
	}
}
