package link

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// Chunk asks for a file with what its entries reach and no earlier chunk holds.
type Chunk struct {
	File    string
	Entries []string
	// Leaf keeps the chunk's declarations from later chunks, which get copies of their own.
	Leaf bool
}

// Runtime is CommonJS files that lie in one folder.
type Runtime struct {
	linker *Linker
	files  []*file
}

type file struct {
	name    string
	script  *script
	exports []binding
	// takes lists the names that it requires from each earlier file.
	takes map[*file][]string
}

// Split makes a file for each chunk, so that a declaration is written once.
func (l *Linker) Split(chunks []Chunk) (*Runtime, error) {
	r, holders, variables := &Runtime{linker: l}, map[*declaration]*file{}, map[*declaration]bool{}
	for _, chunk := range chunks {
		if r.file(chunk.File) != nil {
			return nil, fmt.Errorf("two chunks are named %s; rename one", chunk.File)
		}
		s, err := l.link(chunk.Entries, true, holders)
		if err != nil {
			return nil, err
		}
		f := &file{name: chunk.File, script: s, takes: map[*file][]string{}}
		for _, u := range slices.Concat(s.entries, s.taken) {
			holder := holders[u.declaration]
			if holder == nil {
				holder = f
			}
			if u.declaration.isMutable {
				return nil, u.declaration.errorf("%s can change, and other files would see only its first value in %s; keep it in a const object", u.name, holder.name)
			}
			if !slices.Contains(holder.exports, u) {
				holder.exports = append(holder.exports, u)
			}
		}
		for _, u := range s.taken {
			f.takes[holders[u.declaration]] = append(f.takes[holders[u.declaration]], u.name)
		}
		for _, d := range s.declarations {
			if d.isMutable && variables[d] {
				return nil, d.errorf("%s would have a second copy of this variable; put what uses it in one chunk", f.name)
			}
			if variables[d] = d.isMutable; !chunk.Leaf {
				holders[d] = f
			}
		}
		r.files = append(r.files, f)
	}
	return r, nil
}

func (r *Runtime) file(name string) *file {
	for _, f := range r.files {
		if f.name == name {
			return f
		}
	}
	return nil
}

// Code returns a chunk's code without a final newline, or "" if no chunk has that file.
func (r *Runtime) Code(file string) string {
	f := r.file(file)
	if f == nil {
		return ""
	}
	var names []string
	for _, b := range f.exports {
		names = append(names, b.name)
	}
	slices.Sort(names)
	return f.script.code(r.requireLines(".", f.takes)) + "\n\n" + strings.TrimSpace(braced("module.exports = ", names, ";"))
}

// Link returns the lines, without a final newline, with which a script gets
// entries from the files in dir, a relative path with forward slashes.
func (r *Runtime) Link(dir string, entries ...string) (string, error) {
	names, takes := map[string]binding{}, map[*file][]string{}
	var choices [][]*file
	var wanted []string
	for _, text := range entries {
		entry, err := r.linker.entry(text)
		if err != nil {
			return "", err
		}
		if first, known := names[entry.name]; known && first != entry {
			return "", entry.declaration.errorf("%s is also declared at %s, and one script needs both; rename one", entry.name, first.declaration.place)
		} else if known {
			continue
		}
		holders := slices.DeleteFunc(slices.Clone(r.files), func(f *file) bool { return !slices.Contains(f.exports, entry) })
		switch names[entry.name] = entry; len(holders) {
		case 0:
			return "", entry.declaration.errorf("no shared file exports %s; make it an entry of a chunk", entry.name)
		case 1:
			takes[holders[0]] = append(takes[holders[0]], entry.name)
		default:
			choices, wanted = append(choices, holders), append(wanted, entry.name)
		}
	}
	// An entry that several leaves hold comes from one that is loaded anyway.
	for i, holders := range choices {
		holder := holders[max(0, slices.IndexFunc(holders, func(f *file) bool { return takes[f] != nil }))]
		takes[holder] = append(takes[holder], wanted[i])
	}
	return strings.TrimSpace(r.requireLines(dir, takes)), nil
}

func (r *Runtime) requireLines(dir string, takes map[*file][]string) string {
	var lines strings.Builder
	for _, f := range r.files {
		if names := takes[f]; names != nil {
			from := path.Join(dir, f.name)
			if !strings.HasPrefix(from, "../") && !path.IsAbs(from) {
				from = "./" + from
			}
			lines.WriteString(requireLine(slices.Sorted(slices.Values(names)), from))
		}
	}
	return lines.String()
}
