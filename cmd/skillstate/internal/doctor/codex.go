package doctor

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/skillstate/skillstate/cmd/skillstate/internal/wiring"
	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/merge/hooks"
	"github.com/skillstate/skillstate/merge/toml"
)

func (e *exam) checkCodex(inProject bool) {
	userDir, _ := wiring.CodexDir(e.home)
	user := readConfig(userDir, "config.toml")
	dirs := []string{userDir}
	if inProject {
		dirs = append(dirs, filepath.Join(e.project.Root, ".codex"))
		if at(user, "projects", e.project.Root, "trust_level") == "trusted" {
			e.pass("codex project trust", "the project is trusted")
		} else {
			e.report(Warn, "codex project trust", "start Codex here and trust the project, or pass --trust to codex exec", "the project is not trusted, so Codex ignores .codex/")
		}
	}
	covered := false
	var untrusted []string
	for _, dir := range dirs {
		e.checkCodexLayer(dir)
		found, missing := e.codexHookTrust(user, filepath.Join(dir, "hooks.json"))
		covered, untrusted = covered || (found && missing == nil), append(untrusted, missing...)
	}
	if covered {
		e.pass("codex hook trust", "trust is recorded for the hooks")
	} else if untrusted != nil {
		e.report(Warn, "codex hook trust", `start Codex and choose "Trust all and continue", or use /hooks`,
			"these hooks are not trusted, and codex exec skips them in silence: %s", strings.Join(untrusted, ", "))
	}
}

func (e *exam) checkCodexLayer(dir string) {
	hooksFile, configFile := filepath.Join(dir, "hooks.json"), filepath.Join(dir, "config.toml")
	for _, key := range readConfig(hooksFile).Keys() {
		if key != "hooks" && key != "description" {
			e.report(Fail, "codex config", "remove that member", "%s has the top-level member %q, so Codex ignores the whole file", hooksFile, key)
		}
	}
	if _, err := toml.Get(readFile(configFile), nil); err != nil {
		e.report(Fail, "codex config", "correct the file", "%s:%v; Codex does not start", configFile, err)
	}
	config := readConfig(configFile)
	if at(config, "features", "hooks") == false {
		e.report(Fail, "codex hooks", "remove features.hooks there", "hooks are disabled in %s", configFile)
	}
	if at(config, "mcp_servers", "skillstate", "enabled") == false {
		e.report(Fail, "codex server", "remove `enabled = false` there", "the MCP server is disabled in %s", configFile)
	}
	inline := ojson.As[*ojson.Object](config, "hooks").Copy()
	inline.Delete("state")
	e.checkDuplicates("codex", []string{hooksFile, configFile}, [][]byte{readFile(hooksFile), ojson.Pretty(ojson.NewObject("hooks", inline))})
}

var wordStart = regexp.MustCompile(`\B[A-Z]`)

// codexHookTrust names our hooks in a file that have no trust on record. How Codex
// hashes a hook is its own affair, so a record that has gone out of date passes.
func (e *exam) codexHookTrust(user *ojson.Object, file string) (found bool, missing []string) {
	handlers, _ := hooks.List(readFile(file))
	for _, handler := range handlers {
		if !ourScript.MatchString(handler.Command) {
			continue
		}
		found = true
		key := fmt.Sprintf("%s:%s:%d:%d", file, strings.ToLower(wordStart.ReplaceAllString(handler.Event, "_$0")), handler.Group, handler.Index)
		if at(user, "hooks", "state", key, "enabled") == false {
			e.report(Fail, "codex hooks", "enable it with /hooks", "the %s hook of %s is disabled", handler.Event, file)
		}
		if at(user, "hooks", "state", key, "trusted_hash") == nil {
			missing = append(missing, handler.Event)
		}
	}
	return found, missing
}
