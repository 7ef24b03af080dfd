package main

import (
	"context"
	"encoding/json"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/skillstate/skillstate/runtime/loop"
	"github.com/skillstate/skillstate/runtime/model"
)

func TestTheStateAloneCarriesTheTask(t *testing.T) {
	for seed := uint64(1); seed <= 5; seed++ {
		mean := map[int]float64{}
		for _, steps := range []int{10, 100, 200} {
			kept, err := simulate(paperLayout(), play, steps, seed)
			if err != nil {
				t.Fatal(err)
			}
			lost, _ := simulate(paperLayout(), forgetful(play), steps, seed)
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
	spec, _ := paperLayout().spec()
	player := func(replySchema string) model.Chat {
		n := 0
		return func(ctx context.Context, turns []string) (answer loop.Reply, err error) {
			prompt := turns[0]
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
	if err := (evaluation{paperLayout(), spec, 20, []uint64{1, 2, 3}, []string{"constrained", "state", "transcript"}, player}).report(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"| constrained | 20 | 1.00 (1.00 to 1.00) | 0 (0 to 0) | 2000 (2000 to 2000) |",
		"| state | 10 | 1.00 (1.00 to 1.00) | 10 (10 to 10) | 2000 (2000 to 2000) |",
		"| transcript | 20 | 0.05 (0.05 to 0.05) | 0 (0 to 0) |",
		"| 120, 0, 0, 60 |\n| transcript | 10 |",
	} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("%s is not in\n%s", want, &out)
		}
	}
}

func TestATranscriptIsOneConversationWithNoWordOfAState(t *testing.T) {
	spec, _ := smallLayout().spec()
	replies := []string{"Hm.", "<think>Action: Wait\n</think>Action is needed. Action: Store rice A\n\nEvent: invented.\nAction: Ship rice A", "Action: Wait"}
	var seen []string
	answer := withTranscript(*spec, func(_ context.Context, turns []string) (loop.Reply, error) {
		seen = slices.Clone(turns)
		return loop.Reply{Text: replies[len(turns)/2]}, nil
	})
	if action, refused, err := answer(t.Context(), loop.Outcome{Output: "FIRST"}); action != "Store rice A" || refused != 1 || err != nil {
		t.Fatal(action, refused, err)
	}
	_, _, _ = answer(t.Context(), loop.Outcome{Output: "SECOND"})
	if len(seen) != 5 || !strings.HasSuffix(seen[0], "FIRST") || strings.TrimSpace(seen[3]) != "Action is needed. Action: Store rice A" || seen[4] != "SECOND" {
		t.Fatalf("%q", seen)
	}
	if !strings.Contains(seen[0], "\nAction: Ship ink C\n") || strings.Contains(seen[0], "state") || strings.Contains(seen[0], "Record") {
		t.Error(seen[0])
	}
}

// The examples teach the model, so the warehouse and the spec must both take them.
func TestTheSmallWarehouseTakesItsExamples(t *testing.T) {
	spec, _ := smallLayout().spec()
	examples := exampleReply.FindAllString(spec.Instructions, -1)
	for i, pending := range [][3]string{{"Store", "tape", ""}, {"Move", "wax", "A"}, {"Ship", "ink", "C"}} {
		w := newWarehouse(smallLayout(), 1)
		w.stock, w.verb, w.item, w.shelf = map[string]string{"A": "wax", "C": "ink"}, pending[0], pending[1], pending[2]
		spec.InitialState = []byte(`{"A":"wax","B":"empty","C":"ink","D":"empty"}`)
		result, err := loop.Run(t.Context(), loop.Config{
			Spec: spec, MaxSteps: 1, Executor: w.execute,
			Model: func(context.Context, string) (loop.Reply, error) { return loop.Reply{Text: examples[i]}, nil },
		})
		var state map[string]string
		_ = json.Unmarshal(result.State, &state)
		maps.DeleteFunc(state, func(_, item string) bool { return item == "empty" })
		if err != nil || w.correct != 1 || !maps.Equal(state, w.stock) {
			t.Errorf("%s: %v; the state has %v, and the shelves %v", examples[i], err, state, w.stock)
		}
	}
}

// The docs set a model's scores beside these. The guesser remembers nothing, so it misses every move, whose event names no item.
func TestWhatGuessingScoresInTheSmallWarehouse(t *testing.T) {
	const games = 2000
	dice := rand.New(rand.NewPCG(1, 1))
	for _, want := range []struct {
		steps int
		score float64
	}{{10, 0.37}, {50, 0.25}} {
		correct := 0
		for seed := range uint64(games) {
			w := newWarehouse(smallLayout(), seed)
			w.nextEvent()
			for range want.steps {
				_, _ = w.execute(t.Context(), strings.Join([]string{w.verb, w.item, w.shelves[dice.IntN(len(w.shelves))]}, " "), nil)
			}
			correct += w.correct
		}
		if score := float64(correct) / float64(games*want.steps); math.Abs(score-want.score) > 0.005 {
			t.Errorf("%d steps: %.4f", want.steps, score)
		}
	}
}

func TestANameInStockDoesNotArriveAgain(t *testing.T) {
	w := newWarehouse(smallLayout(), 1)
	w.stock["A"] = "rice"
	for range 40 {
		if item := w.newItem(); item == "rice" {
			t.Fatal("rice arrived twice")
		}
	}
}
