package wiring

import (
	"path/filepath"

	"github.com/skillstate/skillstate/gen"
	"github.com/skillstate/skillstate/merge"
	"github.com/skillstate/skillstate/runtime/state"
)

// Machine is the glue that serves every project from Codex's own folder, the one
// host that has such a layer.
type Machine struct {
	Host gen.Host
	// Root is Codex's folder, and StateDir holds the manifest and the backups.
	Root, StateDir string
	Artifacts      []gen.Artifact
}

// ConfigDir is the folder of a host's own config.
func ConfigDir(home string, host gen.Host) (string, error) {
	return filepath.Abs(markerPath(home, host.Markers[0]))
}

// FindMachine renders the machine's glue.
func FindMachine(home string) (Machine, error) {
	host := hostsNamed([]string{"codex"})[0]
	root, err := ConfigDir(home, host)
	if err != nil {
		return Machine{}, err
	}
	artifacts, err := gen.RenderMachine(host.Name, filepath.ToSlash(root))
	return Machine{host, root, filepath.Join(home, state.DirName), artifacts}, err
}

// Install plans an `install`.
func (m Machine) Install(force bool) (*merge.Plan, error) {
	return merge.Install(merge.Request{
		Root: m.Root, Artifacts: m.Artifacts, Force: force, StateDir: m.StateDir,
		// A machine manifest has its own version and record, which the npm predecessor reads too.
		Extra: map[string]any{"version": 1, "codex": map[string]string{
			"hooksConfigPath": filepath.Join(m.Root, "hooks.json"),
			"scriptDir":       filepath.Join(m.Root, "hooks", "skillstate"),
			"tomlConfigPath":  filepath.Join(m.Root, "config.toml"),
		}},
	})
}
