package merge

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/skillstate/skillstate/gen"
	"github.com/skillstate/skillstate/internal/place"
	"github.com/skillstate/skillstate/merge/jsonc"
)

func (s *planner) addToConfig(a gen.Artifact) error {
	path := a.Path
	if _, err := os.Stat(s.abs(a.PreferredPath)); a.PreferredPath != "" && err == nil {
		path = a.PreferredPath
		// The file that is not preferred may hold our entry from before the other existed.
		if err := s.removeFromOtherConfig(a); err != nil {
			return err
		}
	}
	file, err := s.open(path)
	if err != nil {
		return err
	}
	if err := s.refuseLinkOut(file); err != nil && file.Before == nil {
		return err
	}
	// An edit in the style of such a file would add trailing commas of ours.
	if a.StrictButComments {
		if err := jsonc.StrictButComments(file.After); err != nil {
			return inFile(path, err)
		}
	}
	if !a.Optional {
		s.manifest.describe(a, path)
	}
	record, edit := s.manifest.file(s.recordKey(a, path)), s.addEntry
	if a.Kind == gen.Hooks {
		edit = s.addHooks
	}
	after, wasThere, err := edit(a, file, record)
	if err != nil {
		return inFile(path, err)
	}
	switch {
	case s.follows[a.Name]: // The entry before it has seen how the file was found.
	case wasThere:
		s.notePresent(path)
	default:
		record.Found = file.After != nil
	}
	if len(bytes.TrimSpace(file.After)) <= len("{}") { // It has no style of its own.
		after = s.indentLikeProject(after)
	}
	file.After, file.backUp = after, file.Before != nil
	if a.Strict {
		if err := jsonc.Strict(after); err != nil {
			s.warnf("%s:%v; it is kept, but the host ignores the whole file until you take it out", path, err)
		}
	}
	return nil
}

func (s *planner) removeFromConfigs(a gen.Artifact) error {
	if a.PreferredPath == "" {
		return s.removeFromConfig(a, a.Path)
	}
	return errors.Join(s.removeFromOtherConfig(a), s.removeFromConfig(a, a.PreferredPath))
}

// removeFromOtherConfig takes an entry out of the file that is not preferred. If a link makes the two
// one file, it does nothing: the record of how that file was found is under the preferred name.
func (s *planner) removeFromOtherConfig(a gen.Artifact) error {
	other, _ := os.Stat(s.abs(a.Path))
	preferred, _ := os.Stat(s.abs(a.PreferredPath))
	if os.SameFile(other, preferred) {
		return nil
	}
	return s.removeFromConfig(a, a.Path)
}

func (s *planner) removeFromConfig(a gen.Artifact, path string) error {
	file, err := s.open(path)
	if err != nil {
		return unlessAbsent(err)
	}
	found := s.manifest.file(path).Found
	record, edit := s.manifest.file(s.recordKey(a, path)), s.removeEntry
	if a.Kind != gen.Retirement && !isTakenByAnother(a, file) {
		s.retire(s.recordKey(a, path))
	}
	// A file that cannot hold anything of ours need not even parse.
	if !bytes.Contains(file.After, []byte("skillstate")) && !bytes.Contains(file.After, []byte(".cjs")) {
		return nil
	}
	if a.Kind == gen.Hooks {
		edit = s.removeHooks
	}
	after, err := edit(a, file, record)
	if err != nil || bytes.Equal(after, file.After) {
		return inFile(path, err)
	}
	s.notePresent(path)
	file.After, file.backUp = append([]byte{}, after...), true
	rest := strings.Join(strings.Fields(strings.TrimPrefix(string(after), place.BOM)), "")
	if (rest == "" || rest == "{}") && !found && !file.isLink {
		file.After = nil
	}
	return nil
}

func inFile(path string, err error) error {
	if at := (*place.Error)(nil); errors.As(err, &at) {
		return fmt.Errorf("%s:%w; fix the file and try again", path, err)
	} else if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// decodeUndo reads an editor's record. One that does not fit counts as none.
func decodeUndo[U any](raw json.RawMessage) (undo U) {
	if json.Unmarshal(raw, &undo) != nil {
		var none U
		return none
	}
	return undo
}

func encodeUndo(undo any) json.RawMessage {
	raw, _ := json.Marshal(undo) // The records are plain data.
	if slices.Equal(raw, []byte("{}")) {
		return nil
	}
	return raw
}
