package doctor

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillstate/skillstate/cmd/skillstate/internal/wiring"
	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/merge/jsonc"
)

func copilot() hostTable {
	at := func(event, input, want string) trial { return trial{args: []string{event}, input: input, want: want} }
	server := standardTrials["mcp-server"][0]
	return hostTable{
		names:  []string{"copilot"},
		checks: []func(*checkup){checkCopilotRoot, checkCopilotTrust, checkCopilotHooks, checkCopilotServers, checkCopilotCuts},
		trials: map[string][]trial{"script": {
			at("userPromptTransformed", `{"sessionId":"s","prompt":"go","transformedPrompt":"go"}`, stateInjected),
			at("preMcpToolCall", `{"sessionId":"s","serverName":"skillstate"}`, `"session":"s"`),
			at("postToolUse", `{"toolName":"bash","toolArgs":{"command":"echo '{\"state_patch\":{}}'"},"toolResult":{"textResultForLlm":"{\"state_patch\":{}}"}}`, patchAccepted),
			at("mcp-server", server.input, server.want),
		}},
		trialEnv: func(scratch string) []string { return []string{"COPILOT_PROJECT_DIR=" + scratch} },
	}
}

func copilotHome(c *checkup) string {
	return cmp.Or(os.Getenv("COPILOT_HOME"), filepath.Join(c.home, ".copilot"))
}

func checkCopilotRoot(c *checkup) {
	if root := checkoutOf(c.project.Root).root; root == "" {
		c.report(Warn, "copilot hooks", "run `git init`", "Copilot CLI runs no hooks outside a git repository")
	} else if root != c.project.Root {
		c.report(Warn, "copilot hooks", "run `skillstate init` at the repository's root", "Copilot CLI reads .github/hooks only at the repository's root, %s", root)
	}
}

// checkCopilotTrust follows Copilot CLI: trust reaches all that is below a folder, and the worktrees of a checkout there.
func checkCopilotTrust(c *checkup) {
	above := slices.Concat(upFrom(c.project.Root, ""), upFrom(checkoutOf(c.project.Root).main, ""))
	covers := func(folder string) bool { return slices.Contains(above, disk.RealPath(folder)) }
	c.reportTrust("copilot trust", "folder", slices.ContainsFunc(ojson.Strings(readConfig(copilotHome(c), "config.json").Get("trustedFolders")), covers),
		"start Copilot CLI here, and trust the folder for later sessions too", "copilot -p skips the hooks and the server")
}

func checkCopilotHooks(c *checkup) {
	var settings []string
	for _, file := range []string{".github/copilot/settings.json", ".github/copilot/settings.local.json", ".claude/settings.json", ".claude/settings.local.json"} {
		settings = append(settings, filepath.Join(c.project.Root, file))
	}
	for _, file := range settings {
		if readConfig(file).Get("disableAllHooks") == true {
			c.report(Fail, "copilot hooks", "remove disableAllHooks there", "hooks are disabled by disableAllHooks in %s", file)
		}
	}
	ours := filepath.Join(c.project.Root, ".github", "hooks", "skillstate.json")
	settings = append(settings, filepath.Join(copilotHome(c), "settings.json"))
	for _, file := range slices.Concat(settings, jsonFilesIn(filepath.Dir(ours)), jsonFilesIn(filepath.Join(copilotHome(c), "hooks"))) {
		switch hooks := ojson.As[*ojson.Object](readConfig(file), "hooks"); {
		case file == ours || hooks == nil:
		case strings.Contains(ojson.Compact(hooks), ".github/hooks/skillstate/skillstate.cjs"):
			c.report(Fail, "copilot hooks", "delete the second handler", "duplicate handler: %s runs our script too, which applies a patch twice", file)
		case hooks.Get("userPromptTransformed") != nil:
			c.report(Warn, "copilot hooks", "use userPromptSubmitted there, if you can", "%s has a userPromptTransformed hook too, and only the last one's change reaches the model", file)
		}
	}
}

func jsonFilesIn(dir string) (files []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".json" {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	return files
}

func checkCopilotServers(c *checkup) {
	files := wiring.ServerFiles(c.project.Root, hostNamed("copilot"))
	if files == nil {
		return // That is drift.
	}
	read := files[0]
	// The other file is among the strict configs.
	if err := jsonc.Strict(read.Text); err != nil && read.Path == ".mcp.json" {
		c.report(Fail, "copilot config", "make it plain JSON, with no comments or trailing commas", "%s:%v; the host ignores the whole file", read.Path, err)
	} else if read.HasBOM() {
		c.report(Fail, "copilot config", "save it as UTF-8 without one", "%s begins with a byte order mark; the host ignores the whole file", read.Path)
	}
	for _, file := range files[1:] {
		if hidden := slices.DeleteFunc(file.Servers(), func(name string) bool { return slices.Contains(read.Servers(), name) }); len(hidden) > 0 {
			c.report(Warn, "copilot server", "move them to "+read.Path, "%s is not read beside %s, so these servers do not start: %s", file.Path, read.Path, strings.Join(hidden, ", "))
		}
	}
	own := filepath.Join(c.project.Root, ".github", "copilot")
	for _, file := range []string{filepath.Join(copilotHome(c), "settings.json"), filepath.Join(own, "settings.json"), filepath.Join(own, "settings.local.json")} {
		if slices.Contains(ojson.Strings(readConfig(file).Get("disabledMcpServers")), "skillstate") {
			c.report(Fail, "copilot server", "take it out of disabledMcpServers there", "the MCP server is disabled in %s", file)
		}
	}
}

func checkCopilotCuts(c *checkup) {
	if c.spec != nil && c.spec.Bounded {
		c.report(Warn, "copilot cuts", "use another host for long tasks", "the spec is bounded, but history is never cut in Copilot CLI")
	}
}
