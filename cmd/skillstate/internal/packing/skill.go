package packing

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/skillstate/skillstate/cmd/skillstate/internal/wiring"
	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/place"
	"github.com/skillstate/skillstate/internal/plain"
	"github.com/skillstate/skillstate/internal/secret"
	"github.com/skillstate/skillstate/internal/skilldir"
)

var (
	frontMatter = regexp.MustCompile(`(?s)\A(---[ \t]*\r?\n)(?:.*?\n)??---[ \t]*(?:\r?\n|\z)`)
	description = regexp.MustCompile(`(?m)^["']?description["']? *:`)
)

// fitForPack gives an author's SKILL.md the description that a plugin's needs, and warns
// of what would not work elsewhere.
func fitForPack(skill *wiring.Skill, files map[string]file) (warnings []string) {
	procedure := files[skilldir.ProcedureName]
	text := strings.TrimPrefix(string(procedure.content), place.BOM)
	if front := frontMatter.FindStringSubmatch(text); skill.Spec.Skill.Authored && (front == nil || !description.MatchString(front[0])) {
		rest := "---\n" + text
		if front != nil {
			rest = text[len(front[1]):]
		}
		procedure.content = []byte("---\ndescription: " + ojson.Compact(skill.Spec.Description) + "\n" + rest)
		files[skilldir.ProcedureName] = procedure
		warnings = append(warnings, fmt.Sprintf("%s/%s has no description in its front matter, so the plugin describes the skill by its name; give it one", skill.Folder, skilldir.ProcedureName))
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		isProcedure := name == skilldir.SpecName || (name == skilldir.ProcedureName && skill.Spec.Skill.Authored)
		if isProcedure && bytes.Contains(files[name].content, []byte(skill.Folder+"/")) {
			warnings = append(warnings, fmt.Sprintf("%[1]s/%[2]s names the folder %[1]s, which other repositories lack; give paths from the skill's folder", skill.Folder, name))
		}
	}
	return warnings
}

// refuseSecrets names each file that holds a credential. One that is masked would no longer work.
func refuseSecrets(secrets *secret.Finder, folder string, files map[string]file) error {
	var places []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		// Without its zero bytes, UTF-16 and the text in an editor's swap file read like any other.
		if kind, line := secrets.First(strings.ReplaceAll(string(files[name].content), "\x00", "")); kind != "" {
			places = append(places, fmt.Sprintf("%s/%s:%d: holds a credential (%s)", folder, name, line, kind))
		}
	}
	if places == nil {
		return nil
	}
	return fmt.Errorf("%s; take it out, or if it is only an example, give --allow-secrets", strings.Join(plain.FirstFew(places), "\n"))
}
