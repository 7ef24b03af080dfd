package doctor

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/merge/hooks"
)

// checkCodexProjectTrust follows Codex: the first of the project, its checkout and the main checkout to have a record decides.
func checkCodexProjectTrust(c *checkup) {
	if !slices.Contains(c.projectHosts, codexName) {
		return
	}
	user, git := readConfig(codexUserDir(c), "config.toml"), checkoutOf(c.project.Root)
	var level any
	for _, dir := range []string{c.project.Root, git.root, git.main} {
		if level = valueAt(user, "projects", dir, "trust_level"); level != nil {
			break
		}
	}
	if level == "trusted" {
		c.pass("codex project trust", "the project is trusted")
	} else {
		c.report(Warn, "codex project trust", "start Codex here and trust the project, or pass --trust to codex exec", "the project is not trusted, so Codex ignores .codex/")
	}
}

// codexProjectHooks is the file that Codex reads, which for a worktree is the main checkout's.
func codexProjectHooks(c *checkup) string {
	return checkoutOf(c.project.Root).inMain(filepath.Join(c.project.Root, ".codex", "hooks.json"))
}

var wordStart = regexp.MustCompile(`\B[A-Z]`)

// codexHookTrust names our hooks in a file that Codex skips: those with no trust on record, or with that of an earlier definition.
func codexHookTrust(c *checkup, file string) (found bool, missing []string) {
	user, config := readConfig(codexUserDir(c), "config.toml"), readConfig(file)
	handlers, _ := hooks.List(readFile(file))
	for _, handler := range handlers {
		if !ourHookScript.MatchString(handler.Command) {
			continue
		}
		found = true
		event := strings.ToLower(wordStart.ReplaceAllString(handler.Event, "_$0"))
		record, _ := valueAt(user, "hooks", "state", fmt.Sprintf("%s:%s:%d:%d", file, event, handler.Group, handler.Index)).(*ojson.Object)
		if record.Get("enabled") == false {
			c.report(Fail, "codex hooks", "enable it with /hooks", "the %s hook of %s is disabled", handler.Event, file)
		}
		group, _ := valueAt(config, "hooks", handler.Event, strconv.Itoa(handler.Group)).(*ojson.Object)
		if record.Get("trusted_hash") != codexHookHash(event, group, handler.Index) {
			missing = append(missing, handler.Event)
		}
	}
	return found, missing
}

// codexHookHash is what Codex 0.177 records when it trusts a group's handler: a hash of the members that it
// heeds at that event, with its defaults filled in.
func codexHookHash(event string, group *ojson.Object, index int) string {
	given, _ := valueAt(group, "hooks", strconv.Itoa(index)).(*ojson.Object)
	handler := ojson.NewObject("timeout", 600.0, "async", false)
	for _, name := range []string{"type", "command", "timeout", "async", "statusMessage", "additionalContextLimit"} {
		if value := given.Get(name); value != nil {
			handler.Set(name, value)
		}
	}
	takesContext := slices.Contains([]string{"session_start", "user_prompt_submit", "pre_tool_use", "post_tool_use"}, event)
	if !takesContext || handler.Get("additionalContextLimit") == 2500.0 {
		handler.Delete("additionalContextLimit")
	}
	definition := ojson.NewObject("event_name", event, "hooks", []any{handler})
	if matcher := group.Get("matcher"); matcher != nil && event != "user_prompt_submit" && event != "stop" {
		definition.Set("matcher", matcher)
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(ojson.Canonical(definition))))
}
