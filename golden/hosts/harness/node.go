package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// nodePrefix is where a pinned Node lies: beside the folder of the hosts.
func nodePrefix(modules, version string) string {
	return filepath.Join(modules, "..", "..", "node-"+version)
}

// installNodes brings the pinned Nodes of the hosts that need one into the user's cache.
func installNodes(modules string) error {
	for _, a := range adapters() {
		prefix := nodePrefix(modules, a.node)
		if a.node == "" || exec.Command(filepath.Join(prefix, "bin", "node"), "--version").Run() == nil {
			continue
		}
		if _, err := exec.LookPath("micromamba"); err != nil {
			return fmt.Errorf("%s needs Node %s, which micromamba installs from conda-forge; put micromamba on the PATH (%w)", a.host, a.node, err)
		}
		// What an interrupted install left would make micromamba refuse the folder.
		if err := os.RemoveAll(prefix); err != nil {
			return err
		}
		fmt.Fprintln(os.Stderr, "harness: installing Node", a.node, "in", prefix)
		create := exec.Command("micromamba", "create", "--quiet", "--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge", "nodejs="+a.node)
		if out, err := create.CombinedOutput(); err != nil {
			return fmt.Errorf("micromamba create: %w\n%s", err, out)
		}
	}
	return nil
}

// nodePath is the folder of the host's own Node, if it has one.
func (a adapter) nodePath() []string {
	if a.node == "" {
		return nil
	}
	return []string{filepath.Join(nodePrefix(os.Getenv(hostsVar), a.node), "bin")}
}
