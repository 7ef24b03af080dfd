package harness

import (
	"cmp"
	"fmt"
)

// chatCompletionsAPI is in no host's file because it is no one host's: most that
// take a custom provider speak it.
type chatCompletionsAPI struct{}

func (chatCompletionsAPI) route(path string) route {
	if path == "/v1/chat/completions" {
		return routeModel
	}
	return routeUnknown
}

func (chatCompletionsAPI) toolNames(body object) []string {
	var names []string
	for _, tool := range member[[]any](body, "tools") {
		names = append(names, cmp.Or(member[string](tool, "function", "name"), member[string](tool, "type")))
	}
	return names
}

func (chatCompletionsAPI) history(body object) []message {
	var history []message
	for _, item := range member[[]any](body, "messages") {
		role := member[string](item, "role")
		m := message{fromModel: role == "assistant", texts: prose(item)}
		for _, call := range member[[]any](item, "tool_calls") {
			m.callIDs = append(m.callIDs, member[string](call, "id"))
		}
		if role == "tool" {
			m.resultIDs = []string{member[string](item, "tool_call_id")}
		}
		history = append(history, m)
	}
	return history
}

func (chatCompletionsAPI) cacheBlocks(body object) []string {
	return promptBlocks(member[[]any](body, "tools"), nil, member[[]any](body, "messages"))
}

func (chatCompletionsAPI) reportsCacheWrites() bool { return false }

func (chatCompletionsAPI) answer(id string, body object, reply Reply, usage Usage) response {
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
	end["usage"] = object{
		"prompt_tokens": usage.Context(), "prompt_tokens_details": object{"cached_tokens": usage.CacheRead},
		"completion_tokens": usage.Output, "total_tokens": usage.Context() + usage.Output,
	}
	stream := eventStream(append(events, end))
	stream.body += "data: [DONE]\n\n"
	return stream
}
