// Package secret finds credentials in what is about to leave the machine. It knows them by
// their form, and by the values in the environment and in a project's environment files.
//
// Start with [New]. Then [Finder.Mask] hides them in a text, and [Finder.MaskJSON] in a value.
package secret

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/skilldir"
)

// Finder finds credentials, and remembers which kinds it has masked.
type Finder struct {
	// known has the variable's name for each value.
	known  map[string]string
	masked map[string]bool
	// clean has texts of JSON values that hold none, since each revision repeats most of the one before.
	clean map[string]bool
}

// span is a credential's place in a text.
type span struct {
	start, end int
	kind       string
}

var assignment = regexp.MustCompile(`([\w.]+) *= *(?:"([^"\r\n]*)"|'([^'\r\n]*)'|(\S*))`)

// New learns the credentials in the environment, and in the environment files that lie directly in these folders.
func New(folders ...string) *Finder {
	f := &Finder{known: map[string]string{}, masked: map[string]bool{}, clean: map[string]bool{}}
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); isName(name) {
			f.learn(name, value)
		}
	}
	for _, folder := range folders {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if isEnvironmentFile(entry.Name()) {
				f.learnFile(filepath.Join(folder, entry.Name()))
			}
		}
	}
	return f
}

// learn passes over a short or plain value, such as a local server's dummy key, which would match ordinary words.
func (f *Finder) learn(name, value string) {
	if value = strings.TrimSpace(value); isRandom(value) || (len(value) >= 10 && !isPlaceholder(value)) {
		f.known[value] = name
	}
}

var opaque = regexp.MustCompile(`[A-Za-z0-9+]{16}`)

// learnFile takes a long random value under any name, since such a file is where people keep credentials.
func (f *Finder) learnFile(path string) {
	text, _ := skilldir.Read(path)
	for _, found := range assignment.FindAllStringSubmatch(string(text), -1) {
		name, value := found[1], cmp.Or(found[2:]...)
		if isName(name) || isRandom(opaque.FindString(value)) {
			f.learn(name, value)
		}
	}
}

// find gives the places in order. Those that overlap become one.
func (f *Finder) find(text string) (apart []span) {
	var all []span
	for _, value := range slices.Sorted(maps.Keys(f.known)) {
		for from := 0; ; {
			at := strings.Index(text[from:], value)
			if at < 0 {
				break
			}
			from += at + len(value)
			all = append(all, span{from - len(value), from, f.known[value]})
		}
	}
	lowered := strings.ToLower(text)
	for _, form := range forms() {
		all = append(all, form.find(text, lowered)...)
	}
	slices.SortStableFunc(all, func(a, b span) int { return a.start - b.start })
	for _, next := range all {
		if last := len(apart) - 1; last >= 0 && next.start < apart[last].end {
			apart[last].end = max(apart[last].end, next.end)
		} else {
			apart = append(apart, next)
		}
	}
	return apart
}

// First returns the kind and the line of the first credential in text, or "" if there is none.
func (f *Finder) First(text string) (kind string, line int) {
	found := f.find(text)
	if len(found) == 0 {
		return "", 0
	}
	return found[0].kind, 1 + strings.Count(text[:found[0].start], "\n")
}

// Mask puts "[masked: KIND]" in the place of each credential.
func (f *Finder) Mask(text string) string {
	var out strings.Builder
	from := 0
	for _, found := range f.find(text) {
		out.WriteString(text[from:found.start] + "[masked: " + found.kind + "]")
		from, f.masked[found.kind] = found.end, true
	}
	if from == 0 {
		return text
	}
	return out.String() + text[from:]
}

// MaskJSON returns a copy of a value of package ojson, with its strings and keys masked.
func (f *Finder) MaskJSON(value any) any {
	switch value := value.(type) {
	case string:
		return f.maskOnce(value)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = f.MaskJSON(item)
		}
		return items
	case *ojson.Object:
		if value == nil {
			return value
		}
		members := ojson.NewObject()
		for key, member := range value.All() {
			name := f.maskOnce(key)
			if name != key && members.Has(name) {
				name = fmt.Sprint(name, " ", members.Len())
			}
			members.Set(name, f.maskMember(key, member))
		}
		return members
	}
	return value
}

// maskMember also knows a credential by the key that it is under.
func (f *Finder) maskMember(key string, value any) any {
	text, isText := value.(string)
	if isText && isRandom(text) && f.maskOnce(text) == text {
		if line := key + ": " + text; f.maskOnce(line) != line && f.maskOnce(key) == key {
			return strings.TrimPrefix(f.Mask(line), key+": ")
		}
	}
	return f.MaskJSON(value)
}

func (f *Finder) maskOnce(text string) string {
	if f.clean[text] {
		return text
	}
	masked := f.Mask(text)
	f.clean[text] = masked == text
	return masked
}

// Masked lists the kinds that have been masked so far.
func (f *Finder) Masked() []string { return slices.Sorted(maps.Keys(f.masked)) }

// Fields lists the top-level fields of a state that hold a credential, each with its kinds.
func (f *Finder) Fields(state *ojson.Object) (fields []string) {
	for name, value := range state.All() {
		field := Finder{known: f.known, masked: map[string]bool{}, clean: f.clean}
		if field.MaskJSON(ojson.NewObject(name, value)); len(field.masked) > 0 {
			fields = append(fields, field.Mask(name)+" ("+strings.Join(field.Masked(), ", ")+")")
		}
	}
	return fields
}

// Environment is this process's, without the credentials that keep does not name, and the names of those.
func (f *Finder) Environment(keep []string) (variables, leftOut []string) {
	variables = []string{} // To os/exec, nil means all.
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if value != "" && !slices.Contains(keep, name) && (isName(name) || len(f.find(value)) > 0) {
			leftOut = append(leftOut, name)
		} else {
			variables = append(variables, variable)
		}
	}
	return variables, leftOut
}
