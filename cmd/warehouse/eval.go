package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/skillstate/skillstate/runtime/loop"
	"github.com/skillstate/skillstate/runtime/model"
	"github.com/skillstate/skillstate/specs"
)

// shortGame is reported beside the whole game, whose beginning it is.
const shortGame = 10

// The ways, as -way and the table name them.
const (
	constrainedWay = "constrained"
	stateWay       = "state"
	transcriptWay  = "transcript"
)

// evaluation plays the same seeds in each of its ways. The games of one way run side by side.
type evaluation struct {
	layout layout
	spec   *specs.Spec
	steps  int
	seeds  []uint64
	ways   []string
	// player gives the model, held to a reply schema unless that is "".
	player func(replySchema string) model.Chat
}

// tally is a game up to some step.
type tally struct {
	correct, refused, promptTokens int
	time                           time.Duration
	// Of the replies, these were cut off; of the others, these did not parse, or named an unknown field.
	replies, cutOff, unparsed, unknown int
}

func doNothing(context.Context, string, json.RawMessage) (loop.Outcome, error) {
	return loop.Outcome{}, nil
}

// counting adds a model's replies to t.
func (e evaluation) counting(player model.Chat, hasState bool, t *tally) model.Chat {
	return func(ctx context.Context, turns []string) (loop.Reply, error) {
		reply, err := player(ctx, turns)
		t.replies, t.promptTokens = t.replies+1, t.promptTokens+reply.PromptTokens
		var fields map[string]any
		decision, unusable := loop.Extract(reply.Text)
		_ = json.Unmarshal(decision.Patch, &fields)
		for _, field := range e.spec.Fields() {
			delete(fields, field.Name)
		}
		switch {
		case reply.Truncated:
			t.cutOff++
		case !hasState:
			if !actionLine.MatchString(reply.Text) {
				t.unparsed++
			}
		case unusable != nil:
			t.unparsed++
		case len(fields) > 0:
			t.unknown++
		}
		return reply, err
	}
}

// begin starts a game in the named way, whose replies are added to t.
func (e evaluation) begin(name, replySchema string, t *tally) way {
	switch name {
	case constrainedWay:
		return withState(*e.spec, e.counting(e.player(replySchema), true, t).Model(), true)
	case stateWay:
		return withState(*e.spec, e.counting(e.player(""), true, t).Model(), false)
	default:
		return withTranscript(*e.spec, e.counting(e.player(""), false, t))
	}
}

// game returns the tally after each step. An event that gets no action is missed.
func (e evaluation) game(ctx context.Context, seed uint64, name, replySchema string) (tallies []tally, err error) {
	var t tally
	w := newWarehouse(e.layout, seed)
	answer, outcome, start := e.begin(name, replySchema, &t), loop.Outcome{Output: w.nextEvent()}, time.Now()
	for range e.steps {
		action, refused, err := answer(ctx, outcome)
		if err != nil {
			return nil, fmt.Errorf("seed %d: %w", seed, err)
		}
		outcome, _ = w.execute(ctx, action, nil)
		t.correct, t.refused, t.time = w.correct, t.refused+refused, time.Since(start)
		tallies = append(tallies, t)
	}
	return tallies, nil
}

// report prints a Markdown table, a way at a time.
func (e evaluation) report(ctx context.Context, out io.Writer) error {
	replySchema, err := loop.ReplySchema(e.spec)
	if err != nil {
		return err
	}
	fmt.Fprint(out, "| Way | Steps | Score | Refused replies | Prompt tokens | Seconds | Replies: all, cut off, unparsed, with an unknown field |\n|---|---|---|---|---|---|---|\n")
	for _, name := range e.ways {
		games, errs := make([][]tally, len(e.seeds)), make([]error, len(e.seeds))
		var playing sync.WaitGroup
		for i, seed := range e.seeds {
			playing.Go(func() { games[i], errs[i] = e.game(ctx, seed, name, replySchema) })
		}
		if playing.Wait(); errors.Join(errs...) != nil {
			return fmt.Errorf("%s: %w", name, errors.Join(errs...))
		}
		for _, steps := range slices.Compact([]int{min(shortGame, e.steps), e.steps}) {
			fmt.Fprintln(out, row(name, games, steps))
		}
	}
	_, err = fmt.Fprintf(out, "\nThe last column has sums over the seeds %v, and the others means, with the least and the most.\n", e.seeds)
	return err
}

func row(name string, games [][]tally, steps int) string {
	spread := func(decimals int, of func(tally) float64) string {
		values, sum := make([]float64, len(games)), 0.0
		for i, game := range games {
			values[i] = of(game[steps-1])
			sum += values[i]
		}
		return fmt.Sprintf("%.*f (%.*f to %.*f)", decimals, sum/float64(len(values)), decimals, slices.Min(values), decimals, slices.Max(values))
	}
	return fmt.Sprintf("| %s | %d | %s | %s | %s | %s | %s |", name, steps,
		spread(2, func(t tally) float64 { return float64(t.correct) / float64(steps) }),
		spread(0, func(t tally) float64 { return float64(t.refused) }),
		spread(0, func(t tally) float64 { return float64(t.promptTokens) }),
		spread(0, func(t tally) float64 { return t.time.Seconds() }), formsOf(games, steps))
}

func formsOf(games [][]tally, steps int) string {
	var sum tally
	for _, game := range games {
		t := game[steps-1]
		sum.replies, sum.cutOff, sum.unparsed, sum.unknown = sum.replies+t.replies, sum.cutOff+t.cutOff, sum.unparsed+t.unparsed, sum.unknown+t.unknown
	}
	return fmt.Sprintf("%d, %d, %d, %d", sum.replies, sum.cutOff, sum.unparsed, sum.unknown)
}
