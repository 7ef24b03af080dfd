package task

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/skillstate/skillstate/internal/compiled"
	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/place"
	"github.com/skillstate/skillstate/internal/plain"
	"github.com/skillstate/skillstate/internal/schema"
	"github.com/skillstate/skillstate/internal/taskdir"
	"github.com/skillstate/skillstate/runtime/state"
	"github.com/skillstate/skillstate/specs"
)

// MaxExportBytes is the size of the largest file that [Import] reads.
const MaxExportBytes = 256 << 20

// ErrTooLarge is the error for a larger one.
var ErrTooLarge = fmt.Errorf("it is over the limit of %d MiB", MaxExportBytes>>20)

// maxRevision leaves room to count on, in a 32-bit int too.
const maxRevision = 1 << 30

// checkedExport is an export in which nothing is wrong.
type checkedExport struct {
	exported
	spec *specs.Spec
	// skillFile is the task's skill.json, or nil if spec is not a stateful skill's.
	skillFile []byte
	// files are the revisions, the checkpoints and the sub-states, by their names in the task's folder.
	files   map[string]*ojson.Object
	patches int
}

func readExport(text []byte) (*checkedExport, error) {
	if len(text) > MaxExportBytes {
		return nil, ErrTooLarge
	}
	top, err := ojson.ParseObject(text)
	switch {
	case err != nil:
		return nil, fmt.Errorf("it is not a JSON object: %w", err)
	case top.Get("format") != exportFormat:
		return nil, fmt.Errorf(`it lacks "format": %q; make it with `+"`skillstate task export`", exportFormat)
	case top.Get("version") != 1.0 && top.Get("version") != float64(exportVersion):
		return nil, fmt.Errorf("its version is %s, and this release reads up to %d", plain.Shorten(ojson.Compact(top.Get("version")), 50), exportVersion)
	}
	for _, member := range []string{"name", "status", "state", "spec"} {
		if top.Get(member) == nil {
			return nil, fmt.Errorf("it has no %q", member)
		}
	}
	in := checkedExport{files: map[string]*ojson.Object{}}
	if err := decode(bytes.TrimPrefix(text, []byte(place.BOM)), &in.exported, true); err != nil {
		return nil, err
	}
	if err := taskdir.CheckName(in.Name); err != nil {
		return nil, fmt.Errorf("name: %w", err)
	}
	if err := in.checkEndings(); err != nil {
		return nil, err
	}
	if in.spec, err = specs.Parse("spec", []byte(ojson.Compact(top.Get("spec")))); err != nil {
		return nil, err
	}
	if err := in.readSkill(ojson.As[*ojson.Object](top, "spec")); err != nil {
		return nil, err
	}
	if err := in.checkState(); err != nil {
		return nil, err
	}
	if err := in.readHistory("", in.exportedState); err != nil {
		return nil, err
	}
	for i, sub := range in.SubStates {
		if err := in.readSubState(sub); err != nil {
			return nil, fmt.Errorf("subStates[%d]: %w", i, err)
		}
	}
	if in.Usage != nil {
		if err := taskdir.CheckUsage(in.Usage); err != nil {
			return nil, fmt.Errorf("usage: %w", err)
		}
		in.files[taskdir.UsageName] = ojson.As[*ojson.Object](top, "usage")
	}
	return &in, nil
}

// decode puts the errors of encoding/json in the file's terms.
func decode(text []byte, into any, isClosed bool) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	if isClosed {
		decoder.DisallowUnknownFields()
	}
	err := decoder.Decode(into)
	if wrong := (*json.UnmarshalTypeError)(nil); errors.As(err, &wrong) {
		return fmt.Errorf("%q cannot be of type %s", wrong.Field[strings.LastIndex(wrong.Field, ".")+1:], plain.Shorten(wrong.Value, 50))
	} else if err != nil {
		return errors.New(plain.Shorten(strings.TrimPrefix(err.Error(), "json: "), 300))
	}
	return nil
}

func (in *checkedExport) checkEndings() error {
	statuses := []string{taskdir.Open, taskdir.Completed, taskdir.Failed, taskdir.Replaced}
	for _, ending := range append([]Ending{in.Ending}, in.EarlierResults...) {
		if !slices.Contains(statuses, ending.Status) {
			return fmt.Errorf("the status %q is none of %s", plain.Shorten(ending.Status, 50), strings.Join(statuses, ", "))
		}
	}
	return nil
}

// outsideProject matches a folder that is absolute or has "..", on any system.
var outsideProject = regexp.MustCompile(`^[/\\]|^[A-Za-z]:|(?:^|[/\\])\.\.(?:$|[/\\])`)

