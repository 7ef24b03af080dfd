package gen

import (
	"path"
	"regexp"
)

// server adds the MCP server, and the config entry that starts it. base is what
// dir is relative to, if that is not the project.
func (b *builder) server(adapter, base, dir, template string, entry Artifact) {
	script := path.Join(dir, serverRole+".cjs")
	data := b.data
	data.Adapter, data.ServerArgs = adapter, nodeArgs(base, script)
	b.script(Artifact{Name: data.Host + "/" + serverRole, Path: script}, "shared/mcp-server.cjs.tmpl", data)
	b.serverEntry(script, template, entry, data)
}

// serverInOneScript adds the config entry for a host whose [hookSetup] has oneScript.
func (b *builder) serverInOneScript(dir, template string, entry Artifact) {
	script := path.Join(dir, hostScript+".cjs")
	data := b.data
	data.ServerArgs = append(nodeArgs("", script), serverRole)
	b.serverEntry(script, template, entry, data)
}

func nodeArgs(base, script string) []string {
	if full := path.Join(base, script); isAbsolute(full) {
		return []string{full}
	}
	return []string{"-e", launcher, script}
}

func (b *builder) serverEntry(script, template string, entry Artifact, data data) {
	entry.Ours = regexp.MustCompile(`(?:^|/)` + regexp.QuoteMeta(script) + `$`)
	entry.Former = formerServer
	b.add(entry, template, data)
}
