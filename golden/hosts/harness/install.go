package harness

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/skillstate/skillstate/golden/hosts/npm"
)

// install brings the user's cache in line with the pins and returns its node_modules.
func install() (modules string, err error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "skillstate-dev", "hosts")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	// go test runs packages side by side.
	guard, err := os.Create(filepath.Join(dir, "lock"))
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, guard.Close()) }()
	if err := lock(guard); err != nil {
		return "", err
	}

	pins, stamp := map[string][]byte{}, ""
	for _, name := range []string{"package.json", "package-lock.json"} {
		if pins[name], err = npm.Pins.ReadFile(name); err != nil {
			return "", err
		}
		stamp += fmt.Sprintf("%x  %s\n", sha256.Sum256(pins[name]), name)
	}
	modules = filepath.Join(dir, "node_modules")
	if err := installNodes(modules); err != nil {
		return "", err
	}
	stampFile := filepath.Join(modules, ".stamp")
	if old, err := os.ReadFile(stampFile); err == nil && string(old) == stamp {
		return modules, nil
	}

	// An interrupted install must not pass for the previous one.
	if err := os.Remove(stampFile); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	for name, content := range pins {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o644); err != nil {
			return "", err
		}
	}
	fmt.Fprintln(os.Stderr, "harness: installing the pinned hosts in", dir)
	// Both OpenCode packages claim the command name "opencode", so no links.
	cmd := exec.Command("npm", "install", "--ignore-scripts", "--no-bin-links", "--no-audit", "--no-fund")
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("npm install: %w\n%s", err, out)
	}
	// The binaries are optional dependencies, whose failure npm does not report.
	for _, host := range Hosts() {
		if _, err := os.Stat(filepath.Join(modules, host.adapter().binary)); err != nil {
			return "", fmt.Errorf("%w; delete %s and try again", err, dir)
		}
	}
	return modules, os.WriteFile(stampFile, []byte(stamp), 0o644)
}
