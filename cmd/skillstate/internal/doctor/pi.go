package doctor

import (
	"path"
	"slices"
	"strings"

	"github.com/skillstate/skillstate/cmd/skillstate/internal/wiring"
	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/merge/jsonc"
)

const piName = "pi"

func pi() hostTable {
	return hostTable{
		names:  []string{piName},
		checks: []func(*checkup){checkPiTrust, checkPiSettings},
		trials: map[string][]trial{"extension": {{loader: piExtensionLoader, want: `"revision":`}}},
	}
}

// The extension is copied because Node 20 takes a .js file for CommonJS.
const piExtensionLoader = `
	const copy = process.argv[1] + ".mjs", tools = {};
	(await import("node:fs")).copyFileSync(process.argv[1], copy);
	const extension = await import((await import("node:url")).pathToFileURL(copy));
	extension.default({ on() {}, registerCommand() {}, registerTool: (tool) => (tools[tool.name] = tool) });
	const { prepareArguments, execute } = tools.skillstate_update;
	const ctx = { sessionManager: { getSessionId: () => "doctor", getHeader() {} } };
	console.log((await execute("", prepareArguments({ patch: {} }), null, null, ctx)).content[0].text);`

// checkPiTrust follows Pi: the nearest folder with a decision on record decides, else the user's default.
func checkPiTrust(c *checkup) {
	userDir, _ := wiring.ConfigDir(c.home, hostNamed(piName))
	decisions := readConfig(userDir, "trust.json")
	trusted := valueAt(readConfig(userDir, "settings.json"), "defaultProjectTrust") == "always"
	for _, dir := range upFrom(c.project.Root, "") {
		if decision, ok := valueAt(decisions, dir).(bool); ok {
			trusted = decision
			break
		}
	}
	c.reportTrust("pi project trust", "project", trusted,
		"start Pi here and trust the folder, or use /trust; with --print, pass --approve", "Pi skips the extension and the skills, with --print in silence")
}

func checkPiSettings(c *checkup) {
	const file = ".pi/settings.json"
	if jsonc.Strict(readFile(c.project.Root, file)) != nil {
		return // Pi ignores the file, and says so.
	}
	const extension = "extensions/skillstate.js"
	entries := ojson.As[[]any](readConfig(c.project.Root, file), "extensions")
	has := func(sign string, matches func(string) bool) bool {
		return slices.ContainsFunc(entries, func(entry any) bool {
			text, _ := entry.(string)
			pattern, signed := strings.CutPrefix(text, sign)
			return signed && matches(strings.TrimPrefix(pattern, "./"))
		})
	}
	isExact := func(pattern string) bool { return pattern == extension }
	isGlob := func(pattern string) bool {
		byPath, _ := path.Match(pattern, extension)
		byName, _ := path.Match(pattern, path.Base(extension))
		return byPath || byName
	}
	if has("-", isExact) || (has("!", isGlob) && !has("+", isExact)) {
		c.report(Fail, "pi extension", `enable it with "pi config", or remove that entry of "extensions"`, "the extension is disabled in %s", file)
	}
}
