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
	"github.com/skillstate/skillstate/specs"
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
	} else if s.isDry && resume {
		return errors.New("a run on a task is resumed only with a model and --exec shell; give them again (nothing was changed)")
	} else if s.isDry {
		return s.rehearse(choice)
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
	return at, false, choice.checkSkill(at.Task)
}

func (c taskChoice) checkSkill(t *task.Task) error {
	if skill := t.Info().Skill; c.skill != "" && c.skill != skill {
		return fmt.Errorf("the task %s is of the skill %q, not %q; leave out --skill, or give a new --task-name", t.Name(), skill, c.skill)
	}
	return nil
}

// rehearse shows the model what a run on the task would, and keeps the state in memory.
func (s *runSession) rehearse(choice taskChoice) error {
	project, err := requireProject()
	if err != nil {
		return err
	}
	t, err := task.Open(project, cmp.Or(choice.name, task.Main))
	if err != nil {
		return err
	}
	var spec *specs.Spec
	if choice.name == "" || t.Check() != nil {
		spec, err = task.SpecOf(project, choice.skill)
	} else if err = choice.checkSkill(t); err == nil {
		spec, err = s.specFromHereOn(t)
	}
	if err == nil {
		s.spec, err = withProcedure(project, spec)
	}
	return err
}

// specFromHereOn is the task's spec, with the task's state as the initial one.
func (s *runSession) specFromHereOn(t *task.Task) (*specs.Spec, error) {
	spec, err := t.Spec()
	if err != nil {
		return nil, err
	}
	store, err := t.Store(spec, "")
	if err != nil {
		return nil, err
	}
	current, err := store.Read()
	if hashOf(current) != hashOf(spec.InitialState) {
		s.session.Next = &loop.Observation{Content: underWay, Source: "skillstate"}
	}
	s.session.Task, spec.InitialState = t.Info().Objective, current
	return spec, err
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
	if _, err := s.store.Read(); err != nil {
		return err
	}
	return s.claimState(at.project)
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
		input := max(0, reply.PromptTokens)
		read := min(input, max(0, reply.CachedTokens))
		written := min(input-read, max(0, reply.CacheWriteTokens))
		if reply.Requests > 0 {
			fault := usage.Add(at.dir(), usage.Tokens{
				Requests: reply.Requests, Input: input - read - written, CacheRead: read, CacheWrite: written, Output: max(0, reply.CompletionTokens),
			})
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
	return s.onTask.finish(cmp.Or(result.Answer, "Finished by skillstate run, with "+s.model+"."))
}
