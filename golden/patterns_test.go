package golden

import (
	"bufio"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/schema"
)

// startMortalTwin starts a twin that is killed at a deadline, since one that
// backtracks would outlive the test.
func startMortalTwin(t *testing.T) (verdict func(keywords, value any) bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	cmd := exec.CommandContext(ctx, "node", "twin.cjs", newProject(t, notes).path(".claude/hooks/skillstate/mcp-server.cjs"))
	cmd.Stderr = os.Stderr
	in, out := must(cmd.StdinPipe()), bufio.NewScanner(must(cmd.StdoutPipe()))
	check(cmd.Start())
	t.Cleanup(func() {
		cancel()
		_ = cmd.Wait()
	})
	return func(keywords, value any) bool {
		question := ojson.Compact(ojson.NewObject("schema", keywords, "value", value))
		must(fmt.Fprintln(in, question))
		if !out.Scan() {
			t.Fatalf("JavaScript hung or failed on %.300s", question)
		}
		return must(strconv.ParseBool(out.Text()))
	}
}

func (d dice) text(length int, letters ...string) string {
	var text strings.Builder
	for range length {
		text.WriteString(pick(d, letters...))
	}
	return text.String()
}

func TestNoPatternHangsAWriter(t *testing.T) {
	t.Parallel()
	inJS, d := startMortalTwin(t), dice{rand.New(rand.NewPCG(3, 4))}
	const sentence = "The quick brown fox jumps over the lazy dog and then runs far into the dark wood"
	as := func(n int) string { return strings.Repeat("a", n) }
	// Nearly every character of this leads to a new state, so the cache overflows.
	coins := d.text(30_000, "a", "b")
	for _, c := range []struct {
		pattern, text string
		matches       bool
	}{
		{`^(\w+\s?)+$`, sentence + ".", false},
		{`^(\w+\s?)+$`, sentence, true},
		{`^(\w+\s?)+$`, strings.Repeat(sentence, 1250) + ".", false},
		{`^(a|aa)+$`, as(200) + "!", false},
		{`(a*)*b`, as(100_000), false},
		{`^(?:a|b)*$`, as(100_000), true},
		{`^(.*,){20}x`, strings.Repeat(",", 200), false},
		{`\s+$`, strings.Repeat(" ", 100_000) + "x", false},
		{`^(a?){100}a{100}$`, as(100), true},
		{`^a{1000}$`, as(1000), true},
		{`^a{1000}$`, as(999), false},
		{`^.{0,1000}$`, as(1001), false},
		{`^(a?){1000}$`, "", true},
		{`a[ab]{20}$`, coins + "a" + coins[:20], true},
		{`a[ab]{20}$`, coins + "b" + coins[:20], false},
		{"^" + strings.Repeat("(", 400) + "a" + strings.Repeat(")+", 400) + "$", as(100) + "!", false},
		{strings.Repeat("(?:", 20_000) + "a" + strings.Repeat(")", 20_000), "a", true},
	} {
		only := ojson.NewObject("pattern", c.pattern)
		member := ojson.NewObject(c.text, true)
		for _, use := range [][2]any{
			{only, c.text},
			{ojson.NewObject("propertyNames", only), member},
			{ojson.NewObject("patternProperties", ojson.NewObject(c.pattern, true), "additionalProperties", false), member},
		} {
			inGo := len(must(schema.Compile(use[0])).Validate(use[1])) == 0
			if got := inJS(use[0], use[1]); got != c.matches || inGo != c.matches {
				t.Errorf("%.100s on %.40q: want %v; Go says %v, JavaScript %v", ojson.Compact(use[0]), c.text, c.matches, inGo, got)
			}
		}
	}
}

func (d dice) pattern(depth int) string {
	var pattern strings.Builder
	for range d.IntN(5) {
		switch n := d.IntN(12); {
		case n == 0:
			pattern.WriteString("|")
			continue
		case n < 3:
			pattern.WriteString(pick(d, "^", "$", `\b`, `\B`))
			continue
		case n < 6 && depth > 0:
			pattern.WriteString(pick(d, "(", "(?:") + d.pattern(depth-1) + ")")
		case n < 9:
			pattern.WriteString(pick(d, "a", "b", "."))
		default:
			pattern.WriteString(pick(d, "é", "🦊", " ", "-", ",", "\n", "7", `\d`, `\D`, `\w`, `\W`, `\s`, `\S`, `\n`, `\x61`, `\u00e9`,
				`\-`, `\\`, `\]`, `\(`, `\|`, `\{`, `\.`, `\p{L}`, `\P{Ll}`, `[ab]`, `[^a]`, `[a-z🦊]`, `[\]\\]`, `[(|*[]`, `[^\s\d-]`, `[$^]`))
		}
		if d.IntN(2) == 0 {
			pattern.WriteString(pick(d, "*", "+", "?", "{0}", "{1}", "{2}", "{0,}", "{2,}", "{0,2}", "{1,3}") + pick(d, "", "", "?"))
		}
	}
	return pattern.String()
}

func TestGoAndJavaScriptAgreeOnRandomPatterns(t *testing.T) {
	t.Parallel()
	inJS, d := startMortalTwin(t), dice{rand.New(rand.NewPCG(5, 6))}
	matches, misses := 0, 0
	for range 500 {
		pattern := fmt.Sprintf(pick(d, "%s", "^(?:%s)$"), d.pattern(2))
		keywords := ojson.NewObject("pattern", pattern)
		validator := must(schema.Compile(keywords))
		var matching, others []any
		for range 20 {
			text := d.text(d.IntN(7), "a", "b")
			if d.IntN(2) == 0 {
				text = d.text(d.IntN(5), "a", "b", "Z", "7", "_", " ", "-", "é", "🦊", "\n", "\u2028", "\u00a0", `\`, "]", "(", "|", "{", ".", "^")
			}
			if len(validator.Validate(text)) == 0 {
				matching = append(matching, text)
			} else {
				others = append(others, text)
			}
		}
		if !inJS(ojson.NewObject("items", keywords), matching) || !inJS(ojson.NewObject("items", ojson.NewObject("not", keywords)), others) {
			t.Fatalf("JavaScript disagrees that %q matches %q and none of %q", pattern, matching, others)
		}
		matches, misses = matches+len(matching), misses+len(others)
	}
	if matches < 2000 || misses < 2000 {
		t.Errorf("%d matches and %d misses: the dice are lopsided", matches, misses)
	}
}
