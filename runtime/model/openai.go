package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/skillstate/skillstate/runtime/loop"
)

// Endpoint is a chat-completions API.
type Endpoint struct {
	Model string
	// BaseURL may lack /v1, end in /chat/completions, or have a query. The default is OpenAI's.
	BaseURL string
	Key     string
	// Timeout limits each request. The default is five minutes.
	Timeout time.Duration
	// Backoff is the wait before the second of five attempts, and then doubles.
	// The default is half a second. A server's Retry-After may lengthen it.
	Backoff time.Duration
	// ReplySchema is a JSON Schema that the server is asked to hold each reply to, as
	// response_format. Its keys keep their order, which a grammar follows.
	ReplySchema string
	// MaxTokens limits each reply. Zero leaves that to the server.
	MaxTokens int
	// Temperature is left to the server if it is nil.
	Temperature *float64
}

// Check finds a base URL that no request could go to, without sending one.
func (e Endpoint) Check() error {
	_, err := parseAddress(e.BaseURL, e.Model)
	return err
}

// ErrSchemaRefused wraps the answer of a server that does not take [Endpoint.ReplySchema].
var ErrSchemaRefused = errors.New("the server refused the reply schema")

const (
	attempts    = 5
	longestWait = 2 * time.Minute
)

// OpenAI asks an endpoint, and tries again after 408, 429, 5xx or a broken answer. An
// answer with no choices is an empty reply, which the loop refuses and asks for again.
func OpenAI(endpoint Endpoint) loop.Model { return OpenAIChat(endpoint).Model() }

// A Chat answers a conversation, in which the user and the model take turns. The first and the last are the user's.
type Chat func(ctx context.Context, turns []string) (loop.Reply, error)

// Model sends each prompt as a conversation of its own.
func (chat Chat) Model() loop.Model {
	return func(ctx context.Context, prompt string) (loop.Reply, error) { return chat(ctx, []string{prompt}) }
}

// OpenAIChat is [OpenAI] for a whole conversation, which is what a state is measured against.
func OpenAIChat(endpoint Endpoint) Chat {
	c := &client{Endpoint: endpoint}
	var badURL error
	c.address, badURL = parseAddress(endpoint.BaseURL, endpoint.Model)
	return func(ctx context.Context, turns []string) (loop.Reply, error) {
		if badURL != nil {
			return loop.Reply{}, badURL
		}
		var earlier loop.Reply
		for attempt, backoff := 1, cmp.Or(endpoint.Backoff, time.Second/2); ; attempt, backoff = attempt+1, backoff*2 {
			reply, err := c.ask(ctx, turns)
			addSpent(&reply, earlier)
			if earlier = reply; err == nil || !mayPass(err) {
				return reply, err
			} else if attempt == attempts {
				return reply, fmt.Errorf("%d attempts failed: %w", attempts, err)
			}
			asked := failureIn(err).retryAfter
			if asked > longestWait {
				return reply, fmt.Errorf("%w; it asks for a wait of %v, so try again then", err, asked.Round(time.Second))
			}
			select {
			case <-ctx.Done():
				return reply, fmt.Errorf("%w, while waiting after: %w", ctx.Err(), err)
			case <-time.After(max(backoff, asked)):
			}
		}
	}
}

// addSpent counts what another request for the same reply has cost.
func addSpent(reply *loop.Reply, other loop.Reply) {
	reply.Requests += other.Requests
	reply.PromptTokens += other.PromptTokens
	reply.CompletionTokens += other.CompletionTokens
	reply.CachedTokens += other.CachedTokens
	reply.CacheWriteTokens += other.CacheWriteTokens
}

// client remembers what its server has turned out to need.
type client struct {
	Endpoint
	address                        address
	needsV1, needsCompletionTokens atomic.Bool
}

// ask is one attempt. It takes more than one request only to learn what the server needs.
func (c *client) ask(ctx context.Context, turns []string) (loop.Reply, error) {
	reply, err := c.send(ctx, turns, c.ReplySchema, c.MaxTokens)
	if err == nil {
		err = c.checkWindow(ctx, turns, &reply)
	}
	if err == nil || c.ReplySchema == "" {
		return reply, err
	}
	f := failureIn(err)
	isInvalid := f.status == http.StatusBadRequest || f.status == http.StatusUnprocessableEntity
	// A server that cannot make the schema into a grammar may take that for its own fault.
	isFault := f.status == http.StatusInternalServerError || f.status == http.StatusNotImplemented
	isRefused := (isInvalid || isFault) && namesSchema.MatchString(f.message)
	if isInvalid && !isRefused { // The message does not say, but a short request without the schema does.
		probe, without := c.send(ctx, turns, "", probeTokens)
		addSpent(&reply, probe)
		isRefused = without == nil
	}
	if isRefused {
		return reply, fmt.Errorf("%w: %w", ErrSchemaRefused, err)
	}
	return reply, err
}

const probeTokens = 16

var namesSchema = regexp.MustCompile(`(?i)schema|response.format|grammar|structured.output|guided|required for format`)

// send finds the name of the token limit: OpenAI's reasoning models refuse max_tokens, and Ollama knows no other.
func (c *client) send(ctx context.Context, turns []string, schema string, maxTokens int) (loop.Reply, error) {
	body, err := c.request(turns, schema, maxTokens)
	if err != nil {
		return loop.Reply{}, err
	}
	reply, err := c.findAndPost(ctx, body)
	if f := failureIn(err); f.status == http.StatusBadRequest && maxTokens > 0 &&
		strings.Contains(f.message, "max_completion_tokens") && !c.needsCompletionTokens.Swap(true) {
		return c.send(ctx, turns, schema, maxTokens)
	}
	return reply, err
}

// findAndPost tries the URL as it was given before it adds /v1, which some servers do not have.
func (c *client) findAndPost(ctx context.Context, body []byte) (loop.Reply, error) {
	if c.needsV1.Load() {
		return c.post(ctx, c.address.withV1, body)
	}
	reply, err := c.post(ctx, c.address.given, body)
	if c.address.withV1 == nil || !isWrongPlace(err) {
		return reply, err
	}
	reply, withV1 := c.post(ctx, c.address.withV1, body)
	if isWrongPlace(withV1) { // Either may hold the cause, such as a model that is not known.
		return reply, fmt.Errorf("%w. And %w", err, withV1)
	}
	c.needsV1.Store(withV1 == nil)
	return reply, withV1
}

func (c *client) request(turns []string, schema string, maxTokens int) ([]byte, error) {
	type object = map[string]any
	messages := make([]object, len(turns))
	for i, turn := range turns {
		messages[i] = object{"role": []string{"user", "assistant"}[i%2], "content": turn}
	}
	request := object{"model": c.Model, "messages": messages}
	if maxTokens > 0 && c.needsCompletionTokens.Load() {
		request["max_completion_tokens"] = maxTokens
	} else if maxTokens > 0 {
		request["max_tokens"] = maxTokens
	}
	if c.Temperature != nil {
		request["temperature"] = *c.Temperature
	}
	if schema != "" { // Not strict, which would make every member of a patch required.
		request["response_format"] = object{"type": "json_schema", "json_schema": object{"name": "reply", "schema": json.RawMessage(schema)}}
	}
	body, err := json.Marshal(request)
	if err != nil {
		return nil, fmt.Errorf("the reply schema or the temperature is not JSON: %w", err)
	}
	return body, nil
}
