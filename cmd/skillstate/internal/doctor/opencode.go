package doctor

import "github.com/skillstate/skillstate/merge/jsonc"

func opencode() hostTable {
	return hostTable{
		names:  []string{"opencode", "opencode-mcp"},
		checks: []func(*checkup){checkOpencodeConfig},
		trials: map[string][]trial{"plugin": {{loader: opencodePluginLoader, want: `"revision":`}}},
	}
}

// The plugin is copied because Node 20 takes a .js file for CommonJS.
const opencodePluginLoader = `
	const copy = process.argv[1] + ".mjs";
	(await import("node:fs")).copyFileSync(process.argv[1], copy);
	const plugin = await import((await import("node:url")).pathToFileURL(copy));
	const hooks = await plugin.default.server({ client: { session: { get: async () => ({}) } } });
	console.log(await hooks.tool.skillstate_update.execute({ patch: {} }, { sessionID: "doctor" }));`

func checkOpencodeConfig(c *checkup) {
	for _, name := range []string{"opencode.json", "opencode.jsonc"} {
		if _, err := jsonc.Get(readFile(c.project.Root, name), nil); err != nil {
			c.report(Fail, "opencode config", "correct the file", "%s:%v; OpenCode 1 does not start, and OpenCode 2 ignores the file", name, err)
		}
		if config := readConfig(c.project.Root, name); valueAt(config, "mcp", "skillstate", "enabled") == false {
			c.report(Fail, "opencode server", `remove "enabled": false there`, "the MCP server is disabled in %s", name)
		}
	}
}
