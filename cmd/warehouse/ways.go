package main

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/skillstate/skillstate/runtime/loop"
	"github.com/skillstate/skillstate/runtime/model"
	"github.com/skillstate/skillstate/specs"
)

const retries = 2

// A way is one game's manner of asking the model. It answers the outcome of its last action with another,
// or with none if every reply was refused, and says how many were.
type way func(ctx context.Context, outcome loop.Outcome) (action string, refused int, err error)

// withState is the paper's loop, taken a step at a time so that play goes on after a step that fails.
func withState(spec specs.Spec, player loop.Model, constrained bool) way {
	var lastAction string
	return func(ctx context.Context, outcome loop.Outcome) (string, int, error) {
		observation := outcome.Output
		if lastAction != "" {
			observation = fmt.Sprintf("executed:%s (exit status %d)\n%s", lastAction, outcome.ExitStatus, outcome.Output)
		}
		result, err := loop.Run(ctx, loop.Config{
			Spec: &spec, Model: player, Constrained: constrained, MaxSteps: 1, MaxRetries: retries,
			Observation: loop.Observation{Content: observation}, Executor: doNothing,
		})
		if err != nil {
			return "", 0, err
		}
		step := result.Steps[0]
		if spec.InitialState, lastAction = result.State, ""; !step.Success {
			return "", step.Retries + 1, nil
		}
		lastAction = step.Action
		return step.Action, step.Retries, nil
	}
}

var (
	actionLine = regexp.MustCompile("(?im)\\bAction\\**:[*\\s`]*(.*?)[*`. \\r]*$")
	thinking   = regexp.MustCompile(`(?s)\A.*</think>`)
	// exampleReply is one in a spec's instructions.
	exampleReply = regexp.MustCompile(`(?m)^\{"action":"(.*?)".*`)
)

// withTranscript has no state. It is one conversation, which begins with the same rules and examples.
func withTranscript(spec specs.Spec, player model.Chat) way {
	rules := strings.Replace(spec.Instructions, "Record each change in the same reply.", "An action that is refused changes nothing.", 1)
	opening := exampleReply.ReplaceAllString(rules, "Action: $1") +
		"\n\nYour own warehouse begins with all shelves empty. Answer each event as it comes. First your reasoning, in a few words. " +
		"Then end with a line that is \"Action: \" and your action.\n\n"
	var turns []string
	return func(ctx context.Context, outcome loop.Outcome) (string, int, error) {
		message := opening + outcome.Output
		opening = ""
		for refused := range retries + 1 {
			reply, err := player(ctx, append(turns, message))
			if err != nil {
				return "", refused, err
			}
			reply.Text = thinking.ReplaceAllString(reply.Text, "")
			// A small model may go on to invent the next event, so the first action counts, and the rest is dropped.
			if line := actionLine.FindStringSubmatchIndex(reply.Text); line != nil {
				turns = append(turns, message, reply.Text[:line[1]])
				return reply.Text[line[2]:line[3]], refused, nil
			}
			turns, message = append(turns, message, reply.Text), "That has no \"Action: \" line. Reply again."
		}
		return "", retries + 1, nil
	}
}
