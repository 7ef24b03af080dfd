package packing

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/skillstate/skillstate/cmd/skillstate/internal/wiring"
	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/place"
	"github.com/skillstate/skillstate/internal/skilldir"
)

// leftOut are names in a skill's folder that are no part of the skill.
var leftOut = []string{".git", disk.DirName, ".DS_Store"}

// skillReader collects the files of one skill.
type skillReader struct {
	// folder is as people know it, and real is its absolute path, with no links.
	folder, real string
	files        map[string]file
}

// readSkill returns a skill's files, by their paths in its folder. A link to something in
// the skill becomes a copy of that, and any other link is an error.
func readSkill(root, folder string) (map[string]file, error) {
	r := skillReader{folder, disk.RealPath(filepath.Join(root, folder)), map[string]file{}}
	return r.files, r.read(".", nil)
}

// read takes the file or folder at name, which lies in the real folders above.
func (r skillReader) read(name string, above []string) error {
	shown := path.Join(r.folder, name)
	resolved, err := filepath.EvalSymlinks(filepath.Join(r.real, name))
	if err != nil {
		return fmt.Errorf("%s is a link that leads nowhere; repair or delete it", shown)
	}
	if within, err := filepath.Rel(r.real, resolved); err != nil || !filepath.IsLocal(within) {
		return fmt.Errorf("%s is a link out of the skill, which pack does not follow; put a copy in its place, or delete it", shown)
	}
	info, err := os.Stat(resolved)
	switch {
	case err != nil:
		return err
	case info.Mode().IsRegular():
		content, err := os.ReadFile(resolved)
		r.files[name] = file{content, info.Mode()&0o100 != 0}
		return err
	case !info.IsDir():
		return fmt.Errorf("%s is not a regular file; move it away", shown)
	case slices.Contains(above, resolved):
		return fmt.Errorf("%s is a link to a folder that it is in; delete it", shown)
	}
	entries, err := os.ReadDir(resolved)
	for _, entry := range entries {
		if err == nil && !slices.Contains(leftOut, entry.Name()) {
			err = r.read(path.Join(name, entry.Name()), append(above, resolved))
		}
	}
	return err
}

var (
	frontMatter = regexp.MustCompile(`(?s)\A(---[ \t]*\r?\n)(?:.*?\n)??---[ \t]*(?:\r?\n|\z)`)
	description = regexp.MustCompile(`(?m)^["']?description["']? *:`)
	secretsFile = regexp.MustCompile(`(?:^|/)\.env(?:\.[^/]+)?$`)
	exampleFile = regexp.MustCompile(`\.(?:example|sample|template)$`)
)

// fitForPack gives an author's SKILL.md the description that a plugin's needs, and warns
// of what its author may not want published, or would not work elsewhere.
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
		if secretsFile.MatchString(name) && !exampleFile.MatchString(name) {
			warnings = append(warnings, fmt.Sprintf("%s/%s is in the plugin; if it holds secrets, move it away and pack again", skill.Folder, name))
		}
		isProcedure := name == skilldir.SpecName || (name == skilldir.ProcedureName && skill.Spec.Skill.Authored)
		if isProcedure && bytes.Contains(files[name].content, []byte(skill.Folder+"/")) {
			warnings = append(warnings, fmt.Sprintf("%[1]s/%[2]s names the folder %[1]s, which other repositories lack; give paths from the skill's folder", skill.Folder, name))
		}
	}
	return warnings
}
