package harness

import (
	"bytes"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// Kind says on whose behalf a request was made.
type Kind string

// The kinds of request.
const (
	KindMain       Kind = "main"
	KindSubagent   Kind = "subagent"
	KindCompaction Kind = "compaction"
	KindSide       Kind = "side" // a title, a plugin's own call, and the like
)

// Request is one call of the model. Its methods read the API of any host.
type Request struct {
	Kind   Kind
	Turn   int // the index of the prompt that was sent last
	Header http.Header
	Body   []byte // as sent
}

// Text returns every string value of the body, decoded, in order and joined by newlines.
func (r Request) Text() string {
	var values []string
	decoder := json.NewDecoder(bytes.NewReader(r.Body))
	decoder.UseNumber()
	for {
		token, err := decoder.Token()
		if err != nil {
			return strings.Join(values, "\n")
		}
		rest := bytes.TrimLeft(r.Body[decoder.InputOffset():], " \t\r\n")
		if value, ok := token.(string); ok && !bytes.HasPrefix(rest, []byte(":")) {
			values = append(values, value)
		}
	}
}

// Tools returns the names of the tools that the request describes; deferred ones
// are left out. Codex's namespaced tools are "namespace.tool", and those that its
// exec tool offers to scripts are "tools.name".
func (r Request) Tools() []string {
	body := r.decode()
	names := toolNames("", member[[]any](body, "tools"))
	for _, item := range history(body) {
		names = append(names, toolNames("", member[[]any](item, "tools"))...)
	}
	return names
}

// scriptTool matches a declaration in the description of Codex's exec tool.
var scriptTool = regexp.MustCompile(`declare const tools: \{\s*(\w+)\(`)

func toolNames(prefix string, tools []any) []string {
	var names []string
	for _, tool := range tools {
		name := member[string](tool, "name") + member[string](tool, "function", "name")
		switch kind := member[string](tool, "type"); {
		case member[bool](tool, "defer_loading"):
		case kind == "namespace" && name == "functions": // Codex's default, which calls leave out
			names = append(names, toolNames("", member[[]any](tool, "tools"))...)
		case kind == "namespace":
			names = append(names, toolNames(name+".", member[[]any](tool, "tools"))...)
		case name == "":
			names = append(names, kind)
		default:
			names = append(names, prefix+name)
		}
		if name == "exec" {
			for _, match := range scriptTool.FindAllStringSubmatch(member[string](tool, "description"), -1) {
				names = append(names, "tools."+match[1])
			}
		}
	}
	return names
}

// LastResults returns the text that follows the model's last message: tool
// results, hook context and any new prompt. If the model has not spoken, that is
// the text of all messages.
func (r Request) LastResults() string {
	var texts []string
	for _, item := range history(r.decode()) {
		if member[string](item, "role") == "assistant" || strings.HasSuffix(member[string](item, "type"), "_call") {
			texts = nil
		} else {
			texts = append(texts, prose(item)...)
		}
	}
	return strings.Join(texts, "\n")
}

// Unpaired returns the ids of calls that no result follows, and of results that
// no call precedes. A real provider rejects a request that has either.
func (r Request) Unpaired() []string {
	var open, orphans []string
	answered := func(id string) {
		if i := slices.Index(open, id); i >= 0 {
			open = slices.Delete(open, i, i+1)
		} else {
			orphans = append(orphans, id)
		}
	}
	for _, item := range history(r.decode()) {
		// Messages API
		for _, block := range member[[]any](item, "content") {
			switch member[string](block, "type") {
			case "tool_use":
				open = append(open, member[string](block, "id"))
			case "tool_result":
				answered(member[string](block, "tool_use_id"))
			}
		}
		// Chat Completions API
		for _, call := range member[[]any](item, "tool_calls") {
			open = append(open, member[string](call, "id"))
		}
		if member[string](item, "role") == "tool" {
			answered(member[string](item, "tool_call_id"))
		}
		// Responses API
		if id := member[string](item, "call_id"); strings.HasSuffix(member[string](item, "type"), "_output") {
			answered(id)
		} else if id != "" {
			open = append(open, id)
		}
	}
	return slices.Concat(open, orphans)
}

func (r Request) decode() object {
	var body object
	if json.Unmarshal(r.Body, &body) != nil {
		return nil // the server logs no such request
	}
	return body
}

// history returns the conversation, under the name that each API gives it.
func history(body object) []any {
	return slices.Concat(member[[]any](body, "messages"), member[[]any](body, "input"))
}

// prose returns what a message says, without its roles, types and ids.
func prose(value any) []string {
	var texts []string
	switch value := value.(type) {
	case string:
		texts = []string{value}
	case []any:
		for _, element := range value {
			texts = append(texts, prose(element)...)
		}
	case object:
		texts = slices.Concat(prose(value["text"]), prose(value["content"]), prose(value["output"]))
	}
	return texts
}
