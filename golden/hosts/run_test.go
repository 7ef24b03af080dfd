package hosts

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/skillstate/skillstate/golden/hosts/harness"
)

func TestClaudeTakesUpATaskThatRunBegan(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		reply := `{"state_patch":{"audit_items":{"$append":["by run"]}},"action":"look"}`
		_ = json.NewEncoder(w).Encode(object{
			"choices": []object{{"message": object{"content": reply}}},
			"usage":   object{"prompt_tokens": 100, "completion_tokens": 7, "prompt_tokens_details": object{"cached_tokens": 60, "cache_write_tokens": 30}},
		})
	}))
	defer server.Close()
	p := skillsProject(t, claude, "")
	run := []string{"run", "--steps", "1", "--exec", "shell", "--model", "m", "--base-url", server.URL}
	p.skillstate(append(run, "--skill", "audit", "--task", "THE OBJECTIVE")...)
	if spent := p.usage("audit-1").Spent; spent.Requests != 1 || spent.Input != 10 || spent.CacheWrite != 30 || spent.CacheRead != 60 || spent.Output != 7 {
		t.Errorf("the run has spent %+v", spent)
	}

	var meanwhile []byte
	binary := harness.Binary(t, "skillstate")
	session := p.terminal(claude, []string{"go on"}, update(claude, itemFor("audit", "by the host")), harness.Text("Done.").After(func() {
		meanwhile, _ = p.command(binary, append(run, "--resume")...).CombinedOutput()
	}))
	session.Env = append(session.Env, "SKILLSTATE_TASK=audit-1")
	sent := harness.Run(t, session).Main()
	contains(t, sent[0].Text(), "THE OBJECTIVE", `{"audit_items":["by run"]}`, p.path(".claude/skills/audit/SKILL.md"))
	lacks(t, string(meanwhile), "Nothing was saved")
	contains(t, p.taskState("audit-1"), `["by run","by the host","by run"]`)
	if spent := p.usage("audit-1").Spent; spent.Requests != 2+len(sent) {
		t.Errorf("2 requests of the run and %d of the host have spent %+v", len(sent), spent)
	}
}
