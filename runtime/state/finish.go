package state

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/taskdir"
)

var errNoTask = errors.New("this is not the state of a task")

// Finish completes the work of a task or of its sub-state. keptAs names the copy that is made of main.
func (s *Store) Finish(result string) (keptAs string, err error) {
	if s.task.Name == "" {
		return "", errNoTask
	}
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
			taskdir.CopyEnding(meta, ojson.NewObject("status", taskdir.Completed, "finishedAt", taskdir.Now()))
			if result != "" {
				meta.Set("result", result)
			}
			taskdir.NoteFinisher(meta, s.session)
		} else if !ojson.Equal(record.Get("finishedAt"), meta.Get("finishedAt")) {
			record.Delete("keptAs") // The copy is of an earlier ending.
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

// Restart copies a task's work to the task keptAs, calls afterCopy, and begins new work from initialState, all under one lock.
func (s *Store) Restart(initialState []byte, surface string, afterCopy func() error) (keptAs string, err error) {
	if !s.isTaskState() {
		return "", errNoTask
	}
	initial, err := ojson.ParseObject(initialState)
	if err != nil {
		return "", fmt.Errorf("the initial state: %w", err)
	}
	err = s.locked(func(lock held) error {
		before, err := s.current()
		if err != nil {
			return err
		}
		meta := s.meta()
		if keptAs, err = s.keep(before, s.task.Record(s.skill), meta); err != nil {
			return err
		}
		if err := afterCopy(); err != nil {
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
