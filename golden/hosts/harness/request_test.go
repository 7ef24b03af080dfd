package harness

import (
	"slices"
	"testing"
)

func TestRequestReadsEachAPI(t *testing.T) {
	apis := map[string]modelAPI{"messages": messagesAPI{}, "responses": responsesAPI{}, "chat": chatCompletionsAPI{}}
	for name, body := range map[string]string{
		"messages": `{"tools":[{"name":"sh"},{"name":"later","defer_loading":true}],"messages":[
			{"role":"user","content":"go"},
			{"role":"assistant","content":[{"type":"tool_use","id":"a"},{"type":"tool_use","id":"open"}]},
			{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":[{"type":"text","text":"out"}]},
				{"type":"tool_result","tool_use_id":"orphan"}]},
			{"role":"system","content":"hook"}]}`,
		"responses": `{"input":[
			{"tools":[{"type":"namespace","name":"functions","tools":[{"name":"sh"}]}]},
			{"role":"user","content":"go"},
			{"type":"custom_tool_call","call_id":"a"},{"type":"function_call","call_id":"open"},
			{"type":"custom_tool_call_output","call_id":"a","output":"out"},{"type":"function_call_output","call_id":"orphan"},
			{"role":"developer","content":[{"type":"input_text","text":"hook"}]}]}`,
		"chat": `{"tools":[{"type":"function","function":{"name":"sh"}}],"messages":[
			{"role":"user","content":"go"},
			{"role":"assistant","tool_calls":[{"id":"a"},{"id":"open"}]},
			{"role":"tool","tool_call_id":"a","content":"out"},{"role":"tool","tool_call_id":"orphan"},
			{"role":"user","content":"hook"}]}`,
	} {
		t.Run(name, func(t *testing.T) {
			request := Request{Body: []byte(body), api: apis[name]}
			if got := request.Tools(); !slices.Equal(got, []string{"sh"}) {
				t.Errorf("Tools = %q", got)
			}
			if got := request.LastResults(); got != "out\nhook" {
				t.Errorf("LastResults = %q", got)
			}
			if got := request.Unpaired(); !slices.Equal(got, []string{"open", "orphan"}) {
				t.Errorf("Unpaired = %q", got)
			}
		})
	}
}

func TestTextDecodesValuesInOrder(t *testing.T) {
	request := Request{Body: []byte(`{"z" : "say \"\u003c\"", "a": [1e999, {"key": ":"}, "last"]}`)}
	if got, want := request.Text(), "say \"<\"\n:\nlast"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
