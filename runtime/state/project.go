// Package state reads and writes a project's state. It is the twin of the write
// path in the generated scripts, and shares their files, lock and messages.
//
// [Find] a project, [Project.Open] its state, and call [Store.Patch]. [Rules]
// judges a patch without a disk.
package state

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/internal/taskdir"
	"github.com/skillstate/skillstate/specs"
)

// Names in a project.
const (
	// DirName is the state folder, at the project's root.
	DirName = disk.DirName
	// FileName is the state file, in the state folder or a sub-state's.
	FileName = disk.StateName
)

// Project is a folder that has a state.
type Project struct {
	Root string
	// Dir is the state folder.
	Dir string
}

// Find goes up from start to the nearest folder with a .skillstate or a
// skill-spec.json, stopping at a git root or below home. If there is none, it
// returns start as the project, and false. Home itself uses .skillstate/global.
func Find(start, home string) (Project, bool) {
	start = disk.RealPath(start)
	if home != "" {
		home = disk.RealPath(home)
	}
	if start == home {
		return Project{home, filepath.Join(home, DirName, "global")}, true
	}
	for root := start; root != home; root = filepath.Dir(root) {
		if exists(filepath.Join(root, DirName)) || exists(filepath.Join(root, specs.FileName)) {
			return Project{root, filepath.Join(root, DirName)}, true
		}
		if exists(filepath.Join(root, ".git")) || root == filepath.Dir(root) {
			break
		}
	}
	return Project{start, filepath.Join(start, DirName)}, false
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// IsHome reports whether the project is the user's home folder.
func (p Project) IsHome() bool { return p.Dir != filepath.Join(p.Root, DirName) }

// Spec returns the spec in force: the domain that `skillstate start` recorded,
// else the project's own.
func (p Project) Spec() (*specs.Spec, error) {
	text, err := disk.State(p.Dir).Read(taskdir.DomainName)
	if errors.Is(err, fs.ErrNotExist) {
		return p.OwnSpec()
	} else if err != nil {
		return nil, err
	}
	return specs.ParseStored(filepath.Join(p.Dir, taskdir.DomainName), text)
}

// HasDomain reports whether `skillstate start` has put another spec in force.
func (p Project) HasDomain() bool {
	info, err := disk.State(p.Dir).Stat(taskdir.DomainName)
	return err == nil && info.Mode().IsRegular()
}

// OwnSpec returns the project's skill-spec.json, or the default spec if it has none.
func (p Project) OwnSpec() (*specs.Spec, error) {
	spec, err := specs.Load(filepath.Join(p.Root, specs.FileName))
	if errors.Is(err, fs.ErrNotExist) {
		return specs.Load(specs.Default)
	}
	return spec, err
}

// Open returns the main state, or with an agent id that sub-state. It touches no file.
func (p Project) Open(spec *specs.Spec, agent string) (*Store, error) {
	return p.OpenAt(spec, Address{Task: taskdir.Main, Agent: agent})
}

// Address names a state in a project, and what its writes record. Package task works one out.
type Address struct {
	// Agent is the id of a sub-state, or "" for the task's own state.
	Task, Agent string
	// Skill goes into the task's record, and Session into each revision. Both may be "".
	Skill, Session string
}

// OpenAt returns the state at an address. It touches no file.
func (p Project) OpenAt(spec *specs.Spec, at Address) (*Store, error) {
	if err := cmp.Or(taskdir.CheckName(at.Task), taskdir.CheckAgent(at.Agent)); err != nil {
		return nil, err
	}
	rules, err := NewRules(spec)
	if err != nil {
		return nil, err
	}
	task := taskdir.In(p.Dir, at.Task)
	prefix := task.File(taskdir.AgentPrefix(at.Agent))
	return &Store{
		rules: rules, records: task.Folder, prefix: prefix, file: stateFile{task.Folder, prefix + FileName},
		task: task, agent: at.Agent, skill: at.Skill, session: at.Session,
	}, nil
}

// OpenFile returns the state in any file. Its revisions go beside it if it is in a
// state folder, and else into a folder with its name and ".d". It touches no file.
func OpenFile(spec *specs.Spec, file string) (*Store, error) {
	file, err := filepath.Abs(file)
	if err != nil {
		return nil, err
	}
	s := &Store{records: disk.RecordsOf(file)}
	s.file.Folder, s.file.name = disk.Of(file)
	if at := strings.LastIndex(filepath.ToSlash(file), "/"+DirName+"/"); at >= 0 {
		top := disk.State(file[:at+1+len(DirName)])
		name := filepath.ToSlash(file[len(top.Dir)+1:])
		s.records, s.prefix, s.file = top, name+".d/", stateFile{top, name}
		if filepath.Base(file) == FileName {
			s.prefix = strings.TrimSuffix(name, FileName)
			s.task = taskdir.Task{Folder: top, Name: taskAt(s.prefix)}
		}
	}
	if s.rules, err = NewRules(spec); err != nil {
		return nil, err
	}
	return s, nil
}
