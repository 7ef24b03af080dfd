package state

import (
	"cmp"
	"iter"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/taskdir"
)

// internals is a store as package task uses it. [taskdir.Store] describes the methods.
type internals struct{ *Store }

func init() {
	taskdir.Internals = func(store any) taskdir.Store { return internals{store.(*Store)} }
}

func (s internals) MoveTo(task taskdir.Task, skill, session string) {
	s.task, s.skill, s.session, s.prefix = task, skill, session, task.File(s.prefix)
	s.file.name = s.prefix + FileName
}

func (s internals) Finish(result string) (keptAs string, err error) {
	err = s.locked(func(lock held) error {
		state, err := s.current()
		if err != nil {
			return err
		}
		meta, record := s.meta(), s.task.Record(s.skill)
		// Finishing twice changes nothing, unless it brings another result.
		if former := ojson.As[string](meta, "result"); !taskdir.IsFinished(meta) || cmp.Or(result, former) != former {
			if taskdir.IsFinished(meta) {
				taskdir.SaveEnding(record, meta)
			} else if taskdir.IsFinished(record) {
				taskdir.SaveEnding(record, record)
			}
			record.Delete("keptAs")
			taskdir.CopyEnding(meta, ojson.NewObject("status", taskdir.Completed, "finishedAt", now()))
			if result != "" {
				meta.Set("result", result)
			}
			taskdir.NoteFinisher(meta, s.session)
		} else if !ojson.Equal(record.Get("finishedAt"), meta.Get("finishedAt")) {
			record.Delete("keptAs") // An earlier release has finished it again since the copy.
		}
		if !s.isTaskState() {
			return s.writeRecord(s.metaName(), meta, lock)
		}
		taskdir.CopyEnding(record, meta)
		if err := s.task.Write(taskdir.RecordName, record, lock.records); err != nil {
			return err
		}
		if err := s.writeRecord(s.metaName(), meta, lock); err != nil {
			return err
		}
		if s.task.Name != taskdir.Main {
			return s.task.Unindex()
		}
		if keptAs, err = s.keep(state, record, meta); err != nil || keptAs == "" {
			return err
		}
		record.Set("keptAs", keptAs)
		return s.task.Write(taskdir.RecordName, record, lock.records)
	})
	return keptAs, err
}

func (s internals) Restart(initial *ojson.Object, surface string, between func() error) (keptAs string, err error) {
	err = s.locked(func(lock held) error {
		before, err := s.current()
		if err != nil {
			return err
		}
		meta := s.meta()
		if keptAs, err = s.keep(before, s.task.Record(s.skill), meta); err != nil {
			return err
		}
		if err := between(); err != nil {
			return err
		}
		if !s.Exists() {
			before = initial
		}
		meta.Set("step", 0.0)
		_, err = s.commit(before, initial, record{Surface: surface, Note: "reset", isNewWork: true}, meta, lock)
		return err
	})
	return keptAs, err
}

func (s internals) Saved(target string) (string, *ojson.Object, error) {
	present, _ := s.current()
	return s.findSaved(target, present)
}

func (s internals) Log() iter.Seq[*ojson.Object] {
	return func(yield func(*ojson.Object) bool) {
		for _, number := range s.revisionNumbers() {
			text, _ := s.records.Read(s.revisionFile(number))
			if entry, _ := ojson.ParseObject(text); ojson.As[*ojson.Object](entry, "state") != nil && !yield(entry) {
				return
			}
		}
	}
}
