package gen

import "regexp"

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
