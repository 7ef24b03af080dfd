package model_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/skillstate/skillstate/runtime/model"
)

func TestAPromptThatTheServerCutIsAnError(t *testing.T) {
	whole := func(tokens int) int { return tokens }
	for name, c := range map[string]struct {
		tokens, requests int
		count            func(tokens int) int
		isCut            bool
	}{
		"cut to the context":       {5000, 2, func(tokens int) int { return min(tokens, 4096) }, true},
		"cut to half of it":        {4100, 2, func(int) int { return 2050 }, true},
		"cut to a context of 3000": {9000, 2, func(int) int { return 3000 }, true},
		"whole":                    {5000, 1, whole, false},
		"whole, at a likely size":  {4096, 2, whole, false},
	} {
		server := serve(t, func(_ http.ResponseWriter, r request, _ int) string {
			count := c.count(strings.Count(r.body, "~") + strings.Count(r.body, "more"))
			return fmt.Sprintf(`200 {"choices":[{"message":{"content":"a"}}],"usage":{"prompt_tokens":%d}}`, count)
		})
		reply, err := server.model("/v1", model.Endpoint{})(t.Context(), strings.Repeat("~~ ", c.tokens/2))
		if isCut := err != nil && strings.Contains(err.Error(), "OLLAMA_CONTEXT_LENGTH"); isCut != c.isCut || (err != nil) != isCut ||
			len(server.requests()) != c.requests || reply.Requests != c.requests {
			t.Errorf("%s: %v after %d requests, with %+v", name, err, len(server.requests()), reply)
		}
	}
}

func TestOpenAIsKeyIsForOpenAI(t *testing.T) {
	t.Setenv("SKILLSTATE_API_KEY", "")
	t.Setenv("OPENAI_API_KEY", "key")
	t.Setenv("OPENAI_BASE_URL", "")
	for want, addresses := range map[string][]string{
		"key": {"", "https://API.openai.com/v1", "https://eu.api.openai.com"},
		"":    {"http://api.openai.com/v1", "https://api.openai.com.example/v1", "https://api.openai.com@example.com", "https://example.com/.api.openai.com", "nothing"},
	} {
		for _, address := range addresses {
			if got := model.KeyFor(address); got != want {
				t.Errorf("%q gets %q", address, got)
			}
		}
	}
}
