package gen

import (
	"path"
	"regexp"
)

// server adds the MCP server, and the config entry that starts it. base is what
// dir is relative to, if that is not the project.
func (b *builder) server(base, dir, template string, entry Artifact) {
	script := path.Join(dir, "mcp-server.cjs")
	data := b.data
	data.ServerArgs = []string{"-e", launcher, script}
	if full := path.Join(base, script); isAbsolute(full) {
		data.ServerArgs = []string{full}
	}
	b.script(Artifact{Name: data.Host + "/mcp-server", Path: script}, "shared/mcp-server.cjs.tmpl", data)
	entry.Ours = regexp.MustCompile(`(?:^|/)` + regexp.QuoteMeta(script) + `$`)
	entry.Former = formerServer
	b.add(entry, template, data)
}
