package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/sashabaranov/go-openai"

	"github.com/skillstate/skillstate/runtime/loop"
)

// KeyVariables are where [KeyFromEnv] looks, in order.
func KeyVariables() []string { return []string{"SKILLSTATE_API_KEY", "OPENAI_API_KEY"} }

// KeyFromEnv returns the API key, or "".
func KeyFromEnv() (key string) {
	for _, name := range KeyVariables() {
		key = cmp.Or(key, strings.TrimSpace(os.Getenv(name)))
	}
	return key
}

// Endpoint is a chat-completions API.
type Endpoint struct {
	Model string
	// BaseURL ends before /chat/completions. The default is OpenAI's.
	BaseURL string
	Key     string
	// Timeout limits each request. The default is five minutes.
	Timeout time.Duration
	// Backoff is the wait before the second of five attempts, and then doubles.
	// The default is half a second.
	Backoff time.Duration
}

const attempts = 5

// OpenAI asks an endpoint, and tries again after 429, 5xx or a broken answer. An
// answer with no choices is an empty reply, which the loop refuses and asks for again.
func OpenAI(endpoint Endpoint) loop.Model {
	config := openai.DefaultConfig(endpoint.Key)
	config.BaseURL = strings.TrimSuffix(cmp.Or(endpoint.BaseURL, config.BaseURL), "/")
	client, timeout := openai.NewClientWithConfig(config), cmp.Or(endpoint.Timeout, defaultTimeout)

	ask := func(ctx context.Context, prompt string) (loop.Reply, error) {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		answer, err := client.CreateChatCompletion(ctx, openai.ChatCompletionRequest{
			Model: endpoint.Model, Messages: []openai.ChatCompletionMessage{{Role: openai.ChatMessageRoleUser, Content: prompt}},
		})
		if err != nil && ctx.Err() != nil {
			return loop.Reply{}, cutShort(ctx, timeout)
		}
		if notJSON := (*json.SyntaxError)(nil); errors.As(err, &notJSON) && statusOf(err) == 0 {
			return loop.Reply{}, fmt.Errorf("%w: %w", errNoCompletion, err)
		}
		reply := loop.Reply{PromptTokens: answer.Usage.PromptTokens, CompletionTokens: answer.Usage.CompletionTokens}
		if len(answer.Choices) > 0 {
			reply.Text = answer.Choices[0].Message.Content
		}
		return reply, err
	}
	return func(ctx context.Context, prompt string) (loop.Reply, error) {
		for attempt, wait := 1, cmp.Or(endpoint.Backoff, time.Second/2); ; attempt, wait = attempt+1, wait*2 {
			reply, err := ask(ctx, prompt)
			if err == nil || !mayPass(err) {
				return reply, err
			} else if attempt == attempts {
				return reply, fmt.Errorf("%d attempts failed: %w", attempts, err)
			}
			select {
			case <-ctx.Done():
				return loop.Reply{}, fmt.Errorf("%w, while waiting after: %w", ctx.Err(), err)
			case <-time.After(wait):
			}
		}
	}
}

var errNoCompletion = errors.New("the answer is not a chat completion; check the base URL")

// statusOf is the HTTP status behind an error, or 0.
func statusOf(err error) int {
	if refused := (*openai.APIError)(nil); errors.As(err, &refused) {
		return refused.HTTPStatusCode
	} else if failed := (*openai.RequestError)(nil); errors.As(err, &failed) {
		return failed.HTTPStatusCode
	}
	return 0
}

func mayPass(err error) bool {
	broken := slices.ContainsFunc([]error{errNoCompletion, io.ErrUnexpectedEOF, io.EOF, syscall.ECONNRESET}, func(cause error) bool {
		return errors.Is(err, cause)
	})
	return broken || statusOf(err) == http.StatusTooManyRequests || statusOf(err) >= 500
}
