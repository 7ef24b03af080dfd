package golden

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

var notes = specWith(`{"goal":{"type":"string","default":""},"log":{"type":"array","default":[]},"notes":{"type":"string"}}`,
	`"patchCommands":["./report"]`, `"injectEveryTool":true`)

const untouched = `{"goal":"","log":[]}`

var hookNames = []string{"user-prompt-submit", "session-start-compact", "pre-compact", "post-tool-use", "stop", "pre-tool-use", "session-end"}

func TestWhichOutputMayPatch(t *testing.T) {
	t.Parallel()
	goal, landed := block(`{"goal":"a b"}`), `{"goal":"a b","log":[]}`
	item := block(`{"log":{"$append":[1]}}`)
	ticks := block("{\"goal\":\"```json {\"}")
	for name, c := range map[string]struct {
		payload     object
		state, says string
	}{
		"echo":                 {echo(`{"goal":"a b"}`), landed, "accepted as revision 1: updated goal"},
		"escaped quotes":       {bash(`echo "{\"state_patch\": {\"goal\": \"a b\"}}"`, goal), landed, "accepted"},
		"fenced, among text":   {bash("echo '"+goal+"'; make", "a {\"x\n```json\n{\"a\":1}\n```\n```json\n"+goal+"\n```\n}"), landed, "accepted"},
		"backticks inside":     {bash("echo '"+ticks+"'", "```json\n"+ticks+"\n```"), "{\"goal\":\"```json {\",\"log\":[]}", "accepted"},
		"action first":         {object{"tool_response": `{"action":"{","state_patch":{"goal":"a b"}}`}, landed, "accepted"},
		"as an object":         {object{"tool_response": object{"state_patch": object{"goal": "a b"}}}, landed, "accepted"},
		"a failed command":     {object{"hook_event_name": "PostToolUseFailure", "tool_input": object{"command": "echo '" + goal + "'; false"}, "error": "Exit code 1\n" + goal}, landed, `"hookEventName":"PostToolUseFailure"`},
		"patchCommands":        {bash("./report --all", goal), landed, "accepted"},
		"a longer name":        {bash("./reporter", goal), untouched, "was not applied"},
		"cat":                  {bash("cat notes.md", goal), untouched, "only when you typed the patch"},
		"grep":                 {bash("grep state_patch notes.md", goal), untouched, "was not applied"},
		"a file after echo":    {bash("echo '"+item+"'; cat notes.md", item+goal), `{"goal":"","log":[1]}`, "was not applied"},
		"typed once, traced":   {bash("set -x; echo '"+item+"'", "+ echo '"+item+"'\n"+item), `{"goal":"","log":[1]}`, "accepted"},
		"typed twice":          {bash("echo '"+item+"'; echo '"+item+"'", item+"\n"+item), `{"goal":"","log":[1,1]}`, "revision 2"},
		"quotes eaten":         {bash(`echo {"state_patch":{"goal":"a"}}`, "{state_patch:{goal:a}}"), untouched, "not valid JSON"},
		"invalid":              {echo(`{"goal":1,"other":2}`), untouched, `goal: must be of type string, not number\nother: is not in the schema`},
		"not an object":        {echo(`[1]`), untouched, "systemMessage"},
		"a number too large":   {echo(`{"log":[10000000000000000001]}`), untouched, "too large"},
		"source code":          {bash("cat a.js", `x = { "state_patch": y }`), untouched, "{}"},
		"no patch":             {bash("ls", "```json\n{\"a\":1}\n```"), untouched, "{}"},
		"nested in other JSON": {bash("./report", `{"result":`+goal+`,"n":1}`), untouched, ""},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, notes)
			got := string(p.hook("post-tool-use", c.payload))
			same(t, p.state(), c.state)
			if contains(t, got, c.says); c.says == "{}" {
				same(t, got, "{}")
			}
		})
	}
}

