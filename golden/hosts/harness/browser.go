package harness

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// Browser is one tab of a headless Chromium, driven by the DevTools protocol over a pipe.
type Browser struct {
	t       testing.TB
	in, out *os.File
	reader  *bufio.Reader
	session string
	calls   int
	// Events are those since the last [Browser.Open].
	Events []Event
}

// Event is something that the tab has told of, such as "Network.requestWillBeSent".
type Event struct {
	Method string
	Params json.RawMessage
}

// StartBrowser runs the chromium on the PATH, as isolated as a host, until the test ends.
func StartBrowser(t testing.TB) *Browser {
	t.Helper()
	requireIsolation(t)
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatalf("%v; install Chromium, such as Debian's package of that name", err)
	}
	home := NewHome(t)
	cmd := exec.Command(program, "--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-quic", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--user-data-dir="+filepath.Join(home, "profile"))
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox") // It does not start as root otherwise.
	}
	b := &Browser{t: t}
	commands, in, err := os.Pipe()
	b.check(err)
	out, answers, err := os.Pipe()
	b.check(err)
	b.in, b.out, b.reader = in, out, bufio.NewReader(out)
	log, err := os.Create(filepath.Join(home, "stderr"))
	b.check(err)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "LANG=C.UTF-8"}
	cmd.ExtraFiles, cmd.Stderr, cmd.SysProcAttr = []*os.File{commands, answers}, log, ownGroup()
	b.check(cmd.Start())
	for _, file := range []*os.File{commands, answers, log} {
		_ = file.Close()
	}
	t.Cleanup(func() {
		_ = in.Close() // Chromium then ends, and clears up after itself.
		overdue := time.AfterFunc(20*time.Second, func() { _ = killGroup(cmd.Process.Pid) })
		_ = cmd.Wait()
		overdue.Stop()
		_ = killGroup(cmd.Process.Pid)
		_ = out.Close()
		if text, _ := os.ReadFile(log.Name()); b.session == "" {
			t.Logf("Chromium said: %s", text)
		}
	})

	var tab struct{ TargetID, SessionID string }
	b.Call("Target.createTarget", map[string]any{"url": "about:blank"}, &tab)
	b.Call("Target.attachToTarget", map[string]any{"targetId": tab.TargetID, "flatten": true}, &tab)
	b.session = tab.SessionID
	for _, domain := range []string{"Page", "Network", "Log"} {
		b.Call(domain+".enable", nil, nil)
	}
	return b
}

// Open loads a page.
func (b *Browser) Open(url string) {
	b.t.Helper()
	b.Events = nil
	b.Call("Page.navigate", map[string]any{"url": url}, nil)
	for !slices.ContainsFunc(b.Events, func(event Event) bool { return event.Method == "Page.loadEventFired" }) {
		b.receive()
	}
}

// Evaluate decodes the value of a JavaScript expression into result. The page's policy does not apply to it.
func (b *Browser) Evaluate(expression string, result any) {
	b.t.Helper()
	answer := struct {
		Result           struct{ Value any }
		ExceptionDetails json.RawMessage
	}{}
	answer.Result.Value = result
	b.Call("Runtime.evaluate", map[string]any{"expression": expression, "returnByValue": true, "awaitPromise": true}, &answer)
	if answer.ExceptionDetails != nil {
		b.t.Fatalf("the script failed: %s", answer.ExceptionDetails)
	}
}

// Call sends a command of the protocol, and decodes its answer into result unless that is nil.
func (b *Browser) Call(method string, params map[string]any, result any) {
	b.t.Helper()
	b.calls++
	text, err := json.Marshal(struct {
		ID      int            `json:"id"`
		Session string         `json:"sessionId,omitempty"`
		Method  string         `json:"method"`
		Params  map[string]any `json:"params,omitempty"`
	}{b.calls, b.session, method, params})
	b.check(err)
	_, err = b.in.Write(append(text, 0))
	b.check(err)
	answer := b.receive()
	for answer.ID != b.calls {
		answer = b.receive()
	}
	if answer.Error != nil {
		b.t.Fatalf("%s: %s", method, answer.Error)
	} else if result != nil {
		b.check(json.Unmarshal(answer.Result, result))
	}
}

type browserMessage struct {
	Event
	ID            int
	Result, Error json.RawMessage
}

func (b *Browser) receive() (message browserMessage) {
	b.t.Helper()
	b.check(b.out.SetReadDeadline(time.Now().Add(2 * time.Minute)))
	text, err := b.reader.ReadBytes(0)
	b.check(err)
	b.check(json.Unmarshal(text[:len(text)-1], &message))
	if message.Method != "" {
		b.Events = append(b.Events, message.Event)
	}
	return message
}

func (b *Browser) check(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatalf("chromium: %v", err)
	}
}
