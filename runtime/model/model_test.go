package model_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/skillstate/skillstate/runtime/loop"
	"github.com/skillstate/skillstate/runtime/model"
	"github.com/skillstate/skillstate/specs"
)

func ExampleCommand() {
	reply, _ := model.Command("tr a-z A-Z", 0)(context.Background(), "a prompt")
	fmt.Println(reply.Text)
	// Output: A PROMPT
}

func says(text, finish string) string {
	return fmt.Sprintf(`200 {"choices":[{"message":{"content":%q},"finish_reason":%q}],"usage":{"prompt_tokens":100,"completion_tokens":7}}`, text, finish)
}

func run(t *testing.T, answers ...string) (loop.Result, int, error) {
	requests := make(chan struct{}, 100)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer := answers[min(len(requests), len(answers)-1)]
		requests <- struct{}{}
		if body, _ := io.ReadAll(r.Body); r.URL.Path != "/v1/chat/completions" || r.Header.Get("Authorization") != "Bearer key" || !strings.Contains(string(body), `"model":"m"`) {
			t.Errorf("%s %s", r.URL, body)
		}
		if answer == "hang" {
			<-r.Context().Done()
			return
		}
		var status int
		_, _ = fmt.Sscan(answer, &status)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, answer[4:])
	}))
	defer server.Close()
	spec, _ := specs.Load(specs.Default)
	result, err := loop.Run(t.Context(), loop.Config{
		Spec: spec, MaxSteps: 2, MaxRetries: 2,
		Model:    model.OpenAI(model.Endpoint{Model: "m", BaseURL: server.URL + "/v1/", Key: "key", Backoff: time.Millisecond, Timeout: 2 * time.Second}),
		Executor: func(context.Context, string, json.RawMessage) (loop.Outcome, error) { return loop.Outcome{}, nil },
	})
	return result, len(requests), err
}

var good = says("```json\n"+`{"state_patch":{"goal":"kept"},"action":"a"}`+"\n```", "stop")

func TestAFlakyEndpoint(t *testing.T) {
	result, requests, err := run(t,
		`429 {"error":{"message":"slow down"}}`, "500 <html>", `200 {"choices":[]}`, `200 {"choices":[{"mess`,
		says("```json\n{\"state_patch\":{\"go", "length"), good)
	if step := result.Steps[0]; err != nil || requests != 7 || !step.Success || step.Retries != 2 || step.PromptTokens != 200 || step.CompletionTokens != 14 {
		t.Errorf("%v, %d requests, %+v", err, requests, step)
	}
}

func TestAFailingEndpointLosesNoEarlierStep(t *testing.T) {
	for answer, want := range map[string]struct {
		requests int
		cause    string
	}{"200 <html>": {6, "not a chat completion"}, "503 busy": {6, "5 attempts failed"}, `401 {"error":{"message":"wrong key"}}`: {2, "wrong key"}, "hang": {2, "timed out"}} {
		result, requests, err := run(t, good, answer)
		if err == nil || !strings.Contains(err.Error(), want.cause) || requests != want.requests ||
			len(result.Steps) != 1 || result.Stop != loop.Failed || !strings.Contains(string(result.State), "kept") {
			t.Errorf("%s: %v, %d requests, %+v", answer, err, requests, result)
		}
	}
}
