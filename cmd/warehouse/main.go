// Command warehouse is the test bed of the SKILL.state paper, as an example of the
// public API. It shows that the state alone carries a task, and lets you try a model:
//
//	go run ./cmd/warehouse -steps 200
//	go run ./cmd/warehouse -model NAME -base-url URL
//	go run ./cmd/warehouse -model NAME -base-url URL -steps 50 -compare 4
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skillstate/skillstate/runtime/loop"
	"github.com/skillstate/skillstate/runtime/model"
	"github.com/skillstate/skillstate/runtime/report"
)

// simulate scores correct actions over events. Those that a run did not reach count as missed.
func simulate(l layout, player loop.Model, steps int, seed uint64) (*report.Report, error) {
	spec, err := l.spec()
	if err != nil {
		return nil, err
	}
	w := newWarehouse(l, seed)
	session := report.Session{Name: "warehouse", Platform: "generic", StartedAt: time.Now().UnixMilli(), MaxSteps: steps}
	result, err := loop.Run(context.Background(), loop.Config{
		Spec: spec, Model: player, Executor: w.execute, MaxSteps: steps, MaxRetries: retries,
		Observation: loop.Observation{Content: w.nextEvent(), Source: "warehouse"},
	})
	session.Stop, session.Score = result.Stop, new(float64(w.correct)/float64(steps))
	return report.New(session, result.Steps), err
}

func main() {
	steps := flag.Int("steps", 100, "the number of events")
	seed := flag.Uint64("seed", 1, "draws the events")
	forget := flag.Bool("forget", false, "throw the player's patches away")
	name := flag.String("model", "", "a model at an OpenAI-compatible endpoint (default: the rule-based player)")
	baseURL := flag.String("base-url", "", "that endpoint")
	command := flag.String("model-cmd", "", "a command that takes the prompt on stdin and replies on stdout")
	compare := flag.Int("compare", 0, "play this many seeds with a transcript, a state, and a state with constrained replies")
	maxTokens := flag.Int("max-tokens", 0, "the limit on a reply (default: the endpoint's)")
	isSmall := flag.Bool("small", false, "4 shelves, plain names and worked examples, for a small model")
	var temperature *float64
	flag.Func("temperature", "for sampling (default: the endpoint's)", func(text string) error {
		value, err := strconv.ParseFloat(text, 64)
		temperature = &value
		return err
	})
	ways := []string{constrainedWay, stateWay, transcriptWay}
	played := ways
	flag.Func("way", "with -compare, play only this one of "+strings.Join(ways, ", "), func(name string) error {
		if played = []string{name}; !slices.Contains(ways, name) {
			return errors.New("the ways are " + strings.Join(ways, ", "))
		}
		return nil
	})
	flag.Parse()
	lacksModel := *name == "" && (*baseURL != "" || *compare > 0 || (*isSmall && *command == ""))
	if *steps < 1 || *compare < 0 || flag.NArg() > 0 || lacksModel || (len(played) == 1 && *compare == 0) {
		fmt.Fprintln(os.Stderr, "warehouse takes only flags; -steps must be at least 1, -base-url and -compare need -model, -way needs -compare, and -small needs that or -model-cmd")
		os.Exit(2)
	}
	l := paperLayout()
	if *isSmall {
		l = smallLayout()
	}
	atEndpoint := func(replySchema string) model.Chat {
		return model.OpenAIChat(model.Endpoint{
			Model: *name, BaseURL: *baseURL, Key: model.KeyFor(*baseURL), MaxTokens: *maxTokens, Temperature: temperature, ReplySchema: replySchema,
		})
	}
	if *compare > 0 {
		spec, err := l.spec()
		exitOn(err)
		e := evaluation{layout: l, spec: spec, steps: *steps, ways: played, player: atEndpoint}
		for n := range uint64(*compare) {
			e.seeds = append(e.seeds, *seed+n)
		}
		exitOn(e.report(context.Background(), os.Stdout))
		return
	}

	player, label := loop.Model(play), "the rule-based player (no language model)"
	if *name != "" {
		player, label = atEndpoint("").Model(), *name
	} else if *command != "" {
		player, label = model.Command(*command, 0), "a model command"
	}
	if *forget {
		player, label = forgetful(player), label+", with its patches thrown away"
	}
	r, err := simulate(l, player, *steps, *seed)
	if r != nil {
		r.Session.Model = label
		fmt.Print(r.Dashboard())
	}
	exitOn(err)
}

func exitOn(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
