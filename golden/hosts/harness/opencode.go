package harness

import (
	"fmt"
	"net/http"
	"strings"
)

// opencode drives both versions of OpenCode, through the Chat Completions API.
type opencode struct{}

func (opencode) env(s *Server) []string {
	config := object{
		"model": "scripted/model",
		"provider": object{"scripted": object{
			"npm":     "@ai-sdk/openai-compatible",
			"options": object{"baseURL": s.URL + "/v1", "apiKey": "dummy"},
			"models":  object{"model": object{"tool_call": true, "limit": object{"context": 200_000, "output": 8000}}},
		}},
	}
	return []string{
		"OPENCODE_CONFIG_CONTENT=" + encode(config),
		"OPENCODE_DISABLE_AUTOUPDATE=1",
		"OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
		"OPENCODE_DISABLE_LSP_DOWNLOAD=1",
		"OPENCODE_DISABLE_MODELS_FETCH=1",
		"npm_config_offline=true", // or 1.19 retries an npm install for 75 s before it loads a plugin
	}
}

// trust has nothing to do: OpenCode loads any project's plugins.
func (opencode) trust(Session) error { return nil }

func (opencode) converse(s *Server) error {
	for turn, prompt := range s.session.Prompts {
		s.turn.Store(int64(turn))
		args := []string{"run"}
		if s.session.Host == OpenCode2 {
			args = append(args, "--standalone") // or it leaves a service running
		}
		if turn > 0 || s.session.Continue {
			args = append(args, "--continue")
		}
		// As an argument, a prompt with spaces would reach the model in quotes.
		if err := s.run(prompt, append(args, s.session.Args...)...); err != nil {
			return err
		}
	}
	return nil
}

func (opencode) endpoint() string { return "/v1/chat/completions" }

func (opencode) classify(header http.Header, body object) Kind {
	var last any
	if messages := history(body); len(messages) > 0 {
		last = messages[len(messages)-1]
	}
	switch {
	// Nothing but its wording marks a compaction, which in 2.2 even has tools.
	case member[string](last, "role") == "user" && strings.Contains(strings.Join(prose(last), "\n"), "<template>"):
		return KindCompaction
	case len(member[[]any](body, "tools")) == 0:
		return KindSide
	case header.Get("X-Parent-Session-Id") != "":
		return KindSubagent
	default:
		return KindMain
	}
}

func (opencode) answer(id string, body object, reply Reply, tokens int) response {
	chunk := func(delta object, finish any) object {
		return object{
			"id": "chat_" + id, "object": "chat.completion.chunk", "created": 0, "model": body["model"],
			"choices": []object{{"index": 0, "delta": delta, "finish_reason": finish}},
		}
	}
	events, finish := []object{chunk(object{"role": "assistant", "content": reply.text}, nil)}, "stop"
	for i, call := range reply.calls {
		finish = "tool_calls"
		events = append(events, chunk(object{"tool_calls": []object{{
			"index": i, "id": fmt.Sprintf("call_%s_%d", id, i), "type": "function",
			"function": object{"name": call.tool, "arguments": encode(call.input)},
		}}}, nil))
	}
	end := chunk(object{}, finish)
	end["usage"] = object{"prompt_tokens": tokens, "completion_tokens": outputTokens, "total_tokens": tokens + outputTokens}
	stream := eventStream(append(events, end))
	stream.body += "data: [DONE]\n\n"
	return stream
}
