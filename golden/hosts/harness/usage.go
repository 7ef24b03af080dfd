package harness

import (
	"cmp"
	"slices"
)

const (
	bytesPerToken = 4
	// framingTokens are in every reply beside its words, and in every prompt after its last cache mark.
	framingTokens = 10
)

// Usage is the tokens that the model reported. Input leaves out what was read from the cache or written to it,
// and so holds the writes where an API does not report them.
type Usage struct{ Requests, Input, CacheRead, CacheWrite, Output int }

// Context is the size of the prompts.
func (u Usage) Context() int { return u.Input + u.CacheRead + u.CacheWrite }

// Usage sums what the model reported for the requests of those kinds.
func (l Log) Usage(kinds ...Kind) Usage {
	var sum Usage
	for _, request := range l.Requests {
		if u := request.Usage; slices.Contains(kinds, request.Kind) {
			sum = Usage{sum.Requests + u.Requests, sum.Input + u.Input, sum.CacheRead + u.CacheRead, sum.CacheWrite + u.CacheWrite, sum.Output + u.Output}
		}
	}
	return sum
}

// promptCache has the blocks of the last request of each kind, as a provider would.
type promptCache map[Kind][]string

// read returns the bytes of a prompt, and how many of them lead the prompt before it too.
func (c promptCache) read(kind Kind, blocks []string) (size, cached int) {
	conversation := kind
	if kind == KindCompaction {
		conversation = KindMain
	}
	previous, shared := c[conversation], true
	for i, block := range blocks {
		size += len(block)
		if shared = shared && i < len(previous) && previous[i] == block; shared {
			cached = size
		}
	}
	// A summary request with a prompt of its own leaves the conversation's cache as it is.
	if kind != KindCompaction || cached > 0 {
		c[conversation] = blocks
	}
	return size, cached
}

// usageOf counts a quarter of the body's bytes, of which all but the blocks after the shared prefix were cached.
func usageOf(request Request, reply Reply) Usage {
	total := cmp.Or(reply.tokens, len(request.Body)/bytesPerToken)
	usage := Usage{Requests: 1, Input: total, Output: framingTokens + reply.size()/bytesPerToken}
	if request.cachedBytes > 0 {
		usage.Input = min(total, (request.promptBytes-request.cachedBytes)/bytesPerToken)
		usage.CacheRead = total - usage.Input
	}
	if request.api.reportsCacheWrites() {
		usage.CacheWrite = max(0, usage.Input-framingTokens)
		usage.Input -= usage.CacheWrite
	}
	return usage
}
