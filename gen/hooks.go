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
	Name string
	// Event is the host's name for the event.
	Event string
	// Handler is the function that does its work, as "part:name".
	Handler string
}

// Our hooks. A host's binding gives each its event.
var (
	promptHook       = hook{Name: "user-prompt-submit", Handler: "hooks/inject.js:userPromptSubmit"}
	sessionStartHook = hook{Name: "session-start-compact", Handler: "hooks/inject.js:sessionStartCompact"}
	preCompactHook   = hook{Name: "pre-compact", Handler: "hooks/inject.js:preCompact"}
	preToolHook      = hook{Name: "pre-tool-use", Handler: "hooks/inject.js:preToolUse"}
	postToolHook     = hook{Name: "post-tool-use", Handler: "hooks/apply.js:postToolUse"}
	stopHook         = hook{Name: "stop", Handler: "hooks/apply.js:stop"}
)

// binding has a host run a hook at an event. A hook may have several.
type binding struct {
	hook           hook
	event, matcher string
}

// hookSetup is how one host runs command hooks.
type hookSetup struct {
	// config holds the entries, which template spells in the host's shape. Its Kind is
	// Hooks for a file that is the user's too, or File for one of our own.
	config      Artifact
	template    string
	timeoutUnit time.Duration
	dir         string
	bindings    []binding
	// scriptWords gives the part of a command that names a script.
	scriptWords func(script string) string
	// ourTools matches our server's tools, if the pre-tool hook must tell it who calls.
	ourTools string
	// runsTwice is true if a machine's install and a project may both have the hook.
	runsTwice bool
}

// group is one entry of a host's config.
type group struct {
	Event, Matcher, Command string
	// Timeout is in the host's unit.
	Timeout int
}

// hooks adds the scripts of a setup, and the config that runs them.
func (b *builder) hooks(setup hookSetup) {
	runner := cmp.Or(b.options.HookCommand, "node")
	timeout := int((cmp.Or(b.options.Timeout, 30*time.Second) + setup.timeoutUnit - 1) / setup.timeoutUnit)
	data := b.data
	data.RunsTwice = setup.runsTwice
	var names []string
	for _, bound := range setup.bindings {
		names = append(names, bound.hook.Name)
		if bound.hook == preToolHook && data.Spec != nil && !data.Spec.InjectEveryTool {
			if bound.matcher = setup.ourTools; bound.matcher == "" {
				continue
			}
		}
		script := path.Join(setup.dir, bound.hook.Name+".cjs")
		command := runner + " " + setup.scriptWords(script) + " " + bound.hook.Name
		data.Groups = append(data.Groups, group{bound.event, bound.matcher, command, timeout})
		data.Hook = hook{bound.hook.Name, bound.event, bound.hook.Handler}
		b.script(Artifact{Name: data.Host + "/" + bound.hook.Name, Path: script, Former: formerScript}, "shared/hook.cjs.tmpl", data)
	}
	setup.config.Record = map[string]string{"scriptDir": setup.dir}
	setup.config.Ours = ourCommand(runner, setup.dir, names)
	b.add(setup.config, setup.template, data)
}

// ourCommand matches a command that runs one of the named scripts and does nothing else.
func ourCommand(runner, dir string, names []string) *regexp.Regexp {
	node := `(?:(?:\S*/env )?(?:\S*[/\\])?node(?:\.exe)?|` + regexp.QuoteMeta(runner) + `)(?: -e "[^"]*")?`
	anyFolder := `(?:"(?:(?:[^"\\]|\\.)*[/\\])?|(?:\S*/)?)`
	ourFolder := strings.ReplaceAll(regexp.QuoteMeta(shellEscapes.Replace(dir)+"/"), "/", `[/\\]+`)
	return regexp.MustCompile(`^` + node + ` ` + anyFolder + ourFolder + `(` + strings.Join(names, "|") + `)\.cjs"?(?: [a-z-]+)?$`)
}
