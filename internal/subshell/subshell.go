// Package subshell runs a line in the system's shell, and ends all that it started
// when the context does.
package subshell

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"
)

// Command prepares line.
func Command(ctx context.Context, line string) *exec.Cmd {
	cmd := command(ctx, line)
	cmd.WaitDelay = time.Second // A background job may keep the output open.
	return cmd
}

// Capped keeps the head and the tail of what is written to it, Limit bytes in all.
type Capped struct {
	Limit      int
	head, tail []byte
	total      int
}

func (c *Capped) Write(p []byte) (int, error) {
	c.total += len(p)
	room := min(len(p), c.Limit-c.Limit/2-len(c.head))
	c.head, c.tail = append(c.head, p[:room]...), append(c.tail, p[room:]...)
	c.tail = c.tail[max(0, len(c.tail)-c.Limit/2):]
	return len(p), nil
}

// longestWord is more than a credential has.
const longestWord = 300

// String cuts between words where it can, since half of a credential would not be known for one.
func (c *Capped) String() string {
	head, tail, gap := c.head, c.tail, ""
	if c.total > c.Limit {
		if end := bytes.LastIndexAny(head, " \t\n"); end >= 0 && len(head)-end < longestWord {
			head = head[:end]
		}
		if start := bytes.IndexAny(tail, " \t\n") + 1; start > 0 && start < min(longestWord, len(tail)) {
			tail = tail[start:]
		}
		gap = fmt.Sprintf("\n[%d bytes omitted]\n", c.total-len(head)-len(tail))
	}
	return strings.ToValidUTF8(string(head)+gap+string(tail), "\uFFFD")
}
