package toml_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/skillstate/skillstate/internal/place"
	"github.com/skillstate/skillstate/merge/toml"
)

const (
	server = `{"command":"node","args":["a","b"]}`
	table  = "[mcp_servers.skillstate]\ncommand = \"node\"\nargs = [\"a\", \"b\"]\n"
	braces = `{ command = "node", args = ["a", "b"] }`
)

var ours = []string{"mcp_servers", "skillstate"}

func crlf(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }

func TestGet(t *testing.T) {
	for _, c := range []struct{ src, path, want string }{
		{"", "", `{}`},
		{"z = 1\n2 = 'a&b'\n1 = [true, {x.y = 1.5}]\n[[t]]\n[[t]]\n[t.u]", "", `{"z":1,"2":"a&b","1":[true,{"x":{"y":1.5}}],"t":[{},{"u":{}}]}`},
		{"a = [1979-05-27, -inf, nan, 9007199254740993, 0xff, 1_0.0]", "a", `["1979-05-27","-inf","nan","9007199254740993",255,10]`},
		{"[mcp_servers.\"skillstate\"]\nx = 1", "mcp_servers skillstate", `{"x":1}`},
		{"[mcp_servers]\nskillstate = {x = 1}", "mcp_servers skillstate", `{"x":1}`},
		{"s = \"\"\"\n" + table + "\"\"\"\n# [mcp_servers.skillstate]", "mcp_servers skillstate", ""},
	} {
		if got, err := toml.Get([]byte(c.src), strings.Fields(c.path)); err != nil || string(got) != c.want {
			t.Errorf("Get(%q, %s) = %s, %v; want %s", c.src, c.path, got, err, c.want)
		}
	}
}

func TestFaultsHaveAPlace(t *testing.T) {
	for src, want := range map[string]string{
		"\ufeffa = ":                          "1:4: expected value",
		"a = 1\n a = 2":                       `2:2: "a" is already defined on line 1`,
		"[a]\n[b]\n[a]":                       `3:2: "a" is already defined on line 1`,
		"a.b = 1\n[a]":                        `2:2: "a" is already`,
		"a = {}\n[a.b]":                       `2:2: "a" is already`,
		"a = []\n[[a]]":                       `2:3: "a" is already`,
		"a = [{b = 1, b = 2}]":                `1:14: "b" is already`,
		"a = 2023-02-30":                      "1:5: not a date",
		"a = 9223372036854775808":             "1:5: the integer does not fit",
		"a = 1e999":                           "1:5: the number is too large",
		"\n# é\xff":                           "2:4: the text is not UTF-8",
		"mcp_servers = 1":                     `1:1: "mcp_servers" must be a table, found number`,
		"\n[[mcp_servers]]":                   `2:3: "mcp_servers" must be a table, found array`,
		"a = " + strings.Repeat("[", 1e6):     "nested more than 64",
		strings.Repeat("a.", 64) + "a = 1":    "1:129: nested more than 64",
		"[" + strings.Repeat("a.", 63) + "a]": "1:128: nested more than 64",
		"a = " + strings.Repeat("[", 64) + strings.Repeat("]", 64): "1:1: nested more than 64",
	} {
		_, getErr := toml.Get([]byte(src), ours)
		_, _, setErr := toml.Set([]byte(src), ours, []byte(server))
		_, removeErr := toml.Remove([]byte(src), ours, toml.Undo{})
		for _, err := range []error{getErr, setErr, removeErr} {
			if at := (*place.Error)(nil); !errors.As(err, &at) || !strings.Contains(err.Error(), want) {
				t.Errorf("%.40q: got %v, want %s", src, err, want)
			}
		}
	}
}

func TestBadArguments(t *testing.T) {
	for _, value := range []string{"", "null", "[null]", "[1,]", `{"a":1,"a":2}`, "9007199254740993", "1e999", `"\ud800"`} {
		_, _, err := toml.Set(nil, ours, []byte(value))
		if at := (*place.Error)(nil); err == nil || errors.As(err, &at) {
			t.Errorf("Set of %s: got %v, want an error with no place in the file", value, err)
		}
	}
	_, _, setErr := toml.Set(nil, nil, []byte("{}"))
	if _, err := toml.Remove(nil, nil, toml.Undo{}); err == nil || setErr == nil {
		t.Error("the root was edited")
	}
}

