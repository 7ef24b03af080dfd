package golden

import (
	"os"
	"regexp"
	"testing"
)

func TestReportSnapshots(t *testing.T) {
	p, cli := &project{t: t, root: t.TempDir(), home: t.TempDir()}, builtCLI()
	p.run(p.command(cli, "init", "--host", "claude"))
	contains(t, string(p.run(p.command(cli, "run", "--steps", "3"))), "offline stub")
	timeless := regexp.MustCompile(`\b\d{13}\b`).ReplaceAllString(p.read("skillstate-report.json"), "1900000000000")
	check(os.WriteFile(p.path("skillstate-report.json"), []byte(timeless), 0o666))
	for _, format := range []string{"json", "md", "text"} {
		snapshotsIn(t, "reports").Assert(t, "report."+format, []byte(p.run(p.command(cli, "report", "--format", format))+"\n"))
	}
}
