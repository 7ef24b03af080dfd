package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/skillstate/skillstate/cmd/skillstate/internal/runconfig"
	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/internal/plain"
	"github.com/skillstate/skillstate/internal/secret"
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
	model   string
	// replySchema is set under --constrain.
	replySchema string
	// onTask is nil for a run with a state of its own, and for a dry run.
	onTask *target
	// isDry is true if nothing is carried out. Such a run has no store for a task, and works on a copy of its state.
	isDry   bool
	secrets *secret.Finder
	// release lets another run have the state.
	release func()
}

// formerRunState is where the npm predecessor's `run` kept its state.
const formerRunState = ".skillstate.json"

func newRun(config runconfig.Config, isDry bool) *runSession {
	return &runSession{config: config, isDry: isDry, secrets: findSecrets(), release: func() {}, session: report.Session{
		Name: config.SessionName, Platform: config.Platform, StartedAt: time.Now().UnixMilli(),
		SpecPath: config.SpecPath, Next: &loop.Observation{Content: "cli start", Source: "cli"},
	}}
}

func (s *runSession) begin(resume bool, choice taskChoice) error {
	config := &s.config
	last, err := lastReport(config.ReportPath, resume)
	if err != nil {
		return err
	}
	if !resume {
		last = nil
	}
	if choice.name+choice.skill != "" || (last != nil && last.Session.TaskName != "") {
		return s.beginOnTask(choice, resume, last)
	}
	if last != nil {
		config.SpecPath = cmp.Or(config.SpecPath, last.Session.SpecPath)
		s.session.SpecPath = config.SpecPath
	}
	if err := s.open(resume); err != nil {
		return err
	}
	switch {
	case resume && s.store.Exists() && last != nil && last.Session.StatePath == s.session.StatePath && last.Session.Next != nil:
		s.resume(last)
	case resume && s.store.Exists():
		warn(config.ReportPath + " is not this state's report, so the task and the last observation are not known")
	case resume && config.StatePath == "" && fileExists(formerRunState) && (!disk.IsLink(formerRunState) || disk.IsStateFile(formerRunState)):
		_, err = s.store.Import(formerRunState, "run")
	default:
		if resume {
			warn("there is no state to resume, so the run starts from the beginning")
		}
		_, err = s.store.Reset("run")
	}
	return err
}

func (s *runSession) resume(last *report.Report) {
	was := last.Session
	s.earlier, s.session.StartedAt, s.session.Task, s.session.Next, s.session.Model = last.Steps, was.StartedAt, was.Task, was.Next, was.Model
}

func (s *runSession) open(resume bool) (err error) {
	project := findProject()
	if s.config.SpecPath == "" && project.HasDomain() {
		s.spec, err = project.Spec()
	} else {
		s.spec, err = loadSpec(s.config.SpecPath)
	}
	if err != nil {
		return err
	}
	if s.config.StatePath == "" {
		s.store, err = project.Open(s.spec, "run")
	} else {
		s.store, err = state.OpenFile(s.spec, s.config.StatePath)
	}
	if err != nil {
		return err
	}
	if reportPath, _ := filepath.Abs(s.config.ReportPath); reportPath == s.store.Path() {
		return errors.New("statePath and reportPath are the same file; change one")
	}
	if s.config.StatePath != "" && s.store.Exists() && !s.isStateFile(resume) {
		return fmt.Errorf("%s is not a state file, and is not overwritten; choose another statePath", s.config.StatePath)
	}
	return s.claimState(project)
}

// claimState keeps other runs off the state, and names it in the report.
func (s *runSession) claimState(project state.Project) error {
	release, err := s.store.Claim()
	if err != nil {
		return err
	}
	statePath, _ := filepath.Rel(project.Root, s.store.Path())
	s.release, s.session.StatePath = release, filepath.ToSlash(statePath)
	return nil
}

// isStateFile tells a state from a file of the user's, since any JSON object opens
// as a state of the oldest form. To be resumed, one of that form must fit the spec.
func (s *runSession) isStateFile(resume bool) bool {
	if !resume || disk.IsStateFile(s.store.Path()) {
		return disk.IsStateFile(s.store.Path())
	}
	current, err := s.store.Read()
	misfits, _ := s.store.Rules().Misfits(current)
	return err != nil || len(misfits) == 0 // The run reports one that cannot be read, and leaves it.
}

