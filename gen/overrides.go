package gen

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/skillstate/skillstate/internal/bundle"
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

// checkOverrides refuses a template that overrides nothing, which is most likely misplaced.
func checkOverrides(own fs.FS) error {
	known, _ := fs.Glob(templates.FS(), "*/*.tmpl")
	return fs.WalkDir(own, ".", func(name string, _ fs.DirEntry, err error) error {
		isTemplate := path.Ext(name) == ".tmpl" || slices.Contains(known, name+".tmpl")
		if err == nil && isTemplate && !strings.HasPrefix(path.Base(name), ".") && !slices.Contains(known, name) {
			return fmt.Errorf("%s overrides no template; the names are %s", name, strings.Join(known, ", "))
		}
		return err
	})
}

// movedParts are those of release a9b3781 that have another name now.
var movedParts = [][2]string{
	{"state/lock.js", "folder/lock.js"}, {"bounded/runs.js", "bounded/bounding.js"},
	{"opencode/core.js", "plugin/core.js"}, {"opencode/view.js", "plugin/view.js"}, {"opencode/tools.js", "plugin/tools.js"},
}

// checkMovedParts refuses an override that would be passed over in silence.
func checkMovedParts(own fs.FS, parts *bundle.Bundler) error {
	for _, moved := range movedParts {
		if own == nil || parts.Loaded(moved[0]) || !parts.Loaded(moved[1]) {
			continue
		}
		if _, err := fs.Stat(own, "js/"+moved[0]); err == nil {
			return fmt.Errorf("js/%s:1: this part is now js/%s; eject that one, and carry your changes over", moved[0], moved[1])
		}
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
