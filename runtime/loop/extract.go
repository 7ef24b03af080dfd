package loop

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"github.com/skillstate/skillstate/internal/ojson"
)

// Decision is what a reply asks for.
type Decision struct {
	// Reasoning is the text before the block.
	Reasoning string
	Patch     json.RawMessage
	Action    string
	// Done is the result in words, if the reply gives it beside the patch, as a host's write tool takes it.
	Done string
}

// The ways in which a reply can be unusable. Each text starts with its code.
var (
	ErrNoBlock       = errors.New("no_block: the reply has no fenced json block")
	ErrMalformed     = errors.New("malformed_json: the block is not complete, valid JSON")
	ErrMissingPatch  = errors.New(`missing_state_patch: the block needs an object "state_patch"`)
	ErrMissingAction = errors.New(`missing_action: the block needs a string "action"`)
	ErrRepeatedKey   = errors.New("repeated_key: the block has a key twice; give it once, with all that it should hold")
	ErrTwoAnswers    = errors.New("two_answers: another object follows the block; send only the one that you mean")
	ErrOnlyThinking  = errors.New("only_thinking: the reply has no answer after its thinking")
	ErrTruncated     = errors.New("truncated: the reply was cut off at the token limit; reason more briefly, and send a smaller patch")
)

// The tags around a model's thinking. A chat template may put the opening one in the
// prompt, so that the reply has only the closing one.
const (
	thinkingStart = `<(?:think|thinking|thought|reasoning|seed:think)>|\[THINK\]|<\|channel\|>analysis`
	thinkingEnd   = `</(?:think|thinking|thought|reasoning|seed:think)>|\[/THINK\]|<\|channel\|>final<\|message\|>`
)

var (
	// landmark matches an opening tag, a closing tag, a fence up to its brace, or the start of any other object.
	landmark    = regexp.MustCompile("(?i)(" + thinkingStart + ")|(" + thinkingEnd + ")|(```(?:json)?\\s*\\{)|\\{\\s*(?:[\"'}]|state_patch)")
	brokenEnd   = regexp.MustCompile("(?i)```|" + thinkingEnd)
	opensAnswer = regexp.MustCompile(`\A\{\s*["']?(?:state_|action\b)`)
)

// Extract reads the last block of a reply that attempts {state_patch, action}. If
// that one is broken, an earlier one does not stand in: it may be a draft or an example.
// Nor does one in the model's thinking. A block is fenced or begins a line; failing
// that, it is an object that ends the reply. A different answer in the prose after a block
// may be a correction or an aside, so neither is taken.
func Extract(reply string) (Decision, error) {
	s := scanAnswer(reply, 0)
	for {
		match := landmark.FindStringSubmatchIndex(reply[s.done:])
		if match == nil {
			break
		}
		from, to := s.done+match[0], s.done+match[1]
		switch s.done = to; {
		case match[2] >= 0: // In the middle of a line, it is only being talked about.
			s.isThinking = s.isThinking || s.beginsLine(from)
		case match[4] >= 0:
			if !strings.HasSuffix(reply[:from], "`") || strings.HasSuffix(reply[:from], "```") {
				s = scanAnswer(reply, to)
			}
		case match[6] >= 0:
			s.readObject(from, to-1, true)
		default: // An object that opens the answer is as good as fenced.
			s.readObject(from, from, from == s.firstWord)
		}
	}
	if s.isThinking || (s.hasThought && s.firstWord == len(reply)) {
		return Decision{}, ErrOnlyThinking
	}
	return s.decision, s.failure
}

// scanner goes through a reply once. It steps over each object, since strings may hold backticks and tags.
type scanner struct {
	reply string
	// firstWord is where the answer begins, after any thinking.
	done, firstWord                   int
	isThinking, hasThought, attempted bool
	decision                          Decision
	failure                           error
}

// scanAnswer takes all before from for thinking.
func scanAnswer(reply string, from int) *scanner {
	firstWord := len(reply) - len(strings.TrimLeft(reply[from:], " \t\r\n\uFEFF"))
	return &scanner{reply: reply, done: from, firstWord: firstWord, hasThought: from > 0, failure: ErrNoBlock}
}

