package harness

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// Command prepares the host's binary with just these arguments, in the session's
// folder and environment. Its process group is killed when the session's timeout
// has passed or the test ends.
func (s *Server) Command(args ...string) *exec.Cmd {
	return s.command(filepath.Join(os.Getenv(hostsVar), s.session.Host.adapter().binary), args...)
}

func (s *Server) command(program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(s.t.Context(), s.session.Timeout)
	s.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = s.session.Dir, s.Env(), ownGroup()
	cmd.Cancel = func() error { return killGroup(cmd.Process.Pid) }
	// A child that outlives the host can hold its pipes open.
	cmd.WaitDelay = time.Second
	return cmd
}

// run runs the host to its end with a fixed input.
func (s *Server) run(stdin string, args ...string) error {
	cmd := s.Command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &s.stdout, &s.stderr
	if err := cmd.Start(); err != nil {
		return err
	}
	return s.wait(cmd, time.Now())
}

// talk runs a host that reads and writes a JSON object a line. Its events end
// when it exits, and its input is closed when the dialogue returns.
func (s *Server) talk(args []string, dialogue func(send func(object) error, events <-chan object) error) error {
	cmd := s.Command(args...)
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	reader, writer := io.Pipe()
	cmd.Stdout, cmd.Stderr = io.MultiWriter(&s.stdout, writer), &s.stderr
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan error, 1)
	go func() { exited <- errors.Join(s.wait(cmd, time.Now()), writer.Close()) }()
	events := make(chan object)
	go readEvents(reader, events)

	err = dialogue(func(message object) error {
		_, err := fmt.Fprintln(stdin, encode(message))
		return err
	}, events)
	_ = stdin.Close() // already closed if the host has exited
	for range events {
		continue // the host cannot exit while its output is unread
	}
	return errors.Join(err, <-exited)
}

func readEvents(from io.Reader, events chan<- object) {
	defer close(events)
	for lines := bufio.NewReader(from); ; {
		line, err := lines.ReadBytes('\n')
		var event object
		if json.Unmarshal(line, &event) == nil {
			events <- event
		}
		if err != nil {
			return
		}
	}
}

// wait waits for a host, ends what it left running, and explains a failure.
func (s *Server) wait(cmd *exec.Cmd, started time.Time) error {
	err := cmd.Wait()
	if errors.Is(err, exec.ErrWaitDelay) {
		err = nil
	}
	if err = errors.Join(err, killGroup(cmd.Process.Pid)); err == nil {
		return nil
	}
	return fmt.Errorf("%w after %s (the timeout is %s)\nstderr:\n%s\nstdout:\n%s",
		err, time.Since(started).Round(100*time.Millisecond), s.session.Timeout,
		tail(s.stderr.String()), tail(s.stdout.String()))
}

// tail keeps the end of an output, where the cause of a failure is.
func tail(text string) string {
	const limit = 4000
	if len(text) <= limit {
		return text
	}
	return "..." + text[len(text)-limit:]
}

// output collects a stream that may be read while it is written.
type output struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}
