package doctor

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/skillstate/skillstate/cmd/skillstate/internal/wiring"
	"github.com/skillstate/skillstate/gen"
	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/merge/hooks"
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

func codexUserDir(c *checkup) string {
	hosts, _ := gen.SelectHosts([]string{codexName}) // A test holds every table to a known host.
	dir, _ := wiring.ConfigDir(c.home, hosts[0])
	return dir
}

func checkCodexProjectTrust(c *checkup) {
	if !slices.Contains(c.projectHosts, codexName) {
		return
	}
	user := readConfig(codexUserDir(c), "config.toml")
	if valueAt(user, "projects", c.project.Root, "trust_level") == "trusted" {
		c.pass("codex project trust", "the project is trusted")
	} else {
		c.report(Warn, "codex project trust", "start Codex here and trust the project, or pass --trust to codex exec", "the project is not trusted, so Codex ignores .codex/")
	}
}

func checkCodexLayers(c *checkup) {
	userDir := codexUserDir(c)
	user := readConfig(userDir, "config.toml")
	dirs := []string{userDir}
	if slices.Contains(c.projectHosts, codexName) {
		dirs = append(dirs, filepath.Join(c.project.Root, ".codex"))
	}
	anyLayerTrusted := false
	var untrusted []string
	for _, dir := range dirs {
		checkCodexLayer(c, dir)
		found, missing := codexHookTrust(c, user, filepath.Join(dir, "hooks.json"))
		anyLayerTrusted, untrusted = anyLayerTrusted || (found && missing == nil), append(untrusted, missing...)
	}
	if anyLayerTrusted {
		c.pass("codex hook trust", "trust is recorded for the hooks")
	} else if untrusted != nil {
		c.report(Warn, "codex hook trust", `start Codex and choose "Trust all and continue", or use /hooks`,
			"these hooks are not trusted, and codex exec skips them in silence: %s", strings.Join(untrusted, ", "))
	}
}

// checkCodexCuts matters because with the feature on, Codex drops history whether or not a hook brings the task back.
func checkCodexCuts(c *checkup) {
	if !slices.Contains(c.projectHosts, codexName) || c.spec == nil || !c.spec.ExperimentalCuts {
		return
	}
	dir := filepath.Join(c.project.Root, ".codex")
	feature := valueAt(readConfig(dir, "config.toml"), "features", "token_budget")
	table, _ := feature.(*ojson.Object)
	if feature != true && table.Get("enabled") != true {
		c.report(Warn, "codex cuts", "enable features.token_budget there, or remove it and run `skillstate init`",
			"%s does not turn token_budget on, so history is not cut", filepath.Join(dir, "config.toml"))
	} else if _, missing := codexHookTrust(c, readConfig(codexUserDir(c), "config.toml"), filepath.Join(dir, "hooks.json")); missing != nil {
		c.report(Warn, "codex cuts", `start Codex and choose "Trust all and continue", or use /hooks`,
			"the project's hooks are not all trusted, so at its limit Codex drops the history and the task with it")
	} else {
		c.pass("codex cuts", "token_budget is on, and trust is recorded for its hooks")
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

var wordStart = regexp.MustCompile(`\B[A-Z]`)

// codexHookTrust names our hooks in a file that have no trust on record. How Codex
// hashes a hook is its own affair, so a record that has gone out of date passes.
func codexHookTrust(c *checkup, user *ojson.Object, file string) (found bool, missing []string) {
	handlers, _ := hooks.List(readFile(file))
	for _, handler := range handlers {
		if !ourHookScript.MatchString(handler.Command) {
			continue
		}
		found = true
		key := fmt.Sprintf("%s:%s:%d:%d", file, strings.ToLower(wordStart.ReplaceAllString(handler.Event, "_$0")), handler.Group, handler.Index)
		if valueAt(user, "hooks", "state", key, "enabled") == false {
			c.report(Fail, "codex hooks", "enable it with /hooks", "the %s hook of %s is disabled", handler.Event, file)
		}
		if valueAt(user, "hooks", "state", key, "trusted_hash") == nil {
			missing = append(missing, handler.Event)
		}
	}
	return found, missing
}
