package gen

func claude() Host {
	return Host{
		Name:    "claude",
		Markers: []Marker{{Env: "CLAUDE_CONFIG_DIR", Folder: ".claude"}},
		NextSteps: []string{
			"Start Claude Code at the project's root, and trust the folder.",
			`Approve the MCP server "skillstate" when asked, or later with /mcp.`,
			"Allow its tools: add mcp__skillstate in /permissions, or pass --allowedTools mcp__skillstate.",
		},
		plan: planClaude,
	}
}

// claudeProjectDir is the project's root in sh and in PowerShell, where Claude Code
// runs hooks on Windows. PowerShell's set copies the environment's variable to a
// plain one, and sh's set changes nothing outside its subshell.
const claudeProjectDir = "$(set CLAUDE_PROJECT_DIR $env:CLAUDE_PROJECT_DIR)$CLAUDE_PROJECT_DIR/"

func planClaude(b *builder) {
	const shells = "^(Bash|PowerShell)$"
	b.skill(".claude")
	dir := b.scriptDir(".claude/hooks/skillstate")
	b.hooks(Artifact{Name: "claude/settings", Path: ".claude/settings.json"}, dir, []binding{
		{promptHook, "", ""},
		{sessionStartHook, "", "^compact$"},
		{preCompactHook, "", ""},
		{postToolHook, "", shells},
		// A command that exits non-zero fires this event in place of PostToolUse.
		{postToolHook, "PostToolUseFailure", shells},
		{stopHook, "", ""},
		{preToolHook, "", ""},
	}, func(script string) string {
		if isAbsolute(script) {
			return shellWord("", script)
		}
		return shellWord(claudeProjectDir, script)
	})
	b.server("", dir, "claude/mcp.json.tmpl", Artifact{
		Name: "claude/mcp", Kind: Member, Path: ".mcp.json", Key: []string{"mcpServers", "skillstate"},
		Strict: true, Record: map[string]string{"format": "claude-mcp-json"},
	})

	// A folder under skills/ loads as a plugin, with no SKILL.md and no settings.
	const plugin = ".claude/skills/skill-state/"
	b.add(Artifact{Name: "claude/plugin-manifest", Path: plugin + ".claude-plugin/plugin.json"}, "claude/plugin.json.tmpl", b.data)
	b.add(Artifact{Name: "claude/plugin-hooks", Path: plugin + "hooks/hooks.json"}, "claude/plugin-hooks.json.tmpl", b.data)
	b.add(Artifact{Name: "claude/plugin", Path: plugin + "hooks/register.js"}, "claude/plugin.js.tmpl", b.data)
	b.add(Artifact{Name: "claude/plugin-bridge", Path: plugin + "bridge.cjs"}, "claude/bridge.cjs.tmpl", b.data)
}
