package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// Terminal is an interactive host in a tmux server of its own.
type Terminal struct {
	server  *Server
	mode    interactiveMode
	socket  string
	prompts int
}

// interactiveMode is how a host is opened in a terminal.
type interactiveMode struct {
	args, env []string
	// ready is on the screen once the host takes a prompt.
	ready string
	// busy is what the host prints each time that it refuses a command for now, if it ever does.
	busy string
	// inTurn reports whether a turn has yet to end. A host needs it only for [Terminal.WaitForTurnEnd].
	inTurn func(*Terminal) bool
}

func showing(text string) func(*Terminal) bool {
	return func(term *Terminal) bool { return term.Shows(text)() }
}

// The hosts tell a person's keys from stray ones by the time that has passed, and show nothing when it has. Each of
// these counts from when the screen shows the text, so a slow machine needs no more.
const (
	// pasteGap is the pause without which an Enter is taken for part of a paste.
	pasteGap = 300 * time.Millisecond
	// dialogGuard is how long a new dialog of Claude Code ignores keys.
	dialogGuard = 600 * time.Millisecond
)

// retryInterval is between two tries of what a host refuses or ignores for now.
const retryInterval = 500 * time.Millisecond

// StartTerminal opens the session's host until the test ends. The test does the
// typing, so the session has no Prompts. A Trusted session is ready for
// [Terminal.Submit]; any other may show a trust dialog.
func StartTerminal(t testing.TB, session Session) *Terminal {
	t.Helper()
	if len(session.Prompts) > 0 {
		t.Fatal("a terminal takes no Prompts")
	}
	s := StartModel(t, session)
	mode := session.Host.adapter().interactive(s)
	term := &Terminal{server: s, mode: mode, socket: filepath.Join(NewHome(t), "tmux")}
	mark := "HARNESS_TERMINAL=" + term.socket
	s.session.Env = slices.Concat(mode.env, s.session.Env, []string{mark})
	t.Cleanup(func() { endMarked(mark) })

	// In the foreground, tmux dies with the tests, and its hangup ends the host.
	tmux := s.command("tmux", "-D", "-u", "-f", os.DevNull, "-S", term.socket)
	if err := tmux.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = tmux.Wait() }) // killed as the test ended
	term.WaitUntil("tmux to listen", func() bool {
		_, err := os.Stat(term.socket)
		return err == nil
	})
	term.tmux("set-option", "-g", "remain-on-exit", "on")
	host := s.Command(mode.args...)
	pid := term.tmux(slices.Concat([]string{"new-session", "-d", "-P", "-F", "#{pane_pid}", "-x", "200", "-y", "60", "--"}, host.Args)...)
	leader, err := strconv.Atoi(strings.TrimSpace(pid))
	if err != nil {
		t.Fatalf("tmux gave %q as the host's process id", pid)
	}
	t.Cleanup(func() {
		if err := killGroup(leader); err != nil {
			t.Errorf("end the host: %v", err)
		}
	})
	if session.Trusted {
		term.WaitFor(mode.ready)
	}
	return term
}

// endMarked kills the processes that have inherited a terminal's variable. A hook has a process group of its own, so it
// outlives its host, and would write into a folder that the test is deleting.
func endMarked(variable string) {
	for found := true; found; time.Sleep(10 * time.Millisecond) {
		found = false
		files, _ := filepath.Glob("/proc/[0-9]*/environ")
		for _, file := range files {
			environment, _ := os.ReadFile(file)
			if !slices.Contains(strings.Split(string(environment), "\x00"), variable) {
				continue
			}
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
			if process, err := os.FindProcess(pid); err == nil && process.Kill() == nil {
				found = true
			}
		}
	}
}

// Send presses keys by their tmux names, such as "Enter", "Escape" and "C-c".
// An argument that names no key is typed.
func (term *Terminal) Send(keys ...string) {
	term.server.t.Helper()
	term.tmux(append([]string{"send-keys", "--"}, keys...)...)
}

// Submit types a prompt and enters it, which starts the next [Request].Turn.
func (term *Terminal) Submit(prompt string) {
	term.server.t.Helper()
	term.server.turn.Store(int64(term.prompts))
	term.prompts++
	term.enter(prompt)
}

