package wiring

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/skillstate/skillstate/gen"
	"github.com/skillstate/skillstate/internal/compiled"
	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/merge"
	"github.com/skillstate/skillstate/runtime/state"
)

// Machine is the files that serve every project from a host's own folder.
type Machine struct {
	Host gen.Host
	// Root is that folder, and StateDir holds the manifest and the backups.
	Root, StateDir string
	Artifacts      []gen.Artifact
}

// ConfigDir is the folder of a host's own config.
func ConfigDir(home string, host gen.Host) (string, error) {
	return filepath.Abs(markerPath(home, host.Markers[0]))
}

// MachineHost is the host that has such files.
func MachineHost() gen.Host {
	return gen.Hosts()[slices.IndexFunc(gen.Hosts(), func(host gen.Host) bool { return host.MachineSteps != nil })]
}

// FindMachine renders the machine's files.
func FindMachine(home string) (Machine, error) {
	host := MachineHost()
	root, err := ConfigDir(home, host)
	if err != nil {
		return Machine{}, err
	}
	artifacts, err := gen.RenderMachine(host.Name, filepath.ToSlash(root))
	return Machine{host, root, filepath.Join(home, state.DirName), artifacts}, err
}

// Install plans an `install`.
func (m Machine) Install(force bool) (*merge.Plan, error) {
	var manifest struct{ Generation int }
	if disk.State(m.StateDir).ReadRecord(merge.ManifestName, &manifest); !force && manifest.Generation > compiled.Generation {
		return nil, fmt.Errorf("%w, or replace them with --force", errNewer)
	}
	// A machine manifest has its own version and record, which the npm predecessor reads too.
	record := map[string]string{}
	for _, a := range m.Artifacts {
		switch a.Kind {
		case gen.Hooks:
			record["hooksConfigPath"], record["scriptDir"] = filepath.Join(m.Root, a.Path), filepath.Join(m.Root, a.Record["scriptDir"])
		case gen.Table:
			record["tomlConfigPath"] = filepath.Join(m.Root, a.Path)
		}
	}
	return merge.Install(merge.Request{
		Root: m.Root, Artifacts: m.Artifacts, Force: force, StateDir: m.StateDir,
		Extra: map[string]any{"version": 1, "generation": compiled.Generation, m.Host.Name: record},
	})
}