func TestSetTable(t *testing.T) {
	for src, want := range map[string]string{
		"":                                 table,
		"\ufeff":                           "\ufeff" + table,
		"a = 1\n":                          "a = 1\n\n" + table,
		"a = 1 # c":                        "a = 1 # c\n\n" + table,
		"a = 1\r\n":                        crlf("a = 1\n\n" + table),
		"[mcp_servers]\n":                  "[mcp_servers]\n\n" + table,
		"mcp_servers.a.x = 1\n":            "mcp_servers.a.x = 1\n\n" + table,
		"s = '''\n" + table + "'''\n":      "s = '''\n" + table + "'''\n\n" + table,
		"mcp_servers = {}":                 "mcp_servers = {skillstate = " + braces + "}",
		"mcp_servers = { }":                "mcp_servers = { skillstate = " + braces + " }",
		"mcp_servers = { a = { x = 1 } }":  "mcp_servers = { a = { x = 1 }, skillstate = " + braces + " }",
		"mcp_servers = {\n\ta = 1 # c,\n}": "mcp_servers = {\n\ta = 1, # c,\n\tskillstate = " + braces + "\n}",

		"[mcp_servers.'skillstate']\nargs=['a','b']\ncommand='node'":         "[mcp_servers.'skillstate']\nargs=['a','b']\ncommand='node'",
		"[mcp_servers]\nskillstate={x=1} # c\n":                              "[mcp_servers]\nskillstate=" + braces + " # c\n",
		"[mcp_servers]\nskillstate.x = 1\na = 1\nskillstate.y = 2\n":         "[mcp_servers]\nskillstate = " + braces + "\na = 1\n",
		"# c\n[mcp_servers.skillstate]\n[b]\n\n[mcp_servers.skillstate.env]": "# c\n" + table + "[b]\n",
	} {
		if got := roundTrip(t, []byte(src), ours, server); string(got) != want {
			t.Errorf("Set in %q:\n got %q\nwant %q", src, got, want)
		}
	}
}