// useModel names the model in the report, beside any that took earlier steps.
func (s *runSession) useModel(name string) {
	if s.model = name; len(s.earlier) == 0 {
		s.session.Model = name
	} else if !strings.HasSuffix(s.session.Model, name) {
		warn("the earlier steps were taken with " + plain.Line(s.session.Model, 80) + "; --resume does not repeat --model, --model-cmd or --exec")
		s.session.Model += ", then " + name
	}
}

func (s *runSession) run(ctx context.Context, answer loop.Model, execute loop.Executor) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	withoutSecrets := func(ctx context.Context, prompt string) (loop.Reply, error) {
		return answer(ctx, s.secrets.Mask(prompt))
	}
	config := loop.Config{
		Spec: s.spec, Model: withoutSecrets, Executor: execute, Task: s.session.Task, Observation: *s.session.Next,
		StepsBefore: len(s.earlier), MaxSteps: s.config.MaxSteps, MaxRetries: s.config.MaxValidationRetries, MaxChars: s.config.MaxChars,
		Constrained: s.replySchema != "",
	}
	if isTerminal(os.Stderr) {
		config.OnStep = func(step loop.Step) {
			done := step.Step - len(s.earlier)
			showProgress(fmt.Sprintf("%s step %d of %d, prompt %d characters", plain.Bar(done, config.MaxSteps), done, config.MaxSteps, step.PromptChars))
		}
	}
	private := []string{s.config.ReportPath}
	if s.onTask != nil {
		config.Store, config.Model = s.store, s.onTask.counting(config.Model)
	} else if s.store != nil {
		config.Store, private = s.store, append(private, s.store.Path())
	}
	for _, file := range private {
		if err := hideFromGit(file); err != nil {
			warn(fmt.Sprintf("git could not be told to ignore %s: %v", file, err))
		}
	}
	// If this process is killed, an older run's report must not be resumed with this one's state.
	if err := s.writeReport(loop.Result{Stop: loop.Interrupted, Next: config.Observation}); err != nil {
		return err
	}
	result, runErr := loop.Run(ctx, config)
	if config.OnStep != nil {
		showProgress("")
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
		s.session.Error = plain.Line(s.secrets.Mask(runErr.Error()), 1000)
	}
	if err := s.writeReport(result); err != nil {
		return fmt.Errorf("the state is saved, but the report is not: %w", err)
	}
	sayf("Ran %d steps with %s; stopped: %s.\nThe report is %s; `skillstate report --format text` shows it.\n",
		len(result.Steps), s.model, result.Stop, s.config.ReportPath)
	sayMasked(s.secrets.Masked())
	if s.onTask != nil {
		if err := s.leaveTask(result); err != nil {
			return err
		}
	} else if s.store == nil {
		say("This was a dry run, so no task has changed. To work on one, give a model and --exec shell.")
		if runErr != nil {
			return errors.New(s.session.Error)
		}
	}
	if errors.Is(runErr, model.ErrSchemaRefused) {
		return fmt.Errorf("%s; go on with --resume, and without --constrain", s.session.Error)
	} else if runErr != nil {
		return fmt.Errorf("%s; go on with the same command and --resume", s.session.Error)
	}
	return nil
}

func (s *runSession) writeReport(result loop.Result) error {
	s.session.Stop, s.session.Next, s.session.MaxSteps = result.Stop, &result.Next, len(s.earlier)+s.config.MaxSteps
	if s.onTask != nil {
		s.session.StateHash = hashOf(result.State)
	}
	if before := report.New(s.session, s.earlier).Metrics; s.config.MaxChars > 0 {
		s.session.MaxChars = before.TotalChars + before.RetryPromptChars + s.config.MaxChars
	}
	text, err := report.New(s.session, append(s.earlier, result.Steps...)).JSON()
	if err != nil {
		return err
	}
	if text, err = maskedJSON(s.secrets, text); err != nil {
		return err
	}
	stateFile := filepath.Join(findProject().Dir, state.FileName)
	if s.store != nil {
		stateFile = s.store.Path()
	}
	return saveReport(s.config.ReportPath, stateFile, text)
}