// readSkill checks what the scripts go by to find a skill's files, which they show to the model.
func (in *checkedExport) readSkill(spec *ojson.Object) (err error) {
	if !ojson.As[*ojson.Object](spec, compiled.Member).Has(skillMember) {
		return nil
	}
	skill := skillOf(in.spec)
	folder, hasFolder := skill.Get("folder").(string)
	_, hasAuthored := skill.Get("authored").(bool)
	switch {
	case skill.Get("version") != 1.0 || !hasFolder || !hasAuthored:
		return errors.New(`spec.compiled.skill is not of the form {"version": 1, "folder": "...", "authored": true|false}`)
	case outsideProject.MatchString(folder):
		return fmt.Errorf(`spec.compiled.skill.folder is %q; it must be relative to the project, without ".."`, plain.Shorten(folder, 200))
	case !taskdir.IsName(in.spec.ID):
		return fmt.Errorf("spec.id is %q, which cannot be a skill's name", plain.Shorten(in.spec.ID, 200))
	case in.Skill != "" && in.Skill != in.spec.ID:
		return fmt.Errorf("its skill is %q, but its spec is that of the skill %q", plain.Shorten(in.Skill, 200), in.spec.ID)
	}
	in.skillFile, err = compileWithSkill(in.spec)
	return err
}

func (in *checkedExport) checkState() error {
	if err := checkStorable(in.State); err != nil {
		return err
	}
	rules, err := state.NewRules(in.spec)
	if err != nil {
		return err
	}
	misfits, err := rules.Misfits(in.State)
	if len(misfits) > 0 {
		return fmt.Errorf("the state does not fit the spec:\n%w", state.Refusal(misfits))
	}
	return err
}

func checkStorable(text []byte) error {
	value, _ := ojson.ParseExact(text)
	object, ok := value.(*ojson.Object)
	if !ok {
		return errors.New("the state is not an object")
	}
	if faults := schema.Unstorable(object); len(faults) > 0 {
		return fmt.Errorf("in the state, %s %s", plain.Shorten(faults[0].Path.String(), 200), faults[0].Message)
	}
	return nil
}

func (in *checkedExport) readSubState(sub exportedSubState) error {
	prefix := taskdir.AgentPrefix(sub.Agent)
	if sub.Agent == "" || sub.Agent != taskdir.CleanName(sub.Agent) || in.files[prefix+state.FileName] != nil {
		return fmt.Errorf("%q is not an agent id, or is there twice", plain.Shorten(sub.Agent, 200))
	}
	if err := checkStorable(sub.State); err != nil {
		return err
	}
	content, _ := state.Envelope(sub.State)
	in.files[prefix+state.FileName], _ = ojson.ParseObject(content)
	meta := ojson.NewObject("status", cmp.Or(sub.Status, "running"), "lastActivityAt", taskdir.Now())
	if sub.Result != "" {
		meta.Set("result", sub.Result)
	}
	in.files[prefix+taskdir.MetaName] = meta
	return in.readHistory(prefix, sub.exportedState)
}

// readHistory reads the checkpoints and the revisions of the state whose files begin with prefix.
func (in *checkedExport) readHistory(prefix string, saved exportedState) error {
	for i, text := range saved.Checkpoints {
		var checkpoint struct {
			Seq   uint32          `json:"seq"`
			Label string          `json:"label"`
			State json.RawMessage `json:"state"`
		}
		err := decode(text, &checkpoint, false)
		if err == nil {
			err = checkStorable(checkpoint.State)
		}
		if err != nil {
			return fmt.Errorf("checkpoints[%d]: %w", i, err)
		}
		name := fmt.Sprintf("%scheckpoints/%d-%s.json", prefix, checkpoint.Seq, cmp.Or(taskdir.CleanName(checkpoint.Label), "checkpoint"))
		in.files[name], _ = ojson.ParseObject(text)
	}
	previous := -1
	for i, text := range saved.Log {
		var revision state.Revision
		entry, err := ojson.ParseObject(text)
		if err != nil || ojson.TypeOf(entry.Get("revision")) == "null" || !entry.Has("time") {
			return fmt.Errorf("log[%d] is not an object with a revision, a time and a state", i)
		}
		if err = decode(text, &revision, false); err == nil {
			err = checkStorable(revision.State)
		}
		if err != nil {
			return fmt.Errorf("log[%d]: %w", i, err)
		}
		if revision.Number <= previous || revision.Number > maxRevision {
			return fmt.Errorf("log[%d]: revision %d is out of order or out of range", i, revision.Number)
		}
		previous, in.files[fmt.Sprintf("%srevisions/%d.json", prefix, revision.Number)] = revision.Number, entry
		if prefix == "" && entry.Has("patch") {
			in.patches++
		}
	}
	return nil
}
