package jsonc_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/merge/jsonc"
)

// The tables write a path with dots, and one that ends in "+" is for Append.
func add(src, path, value string) (edited []byte, undo jsonc.Undo, err error) {
	if array, ok := strings.CutSuffix(path, "+"); ok {
		return jsonc.Append([]byte(src), split(array), []byte(value))
	}
	return jsonc.Set([]byte(src), split(path), []byte(value))
}

func split(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '.' })
}

func TestAddInTheFilesStyleAndUndo(t *testing.T) {
	for _, c := range []struct{ name, src, path, value, want string }{
		{"one line", `{"z":1.0,"s":"a && b >x","a":["é"]}`, "m.k", `["<&>", 1]`, `{"z":1.0,"s":"a && b >x","a":["é"],"m":{"k":["<&>",1]}}`},
		{"one line with spaces", `{ "a": 1, "b": 2 }`, "k", `[1,2]`, `{ "a": 1, "b": 2, "k": [1, 2] }`},
		{"tabs", "{\n\t\"a\": 1\n}\n", "k", `[1]`, "{\n\t\"a\": 1,\n\t\"k\": [\n\t\t1\n\t]\n}\n"},
		{"four spaces", "{\n    \"a\" : 1\n}\n", "m.k", `1`, "{\n    \"a\" : 1,\n    \"m\" : {\n        \"k\" : 1\n    }\n}\n"},
		{"CRLF", "{\r\n  \"a\": 1 // c\r\n}\r\n", "k", `[1]`, "{\r\n  \"a\": 1, // c\r\n  \"k\": [\r\n    1\r\n  ]\r\n}\r\n"},
		{"BOM, no final newline", "\ufeff{\n  \"a\": 1\n}", "k", `1`, "\ufeff{\n  \"a\": 1,\n  \"k\": 1\n}"},
		{"trailing commas", "{\n  \"a\": 1,\n}", "k", `[1]`, "{\n  \"a\": 1,\n  \"k\": [\n    1,\n  ],\n}"},
		{"quote in a comment", "{\"mcp\":{\"m\":{\"command\":[\"x\"],}, // 3.5\" disk\n},}", "mcp.k", `1`, "{\"mcp\":{\"m\":{\"command\":[\"x\"],}, // 3.5\" disk\n  \"k\":1,\n},}"},
		{"empty root", "{}\n", "k", `1`, "{\n  \"k\": 1\n}\n"},
		{"empty object", "{\n\t\"hooks\": {}\n}", "hooks.k", `1`, "{\n\t\"hooks\": {\n\t\t\"k\": 1\n\t}\n}"},
		{"padded object", "{\n  \"hooks\": { }\n}", "hooks.k", `1`, "{\n  \"hooks\": {\n    \"k\": 1\n  }\n}"},
		{"padded object on one line", `{ "hooks": { } }`, "hooks.k", `1`, `{ "hooks": { "k": 1 } }`},
		{"object with a comment", "{\n  // none\n}", "k", `1`, "{\n  // none\n  \"k\": 1\n}"},
		{"empty file", "", "k", `1`, "{\n  \"k\": 1\n}\n"},
		{"only a BOM", "\ufeff", "k", `1`, "\ufeff{\n  \"k\": 1\n}\n"},
		{"only white space", " \r\n", "k", `1`, " \r\n{\r\n  \"k\": 1\r\n}\r\n"},
		{"only a comment", "// c", "k", `1`, "// c\n{\n  \"k\": 1\n}"},
		{"duplicate parent", `{"m":{"a":1},"m":{}}`, "m.k", `1`, `{"m":{"a":1},"m":{"k":1}}`},
		{"through an item", `{"a":[{},{"b":1}]}`, "a.1.k", `1`, `{"a":[{},{"b":1,"k":1}]}`},
		{"append", "{\n  \"a\": [\"x\"]\n}", "a+", `"y"`, "{\n  \"a\": [\"x\", \"y\"]\n}"},
		{"append to nothing", `{"z":1}`, "m.a+", `1`, `{"z":1,"m":{"a":[1]}}`},
		{"replace", `{"k": /* c */ [1.0, /* d */], "z": 1}`, "k", `2`, `{"k": /* c */ 2, "z": 1}`},
		{"replace a duplicate", `{"k":1,"\u006b":2}`, "k", `3`, `{"k":1,"\u006b":3}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, undo, err := add(c.src, c.path, c.value)
			if err != nil || string(got) != c.want {
				t.Fatalf("got %q, %v\nwant %q", got, err, c.want)
			}
			if back, err := jsonc.Remove(got, undo.Path, undo); err != nil || string(back) != c.src {
				t.Errorf("undone to %q, %v", back, err)
			}
		})
	}
}

func TestNewFileIsPretty(t *testing.T) {
	const value = `{"b":[1.50,{},[],{"c":"<\u00e9>"}],"1":null}`
	want, err := ojson.Parse([]byte(`{"m":{"k":` + value + `}}`))
	if err != nil {
		t.Fatal(err)
	}
	if got, _, err := add("", "m.k", value); err != nil || string(got) != string(ojson.Pretty(want)) {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestSetLeavesAnEqualValue(t *testing.T) {
	const src = `{"k": {"b": 1.0, /* c */ "a": "\u0041"}}`
	if got, undo, err := add(src, "k", `{"a":"A","b":1}`); err != nil || string(got) != src || undo.Path != nil {
		t.Errorf("got %s, %+v, %v", got, undo, err)
	}
}

func TestRemove(t *testing.T) {
	for _, c := range []struct{ name, src, path, undo, want string }{
		{"absent", `{"a":1}`, "m.k", `{}`, `{"a":1}`},
		{"blank file", "// c", "k", `{}`, "// c"},
		{"first", `{ "k": 1, "a": 2 }`, "k", `{}`, `{ "a": 2 }`},
		{"middle", "{\n  \"a\": 1,\n  \"k\": 1,\n  // b\n  \"b\": 2\n}", "k", `{}`, "{\n  \"a\": 1,\n  // b\n  \"b\": 2\n}"},
		{"comment after it", "{\n  \"a\": 1, // a\n  \"k\": 1 // k\n}", "k", `{}`, "{\n  \"a\": 1 // a\n  // k\n}"},
		{"bracket after it", "{\"a\":1, // a\n\"k\":1}", "k", `{}`, "{\"a\":1 // a\n}"},
		{"item", `{"a":[1,2,3]}`, "a.1", `{}`, `{"a":[1,3]}`},
		{"emptied containers", "{\n  \"m\": {\"a\": [1]}\n}\n", "m.a.0", `{}`, "{}\n"},
		{"container with a comment", `{"m":{/* c */"k":1}}`, "m.k", `{}`, `{"m":{/* c */}}`},
		{"key with a comment", `{"m":/* c */{"k":1}}`, "m.k", `{}`, `{"m":/* c */{}}`},
		{"container that hides another", `{"m":{"a":1},"m":{"k":1}}`, "m.k", `{}`, `{"m":{"a":1},"m":{}}`},
		{"item that moved", `{"a":[0,1]}`, "a.1", `{"path":["a","0"],"existed":2}`, `{"a":[0]}`},
		{"created file with a new comment", "// c\n{\"k\":1}\n", "k", `{"path":["k"]}`, "// c\n"},
		{"record of another path", `{"k":1}`, "k", `{"path":["j"],"old":"2"}`, `{}`},
		{"old text with a member", `{"k":1}`, "k", `{"path":["k"],"old":"2,\"x\":3"}`, `{}`},
		{"old text with a comment", `{"k":1}`, "k", `{"path":["k"],"old":"2//"}`, `{}`},
		{"inside with a member", `{"k":1}`, "k", `{"path":["k"],"existed":1,"inside":"\"x\":3"}`, `{}`},
		{"inside with an open comment", "{//c\n\"k\":1\n}", "k", `{"path":["k"],"existed":1,"inside":"//c"}`, "{//c\n}"},
		{"file with a value", `{"k":1}`, "k", `{"path":["k"],"inside":"{\"x\":3}"}`, ``},
		{"count out of range", `{"m":{"k":1}}`, "m.k", `{"path":["m","k"],"existed":9}`, `{"m":{}}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			var undo jsonc.Undo
			if err := json.Unmarshal([]byte(c.undo), &undo); err != nil {
				t.Fatal(err)
			}
			if got, err := jsonc.Remove([]byte(c.src), split(c.path), undo); err != nil || string(got) != c.want {
				t.Errorf("got %q, %v\nwant %q", got, err, c.want)
			}
		})
	}
}

