//go:build !windows

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

func TestARunEndsWithItsActionWhenTheLauncherIsKilled(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			dir := t.TempDir()
			setup := exec.Command("sh", "-ec", `cp npm/launcher.cjs "$0"; cd "$0"
				package=node_modules/skillstate-$(node -p 'process.platform + "-" + process.arch')
				mkdir -p $package && ln -s "$(command -v skillstate)" $package/skillstate
				echo '{"state_patch": {}, "action": "exec 9>alive; sleep 300"}' > reply; mkfifo alive`, dir)
			if out, err := setup.CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, out)
			}
			launcher := exec.Command("node", "launcher.cjs", "run", "--exec", "shell", "--model-cmd", "cat >/dev/null; cat reply")
			launcher.Dir, launcher.Env = dir, []string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH")}
			// Each pipe ends once no process has it open: this one the run, and the other its action.
			output, writer, _ := os.Pipe()
			launcher.Stdout = writer
			if err := launcher.Start(); err != nil {
				t.Fatal(err)
			}
			writer.Close()
			ended := make(chan error, 1)
			go func() {
				alive, err := os.Open(filepath.Join(dir, "alive"))
				_ = launcher.Process.Signal(signal)
				_ = launcher.Wait()
				for _, pipe := range []*os.File{alive, output} {
					for n := 1; n > 0; {
						n, _ = pipe.Read(make([]byte, 4096))
					}
				}
				ended <- err
			}()
			select {
			case err := <-ended:
				if _, missing := os.Stat(filepath.Join(dir, "skillstate-report.json")); err != nil || missing != nil {
					t.Errorf("%v, %v", err, missing)
				}
			case <-time.After(time.Minute):
				t.Error("the run or its action goes on")
			}
		})
	}
}
