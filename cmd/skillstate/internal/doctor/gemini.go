package doctor

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/merge/jsonc"
)

func gemini() hostTable {
	event := func(name, members, want string) trial {
		return trial{args: []string{name}, input: `{"hook_event_name":"` + name + `","session_id":"s",` + members + `}`, want: want}
	}
	server := standardTrials["mcp-server"][0]
	server.args = []string{"mcp-server"}
	return hostTable{
		names:  []string{"gemini"},
		checks: []func(*checkup){checkGeminiConfig, checkGeminiTrust, checkGeminiHooks, checkGeminiServer},
		trials: map[string][]trial{"script": {
			event("BeforeAgent", `"prompt":"go"`, stateInjected),
			event("BeforeModel", `"llm_request":{"messages":[{"content":"<session_context>"},{"content":"Got it. Thanks for the additional context!"}]}`, stateInjected),
			event("BeforeTool", `"tool_name":"mcp_skillstate_state.get"`, `"_session":"s"`),
			event("AfterTool", `"tool_name":"run_shell_command","tool_response":{"llmContent":"{\"state_patch\":{}}"}`, patchAccepted),
			event("AfterAgent", `"prompt_response":"{\"state_patch\":1}"`, "was refused"),
			server,
		}},
	}
}

func geminiHome(c *checkup) string {
	return filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), c.home), ".gemini")
}

// geminiSettingsFiles is in rising order of precedence.
func geminiSettingsFiles(c *checkup) []string {
	return []string{filepath.Join(geminiHome(c), "settings.json"), filepath.Join(c.project.Root, ".gemini", "settings.json")}
}

// geminiSetting returns the value in force, and the file that has it.
func geminiSetting(c *checkup, keys ...string) (value any, file string) {
	for _, candidate := range geminiSettingsFiles(c) {
		if found := valueAt(readConfig(candidate), keys...); found != nil {
			value, file = found, candidate
		}
	}
	return value, file
}

func checkGeminiConfig(c *checkup) {
	for _, file := range geminiSettingsFiles(c) {
		if err := jsonc.StrictButComments(readFile(file)); err != nil {
			c.report(Fail, "gemini config", "correct the file", "%s:%v; Gemini CLI does not start", file, err)
		}
	}
}

func checkGeminiTrust(c *checkup) {
	rules := readConfig(cmp.Or(os.Getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), filepath.Join(geminiHome(c), "trustedFolders.json")))
	// Of the rules that cover the project, the longest decides.
	trusted, longest := false, 0
	for rule, level := range rules.All() {
		dir := rule
		if level == "TRUST_PARENT" {
			dir = filepath.Dir(rule)
		}
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			dir = resolved
		}
		if below, err := filepath.Rel(dir, c.project.Root); err == nil && filepath.IsLocal(below) && len(rule) > longest {
			trusted, longest = level != "DO_NOT_TRUST", len(rule)
		}
	}
	asksForTrust := valueAt(readConfig(geminiSettingsFiles(c)[0]), "security", "folderTrust", "enabled") != false
	c.reportTrust("gemini trust", "folder", trusted || !asksForTrust || os.Getenv("GEMINI_CLI_TRUST_WORKSPACE") == "true",
		"start Gemini CLI here and trust the folder; --skip-trust is not enough", "the hooks and the server are left out")
}

func checkGeminiHooks(c *checkup) {
	if enabled, file := geminiSetting(c, "hooksConfig", "enabled"); enabled == false {
		c.report(Fail, "gemini hooks", "remove hooksConfig.enabled there", "hooks are disabled in %s", file)
	}
	for _, file := range geminiSettingsFiles(c) {
		if slices.Contains(ojson.Strings(valueAt(readConfig(file), "hooksConfig", "disabled")), "skillstate") {
			c.report(Fail, "gemini hooks", "run /hooks enable skillstate", "our hooks are disabled in %s", file)
		}
	}
	for _, name := range []string{"contextManagement", "generalistProfile"} {
		if enabled, file := geminiSetting(c, "experimental", name); enabled == true {
			c.report(Warn, "gemini hooks", "remove experimental."+name+" there",
				"with experimental.%s in %s, no hook can tell when history is compacted, so the state is not sent again", name, file)
		}
	}
}

func checkGeminiServer(c *checkup) {
	isOurs := func(name string) bool { return strings.EqualFold(name, "skillstate") }
	excluded, excludedIn := geminiSetting(c, "mcp", "excluded")
	allowed, allowedIn := geminiSetting(c, "mcp", "allowed")
	switch {
	case slices.ContainsFunc(ojson.Strings(excluded), isOurs):
		c.report(Fail, "gemini server", "take it out of mcp.excluded", "the MCP server is excluded in %s", excludedIn)
	case len(ojson.Strings(allowed)) > 0 && !slices.ContainsFunc(ojson.Strings(allowed), isOurs):
		c.report(Fail, "gemini server", `add "skillstate" to mcp.allowed`, "the MCP server is not among those that %s allows", allowedIn)
	case valueAt(readConfig(geminiHome(c), "mcp-server-enablement.json"), "skillstate", "enabled") == false:
		c.report(Fail, "gemini server", "run `gemini mcp enable skillstate`", "the MCP server is disabled")
	default:
		c.pass("gemini server", "the MCP server is enabled")
	}
}
