package main

import (
	"fmt"
	"os"

	"golang.org/x/term"

	"github.com/skillstate/skillstate/internal/ojson"
)

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// ANSI colours.
const (
	red    = 31
	green  = 32
	yellow = 33
)

// coloured colours text for stdout, if that is a terminal and NO_COLOR is unset.
func coloured(colour int, text string) string {
	if os.Getenv("NO_COLOR") != "" || !isTerminal(os.Stdout) {
		return text
	}
	return fmt.Sprintf("\x1b[%dm%s\x1b[0m", colour, text)
}

func warn(messages ...string) {
	for _, message := range messages {
		fmt.Fprintln(os.Stderr, "warning: "+message)
	}
}

func printJSON(v any) error {
	value, err := ojson.From(v)
	if err == nil {
		_, err = os.Stdout.Write(ojson.Pretty(value))
	}
	return err
}
