package golden

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestASubagentOfClaudeIsDeniedOnlyCommandsThatWriteItsParentsState(t *testing.T) {
	denied := map[string]bool{
		`skillstate state patch '{"goal":"use --agent; or not"}'`:         true,
		`echo '{}' | ./bin/skillstate -C .. state --task css patch`:       true,
		"cd sub\nX=1 '/my tools/skillstate' state rollback":               true,
		`& "C:\tools\skillstate.exe" task done css`:                       true,
		`npx -y skillstate@latest reset`:                                  true,
		`skillstate state show --agent a && skillstate state patch "{}"`:  true,
		`skillstate state patch '{"notes":"a; b"}' --agent scout`:         false,
		`SKILLSTATE_AGENT_ID=scout skillstate state patch '{}'`:           false,
		`skillstate state show | grep patch`:                              false,
		`skillstate state patch --help`:                                   false,
		`cd skillstate && git reset`:                                      false,
		`git commit -m "Explain skillstate state patch in the manual" -a`: false,
	}
	cmd := exec.Command("node", "--input-type=module", "-e", `
		const { shellDenial } = await import(process.argv[1]);
		const commands = Object.keys(JSON.parse(process.argv[2]));
		console.log(JSON.stringify(Object.fromEntries(commands.map((c) => [c, Boolean(shellDenial("Bash", c, "a"))]))));`,
		must(filepath.Abs("../templates/js/hosts/claude/shell.js")), string(must(json.Marshal(denied))))
	var got map[string]bool
	if err := json.Unmarshal(must(cmd.Output()), &got); err != nil {
		t.Fatal(err)
	}
	for command, want := range denied {
		if got[command] != want {
			t.Errorf("%s: denied is %v", command, got[command])
		}
	}
}
