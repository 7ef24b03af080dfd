package doctor

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/skillstate/skillstate/internal/ojson"
)

func (e *exam) checkClaude() {
	custom := os.Getenv("CLAUDE_CONFIG_DIR")
	// In rising order of precedence.
	files := []string{
		filepath.Join(cmp.Or(custom, filepath.Join(e.home, ".claude")), "settings.json"),
		filepath.Join(e.project.Root, ".claude", "settings.json"),
		filepath.Join(e.project.Root, ".claude", "settings.local.json"),
	}
	projects := ojson.As[*ojson.Object](readConfig(cmp.Or(custom, e.home), ".claude.json"), "projects")
	layers := []*ojson.Object{ojson.As[*ojson.Object](projects, filepath.ToSlash(e.project.Root))}
	var documents [][]byte
	disabledBy := ""
	for _, file := range files {
		settings := readConfig(file)
		layers, documents = append(layers, settings), append(documents, readFile(file))
		if off, ok := settings.Get("disableAllHooks").(bool); ok {
			disabledBy = map[bool]string{true: file}[off]
		}
	}
	if disabledBy != "" {
		e.report(Fail, "claude hooks", "remove disableAllHooks there", "hooks and plugins are disabled by disableAllHooks in %s", disabledBy)
	}
	e.checkDuplicates("claude", files, documents)

	trusted := false
	for dir := e.project.Root; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		trusted = trusted || at(projects, filepath.ToSlash(dir), "hasTrustDialogAccepted") == true
	}
	if trusted {
		e.pass("claude trust", "the folder is trusted")
	} else {
		e.report(Warn, "claude trust", "start Claude Code here and trust the folder", "the folder is not trusted, so the plugin and the project's permissions are off")
	}
	e.checkClaudeServer(layers)
}

func (e *exam) checkClaudeServer(layers []*ojson.Object) {
	listed := func(name string, keys ...string) bool {
		return slices.ContainsFunc(layers, func(layer *ojson.Object) bool { return slices.Contains(ojson.Strings(at(layer, keys...)), name) })
	}
	ruled := func(kind, tool string) bool {
		return slices.ContainsFunc([]string{"", "__*", "__" + tool}, func(suffix string) bool { return listed("mcp__skillstate"+suffix, "permissions", kind) })
	}
	enablesAll := func(layer *ojson.Object) bool { return layer.Get("enableAllProjectMcpServers") == true }
	switch {
	case listed("skillstate", "disabledMcpjsonServers"):
		e.report(Fail, "claude server", "take it out of disabledMcpjsonServers, or enable it with /mcp", "the MCP server is disabled")
	case listed("skillstate", "enabledMcpjsonServers") || slices.ContainsFunc(layers, enablesAll):
		e.pass("claude server", "the MCP server is approved")
	default:
		e.report(Warn, "claude server", `approve it with /mcp, or add "skillstate" to enabledMcpjsonServers in .claude/settings.local.json`,
			"the MCP server is not approved, so interactive sessions do not start it")
	}
	switch {
	case ruled("deny", "state_patch") || ruled("deny", "state_get"):
		e.report(Fail, "claude tools", "take mcp__skillstate out of permissions.deny", "the state tools are denied")
	case ruled("allow", "state_patch") && ruled("allow", "state_get"):
		e.pass("claude tools", "the state tools are allowed")
	default:
		e.report(Warn, "claude tools", "add mcp__skillstate to permissions.allow with /permissions, or pass --allowedTools mcp__skillstate",
			"the state tools are not allowed, so each call asks, and fails under claude -p")
	}
}
