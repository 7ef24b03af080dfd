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

func planClaude(b *builder) {
	b.skill(".claude")
	dir := b.scriptDir(".claude/hooks/skillstate")
	b.hooks(Artifact{Name: "claude/settings", Path: ".claude/settings.json"}, dir, []binding{
		{promptHook, "", ""},
		{sessionStartHook, "", "^compact$"},
		{preCompactHook, "", ""},
		{postToolHook, "", "^Bash$"},
		// A command that exits non-zero fires this event in place of PostToolUse.
		{postToolHook, "PostToolUseFailure", "^Bash$"},
		{stopHook, "", ""},
		{preToolHook, "", ""},
	}, func(script string) string {
		if isAbsolute(script) {
			return shellWord("", script)
		}
		return shellWord("$CLAUDE_PROJECT_DIR/", script)
	})
	b.server("", dir, "claude/mcp.json.tmpl", Artifact{
		Name: "claude/mcp", Kind: Member, Path: ".mcp.json", Key: []string{"mcpServers", "skillstate"},
		Strict: true, Record: map[string]string{"format": "claude-mcp-json"},
	})
}