func TestSetKey(t *testing.T) {
	for src, want := range map[string]string{
		"":                          "[a]\nb = 1.0\n",
		"[a]":                       "[a]\nb = 1.0\n",
		"[a]\n  x = 1\n\n# c\n[z]":  "[a]\n  x = 1\n  b = 1.0\n\n# c\n[z]",
		"[a]\n'b'  =  [\n2] # c\n":  "[a]\n'b'  =  1.0 # c\n",
		"a = { x = 1 }\n":           "a = { x = 1, b = 1.0 }\n",
		"a.x = 1\n[z]\n":            "a.x = 1\na.b = 1.0\n[z]\n",
		"[a.x]\n":                   "[a.x]\n\n[a]\nb = 1.0\n",
		"[a]\n\n[[a.b]]\n[[a.b]]\n": "[a]\nb = 1.0\n",
	} {
		if got := roundTrip(t, []byte(src), []string{"a", "b"}, "1.0"); string(got) != want {
			t.Errorf("Set in %q:\n got %q\nwant %q", src, got, want)
		}
	}
	got := roundTrip(t, []byte("#:schema s\n\n# c\n[z]\n"), []string{"a b"}, `"\u007f\n\\é"`)
	if want := "#:schema s\n\"a b\" = \"\\u007f\\n\\\\é\"\n\n# c\n[z]\n"; string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRemoveWithoutUndo(t *testing.T) {
	for src, want := range map[string]string{
		"a = 1\n":                        "a = 1\n",
		"a = 1\n\n" + table:              "a = 1\n",
		crlf("a = 1\n\n\n" + table):      "a = 1\r\n\r\n",
		"[mcp_servers]\n\n" + table:      "[mcp_servers]\n",
		table + "[desktop]\nx = 1":       "[desktop]\nx = 1",
		table + "# mine\n":               "# mine\n",
		"[mcp_servers.\"skillstate\"]\n": "",

		"# >>> skillstate\n" + table + "\n[p]\n# <<< skillstate\n":          "# >>> skillstate\n\n[p]\n# <<< skillstate\n",
		table + "# b\n[b]\n\n[mcp_servers.skillstate.env]\nA = 'x'\n":       "# b\n[b]\n",
		"[mcp_servers]\nskillstate = {x = 1}\na = {}\n":                     "[mcp_servers]\na = {}\n",
		"a = 1\n\n[mcp_servers]\nskillstate = {x = 1}\n":                    "a = 1\n",
		"[mcp_servers] # mine\nskillstate = {x = 1}\n":                      "[mcp_servers] # mine\n",
		"mcp_servers.skillstate.x = 1\na = 1\nmcp_servers.skillstate.y = 1": "a = 1\n",
		"mcp_servers = { skillstate.x = 1, a = 1, skillstate.y = 2 }":       "mcp_servers = { a = 1 }",
	} {
		if got, err := toml.Remove([]byte(src), ours, toml.Undo{}); err != nil || string(got) != want {
			t.Errorf("Remove from %q:\n got %q, %v\nwant %q", src, got, err, want)
		}
	}
}

func TestOldTextComesBackAfterOtherEdits(t *testing.T) {
	for _, old := range []string{
		"[mcp_servers.'skillstate'] # mine\n# why\nx  = 1\n\n[mcp_servers.skillstate.env]\nA = 'x'\n",
		"[mcp_servers]\nskillstate.x = 0x1\nskillstate.y = 2\n",
		"mcp_servers = {skillstate={x=1}}\n",
	} {
		replaced, undo := set(t, []byte(old), ours, server)
		updated, _ := set(t, replaced, []string{"mcp_servers", "skillstate", "command"}, `"bun"`)
		got := remove(t, []byte("a = 1\n"+string(updated)+"\n[z]\n"), ours, undo)
		if want := "a = 1\n" + old + "\n[z]\n"; string(got) != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWrongUndoIsIgnored(t *testing.T) {
	src := []byte("a = 1\n\n" + table)
	_, replacement := set(t, []byte("a = 1\n\n[mcp_servers.skillstate]\n"), ours, server)
	const path = `"path":["mcp_servers","skillstate"]`
	withSum := `{` + path + `,"old":{"tables":"x"},"sum":"` + replacement.Sum + `","reverse":`
	for _, record := range []string{
		`{"path":["a"],"unterminated":true}`,
		`{` + path + `,"header":true}`,
		`{` + path + `,"old":{"tables":"[mcp_servers.skillstate]\n[other]\n"}}`,
		`{` + path + `,"old":{"tables":"[[["}}`,
		`{` + path + `,"old":{"pairs":["b = 2"]}}`,
		withSum + `[{"from":4,"to":5,"text":"2"}]}`,
		withSum + `[{"from":-1,"to":5}]}`,
		withSum + `[{"from":0,"to":999}]}`,
	} {
		if got := remove(t, src, ours, decodeUndo(t, []byte(record))); string(got) != "a = 1\n" {
			t.Errorf("with %s: got %q", record, got)
		}
	}
}

func TestCostIsLinear(t *testing.T) {
	for name, c := range map[string]struct{ head, each, tail string }{
		"tables":      {"", "[projects.\"/src/%d\"]\ntrust_level = \"trusted\"\n", ""},
		"sub-tables":  {"", "[mcp_servers.skillstate.t%d]\n", ""},
		"one line":    {"mcp_servers = {", "skillstate.k%d = 1, ", "a = 1}"},
		"table array": {"", "[[t]]\nk%d = 1979-05-27\n", ""},
	} {
		cost := func(n int) time.Duration {
			src := []byte(c.head)
			for i := range n {
				src = fmt.Appendf(src, c.each, i)
			}
			start := time.Now()
			added, undo := set(t, append(src, c.tail...), ours, server)
			remove(t, added, ours, undo)
			return time.Since(start)
		}
		// Quadratic would be 625 times; the rest is room for a busy machine.
		if small, large := cost(2000), cost(50000); large > 200*small && large > 5*time.Second {
			t.Errorf("%s: 2,000 took %v, and 50,000 took %v", name, small, large)
		}
	}
}
