package jsonc_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"log"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/merge/jsonc"
)

func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "2000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
}

var (
	gaps = rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
		" ", "\n", "\n  ", "\r\n\t", "\r", "// \"c,} \n", "//\r\n", "/* ,] */", "/*\n//*/",
	}), 0, 2), func(parts []string) string { return strings.Join(parts, "") })
	keys    = rapid.SampledFrom([]string{"a", "b", "0"})
	scalars = rapid.SampledFrom([]string{"1.0", "null", `"/* é */"`, `"\"}"`})
	values  = rapid.SampledFrom([]string{"1", `"<&>"`, "{}", `{"x":[1,{"y":[]}],"z":2}`})
	paths   = rapid.SliceOfN(keys, 1, 3)
)

func drawContainer(t *rapid.T, brackets string, depth int) string {
	var entries []string
	for range rapid.IntRange(0, 3).Draw(t, "entries") {
		entry := gaps.Draw(t, "gap")
		if brackets == "{}" {
			entry += strconv.Quote(keys.Draw(t, "key")) + gaps.Draw(t, "gap") + ":" + gaps.Draw(t, "gap")
		}
		if inner := rapid.SampledFrom([]string{"{}", "{}", "[]", ""}).Draw(t, "kind"); inner != "" && depth > 0 {
			entry += drawContainer(t, inner, depth-1)
		} else {
			entry += scalars.Draw(t, "scalar")
		}
		entries = append(entries, entry+gaps.Draw(t, "gap"))
	}
	if rapid.Bool().Draw(t, "trailing comma") {
		entries = append(entries, "")
	}
	return brackets[:1] + strings.Join(entries, ",") + gaps.Draw(t, "gap") + brackets[1:]
}

var documents = rapid.Custom(func(t *rapid.T) []byte {
	text := rapid.SampledFrom([]string{"", "\ufeff"}).Draw(t, "BOM") + gaps.Draw(t, "gap")
	if rapid.IntRange(0, 15).Draw(t, "root") != 7 {
		text += drawContainer(t, "{}", 2)
	}
	return []byte(text + rapid.SampledFrom([]string{"", "\n", " // end"}).Draw(t, "end"))
})

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func valueOf(src []byte) any {
	if text := must(jsonc.Get(src, nil)); text != nil {
		return must(ojson.Parse(text))
	}
	return ojson.NewObject()
}

// put is what Set and Append mean, on plain values.
func put(into any, path []string, value any, appending bool) any {
	items, isArray := into.([]any)
	switch {
	case len(path) == 0 && appending:
		return append(items, value)
	case len(path) == 0:
		return value
	case isArray:
		i := must(strconv.Atoi(path[0]))
		items[i] = put(items[i], path[1:], value, appending)
		return items
	}
	object, _ := into.(*ojson.Object)
	object = object.Copy()
	object.Set(path[0], put(object.Get(path[0]), path[1:], value, appending))
	return object
}

func isSubsequence(part, whole []byte) bool {
	for _, b := range whole {
		part = bytes.TrimPrefix(part, []byte{b})
	}
	return len(part) == 0
}

// checkEdit asserts all that holds for an edit, if the edit is accepted.
func checkEdit(t rapid.TB, src []byte, path []string, value []byte, appending bool) {
	edit := jsonc.Set
	if appending {
		edit = jsonc.Append
	}
	added, undo, err := edit(src, path, value)
	if err != nil {
		if strings.Contains(err.Error(), "the edited file") && !strings.Contains(err.Error(), "levels deep") {
			t.Fatalf("%q: %v", src, err)
		}
		return
	}
	if !ojson.Equal(valueOf(added), put(valueOf(src), path, must(ojson.Parse(value)), appending)) {
		t.Fatalf("%q became %q, which has the wrong value", src, added)
	}
	if undo.Old == "" && !isSubsequence(src, added) {
		t.Fatalf("%q became %q, which lost bytes", src, added)
	}
	if jsonc.Strict(src) == nil && jsonc.Strict(added) != nil {
		t.Fatalf("%q became %q, which is not strict", src, added)
	}
	if again, _, err := edit(added, path, value); !appending && (err != nil || !bytes.Equal(again, added)) {
		t.Fatalf("a second Set made %q of %q: %v", again, added, err)
	}
	if bytes.Equal(added, src) {
		return
	}
	var stored jsonc.Undo
	if err := json.Unmarshal(must(json.Marshal(undo)), &stored); err != nil {
		t.Fatal(err)
	}
	if back, err := jsonc.Remove(added, undo.Path, stored); err != nil || !bytes.Equal(back, src) {
		t.Fatalf("%q became %q and then %q: %v", src, added, back, err)
	}
}

// checkRemoval asserts that no record makes Remove build a wrong file.
func checkRemoval(t rapid.TB, src []byte, path []string, undo jsonc.Undo) {
	if _, err := jsonc.Remove(src, path, undo); err != nil && strings.Contains(err.Error(), "the edited file") {
		t.Fatalf("%q with %+v: %v", src, undo, err)
	}
}

func TestEditsAreExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		src, path := documents.Draw(t, "src"), paths.Draw(t, "path")
		checkEdit(t, src, path, []byte(values.Draw(t, "value")), rapid.Bool().Draw(t, "append"))
		checkRemoval(t, src, path, jsonc.Undo{Path: path, Existed: rapid.IntRange(-1, 4).Draw(t, "existed"), Inside: gaps.Draw(t, "inside")})
	})
}

func TestEditInBetweenSurvives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		src, parent := documents.Draw(t, "src"), rapid.SliceOfN(keys, 0, 2).Draw(t, "parent")
		ours := slices.Concat(parent, []string{"ours"})
		added, undo, err := jsonc.Set(src, ours, []byte(values.Draw(t, "value")))
		if err != nil {
			return
		}
		theirs := slices.Concat(parent, []string{"theirs"})
		before := rapid.Bool().Draw(t, "before ours")
		if before {
			added = bytes.Replace(added, []byte(`"ours"`), []byte("\"theirs\": 1, // mine\n\"ours\""), 1)
		} else {
			if added, _, err = jsonc.Set(added, theirs, []byte("1")); err != nil {
				t.Fatal(err)
			}
			added = bytes.Replace(added, []byte(`"theirs"`), []byte("// mine\n\"theirs\""), 1)
		}
		got := must(jsonc.Remove(added, ours, undo))
		if !ojson.Equal(valueOf(got), put(valueOf(src), theirs, 1.0, false)) ||
			bytes.Count(got, []byte("/")) != bytes.Count(src, []byte("/"))+len("//") {
			t.Fatalf("%q became %q", added, got)
		}
	})
}

func FuzzSetRemove(f *testing.F) {
	for seed := range 30 {
		f.Add(documents.Example(seed), strings.Join(paths.Example(seed), "."), []byte(values.Example(seed)), seed%2 == 0)
	}
	f.Fuzz(func(t *testing.T, src []byte, dotted string, value []byte, appending bool) {
		path := split(strings.ToValidUTF8(dotted, "?"))
		checkEdit(t, src, path, value, appending)
		checkRemoval(t, src, path, jsonc.Undo{Path: path, Existed: len(value) % 4, Inside: string(value)})
	})
}
