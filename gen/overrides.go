package gen

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skillstate/skillstate/internal/link"
	"github.com/skillstate/skillstate/templates"
)

// overlay is the embedded templates, behind a folder of the user's.
type overlay struct{ own fs.FS }

func (o overlay) Open(name string) (fs.File, error) {
	file, err := o.own.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return templates.FS().Open(name)
	}
	return file, err
}

// checkOverrides refuses a file that would be passed over in silence, being misplaced or meant for a part that has moved.
func checkOverrides(own fs.FS) error {
	known, _ := fs.Glob(templates.FS(), "*/*.tmpl")
	var ownParts []string
	var texts strings.Builder
	err := fs.WalkDir(own, ".", func(name string, _ fs.DirEntry, err error) error {
		isTemplate := path.Ext(name) == ".tmpl" || slices.Contains(known, name+".tmpl")
		isPart := strings.HasSuffix(name, "js") && path.Ext(name) != "" && (strings.HasPrefix(name, "js/") || isStandard("js/"+name))
		if err != nil || strings.HasPrefix(path.Base(name), ".") || (!isTemplate && !isPart) {
			return err
		} else if isTemplate && !slices.Contains(known, name) {
			return fmt.Errorf("%s overrides no template; the names are %s", name, strings.Join(known, ", "))
		} else if !isStandard(name) {
			ownParts = append(ownParts, name)
		}
		text, err := fs.ReadFile(own, name)
		texts.Write(text)
		return err
	})
	for _, name := range ownParts {
		// An import that lacks ".js" counts, since the linker has the better advice for it.
		stem := regexp.QuoteMeta(strings.TrimSuffix(path.Base(name), ".js"))
		if named := regexp.MustCompile(`["/]` + stem + `\.js["':]|\./` + stem + `["']`); err == nil && !named.MatchString(texts.String()) {
			return fmt.Errorf("%s:1: this overrides no part, and none of your files uses it; import it, delete it, or find the part with `skillstate gen --eject js`", name)
		}
	}
	return err
}

func isStandard(name string) bool {
	_, err := fs.Stat(templates.FS(), name)
	return err == nil
}

// checkOverridden refuses what the standard templates never give: a script that does not parse, or a switch that is each person's to set.
func checkOverridden(a Artifact) error {
	if extension := path.Ext(a.Path); extension == ".js" || extension == ".cjs" {
		if err := link.Check(a.Content); err != nil {
			return fmt.Errorf("%s:1: with your overrides, %s would not load: %w; correct that in the template or a part", a.Template, a.Path, err)
		}
	}
	if a.Switch != "" && regexp.MustCompile(`(?m)^\s*"?`+a.Switch+`"?\s*=`).Match(a.Content) {
		return fmt.Errorf("%s:1: this sets %s, which each person must set for themselves; delete that line", a.Template, a.Switch)
	}
	return nil
}

// withHeader puts back the header that an overriding template left out. It is how
// init and uninstall know the file for ours.
func withHeader(a Artifact, header string) ([]byte, error) {
	if ourFile.Match(a.Content) {
		return a.Content, nil
	}
	first, rest, _ := bytes.Cut(a.Content, []byte("\n"))
	switch extension := path.Ext(a.Path); {
	case extension == ".json":
		return nil, fmt.Errorf(`%s:2: the second line must be a member whose value is {{ json .Header }}`, a.Template)
	case extension == ".md" && string(first) == "---":
		return fmt.Appendf(nil, "---\n# %s\n%s", header, rest), nil
	case extension == ".md":
		return fmt.Appendf(nil, "<!-- %s -->\n%s", header, a.Content), nil
	case extension == ".gitattributes" || extension == ".prettierrc":
		return fmt.Appendf(nil, "# %s\n%s", header, a.Content), nil
	case bytes.HasPrefix(first, []byte("#!")):
		return fmt.Appendf(nil, "%s\n// %s\n%s", first, header, rest), nil
	}
	return fmt.Appendf(nil, "// %s\n%s", header, a.Content), nil
}
