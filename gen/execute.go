package gen

import (
	"bytes"
	"io/fs"
	"strings"
	"text/template"

	"github.com/skillstate/skillstate/internal/link"
)

// render fills in the artifacts' content.
func (b *builder) render(source fs.FS) ([]Artifact, error) {
	if b.err != nil {
		return nil, b.err
	}
	all := template.New("").Funcs(functions(link.New(source))).Option("missingkey=error")
	for i, a := range b.artifacts {
		if a.Template == "" {
			continue
		}
		t, err := parse(all, source, a.Template)
		if err == nil {
			b.artifacts[i].Content, err = execute(t, a, b.inputs[i])
		}
		if err == nil && b.options.Templates != nil {
			err = checkOverridden(b.artifacts[i])
		}
		if err != nil {
			return nil, err
		}
	}
	return b.artifacts, nil
}

// parse adds a template to all, unless it is there. It reads the same text however a checkout or an editor has saved it.
func parse(all *template.Template, source fs.FS, name string) (*template.Template, error) {
	if t := all.Lookup(name); t != nil {
		return t, nil
	}
	text, err := fs.ReadFile(source, name)
	if err != nil {
		return nil, err
	}
	return all.New(name).Parse(strings.ReplaceAll(strings.TrimPrefix(string(text), "\ufeff"), "\r\n", "\n"))
}

func execute(t *template.Template, a Artifact, data data) ([]byte, error) {
	var out bytes.Buffer
	if err := t.Execute(&out, data); err != nil {
		return nil, err
	}
	if a.Content = out.Bytes(); a.Kind == File {
		return withHeader(a, data.Header)
	}
	return a.Content, nil
}
