package task

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillstate/skillstate/internal/compiled"
	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/plain"
	"github.com/skillstate/skillstate/internal/taskdir"
	"github.com/skillstate/skillstate/runtime/state"
	"github.com/skillstate/skillstate/specs"
)

// skillsDir is where init compiles each stateful skill, to NAME.json.
const skillsDir = ".agents/skillstate/skills"

// skillMember, in the compiled member of a stateful skill, says where the skill's folder is.
const skillMember = "skill"

// packedDir, in the state folder, is where an installed pack notes each of its skills, as NAME.json.
const packedDir = "packed/"

// Skills lists the stateful skills that load, by name: those of the packs that have been
// used in the project, and those that init has compiled there.
func Skills(project state.Project) []string {
	files, _ := disk.State(project.Dir).Names(packedDir)
	entries, _ := os.ReadDir(filepath.Join(project.Root, skillsDir))
	for _, entry := range entries {
		files = append(files, entry.Name())
	}
	var names []string
	for _, file := range slices.Compact(slices.Sorted(slices.Values(files))) {
		if name, ok := strings.CutSuffix(file, ".json"); ok {
			if _, err := loadSkill(project, name); err == nil {
				names = append(names, name)
			}
		}
	}
	return names
}

// loadSkill reads a compiled skill as it now stands. An unknown name gives [fs.ErrNotExist].
func loadSkill(project state.Project, name string) (*specs.Spec, error) {
	if !taskdir.IsName(name) {
		return nil, fs.ErrNotExist
	}
	file := filepath.Join(project.Root, skillsDir, name+".json")
	spec, err := specs.Load(file)
	var packed struct{ Spec json.RawMessage }
	if folder := disk.State(project.Dir); errors.Is(err, fs.ErrNotExist) && folder.ReadRecord(packedDir+name+".json", &packed) {
		file = folder.Path(packedDir + name + ".json")
		spec, err = specs.Parse(file, packed.Spec)
	}
	if err == nil && (spec.ID != name || skillOf(spec) == nil) {
		return nil, fmt.Errorf("%s is not the compiled skill %q", file, name)
	}
	return spec, err
}

// SpecOf returns the spec that [Create] would give a task of that skill.
func SpecOf(project state.Project, skill string) (*specs.Spec, error) {
	spec, _, err := findSkill(project, skill)
	return spec, err
}

// findSkill returns the spec of a new task: a stateful skill's, else the project's.
func findSkill(project state.Project, name string) (spec *specs.Spec, isStateful bool, err error) {
	if spec, err = loadSkill(project, name); err == nil {
		return spec, true, nil
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, false, fmt.Errorf("%w\nthe skill %s does not load; run `skillstate init` to compile it again", err, name)
	}
	if spec, err = project.OwnSpec(); err != nil || name == "" || name == spec.ID {
		return spec, false, err
	}
	known := append([]string{spec.ID}, Skills(project)...)
	return nil, false, fmt.Errorf("there is no skill %q; the skills are: %s", plain.Shorten(name, 200), strings.Join(plain.FirstFew(known), ", "))
}

// skillOf returns compiled.skill from the file that spec was read from, or nil.
func skillOf(spec *specs.Spec) *ojson.Object {
	file, _ := ojson.ParseObject(spec.Source)
	return ojson.As[*ojson.Object](ojson.As[*ojson.Object](file, compiled.Member), skillMember)
}

// compileWithSkill is [specs.Spec.Compiled] with compiled.skill, which that leaves out.
func compileWithSkill(spec *specs.Spec) ([]byte, error) {
	text, err := spec.Compiled()
	skill := skillOf(spec)
	if err != nil || skill == nil {
		return text, err
	}
	file, err := ojson.ParseObject(text)
	if err != nil {
		return nil, err
	}
	ojson.As[*ojson.Object](file, compiled.Member).Set(skillMember, skill)
	return ojson.Pretty(file), nil
}

// SkillSpec returns the spec of the task's stateful skill, or nil if the task is of the
// project's spec. It is the skill as init last compiled it, or if that is gone or broken,
// the copy that the task began with. A domain may be in force instead; see [Task.Spec].
func (t *Task) SkillSpec() (*specs.Spec, error) {
	if !t.dir.HasSkill() {
		return nil, nil
	}
	name := t.skillName()
	if live, err := loadSkill(t.project, name); err == nil {
		return live, nil
	}
	spec, err := t.readSpec(taskdir.SkillName)
	if err != nil {
		return nil, fmt.Errorf("%w\ntask %s needs that file or the skill %q; repair the file, or add the skill to the project", err, t.Name(), plain.Shorten(name, 200))
	}
	return spec, nil
}

// skillName goes by the record if the task's copy of its skill is damaged.
func (t *Task) skillName() string {
	return cmp.Or(ojson.As[string](t.dir.Read(taskdir.SkillName), "id"), ojson.As[string](t.dir.Read(taskdir.RecordName), "skill"))
}

// setSkill gives a task that is about to begin its copy of a compiled skill. With nil it
// removes any copy that an interrupted creation left under the same name.
func (t *Task) setSkill(text []byte, lock disk.Lock) error {
	name := t.dir.File(taskdir.SkillName)
	if text == nil {
		return t.dir.Folder.Remove(name)
	}
	file, err := ojson.ParseObject(text)
	if err != nil {
		return err
	}
	file.Delete("$comment")
	return t.dir.Folder.Write(name, ojson.Pretty(file), disk.Options{Durable: true, Lock: lock})
}
