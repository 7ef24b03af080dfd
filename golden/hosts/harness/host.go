package harness

import (
	"net/http"
	"runtime"
)

// Host is a pinned coding agent, in one way of calling tools.
type Host string

// The hosts.
const (
	Claude      Host = "claude"
	Codex       Host = "codex"        // the default model, which calls tools from JavaScript
	CodexDirect Host = "codex-direct" // gpt-5.5, which calls tools directly
	OpenCode1   Host = "opencode1"
	OpenCode2   Host = "opencode2"
)

// Hosts lists every host.
func Hosts() []Host { return []Host{Claude, Codex, CodexDirect, OpenCode1, OpenCode2} }

// String names the host, for subtests.
func (h Host) String() string { return string(h) }

// A driver knows how to start one program and how its model API is spoken.
type driver interface {
	// env returns the variables that point the host at the model.
	env(s *Server) []string
	// trust records in the home that the project folder is trusted.
	trust(s Session) error
	// converse runs the host headless through every prompt.
	converse(s *Server) error

	// endpoint is the path that the host posts model requests to.
	endpoint() string
	classify(header http.Header, body object) Kind
	// answer renders the reply to a request whose input counts as so many tokens.
	answer(id string, body object, reply Reply, tokens int) response
}

func (h Host) driver() driver {
	switch h {
	case Claude:
		return claude{}
	case Codex, CodexDirect:
		return codex{}
	case OpenCode1, OpenCode2:
		return opencode{}
	}
	return nil
}

// binary is the host's executable, relative to node_modules.
func (h Host) binary() string {
	arch, machine := "x64", "x86_64"
	if runtime.GOARCH == "arm64" {
		arch, machine = "arm64", "aarch64"
	}
	switch h {
	case Claude:
		return "@anthropic-ai/claude-code-linux-" + arch + "/claude"
	case OpenCode1:
		return "opencode-linux-" + arch + "/bin/opencode"
	case OpenCode2:
		return "@opencode/cli-linux-" + arch + "/bin/opencode"
	default:
		return "@openai/codex-linux-" + arch + "/vendor/" + machine + "-unknown-linux-musl/bin/codex"
	}
}
