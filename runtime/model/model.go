// Package model has the models that package loop can be given: [Stub] for no model
// at all, [OpenAI] for any compatible endpoint, and [Command] for a program.
package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/skillstate/skillstate/internal/subshell"
	"github.com/skillstate/skillstate/runtime/loop"
)

const (
	defaultTimeout = 5 * time.Minute
	maxReplyBytes  = 4 << 20
)

// Stub answers every prompt with an empty patch and the action "noop", offline.
func Stub(context.Context, string) (loop.Reply, error) {
	return loop.Reply{Text: "```json\n" + `{"state_patch":{},"action":"noop"}` + "\n```"}, nil
}

// Command runs a shell line for each prompt, which it takes on stdin and answers on
// stdout. A zero timeout is five minutes.
func Command(line string, timeout time.Duration) loop.Model {
	timeout = cmp.Or(timeout, defaultTimeout)
	return func(ctx context.Context, prompt string) (loop.Reply, error) {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		stdout, stderr := &subshell.Capped{Limit: maxReplyBytes}, &subshell.Capped{Limit: 1000}
		cmd := subshell.Command(ctx, line)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(prompt), stdout, stderr
		if err := cmd.Run(); ctx.Err() != nil {
			return loop.Reply{}, cutShort(ctx, timeout)
		} else if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
			return loop.Reply{}, fmt.Errorf("its command failed (%w): %s", err, strings.TrimSpace(stderr.String()))
		}
		return loop.Reply{Text: stdout.String()}, nil
	}
}

func cutShort(ctx context.Context, timeout time.Duration) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("it timed out, with a limit of %v: %w", timeout, ctx.Err())
	}
	return ctx.Err()
}
