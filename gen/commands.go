package gen

import (
	"path"
	"regexp"
	"strings"
)

// launcher finds a script from any subfolder, for the places that have no
// project-root variable. It must never change: Codex ties its trust to the command.
// It holds nothing that sh, cmd or PowerShell expand between double quotes.
const launcher = "for(var p=require('path'),d=process.cwd(),f;" +
	"require('fs').existsSync(f=p.join(d,process.argv[1]))===false&&d.length>(d=p.dirname(d)).length;);require(f)"

// isAbsolute judges by the text alone, so that output is the same on every system.
func isAbsolute(file string) bool { return path.IsAbs(file) || strings.Index(file, ":/") == 1 }

// specialInQuotes is what sh or PowerShell acts on between double quotes. PowerShell takes curly quotes for straight ones.
var specialInQuotes = regexp.MustCompile("[$`\"\\\\“”„]")

// shellEscaped has the shell print each such character, since the two shells share no escape.
func shellEscaped(text string) string { return specialInQuotes.ReplaceAllString(text, `$$(echo '$0')`) }

// backslashEscapes is the spelling for sh alone, which configs written by earlier releases hold.
var backslashEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`")

// shellWord quotes text, behind a prefix that the shell may expand.
func shellWord(prefix, text string) string { return `"` + prefix + shellEscaped(text) + `"` }
