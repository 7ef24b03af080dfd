package gen

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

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
