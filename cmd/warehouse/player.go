package main

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"

	"github.com/skillstate/skillstate/runtime/loop"
)

var (
	stateInPrompt = regexp.MustCompile("```json\n(.*)\n```\nLatest Observation")
	eventInPrompt = regexp.MustCompile(`Event: (?:a shipment arrived with (\w+)|a customer ordered (\w+)|(\w+) needs maintenance)`)
)

// play is the rule-based player. It has no memory, and sees only the prompt.
func play(_ context.Context, prompt string) (loop.Reply, error) {
	var state struct{ Inventory map[string]string }
	if err := json.Unmarshal([]byte(stateInPrompt.FindStringSubmatch(prompt)[1]), &state); err != nil {
		return loop.Reply{}, err
	}
	free := shelfName(0)
	for n := 1; state.Inventory[free] != ""; n++ {
		free = shelfName(n)
	}
	event := eventInPrompt.FindStringSubmatch(prompt)
	arrived, ordered, serviced := event[1], event[2], event[3]
	changes, action := map[string]any{}, "Wait"
	if arrived != "" {
		changes[free], action = arrived, fmt.Sprintf("Store %s %s", arrived, free)
	}
	for shelf, item := range state.Inventory {
		if item == ordered {
			changes[shelf], action = nil, fmt.Sprintf("Ship %s %s", item, shelf)
		} else if shelf == serviced {
			changes[shelf], changes[free], action = nil, item, fmt.Sprintf("Move %s %s %s", item, shelf, free)
		}
	}
	return reply(map[string]any{"inventory": changes}, action)
}

func reply(patch map[string]any, action string) (loop.Reply, error) {
	block, err := json.Marshal(map[string]any{"state_patch": patch, "action": action})
	return loop.Reply{Text: "```json\n" + string(block) + "\n```"}, err
}

// forgetful throws a player's patches away.
func forgetful(player loop.Model) loop.Model {
	return func(ctx context.Context, prompt string) (loop.Reply, error) {
		answer, err := player(ctx, prompt)
		if decision, unusable := loop.Extract(answer.Text); err == nil && unusable == nil {
			return reply(map[string]any{}, decision.Action)
		}
		return answer, err
	}
}
