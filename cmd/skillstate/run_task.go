package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/skillstate/skillstate/cmd/skillstate/internal/taskreport"
	"github.com/skillstate/skillstate/cmd/skillstate/internal/usage"
	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/internal/plain"
	"github.com/skillstate/skillstate/internal/taskdir"
	"github.com/skillstate/skillstate/runtime/loop"
	"github.com/skillstate/skillstate/runtime/report"
	"github.com/skillstate/skillstate/runtime/task"
)

// taskChoice is what --task-name, --skill and --task say.
type taskChoice struct{ name, skill, objective string }

// underWay is the first observation of work that the run did not leave as it is.
const underWay = "This task is under way, and the state says how far. Go on from there."

// beginOnTask works on a task's own state, which it never resets. last is the report to resume, or nil.
func (s *runSession) beginOnTask(choice taskChoice, resume bool, last *report.Report) error {
	if s.config.SpecPath != "" {
		return errors.New("a task has its own spec, so a run on one takes no --spec or specPath; leave that out, and choose a new task's spec with --skill")
	} else if s.config.StatePath != "" {
		return errors.New("a task has its own state file, so a run on one takes no statePath; remove that setting")
	}
	at, isNew, err := chooseTask(choice, resume, last)
	if err != nil {
		return err
	}
	if err := s.openTask(&at); err != nil {
		if isNew {
			_ = at.Task.Remove() // It holds nothing yet, and the first error says more.
		}
		return err
	}
	name, info := at.Task.Name(), at.Task.Info()
	isResumed := last != nil && last.Session.TaskName == name && last.Session.Next != nil
	if len(info.Holders) > 0 {
		warn("task " + name + " is held by session " + plain.Line(strings.Join(info.Holders, ", "), 500) + ", and the run writes the same state")
	}
	switch {
	case isNew:
		sayf("Created the task %s.\n", name)
	case info.KeptAs != "" && resume:
		return fmt.Errorf("the task %s is finished, and kept as %s; go on with --task-name %[2]s, or leave out --resume to begin new work", name, info.KeptAs)
	case info.KeptAs != "" && len(info.Holders) == 0: // The first patch would begin anew, but after the model had seen the old state.
		if _, err := at.Task.Restart(at.spec, nil, "run"); err != nil {
			return err
		}
		sayf("The task %s begins anew; its finished work is kept as %s.\n", name, info.KeptAs)
		info = at.Task.Info()
	case !info.IsOpen():
		warn("task " + name + " is finished, and the run's first patch reopens it")
	}
	knownHash := hashOf(s.spec.InitialState)
	if s.markWork(info); isResumed {
		if !isSameWork(last.Session, s.session) {
			return fmt.Errorf("the task %s has begun other work since that run; to take that up, leave out --resume and give --task-name %[1]s", name)
		}
		s.resume(last)
		knownHash = last.Session.StateHash
	} else if resume {
		warn(s.config.ReportPath + " is not this task's report, so the last observation is not known")
	}
	if s.session.Task = cmp.Or(s.session.Task, info.Objective); info.Objective == "" && choice.objective != "" {
		if err := at.dir().GiveObjective(info.Skill, choice.objective); err != nil {
			return err
		}
	}
	return s.takeUp(knownHash)
}

// chooseTask finds or creates the task. The target has no spec yet.
func chooseTask(choice taskChoice, resume bool, last *report.Report) (at target, isNew bool, err error) {
	if at.project, err = requireProject(); err != nil {
		return at, false, err
	}
	name := choice.name
	if last != nil {
		name = cmp.Or(name, last.Session.TaskName)
	}
	if name == "" {
		if resume {
			return at, false, errors.New("there is no run on a task to resume; name one with --task-name, or leave out --resume to begin one")
		}
		stem := strings.ToLower(taskdir.CleanName(choice.skill)) // Create refuses a skill that is not known.
		if name, err = taskdir.FreeName(disk.State(at.project.Dir), stem); err != nil {
			return at, false, err
		}
	}
	if at.Task, err = task.Open(at.project, name); err != nil {
		return at, false, err
	}
	if !at.dir().Exists() && !resume {
		at.Task, err = task.Create(at.project, name, task.Options{Skill: choice.skill, Objective: choice.objective})
		return at, true, err
	} else if err := at.Task.Check(); err != nil {
		return at, false, fmt.Errorf("%w; leave out --resume to begin it", err)
	}
	if skill := at.Task.Info().Skill; choice.skill != "" && choice.skill != skill {
		return at, false, fmt.Errorf("the task %s is of the skill %q, not %q; leave out --skill, or give a new --task-name", name, skill, choice.skill)
	}
	return at, false, nil
}

