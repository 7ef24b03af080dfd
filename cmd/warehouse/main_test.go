package main

import (
	"context"
	"strings"
	"testing"

	"github.com/skillstate/skillstate/runtime/loop"
	"github.com/skillstate/skillstate/specs"
)

func TestTheStateAloneCarriesTheTask(t *testing.T) {
	for seed := uint64(1); seed <= 5; seed++ {
		mean := map[int]float64{}
		for _, steps := range []int{10, 100, 200} {
			kept, err := simulate(play, steps, seed)
			if err != nil {
				t.Fatal(err)
			}
			lost, _ := simulate(forgetful(play), steps, seed)
			mean[steps] = kept.Metrics.AveragePromptSize
			t.Logf("seed %d, %d steps: score %.2f, forgetful %.2f; mean prompt %.0f, with a transcript %d",
				seed, steps, *kept.Session.Score, *lost.Session.Score, mean[steps], kept.Comparison.TranscriptChars/steps)
			if *kept.Session.Score != 1 || *lost.Session.Score > 0.5 {
				t.Error("wrong scores")
			}
		}
		if mean[200] >= 1.5*mean[10] {
			t.Errorf("seed %d: the prompt grew: %v", seed, mean)
		}
	}
}

// The rule-based player is perfect with a state. Here it breaks every other reply unless it is constrained, and in a
// transcript it only ever stores on one shelf.
func TestTheComparisonCountsEachWay(t *testing.T) {
	spec, _ := specs.Parse("spec.json", specSource)
	player := func(replySchema string) loop.Model {
		n := 0
		return func(ctx context.Context, prompt string) (answer loop.Reply, err error) {
			switch n++; {
			case !strings.Contains(prompt, "state_patch"):
				answer.Text = "It is free.\n**Action:** `Store item_1 shelf_0`"
			case replySchema == "" && n%2 == 1:
				answer, err = reply(map[string]any{"stray": 1}, "Wait")
			default:
				answer, err = play(ctx, prompt)
			}
			answer.PromptTokens = 100
			return answer, err
		}
	}
	var out strings.Builder
	if err := (evaluation{spec, 20, []uint64{1, 2, 3}, player}).report(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"| state, constrained | 20 | 1.00 (1.00 to 1.00) | 0 (0 to 0) | 2000 (2000 to 2000) |",
		"| state | 10 | 1.00 (1.00 to 1.00) | 10 (10 to 10) | 2000 (2000 to 2000) |",
		"| transcript | 20 | 0.05 (0.05 to 0.05) | 0 (0 to 0) |",
		"| 120, 0, 0, 60 |\n| transcript | 10 |",
	} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("%s is not in\n%s", want, &out)
		}
	}
}
