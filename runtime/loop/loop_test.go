package loop_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/skillstate/skillstate/runtime/loop"
	"github.com/skillstate/skillstate/runtime/state"
	"github.com/skillstate/skillstate/specs"
)

func block(patch, action string) string {
	return "```json\n" + `{"state_patch":` + patch + `,"action":"` + action + `"}` + "\n```"
}

func failing(_ context.Context, action string, _ json.RawMessage) (loop.Outcome, error) {
	return loop.Outcome{Output: "no " + action, ExitStatus: 2}, nil
}

// scripted gives the replies in turn, and then the last again.
func scripted(prompts *[]string, replies ...string) loop.Config {
	spec, _ := specs.Load(specs.Default)
	return loop.Config{Spec: spec, Executor: failing, MaxSteps: 5, MaxRetries: 1, Model: func(_ context.Context, prompt string) (loop.Reply, error) {
		*prompts = append(*prompts, prompt)
		return loop.Reply{Text: replies[min(len(*prompts), len(replies))-1]}, nil
	}}
}

func ExampleRun() {
	spec, _ := specs.Parse("count", []byte(`{"name": "count", "instructions": "Count to 3.", "schema": {"n": {"type": "integer", "default": 0}}}`))
	result, _ := loop.Run(context.Background(), loop.Config{
		Spec: spec, MaxSteps: 10,
		Model: func(_ context.Context, prompt string) (loop.Reply, error) {
			if strings.Contains(prompt, `{"n":3}`) {
				return loop.Reply{Text: `{"state_patch": {}, "action": "done"}`}, nil
			}
			return loop.Reply{Text: `{"state_patch": {"n": {"$increment": 1}}, "action": "tick"}`}, nil
		},
		Executor: func(context.Context, string, json.RawMessage) (loop.Outcome, error) {
			return loop.Outcome{Output: "tock"}, nil
		},
	})
	fmt.Println(result.Stop, len(result.Steps), string(result.State))
	// Output: done 4 {"n":3}
}

func TestOnlyTheStateAndTheLatestObservationCarryOver(t *testing.T) {
	var prompts []string
	config := scripted(&prompts, "SECRET THOUGHT\n"+block(`{"goal":"g"}`, "first"), block(`{"goal":1}`, "never"), block(`{}`, "second"), block(`{}`, "Done"))
	config.Task = "THE TASK"
	result, err := loop.Run(t.Context(), config)
	if err != nil || result.Stop != loop.Done || len(result.Steps) != 3 || result.Steps[0].Reasoning != "SECRET THOUGHT" ||
		result.Steps[1].Retries != 1 || result.Steps[1].RetryPromptChars != len(prompts[2]) {
		t.Fatalf("%v %+v", err, result)
	}
	for i, want := range []string{
		"Task: THE TASK\n\nState fields:\n- goal (string)", "\"notes\":\"\"}\n```\nLatest Observation: no first\n\n",
		prompts[1] + "\n\nYour last reply was refused, and nothing changed:\ngoal: must be", `{"goal":"g"`,
	} {
		if !strings.Contains(prompts[i], want) || strings.Contains(prompts[i], "SECRET") || strings.Contains(prompts[3], "no first") {
			t.Errorf("prompt %d:\n%s", i, prompts[i])
		}
	}
}

func TestAPromptHasWhatNeverChangesAndThenTheOrderOfEvents(t *testing.T) {
	fixed, _, _ := strings.Cut(loop.FormatPrompt("P", []byte("{}"), ""), "Skill Execution State")
	if !strings.Contains(fixed, `{"action":"...","state_patch":{...}}`) {
		t.Errorf("the reply's shape is not in\n%s", fixed)
	}
	for _, c := range []struct{ observation, before, after string }{
		{"Begin.", "", "Begin."},
		{"executed:ls (exit status 0)\na\nexecuted:b (exit status 1)\n", "Already executed:ls (exit status 0)\n\n", "a\nexecuted:b (exit status 1)\n"},
		{"executed:cat <<E\n(x)\nE (exit status -1)\n", "Already executed:cat <<E\n(x)\nE (exit status -1)\n\n", "(no output)"},
		{"executed:make (no exit status)\nIt was cut short", "Already executed:make (no exit status)\n\n", "It was cut short"},
		{"It says executed:x (exit status 0)\ny", "", "It says executed:x (exit status 0)\ny"},
	} {
		want := fixed + c.before + "Skill Execution State:\n\n```json\n{}\n```\nLatest Observation: " + c.after + "\n\nFirst your reasoning"
		if got := loop.FormatPrompt("P", []byte("{}"), c.observation); !strings.HasPrefix(got, want) {
			t.Errorf("%q gives\n%s", c.observation, got)
		}
	}
}

