package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/taskdir"
)

// Store is one state on disk, with its revisions and checkpoints. Any number of
// stores, in any processes, may use the same files at once.
type Store struct {
	rules *Rules
	file  stateFile
	// records holds the revisions and checkpoints, under names that begin with prefix.
	records       disk.Folder
	prefix, agent string
	// task has no name for a state outside any task.
	task taskdir.Task
	// skill is for the task's record, and session is the writer.
	skill, session string
}

// Path is the state file.
func (s *Store) Path() string { return s.file.Path(s.file.name) }

// Rules returns the rules that the store applies.
func (s *Store) Rules() *Rules { return s.rules }

// Exists reports whether there is a state file.
func (s *Store) Exists() bool {
	_, err := s.file.Stat(s.file.name)
	return err == nil
}

// Read returns the state as compact JSON, or the initial state if there is no
// file. A file that cannot be read is an error that says how to roll back.
func (s *Store) Read() (json.RawMessage, error) {
	state, err := s.current()
	if err != nil {
		return nil, err
	}
	return []byte(ojson.Compact(state)), nil
}

// Claim keeps a second loop off this state, until release is called or the process ends. It holds up no write.
func (s *Store) Claim() (release func(), err error) {
	if release, err = s.records.Claim(s.prefix + ".run.json"); errors.Is(err, disk.ErrClaimed) {
		err = fmt.Errorf("%s %w by another run; wait for that to end, or give this one another task or statePath", s.Path(), err)
	}
	return release, err
}

// Step is the number of patches accepted since the state began or was reset.
func (s *Store) Step() int { return int(ojson.As[float64](s.meta(), "step")) }

func (s *Store) current() (*ojson.Object, error) {
	state, _, err := s.load()
	return state, err
}

func (s *Store) load() (state *ojson.Object, quoted []string, err error) {
	text, err := s.file.content()
	if err != nil {
		return nil, nil, err
	} else if text == nil {
		return s.rules.initial, nil, nil
	}
	if state, quoted, err = unwrapEnvelope(text); err == nil {
		return s.rules.declared.rename(state), quoted, nil
	}
	command := "skillstate state rollback"
	if s.task.Name != "" && s.task.Name != taskdir.Main {
		command += " --task " + s.task.Name
	}
	if s.agent != "" {
		command += " --agent " + s.agent
	}
	return nil, nil, fmt.Errorf("%s cannot be read (%w), so it is left as it is; repair it, or bring back its last revision with `%s`", s.Path(), err, command)
}

// Patch is the write path: lock, read, merge, validate, write atomically, record.
// surface says who writes, for the log. A refused patch gives a [Refusal].
func (s *Store) Patch(patch []byte, surface string) (Result, error) {
	if !s.isBegun() {
		if _, err := s.rules.judge(s.rules.initial, patch); err != nil {
			return Result{}, err // A refused patch must not create the state folder.
		}
	}
	var result Result
	err := s.locked(func(lock held) error {
		before, quoted, err := s.load()
		if err != nil {
			return err
		}
		meta := s.meta()
		count := func(name string) { meta.Set(name, ojson.As[float64](meta, name)+1) }
		base, anew := before, s.beginsAnew(meta)
		if anew {
			base = s.rules.initial
		}
		v, err := s.rules.judge(base, patch)
		if err != nil {
			count("patchesRefused")
			_ = s.writeRecord(s.metaName(), meta, lock) // The reasons matter more than the count.
			return err
		}
		if err := refuseToQuote(s.Path(), quoted, v.state, v.patch); err != nil {
			return err
		}
		if anew {
			meta.Set("step", 0.0)
			meta.Delete("writers") // They wrote the old work.
		}
		count("step")
		count("patchesAccepted")
		result, err = s.commit(before, v.state, record{Surface: surface, Patch: v.patch, isNewWork: anew}, meta, lock)
		result.Warnings = append(v.Warnings, result.Warnings...)
		return err
	})
	return result, err
}

// Reset returns to the initial state at step 0, as a revision.
func (s *Store) Reset(surface string) (Result, error) {
	return s.begin(s.rules.initial, surface, "reset")
}

// Import begins at step 0 from the state in another state file, as it is.
func (s *Store) Import(file, surface string) (Result, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return Result{}, err
	}
	state, quoted, err := unwrapEnvelope(text)
	if err != nil {
		return Result{}, fmt.Errorf("%s cannot be read (%w); repair it, or move it away", file, err)
	}
	if err := refuseToQuote(file, quoted, state, nil); err != nil {
		return Result{}, err
	}
	return s.begin(s.rules.declared.rename(state), surface, "imported "+filepath.Base(file))
}

func (s *Store) begin(state *ojson.Object, surface, note string) (Result, error) {
	var result Result
	err := s.locked(func(lock held) error {
		before, err := s.current()
		if err != nil {
			return err
		}
		meta := s.meta()
		meta.Set("step", 0.0)
		result, err = s.commit(before, state, record{Surface: surface, Note: note}, meta, lock)
		return err
	})
	return result, err
}

// isBegun reports whether anything has been written for this state.
func (s *Store) isBegun() bool {
	_, err := s.records.Stat(s.prefix)
	return !errors.Is(err, fs.ErrNotExist) || s.Exists()
}

func (s *Store) metaName() string { return s.prefix + taskdir.MetaName }

// meta only keeps books, so a file that is missing or damaged counts as empty.
func (s *Store) meta() *ojson.Object {
	meta := ojson.NewObject()
	s.records.ReadRecord(s.metaName(), meta)
	return meta
}