// Command submits a slash command and waits until done says that it has taken effect.
// While the host refuses it as busy, it is typed again.
func (term *Terminal) Command(command string, done func() bool) {
	term.server.t.Helper()
	refused := term.refusals()
	term.Submit(command)
	term.WaitUntil(command+" to take effect", func() bool {
		if now := term.refusals(); now > refused {
			refused = now
			term.Send("C-u") // A command with arguments stays in the input line.
			time.Sleep(retryInterval)
			term.enter(command)
		}
		return done()
	})
}

// Ask submits a prompt, and waits until the model has been sent it.
func (term *Terminal) Ask(prompt string) {
	term.server.t.Helper()
	before := len(term.Log().Main())
	term.Submit(prompt)
	pressed := time.Now()
	term.WaitUntil("a request", func() bool {
		sent := len(term.Log().Main()) > before
		if !sent && time.Since(pressed) > retryInterval { // OpenCode 2 ignores Enter while it loads a folder.
			term.Send("Enter")
			pressed = time.Now()
		}
		return sent
	})
}

// Choose waits for a dialog that has the text, and picks the option that is so many below the first.
func (term *Terminal) Choose(dialog string, down int) {
	term.server.t.Helper()
	term.WaitFor(dialog)
	time.Sleep(dialogGuard)
	for i := range down {
		term.Send("Down")
		term.WaitFor(fmt.Sprintf("❯ %d.", i+2))
	}
	term.Send("Enter")
}

// WaitForTurnEnd waits for the end of a turn that has begun. Its reply shows before that.
func (term *Terminal) WaitForTurnEnd() {
	term.server.t.Helper()
	term.WaitUntil("the turn to end", func() bool { return !term.mode.inTurn(term) })
}

func (term *Terminal) refusals() int {
	if term.mode.busy == "" {
		return 0
	}
	return strings.Count(term.Screen(), term.mode.busy)
}

func (term *Terminal) enter(prompt string) {
	term.server.t.Helper()
	before := term.Screen()
	term.tmux("send-keys", "-l", "--", prompt)
	term.WaitUntil("the prompt to show", func() bool { return term.Screen() != before })
	time.Sleep(pasteGap)
	term.Send("Enter")
}

// Screen returns the text of the terminal, with what has scrolled off.
func (term *Terminal) Screen() string {
	term.server.t.Helper()
	return term.tmux("capture-pane", "-p", "-J", "-S", "-")
}

// Shows is the condition that the screen has the text.
func (term *Terminal) Shows(text string) func() bool {
	return func() bool { return strings.Contains(term.Screen(), text) }
}

// Lacks is the condition that the screen does not have the text.
func (term *Terminal) Lacks(text string) func() bool {
	return func() bool { return !strings.Contains(term.Screen(), text) }
}

// WaitFor waits until the screen has the text.
func (term *Terminal) WaitFor(text string) {
	term.server.t.Helper()
	term.WaitUntil(strconv.Quote(text), term.Shows(text))
}

// WaitUntil polls a condition. If half the session's timeout passes first, it
// fails the test with what was awaited and the screen.
func (term *Terminal) WaitUntil(what string, done func() bool) {
	term.server.t.Helper()
	if !term.server.poll(done) {
		term.server.t.Fatalf("gave up waiting for %s\nrequests: %s\nscreen:\n%s", what, term.Log(), term.Screen())
	}
}

// Log returns the requests so far.
func (term *Terminal) Log() Log { return term.server.Log() }

func (term *Terminal) tmux(args ...string) string {
	t := term.server.t
	t.Helper()
	args = slices.Clone(args)
	for i, arg := range args {
		if rest, ok := strings.CutSuffix(arg, ";"); ok {
			args[i] = rest + `\;` // or tmux takes it for the end of a command
		}
	}
	// -N: if the server is gone, do not start another that nothing would end.
	out, err := term.server.command("tmux", append([]string{"-N", "-u", "-S", term.socket}, args...)...).CombinedOutput()
	if err != nil {
		t.Fatalf("tmux %s: %v\n%s", args[0], err, out)
	}
	return string(out)
}
