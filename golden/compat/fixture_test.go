package compat

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillstate/skillstate/merge/hooks"
)

type object = map[string]any

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// binary is the command line, built from the working tree.
var binary string

func TestMain(m *testing.M) {
	if at, err := strconv.Atoi(os.Getenv(killAt)); err == nil {
		migrateUntilKilled(at)
		return
	}
	dir := must(os.MkdirTemp("", "compat"))
	defer os.RemoveAll(dir)
	// Windows needs the extension, and the others do not mind it.
	binary = filepath.Join(dir, "skillstate.exe")
	if out, err := exec.Command("go", "build", "-o", binary, "../../cmd/skillstate").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, out))
	}
	m.Run()
}

// fixture is one test's copy of a release's files.
type fixture struct {
	*testing.T
	root string
}

func unpacked(t *testing.T, release Release) fixture {
	t.Parallel()
	return newFixture(t, release)
}

func newFixture(t *testing.T, release Release) fixture {
	f := fixture{t, must(filepath.EvalSymlinks(t.TempDir()))}
	check(release.Unpack(f.root))
	return f
}

func (f fixture) upgrade() {
	f.Helper()
	f.cli("init")
	f.cli("install")
}

// beforeAndAfterTheUpgrade runs a test on a release's files as they are, and on upgraded ones.
func beforeAndAfterTheUpgrade(t *testing.T, release Release, test func(fixture)) {
	t.Parallel()
	t.Run("released", func(t *testing.T) { test(unpacked(t, release)) })
	t.Run("upgraded", func(t *testing.T) {
		f := unpacked(t, release)
		f.upgrade()
		test(f)
	})
}

// byEitherMigration runs a test on upgraded files: once where init has moved the tasks, and once,
// in git, where a teammate has pulled the new scripts and has only Node.
func byEitherMigration(t *testing.T, release Release, test func(fixture)) {
	t.Parallel()
	t.Run("by the command line", func(t *testing.T) {
		f := unpacked(t, release)
		f.upgrade()
		test(f)
	})
	t.Run("by a script", func(t *testing.T) {
		f := unpacked(t, release)
		f.pullScripts()
		f.enterGit()
		f.migrateByScript(0)
		test(f)
	})
}

func (f fixture) path(name string) string { return filepath.Join(f.root, name) }

func (f fixture) read(name string) string { return string(must(os.ReadFile(f.path(name)))) }

// files gives the content of every file under dir, by its path from there.
func (f fixture) files(dir string) map[string]string {
	files := map[string]string{}
	check(fs.WalkDir(os.DirFS(f.path(dir)), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = f.read(dir + "/" + name)
		}
		return err
	}))
	return files
}

func (f fixture) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir = f.path("project")
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + f.path("home"), "USERPROFILE=" + f.path("home"), "CLAUDE_PROJECT_DIR=" + cmd.Dir}
	return cmd
}

func (f fixture) output(cmd *exec.Cmd) string {
	f.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		f.Fatalf("%.300q: %v\n%.2000s%s", cmd.Args, err, out, &stderr)
	}
	return string(out)
}

func (f fixture) cli(args ...string) string {
	f.Helper()
	return f.output(f.command(binary, args...))
}

func (f fixture) handlers(config string) []hooks.Handler {
	return must(hooks.List([]byte(f.read(config))))
}

// hook runs the command that a host's config has for one of our hooks.
func (f fixture) hook(config, name string, payload object) string {
	f.Helper()
	for _, handler := range f.handlers(config) {
		if strings.HasSuffix(handler.Command, " "+name) {
			cmd := f.command("sh", "-c", handler.Command)
			cmd.Stdin = bytes.NewReader(must(json.Marshal(payload)))
			return f.output(cmd)
		}
	}
	f.Fatalf("%s has no hook %s", config, name)
	return ""
}

// connect starts the server of .mcp.json, and returns a function that calls a tool.
func (f fixture) connect() func(tool, arguments string) string {
	var config struct {
		McpServers map[string]struct {
			Command string
			Args    []string
		}
	}
	check(json.Unmarshal([]byte(f.read("project/.mcp.json")), &config))
	server := config.McpServers["skillstate"]
	transport := &mcp.CommandTransport{Command: f.command(server.Command, server.Args...)}
	session := must(mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(f.Context(), transport, nil))
	f.Cleanup(func() { _ = session.Close() })
	return func(tool, arguments string) string {
		f.Helper()
		result := must(session.CallTool(f.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)}))
		text := result.Content[0].(*mcp.TextContent).Text
		if result.IsError {
			f.Fatalf("%s %s: %s", tool, arguments, text)
		}
		return text
	}
}

// opencode takes the bounded session through more events, and returns its last request.
func (f fixture) opencode(events ...string) string {
	f.Helper()
	args := []string{must(filepath.Abs("testdata/opencode.mjs")), f.path("opencode-messages.json")}
	return f.output(f.command("node", append(args, events...)...))
}

// has checks the members that want names, so that a later version may add others.
func (f fixture) has(got, want string) {
	f.Helper()
	var gotValue, wantValue any
	check(json.Unmarshal([]byte(want), &wantValue))
	if err := json.Unmarshal([]byte(got), &gotValue); err != nil || !covers(gotValue, wantValue) {
		f.Errorf("got  %.2000s\nwant %s", got, want)
	}
}

func covers(got, want any) bool {
	wanted, isObject := want.(object)
	if !isObject {
		return reflect.DeepEqual(got, want)
	}
	members, _ := got.(object)
	for name, value := range wanted {
		if !covers(members[name], value) {
			return false
		}
	}
	return members != nil
}

func (f fixture) contains(text string, parts ...string) {
	f.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			f.Errorf("%q is missing from %.2000q", part, text)
		}
	}
}

// unchanged checks that each of these files is still in dir, byte for byte.
func (f fixture) unchanged(dir string, before map[string]string) {
	f.Helper()
	after := f.files(dir)
	for name, content := range before {
		if got, found := after[name]; !found || got != content {
			f.Errorf("%s/%s:\ngot  %.500q\nwant %.500q", dir, name, got, content)
		}
	}
}
