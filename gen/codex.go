package gen

import (
	"path"
	"time"
)

func codex() Host {
	return Host{
		Name:            "codex",
		Title:           "Codex",
		Markers:         []Marker{{Env: "CODEX_HOME", Folder: ".codex"}},
		SessionVariable: "CODEX_SESSION_ID", AgentVariable: "CODEX_THREAD_ID",
		NextSteps: []string{
			"Trust the project: answer the dialog when Codex starts here, or pass --trust to codex exec.",
			`Trust the hooks: choose "Trust all and continue" at the start, or later /hooks. Until then codex exec skips them in silence.`,
		},
		MachineSteps: []string{`Trust its hooks once: choose "Trust all and continue" when Codex starts, or later /hooks.`},
		SkillFolders: []string{".agents/skills", ".codex/skills"}, NeedsFrontMatter: true,
		plan:        planCodex,
		planMachine: func(b *builder, home string) { planCodexLayer(b, "", "hooks/skillstate", home) },
	}
}

func planCodex(b *builder) {
	dir := b.scriptDir(".codex/hooks/skillstate")
	planCodexLayer(b, ".codex", dir, "")
	b.markGenerated("codex/attributes", dir)
	b.add(Artifact{Name: "codex/compaction", Kind: Text}, "codex/compaction.toml.tmpl", b.data)
}

// planCodexLayer fills the project's config folder, or with home the user's.
func planCodexLayer(b *builder, folder, dir, home string) {
	b.hooks(hookSetup{
		config:   Artifact{Name: "codex/hooks", Kind: Hooks, Path: path.Join(folder, "hooks.json"), Strict: true, Positional: true},
		template: "shared/hooks.json.tmpl", timeoutUnit: time.Second, dir: dir, runsTwice: true,
		bindings: []binding{
			{promptHook, "UserPromptSubmit", ""},
			// At every start, because Codex lists a skill by its name alone.
			{sessionStartHook, "SessionStart", ""},
			{postToolHook, "PostToolUse", "^Bash$"},
			{stopHook, "Stop", ""},
			{preToolHook, "PreToolUse", ""},
		},
		scriptWords: func(script string) string {
			if script = path.Join(home, script); isAbsolute(script) {
				return shellWord("", script)
			}
			return `-e "` + launcher + `" ` + shellWord("", script)
		},
	})
	b.server(home, dir, "codex/config.toml.tmpl", Artifact{
		Name: "codex/mcp", Kind: Table, Path: path.Join(folder, "config.toml"), Key: []string{"mcp_servers", "skillstate"},
		Record: map[string]string{"format": "codex-toml"},
	})
}
