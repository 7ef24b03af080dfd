package golden

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestCopilotsHooksTakeBadInput(t *testing.T) {
	t.Parallel()
	p := newProject(t, notes)
	patch := string(must(json.Marshal(block(`{"goal":"from elsewhere"}`))))
	result := `"toolResult":{"textResultForLlm":` + patch + `}}`
	p.write("events.jsonl", `{"type":"assistant.message","agentId":"a","data":{"content":`+patch+"}}\n"+`{"hookType":"agentStop","timestamp":1}`)
	for event, inputs := range map[string][]string{
		"postToolUse": {
			"{", `{"toolName":"bash","toolArgs":null,` + result, `{"toolName":"bash","toolArgs":{"command":""},` + result,
			`{"toolName":"view","toolArgs":{"path":""},` + result, `{"toolName":"web_fetch","toolArgs":{"command":"./report"},` + result,
		},
		"userPromptTransformed": {`{"prompt":1,"sessionId":{}}`, `{"prompt":"go"}`},
		"sessionStart":          {`{"source":"resume","sessionId":"../none"}`},
		"agentStop":             {`{"sessionId":"s"}`, `{"sessionId":"s","transcriptPath":"events.jsonl","timestamp":1}`},
	} {
		for _, input := range inputs {
			cmd := p.command("node", ".github/hooks/skillstate/skillstate.cjs", event)
			cmd.Stdin = strings.NewReader(input)
			printed := strings.Split(string(p.run(cmd)), "\n")
			var got struct{ Decision, ModifiedTransformedPrompt string }
			if err := json.Unmarshal([]byte(printed[len(printed)-1]), &got); err != nil || got.Decision+got.ModifiedTransformedPrompt != "" {
				t.Errorf("%s answered %s with %s", event, input, printed)
			}
		}
	}
	same(t, p.state(), untouched)
}
