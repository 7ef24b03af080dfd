package gen

import (
	"bytes"
	"cmp"
	"io/fs"
	"strings"
	"sync"
	"text/template"

	"github.com/skillstate/skillstate/internal/bundle"
	"github.com/skillstate/skillstate/templates"
)

// standardParts begins to parse the embedded parts when it is first called, since
// that is the longest step of a rendering.
var standardParts = sync.OnceValue(func() *bundle.Bundler {
	parts := bundle.New(templates.FS())
	go parts.Preload()
	return parts
})

// render fills in the artifacts' content, side by side, and returns the first error.
func (b *builder) render(source fs.FS) ([]Artifact, error) {
	if b.err != nil {
		return nil, b.err
	}
	parts := standardParts()
	if _, overridden := source.(overlay); overridden {
		parts = bundle.New(source)
	}
	all, parsed := functions(parts), map[string]func() (*template.Template, error){}
	for _, a := range b.artifacts {
		parsed[a.Template] = sync.OnceValues(func() (*template.Template, error) { return parse(source, a.Template, all) })
	}
	errs := make([]error, len(b.artifacts))
	var work sync.WaitGroup
	for i, a := range b.artifacts {
		if a.Template != "" {
			work.Go(func() { b.artifacts[i].Content, errs[i] = execute(parsed[a.Template], a, b.inputs[i]) })
		}
	}
	work.Wait()
	if err := cmp.Or(append(errs, checkMovedParts(b.options.Templates, parts))...); err != nil {
		return nil, err
	}
	return b.artifacts, nil
}

func parse(source fs.FS, name string, all template.FuncMap) (*template.Template, error) {
	text, err := readSource(source, name)
	if err != nil {
		return nil, err
	}
	// Registering all of sprig for every template would take longer than rendering it.
	used := template.FuncMap{}
	for word := range identifiers(text) {
		if function, ok := all[word]; ok {
			used[word] = function
		}
	}
	return template.New(name).Funcs(used).Option("missingkey=error").Parse(text)
}

func execute(parsed func() (*template.Template, error), a Artifact, data data) ([]byte, error) {
	t, err := parsed()
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	if err := t.Execute(&out, data); err != nil {
		return nil, err
	}
	if a.Content = out.Bytes(); a.Kind == File {
		return withHeader(a, data.Header)
	}
	return a.Content, nil
}

// readSource gives the same text however a checkout or an editor has saved it.
func readSource(source fs.FS, name string) (string, error) {
	text, err := fs.ReadFile(source, name)
	return strings.ReplaceAll(strings.TrimPrefix(string(text), "\ufeff"), "\r\n", "\n"), err
}
