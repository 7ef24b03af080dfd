package gen

import "regexp"

func opencode() Host {
	return Host{
		Name: "opencode",
		Markers: []Marker{
			{Env: "XDG_CONFIG_HOME", Folder: ".config", Name: "opencode/opencode.jsonc"},
			{Env: "XDG_CONFIG_HOME", Folder: ".config", Name: "opencode/opencode.json"},
			{Folder: ".opencode", Name: "bin/opencode"},
		},
		Excludes:  "opencode-mcp",
		NextSteps: []string{"Restart OpenCode; it finds the plugin by itself."},
		plan:      planOpencode,
	}
}

func planOpencode(b *builder) {
	b.skill(".claude")
	retireFromOpencode(b, formerPlugin, "plugin")
	retireFromOpencode(b, formerPlugin, "plugins")
	retireFromOpencode(b, formerServer, "mcp", "skillstate")
	b.add(Artifact{Name: "opencode/plugin", Path: ".opencode/plugins/skillstate.js"}, "opencode/plugin.js.tmpl", b.data)
}

func opencodeMCP() Host {
	return Host{
		Name:      "opencode-mcp",
		Excludes:  "opencode",
		OptIn:     true,
		NextSteps: []string{"Restart OpenCode. Without the plugin nothing is injected: the model reads the state with skillstate_state_get."},
		plan:      planOpencodeMCP,
	}
}

func planOpencodeMCP(b *builder) {
	b.skill(".claude")
	retireFromOpencode(b, formerPlugin, "plugin")
	retireFromOpencode(b, formerPlugin, "plugins")
	b.server("", b.scriptDir(".opencode/skillstate"), "opencode-mcp/config.json.tmpl", Artifact{
		Name: "opencode-mcp/config", Kind: Member, Path: "opencode.json", PreferredPath: "opencode.jsonc",
		Key: []string{"mcp", "skillstate"}, PreferredKey: []string{"mcp", "servers", "skillstate"},
		Record: map[string]string{"format": "opencode-json"},
	})
}

var formerPlugin = regexp.MustCompile(`^@skillstate/opencode(?:@.*)?$`)

func retireFromOpencode(b *builder, former *regexp.Regexp, key ...string) {
	b.add(Artifact{
		Name: b.data.Host + "/former-" + key[0], Kind: Retirement, Path: "opencode.json", PreferredPath: "opencode.jsonc",
		Key: key, Former: former,
	}, "", b.data)
}
