package main

import (
	"os"
	"strconv"
	"syscall"
	"time"
)

// endWithLauncher has the command end as at SIGTERM once the npm launcher is gone, which cannot
// pass SIGKILL on. On Windows, Node's job object ends its children.
func endWithLauncher() {
	const variable = "SKILLSTATE_LAUNCHER_PID"
	launcher, err := strconv.Atoi(os.Getenv(variable))
	if err != nil {
		return
	}
	_ = os.Unsetenv(variable) // An action may run skillstate too.
	go func() {
		for os.Getppid() == launcher {
			time.Sleep(100 * time.Millisecond)
		}
		if self, err := os.FindProcess(os.Getpid()); err == nil {
			_ = self.Signal(syscall.SIGTERM)
		}
	}()
}
