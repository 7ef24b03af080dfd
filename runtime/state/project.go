// Package state reads and writes a project's state. It is the twin of the write
// path in the generated scripts, and shares their files, lock and messages.
//
// [Find] a project, [Project.Open] its state, and call [Store.Patch]. [Rules]
// judges a patch without a disk.
package state

import (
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
	text, err := disk.State(p.Dir).Read(domainName)
	if errors.Is(err, fs.ErrNotExist) {
		return p.OwnSpec()
	} else if err != nil {
		return nil, err
	}
	return specs.ParseStored(filepath.Join(p.Dir, domainName), text)
}

const domainName = taskdir.DomainName

// HasDomain reports whether `skillstate start` has put another spec in force.
func (p Project) HasDomain() bool {
	info, err := disk.State(p.Dir).Stat(domainName)
	return err == nil && info.Mode().IsRegular()
}

// SetDomain puts spec in force on every surface, or with nil the project's own again.
func (p Project) SetDomain(spec *specs.Spec) error {
	if spec == nil {
		return disk.State(p.Dir).Remove(domainName)
	}
	compiled, err := spec.Compiled()
	if err == nil {
		err = p.MakeDir()
	}
	if err != nil {
		return err
	}
	return disk.State(p.Dir).Write(domainName, compiled, disk.Options{})
}

// MakeDir makes the state folder, which keeps itself out of git.
func (p Project) MakeDir() error { return disk.State(p.Dir).Prepare() }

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
	id, err := taskdir.AgentID(agent)
	if err != nil {
		return nil, err
	}
	rules, err := NewRules(spec)
	if err != nil {
		return nil, err
	}
	records, prefix := disk.State(p.Dir), taskdir.AgentPrefix(id)
	return &Store{
		rules: rules, records: records, prefix: prefix, file: stateFile{records, prefix + FileName},
		agent: id, task: taskdir.Task{Folder: records, Name: taskdir.Main},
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
