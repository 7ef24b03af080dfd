package main

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/skillstate/skillstate/runtime/loop"
	"github.com/skillstate/skillstate/specs"
)

const retries = 2

// A way is one game's manner of asking the model. It answers an observation with an action, or with none
// if every reply was refused, and says how many were.
type way func(ctx context.Context, observation string) (action string, refused int, err error)

// withState is the paper's loop, taken a step at a time so that play goes on after a step that fails.
func withState(spec specs.Spec, player loop.Model, constrained bool) way {
	return func(ctx context.Context, observation string) (string, int, error) {
		result, err := loop.Run(ctx, loop.Config{
			Spec: &spec, Model: player, Constrained: constrained, MaxSteps: 1, MaxRetries: retries,
			Observation: loop.Observation{Content: observation}, Executor: doNothing,
		})
		if err != nil {
			return "", 0, err
		}
		step := result.Steps[0]
		if spec.InitialState = result.State; !step.Success {
			return "", step.Retries + 1, nil
		}
		return step.Action, step.Retries, nil
	}
}

var actionLine = regexp.MustCompile("(?im)^[*\\s]*Action[*:\\s`]+(.*?)[*`.\\s]*$")

// withTranscript has no state. Each prompt holds every earlier observation and reply.
func withTranscript(spec specs.Spec, player loop.Model) way {
	rules, _, _ := strings.Cut(spec.Instructions, "\nRecord each change")
	transcript := "Instructions:\n\n" + rules + "\nAn action that is refused changes nothing. All shelves were empty at first.\n"
	const format = "\nReply in two parts: your reasoning, in a sentence or two, and then a last line that is \"Action: \" and your action."
	return func(ctx context.Context, observation string) (string, int, error) {
		transcript += "\nObservation: " + observation + "\n"
		for refused, note := 0, ""; refused <= retries; refused, note = refused+1, "\nYour last reply had no such line. Reply again." {
			reply, err := player(ctx, transcript+format+note)
			if err != nil {
				return "", refused, err
			}
			if lines := actionLine.FindAllStringSubmatch(reply.Text, -1); lines != nil {
				transcript += fmt.Sprintf("Your reply: %s\n", strings.TrimSpace(reply.Text))
				return lines[len(lines)-1][1], refused, nil
			}
		}
		return "", retries + 1, nil
	}
}
