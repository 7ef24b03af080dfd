package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Env returns the host's whole environment. Of the test's own, nothing is in it.
func (s *Server) Env() []string {
	path := slices.Concat(s.session.Path, s.session.Host.adapter().nodePath(), basePath())
	return slices.Concat([]string{
		"PATH=" + strings.Join(path, ":"),
		"HOME=" + s.session.Home,
		"TMPDIR=" + s.session.tempDir(),
		"SHELL=/bin/bash",
		"LANG=C.UTF-8",
		"TERM=xterm-256color",
	}, s.session.Host.adapter().env(s), s.session.Env)
}

func basePath() []string { return []string{os.Getenv(nodeVar), "/usr/bin", "/bin"} }

// checkPath keeps an installed skillstate from hiding that an artifact needs one.
func checkPath() error {
	for _, folder := range basePath() {
		path := filepath.Join(folder, "skillstate")
		if _, err := os.Stat(path); err == nil {
			return fmt.Errorf("hosts would find %s; move it to a folder that is not on their PATH", path)
		}
	}
	return nil
}

// tempDir is below the home, because Codex 0.177 does not set up its helper
// commands in a home that is below the temporary folder.
func (s Session) tempDir() string { return filepath.Join(s.Home, "tmp") }

// getenv returns what Env sets a variable to.
func (s Session) getenv(name string) string {
	for _, pair := range slices.Backward(s.Env) {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}
