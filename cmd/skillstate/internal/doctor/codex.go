package doctor

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillstate/skillstate/cmd/skillstate/internal/wiring"
	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/merge/toml"
)

const codexName = "codex"

func codex() hostTable {
	return hostTable{
		names:    []string{codexName},
		checks:   []func(*checkup){checkCodexProjectTrust, checkCodexLayers, checkCodexCuts},
		trials:   map[string][]trial{"cuts": {{input: `{"session_id":"s","hook_event_name":"PreToolUse","tool_name":"new_context"}`, want: "history is not being cut"}}},
		trialEnv: func(scratch string) []string { return []string{"CODEX_HOME=" + filepath.Join(scratch, "unused")} },
	}
}

// codexUserDir is spelled as in Codex's records of trust: it resolves links in CODEX_HOME, but not in the default.
func codexUserDir(c *checkup) string {
	dir, _ := wiring.ConfigDir(c.home, hostNamed(codexName))
	if os.Getenv("CODEX_HOME") != "" {
		return disk.RealPath(dir)
	}
	return dir
}

func checkCodexLayers(c *checkup) {
	checkCodexLayer(c, codexUserDir(c))
	files := []string{filepath.Join(codexUserDir(c), "hooks.json")}
	if slices.Contains(c.projectHosts, codexName) {
		checkCodexLayer(c, filepath.Join(c.project.Root, ".codex"))
		files = append(files, codexProjectHooks(c))
	}
	anyLayerTrusted := false
	var untrusted []string
	for _, file := range files {
		found, missing := codexHookTrust(c, file)
		anyLayerTrusted, untrusted = anyLayerTrusted || (found && missing == nil), append(untrusted, missing...)
	}
	switch git := checkoutOf(c.project.Root); {
	case anyLayerTrusted:
		c.pass("codex hook trust", "the hooks are trusted")
	case untrusted != nil:
		c.report(Warn, "codex hook trust", `start Codex and choose "Trust all and continue", or use /hooks`,
			"these hooks are not trusted as they now are, and codex exec skips them in silence: %s", strings.Join(untrusted, ", "))
	case len(files) > 1 && git.main != git.root:
		c.report(Warn, "codex hooks", "run `skillstate init` in the main checkout too",
			"in a worktree Codex takes its hooks from %s, which has none of ours", files[1])
	}
}

// checkCodexCuts matters because with the feature on, Codex drops history whether or not a hook brings the task back.
func checkCodexCuts(c *checkup) {
	if !slices.Contains(c.projectHosts, codexName) || c.spec == nil || !c.spec.ExperimentalCuts {
		return
	}
	shared := filepath.Join(c.project.Root, ".codex", "config.toml")
	feature := valueAt(readConfig(shared), "features", "token_budget")
	table, _ := feature.(*ojson.Object)
	switch found, missing := codexHookTrust(c, codexProjectHooks(c)); {
	case feature == true || table.Get("enabled") == true:
		c.report(Warn, "codex cuts", "take that setting out. "+hostNamed(codexName).CutsStep,
			"%s turns token_budget on for everyone, and whoever has not trusted the hooks loses the task at Codex's limit", shared)
	case !found || missing != nil:
		c.report(Warn, "codex cuts", hostNamed(codexName).CutsStep,
			"the project's hooks are not all trusted, so with token_budget on, Codex would drop the task at its limit")
	default:
		c.pass("codex cuts", "their hooks are trusted. %s", hostNamed(codexName).CutsStep)
	}
}

func checkCodexLayer(c *checkup, dir string) {
	hooksFile, configFile := filepath.Join(dir, "hooks.json"), filepath.Join(dir, "config.toml")
	for _, key := range readConfig(hooksFile).Keys() {
		if key != "hooks" && key != "description" {
			c.report(Fail, "codex config", "remove that member", "%s has the top-level member %q, so Codex ignores the whole file", hooksFile, key)
		}
	}
	if _, err := toml.Get(readFile(configFile), nil); err != nil {
		c.report(Fail, "codex config", "correct the file", "%s:%v; Codex does not start", configFile, err)
	}
	config := readConfig(configFile)
	if valueAt(config, "features", "hooks") == false {
		c.report(Fail, "codex hooks", "remove features.hooks there", "hooks are disabled in %s", configFile)
	}
	if valueAt(config, "mcp_servers", "skillstate", "enabled") == false {
		c.report(Fail, "codex server", "remove `enabled = false` there", "the MCP server is disabled in %s", configFile)
	}
	inline := ojson.As[*ojson.Object](config, "hooks").Copy()
	inline.Delete("state")
	c.checkDuplicateHooks(codexName, []string{hooksFile, configFile}, [][]byte{readFile(hooksFile), ojson.Pretty(ojson.NewObject("hooks", inline))})
}
