package state

import (
	"cmp"
	"strings"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/taskdir"
)

// isTaskState is false for a sub-state, and for a state that is in no task.
func (s *Store) isTaskState() bool { return s.task.Name != "" && s.prefix == s.task.File("") }

// taskAt returns the name of the task that has a state at prefix, or "".
func taskAt(prefix string) string {
	if rest, ok := strings.CutPrefix(prefix, taskdir.Parent); ok {
		if name, _, _ := strings.Cut(rest, "/"); taskdir.IsName(name) && name != taskdir.Main {
			return name
		}
	} else if prefix == "" {
		return taskdir.Main
	}
	return ""
}

func (s *Store) ensureTask() error {
	if s.task.Name == "" {
		return nil
	}
	return s.task.Ensure(cmp.Or(s.skill, s.rules.spec.ID))
}

// keptAs names the copy of a finished main, if nothing has been written since it was made.
// The meta decides that, as earlier releases write nothing else.
func (s *Store) keptAs(meta *ojson.Object) string {
	if !s.isTaskState() || s.task.Name != taskdir.Main || !taskdir.IsFinished(meta) {
		return ""
	}
	task := s.task.Read(taskdir.RecordName)
	if !ojson.Equal(task.Get("finishedAt"), meta.Get("finishedAt")) {
		return ""
	}
	return ojson.As[string](task, "keptAs")
}

// beginsAnew reports whether the next patch is the first of new work. A session that was
// still at work when another finished the task goes on with it, so its own hold counts too.
func (s *Store) beginsAnew(meta *ojson.Object) bool {
	sessions := taskdir.Sessions{Folder: s.records}
	return s.keptAs(meta) != "" && len(sessions.Holders(meta, "")) == 0
}

// keep copies a task that is about to be replaced, unless that is done or there is nothing to lose.
func (s *Store) keep(state, record, meta *ojson.Object) (string, error) {
	if kept := (taskdir.Task{Folder: s.records, Name: s.keptAs(meta)}); taskdir.IsName(kept.Name) && kept.Exists() {
		return kept.Name, nil
	}
	content, err := s.file.content()
	hasWords := ojson.As[string](record, "objective")+ojson.As[string](meta, "result") != "" || record.Has("earlierResults")
	if err != nil || content == nil || (ojson.Equal(state, s.rules.initial) && !hasWords) {
		return "", err
	}
	return s.task.Keep(content, record, meta)
}

// openTask brings the task's record up to date with a revision. meta is still as it was before.
func (s *Store) openTask(entry record, meta *ojson.Object, lock held) error {
	if !s.isTaskState() {
		return nil
	}
	var task *ojson.Object
	if entry.isNewWork {
		task = taskdir.NewRecord(cmp.Or(s.skill, ojson.As[string](s.task.Read(taskdir.RecordName), "skill")), "")
		task.Set("firstRevision", float64(entry.Number))
	} else {
		ended := meta
		if !taskdir.IsFinished(ended) { // An earlier release may have reopened it, in the meta alone.
			ended = s.task.Read(taskdir.RecordName)
		}
		if !taskdir.IsFinished(ended) {
			return nil
		}
		task = s.task.Record(cmp.Or(s.skill, s.rules.spec.ID))
		taskdir.SaveEnding(task, ended)
		taskdir.CopyEnding(task, ojson.NewObject("status", taskdir.Open))
		task.Delete("keptAs")
	}
	if err := s.task.Write(taskdir.RecordName, task, lock.records); err != nil {
		return err
	}
	return s.task.Index(ojson.As[string](task, "objective"))
}
