package toml_test

import (
	"bytes"
	"flag"
	"log"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/skillstate/skillstate/merge/toml"
)

func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "2000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
}

func oneOf(texts ...string) *rapid.Generator[string] { return rapid.SampledFrom(texts) }

var (
	values = []string{server, "1", `"<\"#>"`, "{}", "[]", `{"a":{"b":[{"c":0.5}]},"x y":false}`}
	paths  = rapid.SliceOfN(oneOf("a", "b", "#"), 1, 3)
	keys   = rapid.Map(rapid.SliceOfN(oneOf("a", "b", `"a"`, " 'b' ", `"#"`), 1, 3), func(parts []string) string {
		return strings.Join(parts, ".")
	})
	gaps    = oneOf("", " ", " ", "\n  ", " # ,}\n")
	scalars = oneOf("1", "nan", "1979-05-27 07:32:00", "'#'", "\"\"\"\n\n[a.b]\n\"\"\"", "[\n1, # ]\n{a = 1}]")
)

func drawPair(t *rapid.T, depth int) string {
	pair := keys.Draw(t, "key") + oneOf("=", " = ").Draw(t, "equals")
	if depth == 0 || rapid.Bool().Draw(t, "scalar") {
		return pair + scalars.Draw(t, "value")
	}
	var entries []string
	for range rapid.IntRange(0, 3).Draw(t, "entries") {
		entries = append(entries, gaps.Draw(t, "gap")+drawPair(t, depth-1)+gaps.Draw(t, "gap"))
	}
	if rapid.Bool().Draw(t, "trailing comma") {
		entries = append(entries, "")
	}
	return pair + "{" + strings.Join(entries, ",") + gaps.Draw(t, "gap") + "}"
}

// documents leaves out each line that go-toml refuses, and holds Get to the
// same verdict.
var documents = rapid.Custom(func(t *rapid.T) []byte {
	text := oneOf("", "\ufeff").Draw(t, "BOM")
	for range rapid.IntRange(0, 8).Draw(t, "lines") {
		line := oneOf("pair", "pair", "[K]", "[K]", "[[K]]", "").Draw(t, "kind")
		if line == "pair" {
			line = drawPair(t, 2)
		}
		line = strings.Replace(line, "K", keys.Draw(t, "header"), 1)
		longer := text + oneOf("", "\t").Draw(t, "indent") + line + oneOf("\n", " # [a]\n", "\n\n").Draw(t, "end")
		_, err := toml.Get([]byte(longer), nil)
		if _, theirs := decode([]byte(longer)); (err == nil) != (theirs == nil) {
			t.Fatalf("%q: Get says %v, and go-toml says %v", longer, err, theirs)
		}
		if err == nil {
			text = longer
		}
	}
	if rapid.Bool().Draw(t, "no final newline") {
		text = strings.TrimSuffix(text, "\n")
	}
	if rapid.Bool().Draw(t, "CRLF") {
		text = crlf(text)
	}
	return []byte(text)
})

func drawEdit(t *rapid.T) (src []byte, path []string, value string) {
	src, path = documents.Draw(t, "document"), paths.Draw(t, "path")
	for _, err := toml.Get(src, path); err != nil; _, err = toml.Get(src, path) {
		path = path[:len(path)-1]
	}
	return src, path, oneOf(values...).Draw(t, "value")
}

func TestRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		src, path, value := drawEdit(t)
		roundTrip(t, src, path, value)
	})
}

func TestEditInBetweenSurvives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		src, path, value := drawEdit(t)
		out, undo := set(t, src, path, value)
		if bytes.Equal(out, src) {
			return
		}
		later := []byte("\n# mine\n[later]\nx = 1\n# end")
		back, want := remove(t, slices.Concat(out, later), path, undo), slices.Concat(src, later)
		got, _ := decode(back)
		if expected, _ := decode(want); !bytes.Contains(back, later[1:]) || dump(got) != dump(expected) {
			t.Fatalf("got %q, want the values of %q", back, want)
		}
		if before, _ := toml.Get(src, path); before == nil && bytes.HasSuffix(src, []byte("\n")) && !bytes.Equal(back, want) {
			t.Fatalf("got %q, want %q", back, want)
		}
	})
}

func TestStaleUndoChangesNoOtherValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		src, path, value := drawEdit(t)
		_, undo := set(t, src, path, value)
		other := documents.Draw(t, "other document")
		if _, err := toml.Get(other, path); err != nil {
			return
		}
		other, _ = set(t, other, path, value)
		if got := remove(t, other, path, undo); others(t, got, path) != others(t, other, path) {
			t.Fatalf("%q became %q", other, got)
		}
	})
}
