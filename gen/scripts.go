package gen

import (
	"cmp"
	"path"
	"regexp"
	"strings"
	"time"
)

// hook is one of the scripts that hosts run as command hooks.
type hook struct {
	Name, Event string
	// Handler is the function that does its work, as "part:name".
	Handler string
}

var (
	promptHook       = hook{"user-prompt-submit", "UserPromptSubmit", "hooks/inject.js:userPromptSubmit"}
	sessionStartHook = hook{"session-start-compact", "SessionStart", "hooks/inject.js:sessionStartCompact"}
	preCompactHook   = hook{"pre-compact", "PreCompact", "hooks/inject.js:preCompact"}
	postToolHook     = hook{"post-tool-use", "PostToolUse", "hooks/apply.js:postToolUse"}
	stopHook         = hook{"stop", "Stop", "hooks/apply.js:stop"}
	preToolHook      = hook{"pre-tool-use", "PreToolUse", "hooks/inject.js:preToolUse"}
)

// binding ties a hook to its event, or to a further one.
type binding struct {
	hook                  hook
	furtherEvent, matcher string
}

// group is one hook group of a host's config.
type group struct {
	Event, Matcher, Command string
	Timeout                 int
}

// launcher finds a script from any subfolder, for the places that have no
// project-root variable. It must never change: Codex ties its trust to the command.
// It holds nothing that sh, cmd or PowerShell expand between double quotes.
const launcher = "for(var p=require('path'),d=process.cwd(),f;" +
	"require('fs').existsSync(f=p.join(d,process.argv[1]))===false&&d.length>(d=p.dirname(d)).length;);require(f)"

func (b *builder) scriptDir(standard string) string {
	return path.Clean(cmp.Or(strings.ReplaceAll(b.options.ScriptDir, `\`, "/"), standard))
}

// hooks adds the scripts of bindings, and the config that runs them. word gives
// the part of a command that names a script.
func (b *builder) hooks(config Artifact, dir string, bindings []binding, word func(script string) string) {
	runner := cmp.Or(b.options.HookCommand, "node")
	timeout := int((cmp.Or(b.options.Timeout, 30*time.Second) + time.Second - 1) / time.Second)
	data := b.data
	var names []string
	for _, bound := range bindings {
		names = append(names, bound.hook.Name)
		if bound.hook == preToolHook && data.Spec != nil && !data.Spec.InjectEveryTool {
			continue
		}
		script := path.Join(dir, bound.hook.Name+".cjs")
		command := runner + " " + word(script) + " " + bound.hook.Name
		data.Groups = append(data.Groups, group{cmp.Or(bound.furtherEvent, bound.hook.Event), bound.matcher, command, timeout})
		if bound.furtherEvent == "" {
			data.Hook = bound.hook
			b.add(Artifact{Name: data.Host + "/" + bound.hook.Name, Path: script, Former: formerScript}, "shared/hook.cjs.tmpl", data)
		}
	}
	// Ours is a command that runs one of our scripts and does nothing else.
	ours := `^(?:(?:\S*/env )?(?:\S*[/\\])?node(?:\.exe)?|` + regexp.QuoteMeta(runner) + `)(?: -e "[^"]*")? (?:"(?:(?:[^"\\]|\\.)*[/\\])?|(?:\S*/)?)` +
		strings.ReplaceAll(regexp.QuoteMeta(shellEscapes.Replace(dir)+"/"), "/", `[/\\]+`) +
		`(` + strings.Join(names, "|") + `)\.cjs"?(?: [a-z-]+)?$`
	config.Kind, config.Strict, config.Record = Hooks, true, map[string]string{"scriptDir": dir}
	config.Ours = regexp.MustCompile(ours)
	b.add(config, "shared/hooks.json.tmpl", data)
}

// server adds the MCP server, and the config entry that starts it. base is what
// dir is relative to, if that is not the project.
func (b *builder) server(base, dir, template string, entry Artifact) {
	script := path.Join(dir, "mcp-server.cjs")
	data := b.data
	data.ServerArgs = []string{"-e", launcher, script}
	if full := path.Join(base, script); isAbsolute(full) {
		data.ServerArgs = []string{full}
	}
	b.add(Artifact{Name: data.Host + "/mcp-server", Path: script}, "shared/mcp-server.cjs.tmpl", data)
	entry.Ours = regexp.MustCompile(`(?:^|/)` + regexp.QuoteMeta(script) + `$`)
	entry.Former = formerServer
	b.add(entry, template, data)
}

// isAbsolute judges by the text alone, so that output is the same on every system.
func isAbsolute(file string) bool { return path.IsAbs(file) || strings.Index(file, ":/") == 1 }

var shellEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`")

// shellWord quotes text, behind a prefix that the shell may expand.
func shellWord(prefix, text string) string { return `"` + prefix + shellEscapes.Replace(text) + `"` }