func (s *scanner) beginsLine(at int) bool {
	before := strings.TrimRight(s.reply[s.firstWord:at], " \t")
	return before == "" || strings.HasSuffix(before, "\n")
}

// readObject reads the object at start, whose fence, if it has one, is at from.
func (s *scanner) readObject(from, start int, isFenced bool) {
	rest := s.reply[start:]
	decoder := json.NewDecoder(strings.NewReader(rest))
	var members map[string]json.RawMessage
	err := decoder.Decode(&members)
	length, isAttempt := int(decoder.InputOffset()), members["state_patch"] != nil || members["action"] != nil
	if err != nil {
		length = brokenLength(rest, err, isFenced)
		isAttempt = strings.Contains(rest[:length], "state_patch") || opensAnswer.MatchString(rest) || (isFenced && length == len(rest))
	}
	s.done = start + length
	counts := isAttempt || !s.attempted
	if !isFenced {
		endsReply := strings.TrimLeft(rest[length:], " \t\r\n`.") == ""
		counts = isAttempt && (s.beginsLine(start) || (endsReply && !s.attempted))
	}
	switch {
	case !counts:
		if later, broken := decide("", members); broken == nil && s.failure == nil && !later.asksTheSame(s.decision) {
			s.decision, s.failure = Decision{}, ErrTwoAnswers
		}
	case err != nil:
		s.decision, s.failure, s.attempted = Decision{}, fmt.Errorf("%w (%w)", ErrMalformed, err), true
	default:
		s.decision, s.failure = decide(strings.TrimSpace(s.reply[:from]), members)
		if key, found := repeatedKey(rest[:length]); found && isAttempt {
			s.decision, s.failure = Decision{}, fmt.Errorf("%w (%.200q)", ErrRepeatedKey, key)
		}
		s.attempted = isAttempt
	}
}

// repeatedKey looks at a block's own keys. The write path refuses one inside the patch.
func repeatedKey(block string) (key string, found bool) {
	value, _ := ojson.ParseExact([]byte(block))
	members, _ := value.(*ojson.Object)
	for key, value := range members.All() {
		if ojson.IsRepeated(value) {
			return key, true
		}
	}
	return "", false
}

// brokenLength ends an object that does not parse at its fence or the end of the thinking.
// One with no fence ends at its fault, if that is sooner.
func brokenLength(rest string, err error, isFenced bool) int {
	if fault := (*json.SyntaxError)(nil); !isFenced && errors.As(err, &fault) {
		rest = rest[:max(1, min(len(rest), int(fault.Offset)-1))]
	}
	if end := brokenEnd.FindStringIndex(rest); end != nil {
		return end[0]
	}
	return len(rest)
}

// extractFrom is [Extract] with what the server said about the reply.
func extractFrom(reply Reply) (Decision, error) {
	switch {
	case reply.Truncated && !json.Valid([]byte(reply.Text)): // A whole block in it may be a draft.
		return Decision{}, ErrTruncated
	case reply.Reasoning != "" && strings.TrimSpace(reply.Text) == "":
		return Decision{}, ErrOnlyThinking
	}
	decision, err := Extract(reply.Text)
	decision.Reasoning = strings.TrimSpace(reply.Reasoning + "\n\n" + decision.Reasoning)
	return decision, err
}

func decide(reasoning string, members map[string]json.RawMessage) (Decision, error) {
	d := Decision{Reasoning: reasoning, Patch: members["state_patch"]}
	if !strings.HasPrefix(string(d.Patch), "{") {
		return Decision{}, ErrMissingPatch
	}
	if json.Unmarshal(members["action"], &d.Action) != nil || strings.TrimSpace(d.Action) == "" {
		return Decision{}, ErrMissingAction
	}
	_ = json.Unmarshal(members["done"], &d.Done) // It is optional, and only text is a result.
	return d, nil
}

func (d Decision) asksTheSame(other Decision) bool {
	var patch, otherPatch any
	_, _ = json.Unmarshal(d.Patch, &patch), json.Unmarshal(other.Patch, &otherPatch) // Both have been parsed.
	return d.Action == other.Action && reflect.DeepEqual(patch, otherPatch)
}