func TestRemoveDoesNotUncoverADuplicate(t *testing.T) {
	_, err := jsonc.Remove([]byte("{\n \"k\":1,\n \"k\":2}"), []string{"k"}, jsonc.Undo{})
	if err == nil || !strings.HasPrefix(err.Error(), `2:2: "k" appears again`) {
		t.Errorf("got %v", err)
	}
}

func TestAddErrors(t *testing.T) {
	for _, c := range []struct{ src, path, value, want string }{
		{`{"model":"x"`, "k", `1`, "the text ends too early"},
		{`/* open`, "k", `1`, "1:1: "},
		{`[]`, "k", `1`, "1:1: the top level must be an object, found array"},
		{`{"hooks":[]}`, "hooks.Stop+", `1`, `1:10: "hooks" must be an object, found array`},
		{`{"m":null}`, "m.k", `1`, `1:6: "m" must be an object, found null`},
		{`{"a":{}}`, "a+", `1`, `1:6: "a" must be an array, found object`},
		{`{"a":[1]}`, "a.1", `1`, "1:6: the array has no item 1"},
		{`{}`, "", `1`, "the path is empty"},
		{`{}`, "k", `1,"x":2`, "the value to write"},
		{`{}`, "k", `9007199254740993`, "a double cannot hold"},
		{`{}`, "k", strings.Repeat("[", 70) + strings.Repeat("]", 70), "nested more than 64"},
	} {
		if _, _, err := add(c.src, c.path, c.value); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s at %q: got %v, want %q", c.src, c.path, err, c.want)
		}
	}
}

func TestGet(t *testing.T) {
	const src = "\ufeff{\"a\": 0, \"a\": [1, {\"0\": \"<&>\",}], /* c */ \"n\": null} // end"
	for path, want := range map[string]string{
		"": `{"a":[1,{"0":"<&>"}],"n":null}`, "a.1.0": `"<&>"`, "n": "null", "a.2": "", "x.y": "",
	} {
		if got, err := jsonc.Get([]byte(src), split(path)); err != nil || string(got) != want {
			t.Errorf("%q: got %s, %v", path, got, err)
		}
	}
	if got, err := jsonc.Get(nil, nil); got != nil || err != nil {
		t.Errorf("empty file: got %s, %v", got, err)
	}
}

func TestStrict(t *testing.T) {
	for src, want := range map[string]string{
		"": "", " \n": "", "\ufeff{\"a\":\"//,]\"}": "",
		"{\n  \"a\": [1 ,] // c\n}": "2:11", "\ufeff{} // c": "1:4", "\n/* c */": "2:1", "{]": "1:2",
	} {
		got := ""
		if err := jsonc.Strict([]byte(src)); err != nil {
			got, _, _ = strings.Cut(err.Error(), ": ")
		}
		if got != want {
			t.Errorf("%q: fault at %q, want %q", src, got, want)
		}
	}
}
