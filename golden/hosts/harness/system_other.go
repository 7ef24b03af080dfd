//go:build !linux

package harness

import (
	"errors"
	"os"
	"syscall"
)

var errNeedsLinux = errors.New("the real-host tests need Linux network namespaces")

func runIsolated(_, _ []string) (int, error) { return 0, errNeedsLinux }
func finishIsolation() error                 { return errNeedsLinux }
func ownGroup() *syscall.SysProcAttr         { return nil }
func killGroup(int) error                    { return errNeedsLinux }
func lock(*os.File) error                    { return errNeedsLinux }
