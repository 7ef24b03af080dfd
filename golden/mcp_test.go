package golden

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// serverCommand is the very command that .mcp.json has.
func (p *project) serverCommand() *exec.Cmd {
	var config struct {
		McpServers map[string]struct {
			Command string
			Args    []string
		}
	}
	check(json.Unmarshal([]byte(p.read(".mcp.json")), &config))
	return p.command(config.McpServers["skillstate"].Command, config.McpServers["skillstate"].Args...)
}

type client struct {
	*mcp.ClientSession
	t testing.TB
}

func (p *project) connect() client {
	session := must(mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(p.t.Context(), &mcp.CommandTransport{Command: p.serverCommand()}, nil))
	p.t.Cleanup(func() { _ = session.Close() })
	return client{session, p.t}
}

// call returns a tool's text, behind "error: " if it failed.
func (c client) call(tool, arguments string) string {
	result := must(c.CallTool(c.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)}))
	text := result.Content[0].(*mcp.TextContent).Text
	for _, more := range result.Content[1:] {
		text += "\n" + more.(*mcp.TextContent).Text
	}
	if result.IsError {
		return "error: " + text
	}
	return text
}

func TestAFreshCloneWakesAtItsFirstPatch(t *testing.T) {
	t.Parallel()
	p := newProject(t, notes)
	check(os.RemoveAll(p.path(".skillstate")))
	p.write("sub/file", "")
	p.cwd, p.env = "sub", []string{"CLAUDE_PROJECT_DIR=" + p.path("sub")}
	c := p.connect()
	same(t, c.call("state.get", `{}`), untouched)
	same(t, c.call("state.patch", `{"patch":{"goal":1}}`), `error: {"valid":false,"error":"goal: must be of type string, not number","field":"goal","advice":"Nothing was saved, not even the other fields. Correct this, and send the whole patch again."}`)
	if p.has(".skillstate") {
		t.Fatal("the clone woke before a patch was accepted")
	}
	same(t, c.call("state.patch", `{"patch":"{\"goal\":\"x\"}"}`), `{"revision":1,"changes":{"added":[],"updated":["goal"],"deleted":[]},"warnings":[]}`)
	same(t, p.read(stateFile), "{\n  \"version\": 1,\n  \"state\": {\n    \"goal\": \"x\",\n    \"log\": []\n  }\n}\n")
	same(t, p.read(".skillstate/.gitignore"), "*\n")
}

func TestTheServerGoesOnAfterGarbage(t *testing.T) {
	t.Parallel()
	p := newProject(t, notes)
	cmd := p.serverCommand()
	cmd.Stdin = strings.NewReader(strings.Join([]string{
		`{"jsonrpc":"2.0","id":"d","method":"server/discover"}`, "\xff{", "", "7", `{"id":1}`, strings.Repeat("x", 17<<20),
		`{"id":2,"method":"toString"}`, `{"method":"notifications/initialized"}`,
		`{"id":3,"method":"tools/call","params":{"name":"nothing"}}`,
		`{"id":4,"method":"tools/call","params":{"name":"state.patch","arguments":{"patch":{"log":` + strings.Repeat("[", 3000) + strings.Repeat("]", 3000) + `}}}}`,
		`{"id":5,"method":"initialize","params":{"protocolVersion":"2024-11-05"}}` + "\r",
	}, "\n"))
	lines := strings.Split(string(p.run(cmd)), "\n")
	want := []string{
		`"id":"d","error":{"code":-32601`, "-32700", "-32600", `"id":1,"error":{"code":-32600`, "over the limit",
		"-32601", "-32602", "more than 64 levels", `"protocolVersion":"2024-11-05"`,
	}
	if len(lines) != len(want) {
		t.Fatalf("%d answers: %.2000q", len(lines), lines)
	}
	for i, line := range lines {
		contains(t, line, want[i])
	}
}

func (c client) patch(patch string) {
	contains(c.t, c.call("state.patch", `{"patch":`+patch+`}`), `{"revision":`)
}
