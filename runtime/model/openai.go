package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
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

func mayPass(err error) bool {
	status := 0
	if refused := (*openai.APIError)(nil); errors.As(err, &refused) {
		status = refused.HTTPStatusCode
	} else if failed := (*openai.RequestError)(nil); errors.As(err, &failed) {
		status = failed.HTTPStatusCode
	}
	return status == http.StatusTooManyRequests || status >= 500 || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF)
}
