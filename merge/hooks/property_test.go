package hooks_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"log"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/merge/hooks"
	"github.com/skillstate/skillstate/merge/jsonc"
)

func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "400", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
}

var (
	fragments = []string{full, stopOnly, postOnly, `{}`, expand(`{"hooks":{"Stop":[{"matcher":"m","hooks":[GONE]},{"hooks":[POST]}]}}`)}
	gaps      = rapid.SampledFrom([]string{"", "", "", "", " ", "\n", "\n  ", " \r\n\t", "// \"c,}\n", "/* ] */"})
	tokens    = regexp.MustCompile(`"[^"]*"|\w+|.`)
)

// list generates up to three entries between format's brackets.
func list(format string, entries ...*rapid.Generator[string]) *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		drawn := rapid.SliceOfN(rapid.OneOf(entries...), 0, 3).Draw(t, "entries")
		if rapid.Bool().Draw(t, "trailing comma") {
			drawn = append(drawn, "")
		}
		return strings.Replace(format, "...", strings.Join(drawn, ","), 1)
	})
}

func documents(handlers ...string) *rapid.Generator[[]byte] {
	handler := rapid.SampledFrom(handlers)
	group := rapid.OneOf(list(`{"hooks":[...]}`, handler), list(`{"matcher":"x","hooks":[...]}`, handler))
	events := list(`"hooks":{...}`, list(`"Stop":[...]`, group), list(`"Post":[...]`, group), list(`"Other":[...]`, group))
	root := list(`{...}`, events, events, rapid.Just(`"model":"x"`))
	return rapid.Custom(func(t *rapid.T) []byte {
		text := tokens.ReplaceAllStringFunc(expand(root.Draw(t, "root")), func(token string) string { return gaps.Draw(t, "gap") + token })
		if rapid.IntRange(0, 15).Draw(t, "blank") == 7 {
			text = ""
		}
		return []byte(text + gaps.Draw(t, "gap"))
	})
}

var (
	withoutOurs = documents("USER", "0")
	withOurs    = documents("USER", "STOP", "POST", "GONE", `{"command":"ours stop v1"}`)
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// mustAdd returns the Undo as it would come back from a manifest.
func mustAdd(t rapid.TB, src []byte, fragment string, earlier hooks.Undo) (added []byte, stored hooks.Undo) {
	added, undo, err := hooks.Add(src, []byte(fragment), owner, earlier)
	if err == nil {
		err = json.Unmarshal(must(json.Marshal(undo)), &stored)
	}
	if err != nil {
		t.Fatalf("%q: %v", src, err)
	}
	return added, stored
}

// contents splits a file into our handlers, and everything of the user's.
func contents(src []byte) (ours, theirs []string) {
	for _, h := range must(hooks.List(src)) {
		if owner(h.Command) != "" {
			ours = append(ours, h.Event+" "+h.Command)
		} else {
			theirs = append(theirs, h.Event+" "+h.Matcher+" "+h.Command)
		}
	}
	slices.Sort(ours)
	if text := must(jsonc.Get(src, nil)); text != nil {
		for key, value := range must(ojson.ParseObject(text)).All() {
			if key != "hooks" {
				theirs = append(theirs, key+" "+ojson.Compact(value))
			}
		}
	}
	return ours, theirs
}

// checkAdds asserts all that holds for a series of Adds and then a Remove.
func checkAdds(t rapid.TB, src []byte, series ...string) {
	oursBefore, theirsBefore := contents(src)
	expect := func(got []byte, fragment string) {
		ours, theirs := contents(got)
		if wanted, _ := contents([]byte(fragment)); !slices.Equal(ours, wanted) || !slices.Equal(theirs, theirsBefore) {
			t.Fatalf("%q became %q with %s", src, got, fragment)
		}
	}
	current, undo := src, hooks.Undo{}
	for i, fragment := range series {
		current, undo = mustAdd(t, current, fragment, undo)
		expect(current, fragment)
		if again, _ := mustAdd(t, current, fragment, undo); !bytes.Equal(again, current) {
			t.Fatalf("a second Add made %q of %q", again, current)
		}
		lost := src
		for _, b := range current {
			lost = bytes.TrimPrefix(lost, []byte{b})
		}
		if i == 0 && oursBefore == nil && len(lost) > 0 {
			t.Fatalf("%q became %q, which lost bytes", src, current)
		}
	}
	expect(must(hooks.Remove(current, owner, hooks.Undo{})), `{}`)
	removed := must(hooks.Remove(current, owner, undo))
	expect(removed, `{}`)
	if oursBefore == nil && !bytes.Equal(removed, src) {
		t.Fatalf("%q became %q and then %q", src, current, removed)
	}
}

func TestAddsAreExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		src := rapid.OneOf(withoutOurs, withOurs).Draw(t, "src")
		checkAdds(t, src, rapid.SliceOfN(rapid.SampledFrom(fragments), 1, 3).Draw(t, "fragments")...)
	})
}

func TestEditInBetweenSurvives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		src := withoutOurs.Draw(t, "src")
		path := []string{"hooks", rapid.SampledFrom([]string{"Stop", "Fail", "New"}).Draw(t, "event")}
		edit := func(src []byte) []byte {
			edited, _, err := jsonc.Append(src, path, []byte(`"mine"`))
			return bytes.Replace(must(edited, err), []byte(`"mine"`), []byte("// mine\n"+expand(`{"hooks":[USER]}`)), 1)
		}
		added, undo := mustAdd(t, src, full, hooks.Undo{})
		got, want := must(hooks.Remove(edit(added), owner, undo)), edit(src)
		if !bytes.Equal(must(jsonc.Get(got, nil)), must(jsonc.Get(want, nil))) || bytes.Count(got, []byte("/")) != bytes.Count(want, []byte("/")) {
			t.Fatalf("got %q, want the values and comments of %q", got, want)
		}
	})
}

func FuzzAddRemove(f *testing.F) {
	for seed := range uint8(15) {
		f.Add(withoutOurs.Example(int(seed)), seed, seed/5)
		f.Add(withOurs.Example(int(seed)), seed, seed/5)
	}
	f.Fuzz(func(t *testing.T, src []byte, first, second uint8) {
		if _, err := hooks.List(src); err == nil {
			checkAdds(t, src, fragments[int(first)%len(fragments)], fragments[int(second)%len(fragments)])
		}
	})
}