func TestDoneMayGiveAnAnswer(t *testing.T) {
	for reply, want := range map[string]string{
		block(`{}`, "Done: 3 files: a, b, c"):                 "3 files: a, b, c",
		`{"state_patch":{},"action":"done","done":"3 files"}`: "3 files",
		`{"state_patch":{},"action":"done","done":true}`:      "",
	} {
		result, err := loop.Run(t.Context(), scripted(new([]string), reply))
		if err != nil || result.Stop != loop.Done || result.Answer != want || !strings.HasSuffix(result.Steps[0].Action, want) {
			t.Errorf("%s: %v, %+v", reply, err, result)
		}
	}
	if result, _ := loop.Run(t.Context(), scripted(new([]string), `{"state_patch":{},"action":"echo done: x","done":"y"}`)); result.Stop != loop.MaxSteps {
		t.Errorf("%+v", result)
	}
}

func TestStops(t *testing.T) {
	for _, c := range []struct {
		second         string
		maxChars       int
		stop           loop.Stop
		steps, prompts int
	}{
		{block(`{}`, "a"), 0, loop.MaxSteps, 5, 5},
		{block(`{}`, "a"), 3500, loop.MaxChars, 2, 2},
		{"", 0, loop.Invalidated, 2, 3},
		{"Just prose.", 0, loop.Invalidated, 2, 3},
		{"```json\n{\"state_patch\":{\"goal\":", 0, loop.Invalidated, 2, 3},
	} {
		var prompts []string
		config := scripted(&prompts, block(`{"goal":"kept"}`, "a"), c.second)
		config.MaxChars = c.maxChars
		result, err := loop.Run(t.Context(), config)
		if err != nil || result.Stop != c.stop || len(result.Steps) != c.steps || len(prompts) != c.prompts || !strings.Contains(string(result.State), "kept") {
			t.Errorf("%+v: %v, %s after %d steps", c, err, result.Stop, len(result.Steps))
		}
	}
}

func TestExtract(t *testing.T) {
	draft := block(`{}`, "draft")
	for reply, want := range map[string]any{
		draft + "\nBetter:\n" + block(`{}`, "last"):  "last",
		draft + "\n```json\n{\"other\":1}\n```":      "draft",
		block("{\"a\":\"```json {\"}", "ticks"):      "ticks",
		strings.TrimSuffix(draft, "```"):             "draft",
		strings.ReplaceAll(draft, "\n", "\r\n"):      "draft",
		"prose {}":                                   loop.ErrNoBlock,
		draft + "\n```json\n{\"state_":               loop.ErrMalformed,
		block(`[]`, "a"):                             loop.ErrMissingPatch,
		"```json\n{\"state_patch\":{},\"action\":1}": loop.ErrMissingAction,
	} {
		decision, err := loop.Extract(reply)
		if failure, ok := want.(error); (ok && !errors.Is(err, failure)) || (!ok && decision.Action != want) {
			t.Errorf("%q: %+v, %v", reply, decision, err)
		}
	}
}

