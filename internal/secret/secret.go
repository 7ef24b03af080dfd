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
	known  map[knownValue]bool
	masked map[string]bool
	// clean has texts of JSON values that hold none, since each revision repeats most of the one before.
	clean      map[string]bool
	cleanBytes int
}

// maxCleanBytes keeps a long log from filling the memory.
const maxCleanBytes = 16 << 20

// knownValue is the value of a variable. One that is a plain word counts only after its name, which is then the prefix.
type knownValue struct{ name, prefix, value string }

// span is a credential's place in a text.
type span struct {
	start, end int
	kind       string
}

var assignment = regexp.MustCompile(`([\w.]+)( *= *)(?:"([^"\r\n]*)"|'([^'\r\n]*)'|([^\r\n]*?)(?:[ \t]+#.*)?[ \t\r]*(?:\n|$))`)

// New learns the credentials in the environment, and in the environment files that lie directly in these folders.
func New(folders ...string) *Finder {
	f := &Finder{known: map[knownValue]bool{}, masked: map[string]bool{}, clean: map[string]bool{}}
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); isCredential(name, value) {
			f.learn(name, name+"=", value)
		}
	}
	for _, folder := range folders {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			f.LearnFile(filepath.Join(folder, entry.Name()))
		}
	}
	return f
}

func (f *Finder) learn(name, prefix, value string) {
	if value = strings.TrimSpace(value); isDistinctive(value) {
		prefix = ""
	}
	if value != "" && (prefix == "" || !isPlaceholder(value)) {
		f.known[knownValue{name, prefix, value}] = true
	}
}

// LearnFile learns the credentials in a file that is named like an environment file. It takes a
// random value under any name, since such a file is where people keep them.
func (f *Finder) LearnFile(path string) {
	if !isEnvironmentFile(filepath.Base(path)) {
		return
	}
	text, _ := skilldir.Read(path)
	for _, found := range assignment.FindAllStringSubmatch(string(text), -1) {
		name, value := found[1], cmp.Or(found[3:]...)
		if isCredential(name, value) || isOpaque(drawnPart.FindString(value)) {
			before := len(name + found[2])
			f.learn(name, found[0][:before+strings.Index(found[0][before:], value)], value)
		}
	}
}

// find gives the places in order. Those that overlap become one.
func (f *Finder) find(text string) (apart []span) {
	var all []span
	for known := range f.known {
		for from, whole := 0, known.prefix+known.value; strings.Contains(text[from:], whole); {
			from += strings.Index(text[from:], whole) + len(whole)
			all = append(all, span{from - len(known.value), from, known.name})
		}
	}
	slices.SortFunc(all, func(a, b span) int { return cmp.Compare(a.kind, b.kind) })
	for _, form := range forms() {
		all = append(all, form.find(text)...)
	}
	all = slices.Concat(all, findPrivateKeys(text), findNamed(text))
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
	if text, ok := value.(string); ok && mayBeCredential(key) && f.maskOnce(text) == text && isSecretUnder(key, text, false, true) {
		f.masked["credential"] = true
		return "[masked: credential]"
	}
	return f.MaskJSON(value)
}

func (f *Finder) maskOnce(text string) string {
	if f.clean[text] {
		return text
	}
	masked := f.Mask(text)
	if f.cleanBytes += len(text); f.cleanBytes > maxCleanBytes {
		clear(f.clean)
		f.cleanBytes = len(text)
	}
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

// Environment is this process's without its credentials, and the names of those. The variables
// that keep names stay, and their values are masked from now on, however plain they are.
func (f *Finder) Environment(keep []string) (variables, leftOut []string) {
	variables = []string{} // To os/exec, nil means all.
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if value != "" && !slices.Contains(keep, name) && (isCredential(name, value) || len(f.find(value)) > 0) {
			leftOut = append(leftOut, name)
		} else {
			variables = append(variables, variable)
		}
	}
	for _, name := range keep {
		f.learn(name, "", os.Getenv(name))
	}
	return variables, leftOut
}

// MaskJSONFile masks a file of JSON value by value, so that it stays valid. One with no credential keeps its bytes.
func (f *Finder) MaskJSONFile(text []byte) ([]byte, error) {
	value, err := ojson.Parse(text)
	if masked := f.MaskJSON(value); err == nil && !ojson.Equal(masked, value) {
		text = []byte(ojson.Compact(masked) + "\n")
	}
	return text, err
}
