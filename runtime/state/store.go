package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/skillstate/skillstate/internal/lock"
	"github.com/skillstate/skillstate/internal/ojson"
)

// Store is one state on disk, with its revisions and checkpoints. Any number of
// stores, in any processes, may use the same files at once.
type Store struct {
	rules *Rules
	// top is the folder that ignores itself; dir holds the revisions and checkpoints.
	top, dir, file, agent string
}

// Path is the state file.
func (s *Store) Path() string { return s.file }

// Rules returns the rules that the store applies.
func (s *Store) Rules() *Rules { return s.rules }

// Exists reports whether there is a state file.
func (s *Store) Exists() bool { return exists(s.file) }

// Read returns the state as compact JSON, or the initial state if there is no
// file. A file that cannot be read is an error that says how to roll back.
func (s *Store) Read() (json.RawMessage, error) {
	state, err := s.current()
	if err != nil {
		return nil, err
	}
	return []byte(ojson.Compact(state)), nil
}

// Step is the number of patches accepted since the state began or was reset.
func (s *Store) Step() int { return int(ojson.As[float64](s.meta(), "step")) }

func (s *Store) current() (*ojson.Object, error) {
	text, err := os.ReadFile(s.file)
	if errors.Is(err, fs.ErrNotExist) {
		return s.rules.initial, nil
	}
	var state *ojson.Object
	if err == nil {
		state, err = unwrapEnvelope(text)
	}
	if err == nil {
		return state, nil
	}
	command := "skillstate state rollback"
	if s.agent != "" {
		command += " --agent " + s.agent
	}
	return nil, fmt.Errorf("%s cannot be read (%w), so it is left as it is; repair it, or bring back its last revision with `%s`", s.file, err, command)
}

// Envelope returns the content of a state file that holds state.
func Envelope(state []byte) ([]byte, error) {
	value, err := ojson.ParseObject(state)
	return envelope(value), err
}

func envelope(state *ojson.Object) []byte {
	return ojson.Pretty(ojson.NewObject("version", 1.0, "state", state))
}

func unwrapEnvelope(text []byte) (*ojson.Object, error) {
	saved, err := ojson.ParseObject(text)
	if err != nil {
		return nil, err
	}
	state, wrapped := saved.Get("state").(*ojson.Object)
	version, versioned := saved.Lookup("version")
	switch {
	case !versioned && (!wrapped || saved.Len() > 1): // The oldest files are a bare state, or have only the wrapper.
		return saved, nil
	case versioned && version != 0.0 && version != 1.0:
		return nil, fmt.Errorf("its version is %s, and this release reads 1", ojson.Compact(version))
	case !wrapped:
		return nil, errors.New("its state is not an object")
	}
	return state, nil
}

// Patch is the write path: lock, read, merge, validate, write atomically, record.
// surface says who writes, for the log. A refused patch gives a [Refusal].
func (s *Store) Patch(patch []byte, surface string) (Result, error) {
	if !exists(s.dir) && !s.Exists() {
		if _, err := s.rules.judge(s.rules.initial, patch); err != nil {
			return Result{}, err // A refusal does not wake a fresh clone.
		}
	}
	var result Result
	err := s.locked(func(confirm func() error) error {
		before, err := s.current()
		if err != nil {
			return err
		}
		meta := s.meta()
		count := func(name string) { meta.Set(name, ojson.As[float64](meta, name)+1) }
		v, err := s.rules.judge(before, patch)
		if err != nil {
			count("patchesRefused")
			_ = s.writeMeta(meta) // The reasons matter more than the count.
			return err
		}
		count("step")
		count("patchesAccepted")
		result, err = s.commit(before, v.state, record{Surface: surface, Patch: v.patch}, meta, confirm)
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
	state, err := unwrapEnvelope(text)
	if err != nil {
		return Result{}, fmt.Errorf("%s cannot be read (%w); repair it, or move it away", file, err)
	}
	return s.begin(state, surface, "imported "+filepath.Base(file))
}

func (s *Store) begin(state *ojson.Object, surface, note string) (Result, error) {
	var result Result
	err := s.locked(func(confirm func() error) error {
		before, err := s.current()
		if err != nil {
			return err
		}
		meta := s.meta()
		meta.Set("step", 0.0)
		result, err = s.commit(before, state, record{Surface: surface, Note: note}, meta, confirm)
		return err
	})
	return result, err
}

func (s *Store) locked(action func(confirm func() error) error) error {
	if err := os.MkdirAll(s.dir, 0o777); err != nil {
		return err
	}
	if err := (Project{Dir: s.top}).MakeDir(); err != nil {
		return err
	}
	return lock.With(s.file, action)
}

func (s *Store) metaFile() string { return filepath.Join(s.dir, ".session-meta.json") }

// meta only keeps books, so a file that is missing or damaged counts as empty.
func (s *Store) meta() *ojson.Object {
	meta := ojson.NewObject()
	_ = readRecord(s.metaFile(), meta)
	return meta
}

func (s *Store) writeMeta(meta *ojson.Object) error { return writeRecord(s.metaFile(), meta) }
