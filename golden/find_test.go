package golden

import (
	"os"
	"strings"
	"testing"

	"github.com/skillstate/skillstate/runtime/state"
)

func TestGoAndJavaScriptFindTheSameProject(t *testing.T) {
	t.Parallel()
	p := newProject(t, notes)
	p.home = p.path("home")
	for _, file := range []string{
		"sub/deep/x", "worktree/.git", "worktree/skill-spec.json", "worktree/sub/x", "repo/.git/x", "repo/sub/x",
		"home/.skillstate/x", "home/loose/x",
	} {
		p.write(file, "")
	}
	check(os.Symlink(p.path("worktree/sub"), p.path("link")))
	for start, want := range map[string]string{
		"sub/deep":     ".skillstate",
		"worktree/sub": "worktree/.skillstate",
		"link":         "worktree/.skillstate",
		"repo/sub":     "repo/sub/.skillstate",
		"home":         "home/.skillstate/global",
		"home/loose":   "home/loose/.skillstate",
	} {
		found, _ := state.Find(p.path(start), p.home)
		same(t, found.Dir, p.path(want))

		p.env = []string{"CLAUDE_PROJECT_DIR=" + p.path(start)}
		cmd := p.serverCommand()
		cmd.Stdin = strings.NewReader(`{"id":1,"method":"tools/call","params":{"name":"state.summary"}}`)
		contains(t, string(p.run(cmd)), p.path(want+"/skillstate.json"))
	}
}