func TestAPatchPastTheHostsOutputCapLands(t *testing.T) {
	p := newProject(t, notes)
	p.write("whole.txt", strings.Repeat("x", 40000)+block(`{"goal":"late"}`))
	payload := echo(`{"goal":"late"}`)
	payload["tool_response"] = object{"stdout": "xxx", "persistedOutputPath": p.path("whole.txt")}
	p.hook("post-tool-use", payload)
	contains(t, p.state(), "late")
}

func TestTheClosingBlockOfAReply(t *testing.T) {
	t.Parallel()
	p := newProject(t, notes)
	closing := "Done.\n```json\n" + `{"action":"done","state_patch":{"log":{"$append":["a"]}}}` + "\n```\n"
	turn := func() { p.hook("user-prompt-submit", object{"session_id": "s1"}) }

	turn()
	p.hook("post-tool-use", echo(`{"log":{"$append":["a"]}}`))
	same(t, string(p.hook("stop", reply(closing))), "{}")
	same(t, p.state(), `{"goal":"","log":["a"]}`)

	turn()
	p.hook("stop", reply(closing+"That is an example."))
	same(t, p.state(), `{"goal":"","log":["a"]}`)
	same(t, string(p.hook("stop", reply(closing))), "{}")
	same(t, p.state(), `{"goal":"","log":["a","a"]}`)

	contains(t, p.hook("stop", reply("```json\n{\"state_patch\":{\"goal\":\n```")).context(), "not valid JSON")
	invalid := reply(block(`{"goal":1}`))
	contains(t, p.hook("stop", invalid).context(), "goal: must be of type string")
	invalid["stop_hook_active"] = true
	second := p.hook("stop", invalid)
	same(t, second.context(), "")
	contains(t, string(second), "systemMessage")
}

func TestInjection(t *testing.T) {
	t.Parallel()
	p := newProject(t, notes)
	prompt := func(session string) string {
		return p.hook("user-prompt-submit", object{"session_id": session}).context()
	}
	for range 2 {
		contains(t, prompt("s1"), "Current skill state (JSON): "+untouched+"\n")
	}
	contains(t, string(p.hook("pre-tool-use", object{})), `"hookEventName":"PreToolUse"`, "Current skill state")

	large := strings.Repeat("n", 3000)
	p.patch(`{"notes":"` + large + `"}`)
	for range 2 { // Another hook blocks the first prompt, so no turn ends.
		contains(t, prompt("s1"), large)
	}
	p.hook("stop", reply("done"))
	if again := prompt("s1"); strings.Contains(again, "\n") || !strings.Contains(again, "unchanged") {
		t.Errorf("a large state was sent again: %.100s", again)
	}
	contains(t, prompt("s2"), large)

	compact := object{"session_id": "s1", "source": "compact"}
	contains(t, string(p.hook("pre-compact", compact)), large, "Changed since the start: added notes.")
	contains(t, p.hook("session-start-compact", compact).context(), large, "THE PROCEDURE")

	p.patch(`{"goal":"kept","notes":"` + strings.Repeat("n", 12000) + `"}`)
	contains(t, string(p.hook("pre-compact", compact)), "since the last compaction: updated goal, notes.")
	for _, text := range []string{prompt("s1"), p.hook("session-start-compact", compact).context()} {
		contains(t, text, `{"goal":"kept","log":[]}`, "still in the state: notes.", "mcp__skillstate__state_get")
		if len(text) > 10000 {
			t.Errorf("%d characters of context", len(text))
		}
	}
}

func TestWithoutAStateHooksAreInert(t *testing.T) {
	t.Parallel()
	p := newProject(t, notes)
	check(os.RemoveAll(p.path(".skillstate")))
	payload := bash("ls", "file")
	payload["prompt"], payload["last_assistant_message"] = "go", "Done."
	for _, name := range hookNames {
		same(t, string(p.hook(name, payload)), "{}")
	}
	if p.has(".skillstate") {
		t.Error("a hook created the state folder")
	}
}

