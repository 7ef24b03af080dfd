package harness

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"time"
)

// claude drives Claude Code, which speaks the Messages API.
type claude struct{}

func (claude) env(s *Server) []string {
	return []string{
		"ANTHROPIC_BASE_URL=" + s.URL,
		"ANTHROPIC_API_KEY=dummy",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"CLAUDE_CODE_GATEWAY_HINT_HEADERS=1", // for classify
		"DISABLE_AUTOUPDATER=1",
	}
}

func (claude) trust(s Session) error {
	path := filepath.Join(cmp.Or(s.getenv("CLAUDE_CONFIG_DIR"), s.Home), ".claude.json")
	config := object{}
	raw, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(raw, &config)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: %w", path, err)
	}
	entry := config
	for _, key := range []string{"projects", s.Dir} {
		if member[object](entry, key) == nil {
			entry[key] = object{}
		}
		entry = member[object](entry, key)
	}
	entry["hasTrustDialogAccepted"] = true
	return os.WriteFile(path, []byte(encode(config)), 0o600)
}

// args are those that headless and interactive runs share. Only the shell is
// allowed, so that a test sees whether a project grants its own tools.
func (claude) args(s Session) []string {
	args := []string{"--permission-mode=manual", "--allowedTools=Bash"}
	if s.Continue {
		args = append(args, "--continue")
	}
	return append(args, s.Args...)
}

func (c claude) converse(s *Server) error {
	args := append([]string{"-p", "--verbose", "--input-format=stream-json", "--output-format=stream-json"}, c.args(s.session)...)
	return s.talk(args, func(send func(object) error, events <-chan object) error {
		for turn, prompt := range s.session.Prompts {
			s.turn.Store(int64(turn))
			if err := send(object{"type": "user", "message": object{"role": "user", "content": prompt}}); err != nil {
				return err
			}
			if !awaitQuiet(events, s.session.Settle) {
				return fmt.Errorf("the host ended during prompt %q", prompt)
			}
		}
		return nil
	})
}

// awaitQuiet waits for a result that no new turn follows, and reports whether the host still runs.
func awaitQuiet(events <-chan object, settle time.Duration) bool {
	var quiet <-chan time.Time
	for {
		select {
		case <-quiet:
			return true
		case event, open := <-events:
			switch {
			case !open:
				return false
			case event["subtype"] == "init":
				quiet = nil
			case event["type"] == "result" || quiet != nil:
				quiet = time.After(settle)
			}
		}
	}
}

func (claude) endpoint() string { return "/v1/messages" }

func (claude) classify(header http.Header, _ object) Kind {
	switch kind := Kind(header.Get("X-Claude-Code-Request-Class")); kind {
	case KindMain, KindSubagent, KindCompaction:
		return kind
	default:
		return KindSide
	}
}

func (claude) answer(id string, body object, reply Reply, tokens int) response {
	content, stop := []object{}, "end_turn"
	var blocks []object
	add := func(whole, empty, delta object) {
		index, start := len(content), maps.Clone(whole)
		maps.Copy(start, empty)
		content = append(content, whole)
		blocks = append(blocks,
			object{"type": "content_block_start", "index": index, "content_block": start},
			object{"type": "content_block_delta", "index": index, "delta": delta},
			object{"type": "content_block_stop", "index": index})
	}
	if reply.text != "" {
		add(object{"type": "text", "text": reply.text}, object{"text": ""}, object{"type": "text_delta", "text": reply.text})
	}
	for i, call := range reply.calls {
		stop = "tool_use"
		add(object{"type": "tool_use", "id": fmt.Sprintf("toolu_%s_%d", id, i), "name": call.tool, "input": call.input},
			object{"input": object{}},
			object{"type": "input_json_delta", "partial_json": encode(call.input)})
	}
	message := func(content []object, stop any) object {
		return object{
			"id": "msg_" + id, "type": "message", "role": "assistant", "model": body["model"],
			"content": content, "stop_reason": stop, "stop_sequence": nil,
			"usage": object{"input_tokens": tokens, "output_tokens": outputTokens},
		}
	}
	if !member[bool](body, "stream") {
		return document(message(content, stop))
	}
	events := append([]object{{"type": "message_start", "message": message([]object{}, nil)}}, blocks...)
	return eventStream(append(events,
		object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": object{"output_tokens": outputTokens}},
		object{"type": "message_stop"}))
}
