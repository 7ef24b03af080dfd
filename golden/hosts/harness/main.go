package harness

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Product is the package of the skillstate command, for [Main] to build.
const Product = "github.com/skillstate/skillstate/cmd/skillstate"

const skipReason = "the real-host tests run only with SKILLSTATE_HOSTS=1"

// What the first test process hands to the isolated one.
const (
	stageVar = "SKILLSTATE_HARNESS_STAGE"
	hostsVar = "SKILLSTATE_HARNESS_HOSTS"
	builtVar = "SKILLSTATE_HARNESS_BUILT"
	nodeVar  = "SKILLSTATE_HARNESS_NODE"
)

// The values of stageVar.
const (
	stageEntered = "entered"
	stageReady   = "ready"
)

// Enabled reports whether the real-host tests were asked for.
func Enabled() bool { return os.Getenv("SKILLSTATE_HOSTS") == "1" }

// Main is the body of TestMain, and does not return. It installs the pinned
// hosts, builds the given main packages for [Binary], and runs the tests in a
// new network namespace. Unless [Enabled], it runs no test and says why.
func Main(m *testing.M, build ...string) {
	if !Enabled() {
		fmt.Println("skipped:", skipReason)
		os.Exit(0)
	}
	var err error
	switch os.Getenv(stageVar) {
	case stageReady:
		if err = checkPath(); err == nil {
			os.Exit(m.Run())
		}
	case stageEntered:
		err = finishIsolation()
	default:
		var status int
		if status, err = supervise(build); err == nil {
			os.Exit(status)
		}
	}
	fmt.Fprintln(os.Stderr, "harness:", err)
	os.Exit(1)
}

// Binary returns the path of a command that [Main] built, such as
// "skillstate". Hosts do not find it unless [Session].Path has its folder.
func Binary(t testing.TB, name string) string {
	t.Helper()
	requireIsolation(t)
	path := filepath.Join(os.Getenv(builtVar), name)
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("%v; pass the command's package to harness.Main", err)
	}
	return path
}

// supervise does all that needs the network, then runs the tests without it.
func supervise(build []string) (status int, err error) {
	hosts, err := install()
	if err != nil {
		return 0, fmt.Errorf("install the hosts: %w", err)
	}
	// A version manager's shim does not work under another home, so ask node where it really is.
	node, err := exec.Command("node", "-p", "process.execPath").Output()
	if err != nil {
		return 0, fmt.Errorf("find node: %w", err)
	}
	built, err := os.MkdirTemp("", "built")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(built)) }()
	for _, pkg := range build {
		if out, err := exec.Command("go", "build", "-o", built, pkg).CombinedOutput(); err != nil {
			return 0, fmt.Errorf("build %s: %w\n%s", pkg, err, out)
		}
	}
	// Without its log of inputs, go test caches no result. It cannot see that the built commands changed.
	args := slices.DeleteFunc(slices.Clone(os.Args[1:]), func(arg string) bool {
		return strings.HasPrefix(arg, "-test.testlogfile=")
	})
	return runIsolated(args, []string{
		stageVar + "=" + stageEntered,
		hostsVar + "=" + hosts,
		builtVar + "=" + built,
		nodeVar + "=" + filepath.Dir(strings.TrimSpace(string(node))),
	})
}