func (s *runSession) openTask(at *target) (err error) {
	if at.spec, err = at.Task.Spec(); err != nil {
		return err
	}
	if s.spec, err = withProcedure(at.project, at.spec); err != nil {
		return err
	}
	if s.store, err = at.Task.Store(at.spec, ""); err != nil {
		return err
	}
	if reportPath, _ := filepath.Abs(s.config.ReportPath); reportPath == s.store.Path() {
		return errors.New("reportPath is the task's state file; choose another")
	}
	s.onTask, s.session.TaskName = at, at.Task.Name()
	s.noteStatePath(at.project)
	_, err = s.store.Read()
	return err
}

// markWork records which work the task holds, since a reset or a removal puts other work under the same name.
func (s *runSession) markWork(info task.Info) {
	if !info.CreatedAt.IsZero() { // An unused main has no date yet.
		s.session.TaskCreatedAt = info.CreatedAt.UnixMilli()
	}
	s.session.FirstRevision = taskreport.Source{Dir: s.onTask.dir()}.FirstRevision()
}

func isSameWork(was, now report.Session) bool {
	return was.FirstRevision == now.FirstRevision && (was.TaskCreatedAt == 0 || was.TaskCreatedAt == now.TaskCreatedAt)
}

// hashOf does not depend on a state's spacing, or on the order of its keys.
func hashOf(state []byte) string {
	var value any
	_ = json.Unmarshal(state, &value) // No state has the hash of null.
	text, _ := json.Marshal(value)
	return fmt.Sprintf("%x", sha256.Sum256(text))
}

// takeUp tells the model of a state other than the one that it knows, and keeps
// that in a checkpoint, since a long run outlasts the revisions.
func (s *runSession) takeUp(knownHash string) error {
	current, err := s.store.Read()
	if err == nil && hashOf(current) != knownHash {
		s.session.Next = &loop.Observation{Content: underWay, Source: "skillstate"}
		_, err = s.store.Checkpoint("before-run")
	}
	return err
}

// counting adds each reply's tokens to the task's usage. A fault in that never fails the run.
func (at target) counting(answer loop.Model) loop.Model {
	hasWarned := false
	return func(ctx context.Context, prompt string) (loop.Reply, error) {
		reply, err := answer(ctx, prompt)
		input, output := max(0, reply.PromptTokens), max(0, reply.CompletionTokens)
		if cached := min(input, max(0, reply.CachedTokens)); input+output > 0 {
			fault := usage.Add(at.dir(), usage.Tokens{Requests: 1, Input: input - cached, CacheRead: cached, Output: output})
			if fault != nil && !hasWarned {
				hasWarned = true
				warn("the run's tokens are not added to the task's usage: " + fault.Error())
			}
		}
		return reply, err
	}
}

// leaveTask finishes the task if the model has said so, and says what has become of it.
func (s *runSession) leaveTask(result loop.Result) error {
	if result.Stop != loop.Done {
		if s.onTask.Task.Info().IsOpen() {
			sayf("The task %s is still open.\n", s.session.TaskName)
			sayHowToJoin(s.onTask.Task)
		}
		return nil
	}
	return s.onTask.finish(cmp.Or(withoutKey(result.Answer), "Finished by skillstate run, with "+s.model+"."))
}
