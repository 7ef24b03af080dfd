package model

import (
	"context"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/skillstate/skillstate/runtime/loop"
)

// smallestWindow is half of the least context that a server is run with.
const smallestWindow = 1024

// checkWindow fails if the server has read only a part of the prompt. Ollama drops what does not fit
// its context, and answers as usual. The one sign is its count of the prompt's tokens: the size of the
// context or, in 0.32, half of that and two. Since a whole prompt may have such a count too, a longer
// one is then sent, and the count of a cut prompt does not grow.
func (c *client) checkWindow(ctx context.Context, turns []string, reply *loop.Reply) error {
	count := reply.PromptTokens
	if count < smallestWindow {
		return nil
	}
	overPowerOfTwo := count - 1<<(bits.Len(uint(count))-1)
	words := len(strings.Fields(strings.Join(turns, " ")))
	if overPowerOfTwo > 4 && count >= words {
		return nil
	}
	longer := slices.Clone(turns)
	longer[len(longer)-1] += strings.Repeat("\nmore", 8)
	probe, err := c.send(ctx, longer, c.ReplySchema, probeTokens)
	if addSpent(reply, probe); err != nil || probe.PromptTokens != count {
		return nil
	}
	return fmt.Errorf("the server read only %d tokens of the prompt and dropped the rest, so its reply is not used; "+
		"give the model a larger context, in Ollama with OLLAMA_CONTEXT_LENGTH", count)
}
