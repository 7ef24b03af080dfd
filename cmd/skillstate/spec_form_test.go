//go:build unix

package main

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/skillstate/skillstate/internal/wizard"
)

const (
	enterKey = "\r"
	upKey    = "\x1b[A"
	downKey  = "\x1b[B"
	backKey  = "\x1b[Z"
	eraseKey = "\x15"
	ctrlC    = "\x03"
)

// terminal is a command on a pseudo-terminal.
type terminal struct {
	t        *testing.T
	ctx      context.Context
	cmd      *exec.Cmd
	keyboard *os.File
	stdout   bytes.Buffer

	mutex  sync.Mutex
	screen []byte
}

// openTerminal runs `skillstate spec new demo` with stdout apart, and types early before it starts.
func openTerminal(t *testing.T, kind, early string, flags ...string) *terminal {
	t.Helper()
	return startOnTerminal(t, append([]string{"spec", "new", "demo"}, flags...), func(term *terminal) {
		cmd := term.cmd
		cmd.Dir, cmd.Stdout = t.TempDir(), &term.stdout
		cmd.Env = append(os.Environ(), "HOME="+filepath.Dir(cmd.Dir), "TERM="+kind)
		term.press(early)
	})
}

func startOnTerminal(t *testing.T, args []string, prepare func(*terminal)) *terminal {
	t.Helper()
	keyboard, tty, err := pty.Open()
	if err != nil {
		t.Skipf("there is no pseudo-terminal: %v", err)
	}
	defer tty.Close()
	// Only a form that waits for a lost key reaches this limit.
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(func() { cancel(); keyboard.Close() })
	if err := pty.Setsize(keyboard, &pty.Winsize{Rows: 24, Cols: 80}); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(ctx, "skillstate", args...)
	term := &terminal{t: t, ctx: ctx, cmd: cmd, keyboard: keyboard}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = tty, tty, tty
	prepare(term)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		for chunk := make([]byte, 4096); ; {
			n, err := keyboard.Read(chunk)
			if err != nil {
				return
			}
			term.mutex.Lock()
			term.screen = append(term.screen, chunk[:n]...)
			term.mutex.Unlock()
		}
	}()
	return term
}

func (term *terminal) press(keys ...string) {
	term.t.Helper()
	if _, err := term.keyboard.WriteString(strings.Join(keys, "")); err != nil {
		term.t.Fatal(err)
	}
}

func (term *terminal) shown() string {
	term.mutex.Lock()
	defer term.mutex.Unlock()
	return string(term.screen)
}

func (term *terminal) await(text string) {
	term.t.Helper()
	for !strings.Contains(term.shown(), text) {
		if term.ctx.Err() != nil {
			term.t.Fatalf("%q was not shown in %q", text, term.shown())
		}
		time.Sleep(5 * time.Millisecond)
	}
}

func (term *terminal) expectWritten(answers map[string]string) {
	term.t.Helper()
	if err := term.cmd.Wait(); err != nil {
		term.t.Fatalf("%v, after %q", err, term.shown())
	}
	want, _ := wizard.Build("demo", answers)
	written, _ := os.ReadFile(filepath.Join(term.cmd.Dir, "domains", "demo.json"))
	if !bytes.Equal(written, want) || !bytes.Equal(term.stdout.Bytes(), want) {
		term.t.Errorf("the file:\n%s\nstdout:\n%s\nwant:\n%s", written, &term.stdout, want)
	}
}

func TestTheFormLosesNoKey(t *testing.T) {
	keys := []string{
		downKey, enterKey,
		upKey, enterKey, "owners:map", enterKey,
		upKey, enterKey, "Sort it.", enterKey,
		downKey, enterKey,
		enterKey,
		upKey, enterKey,
		enterKey,
	}
	answers := map[string]string{
		"template": "investigation", "fields": "owners:map", "procedure": "Sort it.", "window-turns": "0", "max-observation-chars": "8000",
	}
	t.Run("before the command starts", func(t *testing.T) {
		t.Parallel()
		openTerminal(t, "xterm", strings.Join(keys, "")).expectWritten(answers)
	})
	t.Run("in one burst", func(t *testing.T) {
		t.Parallel()
		term := openTerminal(t, "xterm", "")
		term.await("What kind of work")
		term.press(keys...)
		term.expectWritten(answers)
	})
	t.Run("spaced out", func(t *testing.T) {
		t.Parallel()
		term := openTerminal(t, "xterm", "")
		term.await("What kind of work")
		for _, key := range keys {
			time.Sleep(20 * time.Millisecond)
			term.press(key)
		}
		term.expectWritten(answers)
	})
}

var lastFourAnswered = []string{"--procedure=template", "--window-turns=1", "--exempt-tools=Read,Grep,Glob", "--max-observation-chars=none"}

func TestTheFormRefusesABadAnswerAndGoesBack(t *testing.T) {
	term := openTerminal(t, "xterm", "", lastFourAnswered...)
	term.await("What kind of work")
	term.press(enterKey, upKey, enterKey, "plan:list", enterKey)
	term.await("already has plan")
	term.press(backKey, backKey, upKey, enterKey, enterKey, enterKey, backKey, eraseKey, "plan:text", enterKey, "y")
	term.expectWritten(map[string]string{"template": "minimal", "fields": "plan:text"})
}

func TestTheFormShowsTheWholeConfigBeforeItWrites(t *testing.T) {
	term := openTerminal(t, "xterm", "", lastFourAnswered...)
	term.await("What kind of work")
	term.press(enterKey, enterKey)
	term.await(`"demo"`)
	term.await("domains/demo.json?")
	term.press(strings.Repeat(downKey, 150))
	term.await("maxStateChars")
	term.press(enterKey)
	term.expectWritten(nil)
}

func TestACancelledFormWritesNothing(t *testing.T) {
	questions := strings.Repeat(enterKey, 6)
	for name, keys := range map[string]string{
		"Ctrl-C at a question":       enterKey + ctrlC + questions,
		"Ctrl-C at the confirmation": questions + ctrlC + enterKey,
		"n":                          questions + "ny" + enterKey,
		"No":                         questions + "\x1b[C" + enterKey,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			term := openTerminal(t, "xterm", "")
			term.await("What kind of work")
			term.press(keys)
			term.await("cancelled; nothing was written")
			_ = term.cmd.Wait()
			if files, _ := os.ReadDir(term.cmd.Dir); len(files) > 0 || term.cmd.ProcessState.ExitCode() != 1 {
				t.Errorf("%v, and files %v", term.cmd.ProcessState, files)
			}
		})
	}
}

func TestADumbTerminalIsAskedLineByLine(t *testing.T) {
	term := openTerminal(t, "dumb", "4\r3\rowners:map\r\r\r\r\ry\r")
	term.expectWritten(map[string]string{"template": "minimal", "fields": "owners:map"})
}
