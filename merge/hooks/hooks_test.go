package hooks_test

import (
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/merge/hooks"
	"github.com/skillstate/skillstate/merge/jsonc"
)

func owner(command string) string {
	if words := strings.Fields(command); len(words) > 1 && words[0] == "ours" {
		return words[1]
	}
	return ""
}

// expand spells out the handlers that the tables abbreviate.
var expand = strings.NewReplacer(
	"STOP", `{"command":"ours stop","timeout":30}`,
	"POST", `{"command":"ours post"}`,
	"GONE", `{"command":"ours gone"}`,
	"USER", `{"command":"node tools/my-post-tool-use.cjs"}`,
).Replace

var (
	stopOnly = expand(`{"hooks":{"Stop":[{"hooks":[STOP]}]}}`)
	postOnly = expand(`{"hooks":{"Post":[{"matcher":"^Bash$","hooks":[POST]}]}}`)
	full     = expand(`{"hooks":{"Stop":[{"hooks":[STOP]}],
		"Post":[{"matcher":"^Bash$","hooks":[POST]}],"Fail":[{"matcher":"^Bash$","hooks":[POST]}]}}`)
)

func TestAddAndRemove(t *testing.T) {
	const same = "the source"
	for _, c := range []struct{ name, fragment, src, added, removed string }{
		{"the user's group stays first", stopOnly,
			`{"hooks":{"Stop":[{"hooks":[USER]}]}}`, `{"hooks":{"Stop":[{"hooks":[USER]},{"hooks":[STOP]}]}}`, same},
		{"one line", stopOnly,
			`{"z":1.0,"s":"a && b >x","a":["é"]}`, `{"z":1.0,"s":"a && b >x","a":["é"],"hooks":{"Stop":[{"hooks":[STOP]}]}}`, same},
		{"empty event", stopOnly, `{"hooks":{"Stop":[ ]}}`, `{"hooks":{"Stop":[ {"hooks":[STOP]} ]}}`, same},
		{"empty hooks, tabs, CRLF, BOM", `{"hooks":{"E":[{"hooks":[POST]}]}}`,
			"\ufeff{\r\n\t\"hooks\": {},\r\n\t\"z\": 1\r\n}",
			"\ufeff{\r\n\t\"hooks\": {\r\n\t\t\"E\": [\r\n\t\t\t{\r\n\t\t\t\t\"hooks\": [\r\n\t\t\t\t\t{\r\n\t\t\t\t\t\t\"command\": \"ours post\"" +
				"\r\n\t\t\t\t\t}\r\n\t\t\t\t]\r\n\t\t\t}\r\n\t\t]\r\n\t},\r\n\t\"z\": 1\r\n}", same},
		{"odd groups", stopOnly,
			`{"hooks":{"Stop":[1,{},{"hooks":3},{"hooks":[]},{"hooks":[null,{"command":4}]}]}}`,
			`{"hooks":{"Stop":[1,{},{"hooks":3},{"hooks":[]},{"hooks":[null,{"command":4}]},{"hooks":[STOP]}]}}`, same},
		{"moved into the user's group", postOnly,
			`{"hooks":{"Post":[{"matcher":"*","hooks":[POST,USER]}]}}`, same, `{"hooks":{"Post":[{"matcher":"*","hooks":[USER]}]}}`},
		{"two groups deleted", full,
			`{"hooks":{"Post":[{"matcher":"^Bash$","hooks":[POST]}]}}`,
			`{"hooks":{"Post":[{"matcher":"^Bash$","hooks":[POST]}],"Stop":[{"hooks":[STOP]}],"Fail":[{"matcher":"^Bash$","hooks":[POST]}]}}`, `{}`},
		{"old timeout and command", stopOnly,
			`{"hooks":{"Stop":[{"hooks":[{"timeout":5,/* c */"mine":1.0,"command":"ours stop v1"}]},{"hooks":[USER]}]}}`,
			`{"hooks":{"Stop":[{"hooks":[{"timeout":30,/* c */"mine":1.0,"command":"ours stop"}]},{"hooks":[USER]}]}}`,
			`{"hooks":{"Stop":[{"hooks":[USER]}]}}`},
		{"old matcher", postOnly, `{"hooks":{"Post":[{"matcher":"x","hooks":[POST]}]}}`, postOnly, `{}`},
		{"matcher no longer wanted", stopOnly, `{"hooks":{"Stop":[{"matcher":"x","hooks":[STOP]}]}}`, stopOnly, `{}`},
		{"two of ours that disagree on the matcher", `{"hooks":{"E":[{"matcher":"a","hooks":[STOP]},{"matcher":"b","hooks":[POST]}]}}`,
			`{"hooks":{"E":[{"hooks":[STOP,POST]}]}}`, same, `{}`},
		{"duplicates and retired hooks", stopOnly,
			`{"hooks":{"Old":[{"hooks":[STOP]}],"Stop":[{"hooks":[GONE,STOP,STOP]},{"hooks":[USER,STOP]},{"hooks":[STOP]}]}}`,
			`{"hooks":{"Stop":[{"hooks":[STOP]},{"hooks":[USER]}]}}`, `{"hooks":{"Stop":[{"hooks":[USER]}]}}`},
		{"comment in an event", stopOnly, `{"hooks":{"Stop":[/* c */{"hooks":[STOP]}]}}`, same, `{"hooks":{"Stop":[/* c */]}}`},
		{"hidden event", stopOnly,
			`{"hooks":{"Stop":[{"hooks":[USER]}],"Stop":[{"hooks":[STOP]}]}}`, same, `{"hooks":{"Stop":[{"hooks":[USER]}],"Stop":[]}}`},
		{"hidden hooks", stopOnly, `{"hooks":1,"hooks":{"Stop":[{"hooks":[STOP]}]}}`, same, `{"hooks":1,"hooks":{}}`},
		{"empty fragment", `{}`, `{"a":1,"hooks":{"Stop":[{"hooks":[STOP]}]}}`, `{"a":1}`, `{"a":1}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			spell := func(text string) string { return expand(strings.Replace(text, same, c.src, 1)) }
			added, undo, err := hooks.Add([]byte(expand(c.src)), []byte(expand(c.fragment)), owner, hooks.Undo{})
			if err != nil || string(added) != spell(c.added) {
				t.Fatalf("added %q, %v\nwant  %q", added, err, spell(c.added))
			}
			if removed, err := hooks.Remove(added, owner, undo); err != nil || string(removed) != spell(c.removed) {
				t.Errorf("removed %q, %v\nwant    %q", removed, err, spell(c.removed))
			}
		})
	}
}

func TestNewFileIsPretty(t *testing.T) {
	got, _, err := hooks.Add(nil, []byte(full), owner, hooks.Undo{})
	if want := ojson.Pretty(must(ojson.Parse([]byte(full)))); err != nil || string(got) != string(want) {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestRepairKeepsTheFirstUndo(t *testing.T) {
	const src = "{\n  \"hooks\": { }\n}\n"
	added, undo := mustAdd(t, []byte(src), full, hooks.Undo{})
	emptied, _, err := jsonc.Set(added, []string{"hooks", "Stop"}, []byte("[]"))
	repaired, undo := mustAdd(t, must(emptied, err), full, undo)
	if got := must(hooks.Remove(repaired, owner, undo)); string(repaired) != string(added) || string(got) != src {
		t.Errorf("repaired %s\nremoved %s", repaired, got)
	}
}

func TestWrongUndoAddsNothing(t *testing.T) {
	for want, undo := range map[string]hooks.Undo{
		`{}`:                    {Root: jsonc.Undo{Path: []string{"hooks"}, Existed: 1, Old: `{"X":[]}`}},
		`{"hooks":{"Stop":[]}}`: {Existed: map[string]bool{"hooks/Stop": true}, Inside: map[string]string{"hooks/Stop": "1"}},
	} {
		if got, err := hooks.Remove([]byte(stopOnly), owner, undo); err != nil || string(got) != want {
			t.Errorf("got %s, %v, want %s", got, err, want)
		}
	}
}

func TestFaultsInTheFile(t *testing.T) {
	for src, want := range map[string]string{
		`{"model":"x"`:              "1:13: ",
		`[]`:                        "1:1: the top level must be an object, found array",
		`{"hooks":[]}`:              `1:10: "hooks" must be an object, found array`,
		"{\"hooks\":{\n\"E\": {}}}": `2:6: "E" must be an array, found object`,
	} {
		_, _, addErr := hooks.Add([]byte(src), []byte(full), owner, hooks.Undo{})
		_, removeErr := hooks.Remove([]byte(src), owner, hooks.Undo{})
		_, listErr := hooks.List([]byte(src))
		for _, err := range []error{addErr, removeErr, listErr} {
			if err == nil || !strings.HasPrefix(err.Error(), want) {
				t.Errorf("%s: got %v, want %s", src, err, want)
			}
		}
	}
}

func TestFaultsInTheFragment(t *testing.T) {
	for _, groups := range []string{`1`, `{"hooks":[USER]}`, `{"hooks":[STOP,POST]}`, `{"hooks":[STOP]},{"hooks":[STOP]}`} {
		if _, _, err := hooks.Add(nil, []byte(expand(`{"hooks":{"E":[`+groups+`]}}`)), owner, hooks.Undo{}); err == nil {
			t.Errorf("%s was accepted", groups)
		}
	}
}

func TestList(t *testing.T) {
	got := must(hooks.List([]byte(expand(`{"hooks":{"B":[0,{"matcher":"m","hooks":[0,POST,{"type":"prompt"}]}],"A":[{"hooks":[STOP]}]}}`))))
	want := []hooks.Handler{
		{Event: "B", Matcher: "m", Command: "ours post", Group: 1, Index: 1},
		{Event: "B", Matcher: "m", Group: 1, Index: 2},
		{Event: "A", Command: "ours stop"},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

// Bytes allocated stand in for time, which a busy machine would distort.
func TestManyDuplicatesCostLinearWork(t *testing.T) {
	cost := func(n int) uint64 {
		src := expand(`{"hooks":{"Stop":[` + strings.Repeat("{\"hooks\":[STOP]}, // c\n{\"hooks\":[USER,STOP]},", n) + `]}}`)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		mustAdd(t, []byte(src), full, hooks.Undo{})
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	if small, large := cost(200), cost(2000); large > 20*small {
		t.Errorf("ten times the file took %d times the memory", large/small)
	}
}
