package gen

import (
	"cmp"
	"io/fs"
	"runtime"
	"strings"
	"sync"
	"text/template"

	"github.com/skillstate/skillstate/internal/bundle"
	"github.com/skillstate/skillstate/internal/wizard"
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
	_, overridden := source.(overlay)
	if overridden {
		parts = bundle.New(source)
	}
	all, parsed := functions(parts), map[string]func() (*template.Template, error){}
	for _, a := range b.artifacts {
		parsed[a.Template] = sync.OnceValues(func() (*template.Template, error) { return parse(source, a.Template, all) })
	}
	errs := make([]error, len(b.artifacts))
	sideBySide(len(b.artifacts), func(i int) {
		if a := b.artifacts[i]; a.Template != "" {
			b.artifacts[i].Content, errs[i] = execute(parsed[a.Template], a, b.inputs[i], !overridden)
		}
	})
	if err := cmp.Or(append(errs, checkMovedParts(b.options.Templates, parts))...); err != nil {
		return nil, err
	}
	return b.artifacts, nil
}

// sideBySide calls work for 0 to n-1, on one goroutine for each core. With a goroutine
// for each call, growing their stacks would take longer than most templates do.
func sideBySide(n int, work func(i int)) {
	queue := make(chan int, n)
	for i := range n {
		queue <- i
	}
	close(queue)
	var workers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := range queue {
				work(i)
			}
		})
	}
	workers.Wait()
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

func execute(parsed func() (*template.Template, error), a Artifact, data data, isStandard bool) ([]byte, error) {
	t, err := parsed()
	if err != nil {
		return nil, err
	}
	out := bundle.Output{Rest: len(data.Constant) + len(domains) + len(wizard.Data)}
	if isStandard {
		if t, err = t.Clone(); err != nil {
			return nil, err
		}
		t.Funcs(writingInPlace(standardParts(), &out))
	}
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
