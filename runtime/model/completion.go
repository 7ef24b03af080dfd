package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/skillstate/skillstate/internal/plain"
	"github.com/skillstate/skillstate/runtime/loop"
)

// completion is an answer. Members are `any` where servers differ in their type.
type completion struct {
	Error   any
	Choices []struct {
		Error        any
		FinishReason string `json:"finish_reason"`
		Message      struct {
			Content, Refusal any
			// Ollama, OpenRouter and vLLM have the first; llama.cpp and older vLLM the second.
			Reasoning        any
			ReasoningContent any `json:"reasoning_content"`
		}
	}
	Usage struct {
		PromptTokens     int `json:"prompt_tokens"`
		CompletionTokens int `json:"completion_tokens"`
		Details          struct {
			CachedTokens     int `json:"cached_tokens"`
			CacheWriteTokens int `json:"cache_write_tokens"`
		} `json:"prompt_tokens_details"`
		// LiteLLM passes Anthropic's name on.
		CacheCreationTokens int `json:"cache_creation_input_tokens"`
	}
}

var errNoCompletion = errors.New("is not a chat completion; check the base URL")

func readCompletion(from *url.URL, body []byte) (loop.Reply, error) {
	var answer completion
	err := json.Unmarshal(body, &answer)
	if messageOf(answer.Error) != "" {
		return loop.Reply{}, embeddedFailure(answer.Error)
	} else if err != nil || answer.Choices == nil {
		return loop.Reply{}, fmt.Errorf("the answer of %s %w. It begins: %s", shown(from), errNoCompletion, plain.Line(string(body), 100))
	}
	used := answer.Usage
	reply := loop.Reply{
		PromptTokens: used.PromptTokens, CompletionTokens: used.CompletionTokens,
		CachedTokens: used.Details.CachedTokens, CacheWriteTokens: cmp.Or(used.Details.CacheWriteTokens, used.CacheCreationTokens),
	}
	if used.PromptTokens+used.CompletionTokens > 0 {
		reply.Requests = 1
	}
	if len(answer.Choices) == 0 {
		return reply, nil
	}
	choice := answer.Choices[0]
	message := choice.Message
	switch refusal := cmp.Or(textOf(message.Refusal, "text"), textOf(partsOf(message.Content), "refusal")); {
	case messageOf(choice.Error) != "":
		return reply, embeddedFailure(choice.Error)
	case choice.FinishReason == "error" || choice.FinishReason == "abort":
		return reply, &failure{status: http.StatusBadGateway, lead: "the server broke off its reply", message: "finish_reason is " + choice.FinishReason}
	case choice.FinishReason == "content_filter":
		return reply, errors.New("the server's content filter stopped the reply")
	case refusal != "":
		return reply, fmt.Errorf("it declined to answer: %s", plain.Line(refusal, maxMessageChars))
	}
	reply.Text, reply.Truncated = textOf(message.Content, "text"), choice.FinishReason == "length"
	reply.Reasoning = cmp.Or(textOf(message.Reasoning, "text"), textOf(message.ReasoningContent, "text"), textOf(partsOf(message.Content), "thinking"))
	return reply, nil
}

func partsOf(content any) []any {
	parts, _ := content.([]any)
	return parts
}

// textOf returns a string as it is, and of a list joins the parts of one kind.
func textOf(content any, kind string) string {
	if text, ok := content.(string); ok {
		return text
	}
	var text strings.Builder
	for _, item := range partsOf(content) {
		if part, _ := item.(map[string]any); part["type"] == kind || part["type"] == "output_"+kind || part["type"] == nil {
			text.WriteString(textOf(part[kind], "text"))
		}
	}
	return text.String()
}
