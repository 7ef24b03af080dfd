package loop

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// Decision is what a reply asks for.
type Decision struct {
	// Reasoning is the text before the block.
	Reasoning string
	Patch     json.RawMessage
	Action    string
}

// The ways in which a reply can be unusable. Each text starts with its code.
var (
	ErrNoBlock       = errors.New("no_block: the reply has no fenced json block")
	ErrMalformed     = errors.New("malformed_json: the block is not complete, valid JSON")
	ErrMissingPatch  = errors.New(`missing_state_patch: the block needs an object "state_patch"`)
	ErrMissingAction = errors.New(`missing_action: the block needs a string "action"`)
)

var blockStart = regexp.MustCompile("(?i)(?:\\A|```(?:json)?)\\s*\\{")

// Extract reads the last block of a reply that attempts {state_patch, action}. If
// that one is broken, an earlier one does not stand in: it may be a draft or an example.
func Extract(reply string) (Decision, error) {
	decision, failure, attempted := Decision{}, ErrNoBlock, false
	for done := 0; ; {
		match := blockStart.FindStringIndex(reply[done:])
		if match == nil {
			return decision, failure
		}
		fence, start := done+match[0], done+match[1]-1
		// The JSON says where it ends, since its strings may hold backticks.
		decoder := json.NewDecoder(strings.NewReader(reply[start:]))
		var members map[string]json.RawMessage
		if err := decoder.Decode(&members); err != nil {
			body, _, closed := strings.Cut(reply[start:], "```")
			if !attempted || !closed || strings.Contains(body, "state_patch") {
				decision, failure, attempted = Decision{}, fmt.Errorf("%w (%w)", ErrMalformed, err), true
			}
			done = start + len(body)
			continue
		}
		done = start + int(decoder.InputOffset())
		if isAttempt := members["state_patch"] != nil || members["action"] != nil; isAttempt || !attempted {
			decision, failure = decide(strings.TrimSpace(reply[:fence]), members)
			attempted = isAttempt
		}
	}
}

func decide(reasoning string, members map[string]json.RawMessage) (Decision, error) {
	d := Decision{Reasoning: reasoning, Patch: members["state_patch"]}
	if !strings.HasPrefix(string(d.Patch), "{") {
		return Decision{}, ErrMissingPatch
	}
	if json.Unmarshal(members["action"], &d.Action) != nil || strings.TrimSpace(d.Action) == "" {
		return Decision{}, ErrMissingAction
	}
	return d, nil
}
