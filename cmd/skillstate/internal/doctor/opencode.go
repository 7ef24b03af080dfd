package doctor

import "github.com/skillstate/skillstate/merge/jsonc"

func (e *exam) checkOpencode() {
	for _, name := range []string{"opencode.json", "opencode.jsonc"} {
		if _, err := jsonc.Get(readFile(e.project.Root, name), nil); err != nil {
			e.report(Fail, "opencode config", "correct the file", "%s:%v; OpenCode 1 does not start, and OpenCode 2 ignores the file", name, err)
		}
		if config := readConfig(e.project.Root, name); at(config, "mcp", "skillstate", "enabled") == false {
			e.report(Fail, "opencode server", `remove "enabled": false there`, "the MCP server is disabled in %s", name)
		}
	}
}
