package harness

import "fmt"

// Reply is one answer of the model. One without calls ends the turn.
type Reply struct {
	text   string
	calls  []call
	tokens int
}

type call struct {
	tool  string
	input any
}

// Text is a reply in words.
func Text(text string) Reply { return Reply{text: text} }

// Call is a reply that calls a tool by the name that [Request.Tools] gives it.
// The input is anything that marshals to JSON, a json.RawMessage included, or
// nil for no arguments; Call panics on anything else. For Codex, a name may be
// "namespace.tool", and a string is the input of a freeform tool such as exec.
func Call(tool string, input any) Reply {
	if input == nil {
		input = object{}
	}
	encode(input) // so that a bad input panics in the test, not in the server
	return Reply{calls: []call{{tool, input}}}
}

// Together merges replies into one, whose calls are parallel.
func Together(replies ...Reply) Reply {
	var all Reply
	for _, reply := range replies {
		all.text += reply.text
		all.calls = append(all.calls, reply.calls...)
		all.tokens = max(all.tokens, reply.tokens)
	}
	return all
}

// WithTokens makes the reply report n input tokens in place of a quarter of the
// request's bytes. A count near the context window makes a host compact.
func (r Reply) WithTokens(n int) Reply {
	r.tokens = n
	return r
}

// Shell is a reply that runs a command in the host's shell tool. With [Codex],
// here and in [Host.MCP], the model reads the result as JSON, quotes escaped.
func (h Host) Shell(command string) Reply {
	switch h {
	case Claude:
		return Call("Bash", object{"command": command})
	case Codex:
		return script("exec_command", object{"cmd": command})
	case CodexDirect:
		return Call("exec_command", object{"cmd": command})
	case OpenCode1:
		return Call("bash", object{"command": command, "description": "Run a command"})
	default:
		return Call("shell", object{"command": command})
	}
}

// MCP is a reply that calls a tool of the MCP server named skillstate. Claude
// Code gives the same name to a tool of the plugin named skillstate. The tools
// of an OpenCode plugin have no prefix: use [Call] for those.
func (h Host) MCP(tool string, input any) Reply {
	switch h {
	case Claude:
		return Call("mcp__skillstate__"+tool, input)
	case Codex:
		return script("mcp__skillstate__"+tool, input)
	case CodexDirect:
		return Call("mcp__skillstate."+tool, input)
	default:
		return Call("skillstate_"+tool, input)
	}
}

// Subagent is a reply that hands a task to a general-purpose subagent. Claude
// Code and Codex run it in the background, while the main requests go on.
func (h Host) Subagent(task string) Reply {
	switch h {
	case Claude:
		return Call("Agent", object{"description": "Delegate", "prompt": task, "subagent_type": "general-purpose"})
	case Codex:
		return Call("collaboration.spawn_agent", object{"task_name": "helper", "message": task})
	case CodexDirect:
		return Call("multi_agent_v1.spawn_agent", object{"message": task})
	case OpenCode1:
		return Call("task", object{"description": "Delegate", "prompt": task, "subagent_type": "general"})
	default:
		return Call("subagent", object{"description": "Delegate", "prompt": task, "agent": "general"})
	}
}

// script calls a tool in Codex's code mode and prints its result.
func script(tool string, input any) Reply {
	if input == nil {
		input = object{}
	}
	// As an object literal, a "__proto__" key would set the prototype and vanish.
	return Call("exec", fmt.Sprintf("text(await tools.%s(JSON.parse(%s)))", tool, encode(encode(input))))
}
