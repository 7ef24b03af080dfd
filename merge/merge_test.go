package merge

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillstate/skillstate/gen"
	"github.com/skillstate/skillstate/specs"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type files = map[string]string

func folder(t *testing.T, content files) string {
	root := t.TempDir()
	for name, text := range content {
		must(0, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o750))
		must(0, os.WriteFile(filepath.Join(root, name), []byte(text), 0o640))
	}
	return root
}

// tree describes everything under root, but for what lies in the folder skip.
func tree(root, skip string) files {
	all := files{}
	must(0, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if entry.Name() == skip {
			return filepath.SkipDir
		}
		content, _ := os.ReadFile(path)
		all[path[len(root):]] = must(entry.Info()).Mode().String() + " " + string(content)
		return err
	}))
	return all
}

func sameTree(t *testing.T, got, want files) {
	t.Helper()
	both := maps.Clone(got)
	maps.Copy(both, want)
	for name := range both {
		if got[name] != want[name] {
			t.Errorf("%s is %.300q, want %.300q", name, got[name], want[name])
		}
	}
}

var (
	everyHost = gen.Options{Hosts: []string{"claude", "codex", "opencode-mcp"}}
	artifacts = must(gen.Render(must(specs.Load(specs.Default)), everyHost))
	layout    = must(gen.Layout(everyHost))
)

func install(root string) *Plan {
	return must(Install(Request{Root: root, Artifacts: artifacts, Layout: layout, StateDir: ".skillstate", Force: true}))
}

func uninstall(root string, stateFiles ...string) *Plan {
	return must(Uninstall(Removal{Root: root, Layout: layout, StateDir: ".skillstate", StateFiles: stateFiles}))
}

func everyJSON(text string) files {
	return files{".claude/settings.json": text, ".mcp.json": text, ".codex/hooks.json": text, "opencode.jsonc": text}
}

func TestUninstallGivesBackEveryByte(t *testing.T) {
	indented := "{\n\t\"a\": [\n\t\t1\n\t]\n}\n"
	for name, content := range map[string]files{
		"nothing":          {},
		"one line":         everyJSON(`{"z":1.0,"s":"a && b >x","a":["é"]}`),
		"tabs":             everyJSON(indented),
		"four spaces":      everyJSON(strings.ReplaceAll(indented, "\t", "    ")),
		"CRLF":             everyJSON(strings.ReplaceAll(indented, "\n", "\r\n")),
		"BOM":              everyJSON("\ufeff" + indented),
		"no final newline": everyJSON(strings.TrimSpace(indented)),
		"empty":            {".claude/settings.json": "", ".mcp.json": "{}", ".codex/config.toml": ""},
		"empty containers": everyJSON(`{"hooks": {}, "mcpServers": { }, "mcp": {}}`),
		"comments":         everyJSON("{\"mcp\":{\"m\":{\"command\":[\"x\"],}, // 3.5\" disk\n},}"),
		"the user's hooks": everyJSON(`{"hooks":{"PostToolUse":[{"hooks":[{"type":"command","command":"node tools/my-post-tool-use.cjs"}]}]}}`),
		"mcp.servers":      {"opencode.jsonc": `{"mcp": {"servers": {}}}`},
		"TOML":             {".codex/config.toml": "\ufeff# [mcp_servers.skillstate]\r\na = \"\"\"\r\n[mcp_servers.skillstate]\r\n\"\"\""},
		"inline TOML":      {".codex/config.toml": "mcp_servers = { a = { command = \"x\" } }\n"},
		"forced": {
			".mcp.json": `{"mcpServers":{"skillstate":{ "command": "mine" }}}`, ".claude/skills/skillstate/SKILL.md": "mine",
			".codex/config.toml": "[mcp_servers.\"skillstate\"]\ncommand = 'mine'\n\n[b]\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			root := folder(t, content)
			must(0, os.MkdirAll(filepath.Join(root, ".claude", "hooks"), 0o700))
			before := tree(root, ".skillstate")
			must(0, install(root).Apply())
			for path, original := range content {
				rest := original
				for _, b := range must(os.ReadFile(filepath.Join(root, path))) {
					rest = strings.TrimPrefix(rest, string([]byte{b}))
				}
				if rest != "" && name != "forced" {
					t.Errorf("%s lost %q", path, rest)
				}
			}
			if again := install(root); len(again.Changes()) > 0 {
				t.Errorf("a second run changes %s\n%s", again.Changes()[0].Path, again.Diff())
			}
			must(0, uninstall(root).Apply())
			sameTree(t, tree(root, ".skillstate"), before)
		})
	}
}

func TestAFailureAtAnyWriteLeavesTheTreeAsItWas(t *testing.T) {
	root := folder(t, files{".claude/settings.json": `{"a":1}`, ".codex/config.toml": "a = 1\n", ".claude/skills/skillstate/SKILL.md": "mine"})
	full := errors.New("disk full")
	withState := func(root string) *Plan { return uninstall(root, ".gitignore") }
	for _, makePlan := range []func(string) *Plan{install, func(root string) *Plan { return uninstall(root) }, install, withState} {
		before, plan := tree(root, ""), makePlan(root)
		for failing := 1; ; failing++ {
			writes := 0
			err := plan.apply(func() error {
				if writes++; writes == failing {
					return full
				}
				return nil
			})
			if err == nil && failing > len(plan.Changes()) {
				break
			} else if !errors.Is(err, full) {
				t.Fatalf("write %d: %v", failing, err)
			}
			sameTree(t, tree(root, ""), before)
		}
	}
}

