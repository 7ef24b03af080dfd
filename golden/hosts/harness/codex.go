package harness

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// codex drives Codex, which speaks the Responses API.
type codex struct{}

func codexHome(s Session) string {
	return cmp.Or(s.getenv("CODEX_HOME"), filepath.Join(s.Home, ".codex"))
}

func (codex) env(s *Server) []string {
	return []string{"CODEX_HOME=" + codexHome(s.session), "SCRIPTED_API_KEY=dummy"}
}

func (codex) trust(s Session) error {
	path := filepath.Join(codexHome(s), "config.toml")
	config, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	table := "[projects." + encode(s.Dir) + "]"
	if strings.Contains(string(config), table) {
		return nil // a second one would stop Codex
	}
	return os.WriteFile(path, fmt.Appendf(config, "\n%s\ntrust_level = \"trusted\"\n", table), 0o600)
}

// settings go on the command line, which leaves config.toml to the test.
func (codex) settings(s *Server) []string {
	args := []string{
		"-c", `model_provider="scripted"`,
		"-c", `model_providers.scripted={name="scripted",base_url="` + s.URL + `/v1",env_key="SCRIPTED_API_KEY",` +
			`wire_api="responses",request_max_retries=0,stream_max_retries=0}`,
		"-c", "analytics.enabled=false",
		"-c", "feedback.enabled=false",
		"-c", "check_for_update_on_startup=false",
	}
	if s.session.Host == CodexDirect {
		args = append(args, "-c", `model="gpt-5.5"`)
	}
	return args
}

func (c codex) converse(s *Server) error {
	for turn, prompt := range s.session.Prompts {
		s.turn.Store(int64(turn))
		args := slices.Concat([]string{"exec", "--skip-git-repo-check"}, c.settings(s), s.session.Args)
		if s.session.BypassHookTrust {
			args = append(args, "--dangerously-bypass-hook-trust")
		}
		if turn > 0 || s.session.Continue {
			args = append(args, "resume", "--last")
		}
		if err := s.run(prompt, append(args, "-")...); err != nil {
			return err
		}
	}
	return nil
}

func (codex) endpoint() string { return "/v1/responses" }

func (codex) classify(header http.Header, body object) Kind {
	const key = "x-codex-turn-metadata"
	var turn struct {
		Kind   string `json:"request_kind"`
		Source string `json:"thread_source"`
	}
	err := json.Unmarshal([]byte(cmp.Or(member[string](body, "client_metadata", key), header.Get(key))), &turn)
	switch {
	case err != nil:
		return KindSide
	case turn.Source == "subagent" && turn.Kind == "turn":
		return KindSubagent
	case turn.Kind == "compaction":
		return KindCompaction
	case turn.Kind == "turn" && cmp.Or(turn.Source, "user") == "user":
		return KindMain
	default:
		return KindSide
	}
}

func (codex) answer(id string, _ object, reply Reply, tokens int) response {
	events := []object{{"type": "response.created", "response": object{"id": "resp_" + id}}}
	add := func(item object) { events = append(events, object{"type": "response.output_item.done", "item": item}) }
	if reply.text != "" {
		add(object{"type": "message", "id": "msg_" + id, "role": "assistant", "content": []object{{"type": "output_text", "text": reply.text}}})
	}
	for i, call := range reply.calls {
		item := object{"call_id": fmt.Sprintf("call_%s_%d", id, i), "name": call.tool}
		if namespace, name, ok := strings.Cut(call.tool, "."); ok {
			item["namespace"], item["name"] = namespace, name
		}
		if source, freeform := call.input.(string); freeform {
			item["type"], item["input"] = "custom_tool_call", source
		} else {
			item["type"], item["arguments"] = "function_call", encode(call.input)
		}
		add(item)
	}
	usage := object{"input_tokens": tokens, "output_tokens": outputTokens, "total_tokens": tokens + outputTokens}
	return eventStream(append(events, object{"type": "response.completed", "response": object{"id": "resp_" + id, "usage": usage}}))
}
