package loop

import (
	"strings"

	"github.com/skillstate/skillstate/internal/schema"
	"github.com/skillstate/skillstate/specs"
)

// Procedure is the part of a prompt that never changes: the spec's instructions,
// the task if there is one, and the state's fields.
func Procedure(spec *specs.Spec, task string) string {
	parts := []string{strings.TrimSpace(spec.Instructions)}
	if task != "" {
		parts = append(parts, "Task: "+task)
	}
	lines := []string{"State fields:"}
	for _, field := range spec.Fields() {
		line := "- " + field.Name + " (" + strings.Join(append([]string{field.Type}, field.Rules...), ", ") + ")"
		if field.Description != "" {
			line += ": " + field.Description
		}
		lines = append(lines, line)
	}
	if len(lines) > 1 {
		parts = append(parts, strings.Join(lines, "\n"))
	}
	return strings.Join(parts, "\n\n")
}

// InjectState appends the state, as compact JSON, to a prompt.
func InjectState(prompt string, state []byte) string {
	return prompt + "\n\nSkill Execution State:\n\n```json\n" + string(state) + "\n```"
}

const (
	twoKeys = `"state_patch" is an object: objects merge, null deletes, anything else replaces, and {"$append": [...]} adds to a list. "action" is a string: what to do next, or "done".`

	fencedFormat = `Reply in two parts:

1. Your reasoning. It is thrown away, so put what you will need later in the state.

2. One fenced json block with just two keys. ` + twoKeys

	bareFormat = `Reply with one JSON object, which has just two keys. ` + twoKeys + ` Only the state is kept, so put there what you will need later.`
)

// FormatPrompt lays out one step's prompt, as appendix A.4 of arXiv:2608.26263 does.
func FormatPrompt(procedure string, state []byte, observation string) string {
	return layOut(procedure, state, observation, fencedFormat)
}

func layOut(procedure string, state []byte, observation, format string) string {
	return InjectState("Instructions:\n\n"+procedure, state) + "\nLatest Observation: " + observation + "\n\n" + format
}

// ReplySchema is a JSON Schema for {state_patch, action} under the spec, operators included, for a server that
// constrains its replies. What a grammar cannot express is left out, so validation still has the last word.
func ReplySchema(spec *specs.Spec) (string, error) { return schema.Reply(spec.Schema) }