func TestAPlanDoesNotOverwriteALaterEdit(t *testing.T) {
	root := folder(t, files{".mcp.json": "{}"})
	plan := install(root)
	must(0, os.WriteFile(filepath.Join(root, ".mcp.json"), []byte(`{"mine":1}`), 0))
	before := tree(root, "")
	if err := plan.Apply(); !errors.Is(err, ErrStale) {
		t.Errorf("got %v", err)
	}
	sameTree(t, tree(root, ""), before)
}

func TestLinksAndModesAreKept(t *testing.T) {
	root := folder(t, files{"dotfiles/settings.json": "{}\n", ".claude/skills/other/SKILL.md": "", ".agents/x": ""})
	target := filepath.Join(root, "dotfiles/settings.json")
	must(0, os.Chmod(target, 0o600))
	must(0, os.Symlink("../dotfiles/settings.json", filepath.Join(root, ".claude/settings.json")))
	must(0, os.Symlink("../.claude/skills", filepath.Join(root, ".agents/skills")))
	before := tree(root, ".skillstate")

	must(0, install(root).Apply())
	now := tree(root, "")
	backups := must(filepath.Glob(filepath.Join(root, ".skillstate/backups/.claude/settings.json.bak.*")))
	if !strings.HasPrefix(now["/.claude/settings.json"], "L") || !strings.HasPrefix(now["/dotfiles/settings.json"], "-rw------- {\n  \"hooks\"") ||
		now[backups[0][len(root):]] != "-rw------- {}\n" {
		t.Errorf("%.40q %.40q %v", now["/.claude/settings.json"], now["/dotfiles/settings.json"], backups)
	}
	must(0, uninstall(root).Apply())
	sameTree(t, tree(root, ".skillstate"), before)
}

func TestAManifestCannotSendADeleteOutside(t *testing.T) {
	base := folder(t, files{"victim/SKILL.md": "mine", "project/x": ""})
	root, victim := filepath.Join(base, "project"), filepath.Join(base, "victim")
	before := tree(base, ".skillstate")
	must(0, install(root).Apply())
	manifest := fmt.Sprintf(`{"version":2,"generator":"skillstate","skillPath":"../victim/SKILL.md","hosts":{"claude":{"hooks":{"scriptDir":%q}}},
		"files":{"../victim/SKILL.md":{"replaced":""},".mcp.json":{"undo":7},"y":null},"foundDirs":null}`, victim)
	must(0, os.WriteFile(filepath.Join(root, ".skillstate", ManifestName), []byte(manifest), 0))
	must(0, uninstall(root).Apply())
	sameTree(t, tree(base, ".skillstate"), before)
}

func TestAConfigOverTheLimitIsRefused(t *testing.T) {
	root := folder(t, files{".mcp.json": strings.Repeat(" ", maxConfigBytes+1)})
	if _, err := Install(Request{Root: root, Artifacts: artifacts}); err == nil || !strings.Contains(err.Error(), ".mcp.json: is over the limit") {
		t.Errorf("got %v", err)
	}
}

func TestAFragmentLandsInAnEmptyFolderAsItIsPrinted(t *testing.T) {
	root := t.TempDir()
	must(0, install(root).Apply())
	for _, a := range artifacts {
		if got, _ := os.ReadFile(filepath.Join(root, a.Path)); a.Path != "" && a.Content != nil && string(got) != string(a.Content) {
			t.Errorf("%s:\n%s", a.Name, got)
		}
	}
}

func TestTwoEntriesInOneConfigAreUndoneExactly(t *testing.T) {
	var both []gen.Artifact
	for _, a := range artifacts {
		if a.Name == "claude/settings" || a.Name == "claude/mcp" {
			a.Path, a.Strict = "settings.json", false
			both = append(both, a)
		}
	}
	for _, text := range []string{
		"absent", "", "{}", "{ }\n", "// mine\n", "{\n  // mine\n}\n", "\ufeff{\r\n\t\"a\": 1\r\n}\r\n",
		`{"hooks": { }, "mcpServers": { /* none */ }}`, `{"mcpServers":{"skillstate":{"command":"mine"}},"hooks":{"Stop":[ ]}}`,
	} {
		root := folder(t, files{"settings.json": text})
		if text == "absent" {
			root = folder(t, nil)
		}
		before := tree(root, ".skillstate")
		for range 2 {
			must(0, must(Install(Request{Root: root, Artifacts: both, Layout: both, StateDir: ".skillstate", Force: true})).Apply())
		}
		if got := tree(root, ".skillstate")["/settings.json"]; !strings.Contains(got, "stop.cjs") || !strings.Contains(got, "mcp-server.cjs") {
			t.Errorf("%q became %s", text, got)
		}
		must(0, must(Uninstall(Removal{Root: root, Layout: both, StateDir: ".skillstate"})).Apply())
		sameTree(t, tree(root, ".skillstate"), before)
	}
}
