package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"golang.org/x/term"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/plain"
)

// All text goes through these two, since a spec, a state or a file name in a clone
// may hold characters that a terminal obeys.
var stdout, stderr io.Writer = escaping{exactStdout}, escaping{os.Stderr}

type escaping struct{ to io.Writer }

func (e escaping) Write(text []byte) (int, error) {
	_, err := io.WriteString(e.to, plain.Escape(string(text)))
	return len(text), err
}

// exactStdout is the one way to standard output. Whatever a command makes of a failed write, it then exits 1.
var exactStdout = &checkedOutput{}

type checkedOutput struct{ err error }

func (c *checkedOutput) Write(text []byte) (int, error) {
	n, err := os.Stdout.Write(text)
	if c.err == nil {
		c.err = err
	}
	return n, err
}

func say(words ...any) { fmt.Fprintln(stdout, words...) }

func sayf(format string, args ...any) { fmt.Fprintf(stdout, format, args...) }

// exactOutput takes the content of a file, which only a terminal gets escaped.
func exactOutput() io.Writer {
	if isTerminal(os.Stdout) {
		return stdout
	}
	return exactStdout
}

func printExact(content []byte) error {
	_, err := exactOutput().Write(content)
	return err
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// ANSI colours.
const (
	red    = 31
	green  = 32
	yellow = 33
)

// sayColoured prints text with no line end, in colour on a terminal unless NO_COLOR is set.
func sayColoured(colour int, text string) {
	if text = plain.Escape(text); os.Getenv("NO_COLOR") == "" && isTerminal(os.Stdout) {
		text = fmt.Sprintf("\x1b[%dm%s\x1b[0m", colour, text)
	}
	_, _ = io.WriteString(exactStdout, text)
}

// showProgress replaces the last line of stderr, which is a terminal.
func showProgress(line string) { _, _ = os.Stderr.WriteString("\r\x1b[K" + plain.Escape(line)) }

// note prints a line that is no part of the result.
func note(words ...any) { fmt.Fprintln(stderr, words...) }

func warn(messages ...string) {
	for _, message := range messages {
		note("warning: " + message)
	}
}

// printJSON escapes too: the escapes are JSON's own, so the value stays the same.
func printJSON(v any) error {
	value, err := ojson.From(v)
	if err == nil {
		_, err = stdout.Write(ojson.Pretty(value))
	}
	return err
}

// colourOptions honours any NO_COLOR. Bubble Tea by itself heeds only a value such as 1 or true.
func colourOptions() []tea.ProgramOption {
	if os.Getenv("NO_COLOR") == "" {
		return nil
	}
	return []tea.ProgramOption{tea.WithColorProfile(colorprofile.ASCII)}
}

func sayMasked(kinds []string) {
	if len(kinds) > 0 {
		note("Credentials were masked: " + strings.Join(plain.FirstFew(kinds), ", ") + ".")
	}
}
