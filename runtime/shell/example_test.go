package shell_test

import (
	"context"
	"fmt"
	"time"

	"github.com/skillstate/skillstate/runtime/shell"
)

func ExampleExecutor() {
	execute := shell.Executor(shell.Options{MaxOutputBytes: 8, Timeout: time.Second})
	for _, action := range []string{"echo 0123456789; exit 3", "printf slow; sleep 60"} {
		outcome, _ := execute(context.Background(), action, nil)
		fmt.Printf("%d %q\n", outcome.ExitStatus, outcome.Output)
	}
	// Output:
	// 3 "0123\n[3 bytes omitted]\n789\n"
	// 124 "slow\n[killed: it ran out of time]"
}
