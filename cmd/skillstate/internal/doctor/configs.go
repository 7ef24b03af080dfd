package doctor

import (
	"os"
	"path/filepath"
	"regexp"

	"github.com/skillstate/skillstate/gen"
	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/merge/hooks"
	"github.com/skillstate/skillstate/merge/jsonc"
	"github.com/skillstate/skillstate/merge/toml"
)

func readFile(elements ...string) []byte {
	text, _ := os.ReadFile(filepath.Join(elements...))
	return text
}

// readConfig returns a JSON or TOML file; nil, which reads as empty, if it is
// missing or broken.
func readConfig(elements ...string) *ojson.Object {
	get := jsonc.Get
	if filepath.Ext(elements[len(elements)-1]) == ".toml" {
		get = toml.Get
	}
	raw, _ := get(readFile(elements...), nil)
	config, _ := ojson.ParseObject(raw)
	return config
}

func valueAt(config *ojson.Object, keys ...string) any {
	value, _, _ := ojson.Follow(config, keys)
	return value
}

// checkStrictConfigs finds the files that a host would ignore whole.
func (c *checkup) checkStrictConfigs(root string, artifacts []gen.Artifact) {
	for _, a := range artifacts {
		if !a.Strict {
			continue
		}
		if err := jsonc.Strict(readFile(root, a.Path)); err != nil {
			c.report(Fail, a.Host+" config", "make it plain JSON, with no comments or trailing commas",
				"%s:%v; the host ignores the whole file", filepath.Join(root, a.Path), err)
		}
	}
}

// ourHookScript is looser than what init takes for its own: a wrapper around our script runs it too.
var ourHookScript = regexp.MustCompile(`hooks[/\\]+skillstate[/\\]+([a-z-]+)\.cjs`)

// checkDuplicateHooks finds a script that one event would run twice, which applies a
// patch twice. documents are JSON with a "hooks" member, by file name.
func (c *checkup) checkDuplicateHooks(host string, files []string, documents [][]byte) {
	first := map[string]string{}
	for i, document := range documents {
		handlers, _ := hooks.List(document)
		for _, handler := range handlers {
			match := ourHookScript.FindStringSubmatch(handler.Command)
			if match == nil {
				continue
			}
			id := handler.Event + " " + match[1]
			if earlier, seen := first[id]; seen {
				c.report(Fail, host+" hooks", "delete the second handler; `skillstate init` does so for plain copies in its own file",
					"duplicate handler: %s runs %s from %s and again from %s", handler.Event, match[1], earlier, files[i])
			} else {
				first[id] = files[i]
			}
		}
	}
}
