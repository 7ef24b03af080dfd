package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/skillstate/skillstate/cmd/skillstate/internal/runconfig"
	"github.com/skillstate/skillstate/internal/atomicfile"
	"github.com/skillstate/skillstate/internal/plain"
	"github.com/skillstate/skillstate/runtime/loop"
	"github.com/skillstate/skillstate/runtime/model"
	"github.com/skillstate/skillstate/runtime/report"
	"github.com/skillstate/skillstate/runtime/state"
	"github.com/skillstate/skillstate/specs"
)

// runSession is one `run`: its state, and the report that it begins or adds to.
type runSession struct {
	config  runconfig.Config
	spec    *specs.Spec
	store   *state.Store
	session report.Session
	earlier []loop.Step
}

// formerRunState is where the npm predecessor's `run` kept its state.
const formerRunState = ".skillstate.json"

func beginRun(config runconfig.Config, resume bool) (s *runSession, err error) {
	s = &runSession{config: config}
	project := findProject()
	if config.SpecPath == "" && project.HasDomain() {
		s.spec, err = project.Spec()
	} else {
		s.spec, err = loadSpec(config.SpecPath)
	}
	if err != nil {
		return nil, err
	}
	if config.StatePath == "" {
		s.store, err = project.Open(s.spec, "run")
	} else {
		s.store, err = state.OpenFile(s.spec, config.StatePath)
	}
	if err == nil { // Better now than after the model has been paid for.
		err = os.MkdirAll(filepath.Dir(config.ReportPath), 0o777)
	}
	if err != nil {
		return nil, err
	}
	statePath, _ := filepath.Rel(project.Root, s.store.Path())
	s.session = report.Session{
		Name: config.SessionName, Platform: config.Platform, StartedAt: time.Now().UnixMilli(),
		StatePath: filepath.ToSlash(statePath), Next: &loop.Observation{Content: "cli start", Source: "cli"},
	}
	switch {
	case resume && s.store.Exists():
		err = s.takeUpReport()
	case resume && config.StatePath == "" && fileExists(formerRunState):
		_, err = s.store.Import(formerRunState, "run")
	default:
		if resume {
			warn("there is no state to resume, so the run starts from the beginning")
		}
		_, err = s.store.Reset("run")
	}
	return s, err
}

func (s *runSession) takeUpReport() error {
	r, _, err := readReport(s.config.ReportPath)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("%w; move it away to resume from the state alone", err)
	}
	if r.Session.StatePath == s.session.StatePath && r.Session.Next != nil {
		s.earlier, s.session.StartedAt, s.session.Task, s.session.Next = r.Steps, r.Session.StartedAt, r.Session.Task, r.Session.Next
	}
	return nil
}

func (s *runSession) run(ctx context.Context, answer loop.Model, execute loop.Executor) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	config := loop.Config{
		Spec: s.spec, Model: answer, Executor: execute, Store: s.store, Task: s.session.Task, Observation: *s.session.Next,
		StepsBefore: len(s.earlier), MaxSteps: s.config.MaxSteps, MaxRetries: s.config.MaxValidationRetries, MaxChars: s.config.MaxChars,
	}
	if isTerminal(os.Stderr) {
		config.OnStep = func(step loop.Step) {
			done := step.Step - len(s.earlier)
			fmt.Fprintf(os.Stderr, "\r\x1b[K%s step %d of %d, prompt %d characters", plain.Bar(done, config.MaxSteps), done, config.MaxSteps, step.PromptChars)
		}
	}
	result, runErr := loop.Run(ctx, config)
	if config.OnStep != nil {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
	switch result.Stop {
	case loop.Interrupted:
		runErr = errors.New("interrupted")
	case loop.Invalidated:
		_, why, _ := strings.Cut(result.Next.Content, "No reply to this")
		runErr = errors.New("no reply" + why)
	default:
	}
	if runErr != nil {
		s.session.Error = plain.Line(withoutKey(runErr.Error()), 1000)
	}
	if err := s.writeReport(result); err != nil {
		return fmt.Errorf("the state is saved, but the report is not: %w", err)
	}
	fmt.Printf("Ran %d steps with %s; stopped: %s.\nThe report is %s; `skillstate report --format text` shows it.\n",
		len(result.Steps), s.session.Model, result.Stop, s.config.ReportPath)
	if runErr != nil {
		return fmt.Errorf("%s; go on with `skillstate run --resume`", s.session.Error)
	}
	return nil
}

func (s *runSession) writeReport(result loop.Result) error {
	s.session.Stop, s.session.Next, s.session.MaxSteps = result.Stop, &result.Next, len(s.earlier)+s.config.MaxSteps
	if before := report.New(s.session, s.earlier).Metrics; s.config.MaxChars > 0 {
		s.session.MaxChars = before.TotalChars + before.RetryPromptChars + s.config.MaxChars
	}
	text, err := report.New(s.session, append(s.earlier, result.Steps...)).JSON()
	if err != nil {
		return err
	}
	return atomicfile.Write(s.config.ReportPath, []byte(withoutKey(string(text))), 0o666, nil)
}

// withoutKey hides the API key, which a server may echo and an action may print.
// A short one is a local server's dummy, and would match ordinary words.
func withoutKey(text string) string {
	for _, name := range model.KeyVariables() {
		if key := strings.TrimSpace(os.Getenv(name)); len(key) >= 8 {
			text = strings.ReplaceAll(text, key, "[key]")
		}
	}
	return text
}
