package gen

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/skillstate/skillstate/internal/link"
)

// runtimeDir holds the code of every script, where the spec has "scripts": "shared".
const runtimeDir = ".agents/skillstate"

// commonChunks are the files there that any host may load. Each holds the code that
// its entries need and the ones before it lack, so a hook loads little that it does not use.
var commonChunks = []link.Chunk{
	{File: "hooks.cjs", Entries: []string{
		"surface/hook/run.js:runHook", "surface/hook/once.js:once", "state/project.js:readCompiledSpec",
		promptHook.Handler, sessionStartHook.Handler, preCompactHook.Handler, preToolHook.Handler,
	}},
	{File: "patch.cjs", Entries: []string{postToolHook.Handler, "surface/hook/apply.js:saveClosingPatch", "surface/hook/after-compaction.js:guideForResult"}},
	{File: "usage.cjs", Entries: []string{stopHook.Handler, sessionEndHook.Handler, "usage/tokens.js:splitInput"}},
	{File: "server.cjs", Entries: []string{"surface/mcp/server.js:serveMcp"}},
	{File: "bounded.cjs", Entries: []string{
		"surface/plugin/commands.js:runSessionCommand", "cuts/steps.js:takePrompt", "cuts/steps.js:checkCall", "cuts/steps.js:reviewHistory",
		"cuts/steps.js:makeCut", "cuts/steps.js:saveAndAnnounce", "cuts/ledger.js:IMAGE_CHARS",
		"surface/hook/called-reset.js:resetCallOf", "surface/hook/called-reset.js:reviewTranscript", "surface/hook/quoting-frame.js:cutAndQuote",
	}},
	{File: "plugin.cjs", Entries: []string{
		"surface/plugin/core.js:createCore", "surface/plugin/core.js:COMMAND_DESCRIPTION", "surface/plugin/tools.js:NATIVE_TOOLS", "surface/plugin/tools.js:inputSchema",
		"surface/plugin/messages.js:unknownShape", "surface/plugin/messages.js:skillOrder", "surface/plugin/messages.js:attachedOrder",
	}},
}

// allChunks includes every host's own, so that no file depends on which hosts are wired.
func allChunks() []link.Chunk {
	chunks := slices.Clone(commonChunks)
	for _, host := range Hosts() {
		if host.runtimeEntries != nil {
			chunks = append(chunks, link.Chunk{File: host.Name + ".cjs", Entries: host.runtimeEntries, Leaf: true})
		}
	}
	return append(chunks, packChunk)
}

// sharedRuntime adds the files of runtimeDir that a host needs.
func (b *builder) sharedRuntime(host Host) {
	if !b.data.Shared && !b.isLayout {
		return
	}
	add := func(name, file, template string) {
		data := b.data
		data.Chunk = file
		b.add(Artifact{Name: name, Path: runtimeDir + "/" + file}, template, data)
	}
	for _, chunk := range commonChunks {
		add("runtime/"+strings.TrimSuffix(chunk.File, ".cjs"), chunk.File, "shared/runtime.cjs.tmpl")
	}
	add("runtime/constants", "constants.cjs", "shared/constants.cjs.tmpl")
	if host.runtimeEntries != nil && (!host.ExperimentalCuts || b.wantsExperimentalCuts()) {
		add(host.Name+"/runtime", host.Name+".cjs", "shared/runtime.cjs.tmpl")
	}
	b.markGenerated("runtime/attributes", runtimeDir, "*.cjs")
	b.markUnformatted("runtime/prettierrc", runtimeDir)
}

// script adds a script: self-contained from its template, or a stub from the template
// with "-stub" in its name. A user's override of the first is kept in use.
func (b *builder) script(a Artifact, template string, data data) {
	if data.Shared && !b.overrides(template) {
		if !fs.ValidPath(a.Path) && b.err == nil {
			b.err = fmt.Errorf(`%s is outside the project, where a stub cannot find the shared runtime; use "scripts": "inline"`, a.Path)
		}
		root := strings.Repeat("../", strings.Count(a.Path, "/"))
		data.RuntimeDir, data.SpecFile = cmp.Or(root, "./")+runtimeDir, cmp.Or(root, "./")+b.specFile
		template = strings.Replace(template, ".", "-stub.", 1)
	}
	b.add(a, template, data)
}

func (b *builder) overrides(template string) bool {
	if b.options.Templates == nil {
		return false
	}
	_, err := fs.Stat(b.options.Templates, template)
	return err == nil
}

// markGenerated has GitHub fold the diffs of the named scripts, or with no names of
// the host's scripts in dir.
func (b *builder) markGenerated(name, dir string, patterns ...string) {
	data := b.data
	data.Generated = patterns
	for _, a := range b.artifacts {
		if rest, ok := strings.CutPrefix(a.Path, dir+"/"); ok && patterns == nil && a.Host == data.Host && strings.HasSuffix(rest, "js") {
			data.Generated = append(data.Generated, "/"+rest)
		}
	}
	b.add(Artifact{Name: name, Path: path.Join(dir, ".gitattributes"), Optional: true}, "shared/gitattributes.tmpl", data)
}

// markUnformatted keeps Prettier out of a folder that is ours alone. In any other, the file would
// hide the project's settings from the user's files.
func (b *builder) markUnformatted(name, dir string) {
	b.add(Artifact{Name: name, Path: path.Join(dir, ".prettierrc"), Optional: true}, "shared/prettierrc.tmpl", b.data)
}

// markScriptDir marks the folder of a host's hooks and server.
func (b *builder) markScriptDir(dir string) {
	b.markGenerated(b.data.Host+"/attributes", dir)
	if b.options.ScriptDir == "" {
		b.markUnformatted(b.data.Host+"/prettierrc", dir)
	}
}