func TestBadInputNeverFailsAHook(t *testing.T) {
	t.Parallel()
	p := newProject(t, notes)
	before := p.read(stateFile)
	unclosed := strings.Repeat(`{\"state_patch\":`, 600_000)
	const notAnObject = `{"systemMessage":"skillstate: the hook's input is not a JSON object"}`
	for input, isObject := range map[string]bool{
		"": true, "{": false, "null": false, "[1]": false, "\xff\xfe": false, strings.Repeat("[", 10<<20): false,
		`{"cwd":1,"session_id":{},"tool_input":null,"tool_response":7}`:                                    true,
		`{"tool_input":{"command":7},"tool_response":{"persistedOutputPath":"x","stdout":"a"}}`:            true,
		fmt.Sprintf(`{"tool_response":"%s","last_assistant_message":"%[1]s"}`, unclosed[:len(unclosed)/2]): true,
	} {
		for _, name := range hookNames {
			if testing.Short() && len(input) > 1<<20 && name != "post-tool-use" {
				continue
			}
			// A hook catches its own errors and exits 0, so only its answer shows one.
			switch got := string(p.run(p.hookCommand(".claude/settings.json", name, []byte(input)))); {
			case !isObject:
				same(t, got, notAnObject)
			case name == "session-end":
				same(t, got, "{}")
			case name != "post-tool-use" && name != "stop":
				if contains(t, got, "Current skill state (JSON): "); strings.Contains(got, "systemMessage") {
					t.Errorf("%s: %s", name, got)
				}
			case strings.Contains(input, "state_patch"):
				contains(t, got, "The state patch is not valid JSON")
			default:
				same(t, got, "{}")
			}
		}
	}
	same(t, p.read(stateFile), before)
}

func TestAnUnreadableStateIsLeftAlone(t *testing.T) {
	t.Parallel()
	for _, content := range []string{`{"version":1,"state":{"goal":"a"},}`, `{"version":2,"state":{}}`, "", "{\"goal\":\"\xff\"}"} {
		p := newProject(t, notes)
		p.write(stateFile, content)
		contains(t, p.hook("post-tool-use", echo(`{"notes":"x"}`)).context(), "cannot be read", "skillstate state rollback")
		if _, err := p.store("").Patch([]byte(`{"notes":"x"}`), "test"); err == nil || !strings.Contains(err.Error(), "state rollback") {
			t.Errorf("Go: %v", err)
		}
		same(t, p.read(stateFile), content)
	}
}

func TestHooksFindTheRootsState(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"module", "commonjs"} {
		p := newProject(t, notes)
		p.write("package.json", `{"type":"`+kind+`"}`)
		p.write("sub/deeper/file", "")
		p.cwd = "sub/deeper"
		payload := echo(`{"goal":"x"}`)
		payload["cwd"] = p.path(p.cwd)
		p.hook("post-tool-use", payload)
		same(t, p.state(), `{"goal":"x","log":[]}`)
		if p.has("sub/deeper/.skillstate") {
			t.Error("a stray state folder")
		}
	}
}

func TestASubagentWritesToItsOwnState(t *testing.T) {
	p := newProject(t, notes)
	payload := echo(`{"goal":"sub"}`)
	payload["agent_id"] = "../../a1"
	p.hook("post-tool-use", payload)
	same(t, p.state(), untouched)
	contains(t, p.read(p.inTask("main", "agents/a1/state.json")), `"sub"`)
}

func TestCodexContextIsCappedInBytes(t *testing.T) {
	p := newProject(t, notes)
	p.patch(`{"goal":"kept","notes":"` + strings.Repeat("語", 4000) + `"}`)
	contains(t, p.run(p.hookCommand(".codex/hooks.json", "user-prompt-submit", nil)).context(), "kept", "still in the state: notes.")
	contains(t, p.hook("user-prompt-submit", object{}).context(), "語")
}
