package gen

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"text/template"
	"unicode"

	"github.com/Masterminds/sprig/v3"

	"github.com/skillstate/skillstate/internal/link"
	"github.com/skillstate/skillstate/internal/ojson"
)

// Sprig counts these as hermetic, but they use the clock, chance or the system.
var unrepeatable = []string{
	"ago", "durationRound", "toDate", "mustToDate", "randInt", "shuffle", "bcrypt", "htpasswd", "encryptAES",
	"genPrivateKey", "genCA", "genCAWithKey", "genSelfSignedCert", "genSelfSignedCertWithKey", "genSignedCert",
	"genSignedCertWithKey", "osBase", "osClean", "osDir", "osExt", "osIsAbs",
}

func functions(parts *link.Linker) template.FuncMap {
	all := sprig.HermeticTxtFuncMap()
	for _, name := range unrepeatable {
		delete(all, name)
	}
	all["require"] = func(entries ...any) (string, error) { return parts.CommonJS(flatten(entries)...) }
	all["import"] = parts.Module
	shared := sync.OnceValues(func() (*link.Runtime, error) { return parts.Split(allChunks()) })
	all["chunk"] = func(file string) (string, error) {
		runtime, err := shared()
		if err != nil {
			return "", err
		}
		return runtime.Code(file), nil
	}
	all["link"] = func(dir string, entries ...any) (string, error) {
		runtime, err := shared()
		if err != nil {
			return "", err
		}
		return runtime.Link(dir, flatten(entries)...)
	}
	all["json"] = jsonText
	all["yaml"] = yamlString
	all["inert"] = inert
	all["oneLine"] = oneLine
	all["cell"] = func(text string) string { return strings.ReplaceAll(oneLine(text), "|", `\|`) }
	return all
}

// flatten takes entry points one by one or in lists, since a template cannot spread a list.
func flatten(entries []any) (all []string) {
	for _, entry := range entries {
		if list, ok := entry.([]string); ok {
			all = append(all, list...)
		} else {
			all = append(all, fmt.Sprint(entry))
		}
	}
	return all
}

// Editors and older parsers take these two for line ends.
var lineSeparators = strings.NewReplacer("\u2028", `\u2028`, "\u2029", `\u2029`)

// jsonText is also valid JavaScript, and for a string or a list of them, TOML.
func jsonText(v any) (string, error) {
	value, err := ojson.From(v)
	return strings.ReplaceAll(lineSeparators.Replace(ojson.Compact(value)), "\x7f", `\u007f`), err
}

// yamlString quotes text for front matter. Hosts find the end of front matter by
// searching for "---", even in the middle of a line.
func yamlString(text string) string {
	var out strings.Builder
	for _, r := range ojson.Compact(strings.ToValidUTF8(text, "\uFFFD")) {
		if r <= 0xFFFF && !unicode.IsPrint(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return strings.ReplaceAll(out.String(), "---", `--\u002d`)
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

var (
	skillArgument = regexp.MustCompile(`\$(?:\d|ARGUMENTS)`)
	skillCommands = strings.NewReplacer("```!", "``` ! ", "!`", "! `", "${CLAUDE_", `$\{CLAUDE_`, "\r\n", "\n")
)

// inert keeps text from acting in a SKILL.md, which Claude Code treats as a
// template: it fills in $1, $ARGUMENTS and ${CLAUDE_...}, and runs a backticked
// command behind "!". Only the first two have an escape, the backslash.
func inert(text string) string {
	return skillCommands.Replace(skillArgument.ReplaceAllString(text, `\$0`))
}
