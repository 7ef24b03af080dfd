package toml_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	gotoml "github.com/pelletier/go-toml/v2"
	"pgregory.net/rapid"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/place"
	"github.com/skillstate/skillstate/merge/toml"
)

func decodeUndo(t rapid.TB, record []byte) (undo toml.Undo) {
	if err := json.Unmarshal(record, &undo); err != nil {
		t.Fatal(err)
	}
	return undo
}

// set returns the Undo as a manifest would give it back.
func set(t rapid.TB, src []byte, path []string, value string) ([]byte, toml.Undo) {
	t.Helper()
	out, undo, err := toml.Set(src, path, []byte(value))
	if err != nil {
		t.Fatalf("Set(%q, %q, %s): %v", src, path, value, err)
	}
	record, err := json.Marshal(undo)
	if err != nil || bytes.Equal(out, src) != (string(record) == "{}") {
		t.Fatalf("Set(%q, %q, %s) gave %q with the record %s, %v", src, path, value, out, record, err)
	}
	return out, decodeUndo(t, record)
}

func remove(t rapid.TB, src []byte, path []string, undo toml.Undo) []byte {
	t.Helper()
	out, err := toml.Remove(src, path, undo)
	if err != nil {
		t.Fatalf("Remove(%q, %q, %+v): %v", src, path, undo, err)
	}
	return out
}

// decode is go-toml's own decoder, which shares no tree with the editor.
func decode(src []byte) (root map[string]any, err error) {
	err = gotoml.Unmarshal(bytes.TrimPrefix(src, []byte(place.BOM)), &root)
	return root, err
}

// others prints every value but the one at path and the tables that only lead to it.
func others(t rapid.TB, src []byte, path []string) string {
	root, err := decode(src)
	if err != nil {
		t.Fatalf("%q: %v", src, err)
	}
	var prune func(table map[string]any, path []string)
	prune = func(table map[string]any, path []string) {
		inner, _ := table[path[0]].(map[string]any)
		if len(path) > 1 {
			prune(inner, path[1:])
		}
		if len(path) == 1 || len(inner) == 0 {
			delete(table, path[0])
		}
	}
	prune(root, path)
	return dump(root)
}

// dump makes values comparable: as text, nan equals itself.
func dump(root map[string]any) string {
	if len(root) == 0 {
		return ""
	}
	return fmt.Sprintf("%#v", root)
}

func isSubsequence(part, whole []byte) bool {
	for _, b := range whole {
		if len(part) > 0 && part[0] == b {
			part = part[1:]
		}
	}
	return len(part) == 0
}

// roundTrip checks all that Set and Remove promise of any file, and returns what
// Set made of it.
func roundTrip(t rapid.TB, src []byte, path []string, value string) []byte {
	t.Helper()
	before, _ := toml.Get(src, path)
	out, undo := set(t, src, path, value)
	if before == nil && !isSubsequence(src, out) {
		t.Fatalf("the addition to %q did more than insert: %q", src, out)
	}
	raw, _ := toml.Get(out, path)
	got, _ := ojson.Parse(raw)
	if want, _ := ojson.Parse([]byte(value)); !ojson.Equal(got, want) {
		t.Fatalf("%q has %s at %q, want %s", out, raw, path, value)
	}
	if again, _ := set(t, out, path, value); !bytes.Equal(again, out) {
		t.Fatalf("a second Set turned %q into %q", out, again)
	}
	if back := remove(t, out, path, undo); !bytes.Equal(out, src) && !bytes.Equal(back, src) {
		t.Fatalf("%q became %q, and came back as %q", src, out, back)
	}
	want := others(t, src, path)
	for i, edited := range [][]byte{out, remove(t, out, path, toml.Undo{}), remove(t, src, path, toml.Undo{})} {
		if raw, _ := toml.Get(edited, path); (raw == nil) != (i > 0) || others(t, edited, path) != want {
			t.Fatalf("editing %q in %q gave %q", path, src, edited)
		}
	}
	return out
}

func TestSuite(t *testing.T) {
	dir := os.Getenv("SKILLSTATE_SUITES")
	if dir == "" {
		t.Skip("SKILLSTATE_SUITES does not name a folder with toml/, the valid documents of toml-test")
	}
	files, err := filepath.Glob(filepath.Join(dir, "toml", "*.toml"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no documents in %s: %v", dir, err)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			src, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			roundTrip(t, src, ours, server)
			root, _ := decode(src)
			for key, value := range root {
				roundTrip(t, src, []string{key}, server)
				if _, isTable := value.(map[string]any); isTable {
					roundTrip(t, src, []string{key, "added"}, "true")
				}
			}
		})
	}
	t.Logf("%d documents", len(files))
}

func FuzzSetRemove(f *testing.F) {
	for i := range 40 {
		f.Add(documents.Example(i), strings.Join(paths.Example(i), "."), uint8(i))
	}
	f.Add([]byte("a = 1979-05-27T07:32:00Z\n\n"+table), "mcp_servers.skillstate", uint8(0))
	f.Fuzz(func(t *testing.T, src []byte, dotted string, choice uint8) {
		_, err := toml.Get(src, nil)
		if err != nil && strings.Contains(err.Error(), "levels deep") {
			return
		}
		if _, theirs := decode(src); (err == nil) != (theirs == nil) {
			t.Fatalf("%q: Get says %v, and go-toml says %v", src, err, theirs)
		}
		path := strings.SplitN(strings.ToValidUTF8(dotted, "?"), ".", 8)
		if _, err := toml.Get(src, path); err == nil {
			roundTrip(t, src, path, values[int(choice)%len(values)])
		}
	})
}
