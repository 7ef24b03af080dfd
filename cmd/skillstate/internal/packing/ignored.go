package packing

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// ignoredIn asks git which of these names in dir it ignores. It asks in dir itself, which may be another
// repository's. Outside any, an empty repository stands in at top, so that .gitignore files still count.
func ignoredIn(top, dir string, names []string) (ignored []string, err error) {
	ask := func(options ...string) ([]byte, error) {
		return git(dir, "./"+strings.Join(names, "\x00./"), append(options, "-c", "core.fsmonitor=false", "check-ignore", "-z", "--stdin")...)
	}
	out, err := ask()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok && bytes.Contains(failed.Stderr, []byte("not a git repository")) {
		var empty string
		if empty, err = os.MkdirTemp("", "skillstate"); err != nil {
			return nil, err
		}
		defer os.RemoveAll(empty)
		if _, err = git(empty, "", "init", "--bare"); err == nil {
			out, err = ask("--git-dir", empty, "--work-tree", top)
		}
	}
	if failed, ok := errors.AsType[*exec.ExitError](err); ok && failed.ExitCode() != 1 { // 1 is "none of them".
		return nil, fmt.Errorf("git cannot tell which files of %s it ignores: %s", dir, bytes.TrimSpace(failed.Stderr))
	} else if err != nil && !ok {
		return nil, fmt.Errorf("pack asks git which files to leave out, so install it: %w", err)
	}
	for name := range strings.SplitSeq(string(out), "\x00") {
		ignored = append(ignored, strings.TrimPrefix(name, "./"))
	}
	return ignored, nil
}

func git(dir, input string, args ...string) ([]byte, error) {
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Stdin, cmd.Env = dir, strings.NewReader(input), append(os.Environ(), "LC_ALL=C")
	return cmd.Output()
}
