package merge

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skillstate/skillstate/gen"
	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/merge/jsonc"
	"github.com/skillstate/skillstate/merge/toml"
)

// editor is a package that edits one entry of a config file, with its undo
// records as JSON.
type editor struct {
	get    func(src []byte, key []string) (json.RawMessage, error)
	set    func(src []byte, key []string, value json.RawMessage) ([]byte, json.RawMessage, error)
	remove func(src []byte, key []string, undo json.RawMessage) ([]byte, error)
}

func newEditor[U any](
	get func([]byte, []string) (json.RawMessage, error),
	set func([]byte, []string, json.RawMessage) ([]byte, U, error),
	remove func([]byte, []string, U) ([]byte, error),
) editor {
	return editor{
		get: get,
		set: func(src []byte, key []string, value json.RawMessage) ([]byte, json.RawMessage, error) {
			out, undo, err := set(src, key, value)
			return out, encodeUndo(undo), err
		},
		remove: func(src []byte, key []string, undo json.RawMessage) ([]byte, error) {
			return remove(src, key, decodeUndo[U](undo))
		},
	}
}

func editorFor(a gen.Artifact) editor {
	if a.Kind == gen.Table {
		return newEditor(toml.Get, toml.Set, toml.Remove)
	}
	return newEditor(jsonc.Get, jsonc.Set, jsonc.Remove)
}

// value reads the entry at key; found is false where there is none.
func (e editor) value(src []byte, key []string) (value any, found bool, err error) {
	raw, err := e.get(src, key)
	if err != nil || raw == nil {
		return nil, false, err
	}
	value, err = ojson.Parse(raw)
	return value, true, err
}

func holdsString(value any, pattern *regexp.Regexp) (found bool) {
	ojson.Walk(value, nil, func(value any, _ ojson.Path) bool {
		text, ok := value.(string)
		found = found || (ok && pattern != nil && pattern.MatchString(text))
		return !found
	})
	return found
}

func (s *planner) ownerOfEntry(a gen.Artifact, value any, found bool) owner {
	switch {
	case !found:
		return nobody
	case holdsString(value, a.Ours):
		return us
	case holdsString(value, a.Former):
		s.sawFormer = true
		return predecessor
	}
	return user
}

// isTakenByAnother is true if a member's place holds an entry that is not this artifact's. That may be
// another host's of the same name, whose undo record must stay.
func isTakenByAnother(a gen.Artifact, file *Change) bool {
	if a.Kind != gen.Member {
		return false
	}
	value, found, _ := editorFor(a).value(file.After, a.Key)
	return found && !holdsString(value, a.Ours) && !holdsString(value, a.Former)
}

// keyIn chooses between an artifact's keys. An entry that is there stays where it is.
func keyIn(e editor, a gen.Artifact, src []byte) []string {
	if a.PreferredKey == nil {
		return a.Key
	}
	parent, _, _ := e.value(src, a.PreferredKey[:len(a.PreferredKey)-1])
	object, isObject := parent.(*ojson.Object)
	_, isAnEntry := object.Get("type").(string)
	if _, atKey, _ := e.value(src, a.Key); isObject && !isAnEntry && !atKey {
		return a.PreferredKey
	}
	return a.Key
}

func (s *planner) addEntry(a gen.Artifact, file *Change, record *fileRecord) (after []byte, wasThere bool, err error) {
	e := editorFor(a)
	wanted, err := e.get(a.Content, a.Key)
	if err != nil || wanted == nil {
		return nil, false, fmt.Errorf("the generated %s does not hold %s", a.Name, strings.Join(a.Key, "."))
	}
	key := keyIn(e, a, file.After)
	name := strings.Join(key, ".")
	old, found, err := e.value(file.After, key)
	if err != nil {
		return nil, false, err
	}
	switch s.ownerOfEntry(a, old, found) {
	case us:
		after, err = updateEntry(e, file.After, key, old, wanted, a.UsersChoice)
		if members, _ := old.(*ojson.Object); err == nil && a.Switch != "" && members.Get(a.Switch) == true {
			s.notef("%s: took %s = true out of %s, since each person turns that on", file.Path, a.Switch, name)
			after, err = e.remove(after, append(slices.Clone(key), a.Switch), nil)
		}
		return after, true, err
	case predecessor:
		s.notef("%s: replaced the npm predecessor's %s", file.Path, name)
		after, _, err = e.set(file.After, key, wanted)
		return after, true, err
	case user:
		if a.Optional {
			s.notef("%s: left your own %s as it is", file.Path, name)
			return file.After, true, nil
		}
		if !s.force {
			return nil, false, fmt.Errorf("%s is not skillstate's; rename it, or replace it with --force", name)
		}
		s.notef("%s: replaced your %s, as --force asks; uninstall puts it back", file.Path, name)
	case nobody:
	}
	after, record.Undo, err = e.set(file.After, key, withAddedMembers(wanted, s.moved[placeOf(a)]))
	return after, false, err
}

// placeOf is the same for an entry in either of its files, and for another host's that takes its place.
func placeOf(a gen.Artifact) string {
	return cmp.Or(a.PreferredPath, a.Path) + "#" + strings.Join(a.Key, ".")
}

// withAddedMembers gives an entry the members, such as env, that the user added to an earlier one.
func withAddedMembers(wanted json.RawMessage, earlier *ojson.Object) json.RawMessage {
	if earlier == nil {
		return wanted
	}
	members, err := ojson.ParseObject(wanted)
	if err != nil {
		return wanted
	}
	for name, value := range earlier.All() {
		if members.Get(name) == nil {
			members.Set(name, value)
		}
	}
	return json.RawMessage(ojson.Compact(members))
}

// updateEntry sets our members, and keeps those that the user added, such as env.
func updateEntry(e editor, src []byte, key []string, old any, wanted json.RawMessage, usersChoice string) ([]byte, error) {
	members, err := ojson.ParseObject(wanted)
	present, _ := old.(*ojson.Object)
	for name, value := range members.All() {
		isChosen := name == usersChoice && present.Get(name) != nil
		if err == nil && !isChosen && !ojson.Equal(present.Get(name), value) {
			src, _, err = e.set(src, append(slices.Clone(key), name), []byte(ojson.Compact(value)))
		}
	}
	return src, err
}

func (s *planner) removeEntry(a gen.Artifact, file *Change, record *fileRecord) ([]byte, error) {
	e, src := editorFor(a), file.After
	document, _, err := e.value(src, nil)
	for _, key := range [][]string{a.Key, a.PreferredKey} {
		value, _, found := ojson.Follow(document, key)
		if err != nil || key == nil || !found {
			continue
		}
		items, isList := value.([]any)
		if !isList {
			items = []any{value}
		}
		for i, item := range slices.Backward(items) {
			at := key
			if isList {
				at = append(slices.Clone(key), strconv.Itoa(i))
			}
			switch s.ownerOfEntry(a, item, err == nil) {
			case us:
				s.moved[placeOf(a)], _ = item.(*ojson.Object)
				src, err = e.remove(src, at, record.Undo)
			case predecessor:
				s.notef("%s: removed the npm predecessor's entry from %s", file.Path, strings.Join(key, "."))
				src, err = e.remove(src, at, nil)
			case user, nobody:
			}
		}
	}
	return src, err
}