func TestExtractTellsTheAnswerFromTheThinking(t *testing.T) {
	const answer = `{"state_patch":{},"action":"answer"}`
	draft, bareDraft := block(`{}`, "draft"), `{"state_patch":{},"action":"draft"}`
	for reply, want := range map[string]error{
		"<think>\n" + draft + "\n</think>\n" + answer:                                     nil,
		draft + "</think>" + answer:                                                       nil,
		"<thinking>" + bareDraft + "</thinking>So: " + answer:                             nil,
		"[THINK]" + draft + "[/THINK]" + answer:                                           nil,
		"<think>```json\n{\"state_patch\": ...</think>" + answer:                          nil,
		`<think>Like {"state_patch": "so</think>` + "\n" + answer:                         nil,
		`<think>{"state_patch": </think>` + answer:                                        nil,
		"<|channel|>analysis<|message|>" + draft + "<|channel|>final<|message|>" + answer: nil,
		`{"state_patch":{"notes":"</think> <think>"},"action":"answer"}`:                  nil,
		"<think>a</think>" + block(`{"notes":"</think>"}`, "answer"):                      nil,
		"The file has a <think> tag.\n" + block(`{}`, "answer") + "\nAnd `</think>`.":     nil,
		"Prose.\n" + answer + "\nMore prose.":                                             nil,
		"The state is\n{\"goal\": ...}\nso I reply: " + answer:                            nil,
		draft + "\nNo, rather:\n" + answer:                                                nil,
		block(`{}`, "answer") + "\nSo I send " + answer:                                   nil,
		"<reasoning>" + draft + "</reasoning>" + answer:                                   nil,
		draft + "\nOr " + answer + "? Yes:\n" + answer:                                    nil,
		draft + "\nNo, that is too much. Final answer: " + answer:                         loop.ErrTwoAnswers,
		draft + "\nRather `" + answer + "`, I think.":                                     loop.ErrTwoAnswers,
		"<think>" + draft:                                      loop.ErrOnlyThinking,
		"<think>" + draft + "</think>\n":                       loop.ErrOnlyThinking,
		"<think>a</think>\n<think>\n" + bareDraft:              loop.ErrOnlyThinking,
		"<think>" + draft + "</think>I am not sure.":           loop.ErrNoBlock,
		"I must not send " + bareDraft + " yet.":               loop.ErrNoBlock,
		draft + "</think>{\"state_patch\":{":                   loop.ErrMalformed,
		draft + "\nRather:\n{'state_patch': {}}":               loop.ErrMalformed,
		"Prose.\n{\"state_patch\":{\"a\":x,\"b\":" + bareDraft: loop.ErrMalformed,
		`{"other":1}`: loop.ErrMissingPatch,
	} {
		if decision, err := loop.Extract(reply); !errors.Is(err, want) || (decision.Action == "answer") != (want == nil) {
			t.Errorf("%q: %+v, %v", reply, decision, err)
		}
	}
}

func TestTheModelIsToldWhyItsReplyWasOfNoUse(t *testing.T) {
	for want, first := range map[string]loop.Reply{
		"truncated: ":     {Text: block(`{}`, "draft") + "\nBut wait", Truncated: true},
		"only_thinking: ": {Reasoning: block(`{}`, "draft")},
	} {
		config := scripted(nil)
		config.Model = func(_ context.Context, prompt string) (loop.Reply, error) {
			if strings.Contains(prompt, want) { // A grammar may allow spaces up to the limit.
				return loop.Reply{Text: `{"state_patch":{},"action":"done"}   `, Reasoning: "why", Truncated: true}, nil
			}
			return first, nil
		}
		if result, err := loop.Run(t.Context(), config); err != nil || result.Stop != loop.Done || result.Steps[0].Retries != 1 || result.Steps[0].Reasoning != "why" {
			t.Errorf("%s%v, %+v", want, err, result)
		}
	}
}

func FuzzExtract(f *testing.F) {
	f.Add("<think>{'a</think> \n" + block(`{}`, "a") + `{"action"`)
	f.Fuzz(func(t *testing.T, reply string) {
		if decision, err := loop.Extract(reply); err == nil && (decision.Action == "" || !json.Valid(decision.Patch)) {
			t.Errorf("%+v", decision)
		}
	})
}

func BenchmarkRun(b *testing.B) {
	for _, where := range []string{"memory", "disk"} {
		for _, steps := range []int{1000, 10000} {
			b.Run(fmt.Sprintf("%s/%d steps", where, steps), func(b *testing.B) {
				for b.Loop() {
					config := scripted(new([]string), block(`{"goal":"g"}`, "a"))
					if config.MaxSteps = steps; where == "disk" {
						config.Store, _ = state.Project{Dir: b.TempDir()}.Open(config.Spec, "")
					}
					if _, err := loop.Run(b.Context(), config); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*steps), "µs/step")
			})
		}
	}
}
