package golden

import (
	"go/scanner"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/skillstate/skillstate/gen"
)

// codeOf leaves out a source file's comments, and in Go the strings of several words,
// which are messages and help.
func codeOf(name string, source []byte) string {
	switch path.Ext(name) {
	case ".js":
		return string(api.Transform(string(source), api.TransformOptions{MinifyWhitespace: true}).Code)
	case ".tmpl":
		return strings.Join(regexp.MustCompile(`\{\{.*?\}\}`).FindAllString(string(source), -1), "\n")
	}
	var words []string
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile(name, -1, len(source)), source, nil, 0)
	for _, kind, text := s.Scan(); kind != token.EOF; _, kind, text = s.Scan() {
		if !strings.Contains(text, " ") {
			words = append(words, text)
		}
	}
	return strings.Join(words, " ")
}

// hostNames finds a host's name. A short one is part of many words, so it must be a whole word of an identifier or a path.
func hostNames() *regexp.Regexp {
	var names []string
	for _, host := range gen.Hosts() {
		name, upper := host.Name, strings.ToUpper(host.Name)
		if len(name) > 3 {
			names = append(names, "(?i:"+name+")")
			continue
		}
		names = append(names, `(?:(?:^|[^A-Za-z])`+name+`|`+upper[:1]+name[1:]+`)(?:[^a-z]|$)`, `(?:^|[^A-Z])`+upper+`(?:[^A-Z]|$)`)
	}
	return regexp.MustCompile(`.{0,30}(?:` + strings.Join(names, "|") + `).{0,30}`)
}

func TestAShortNameIsFoundOnlyAsAWord(t *testing.T) {
	anyHost := hostNames()
	for text, want := range map[string]bool{
		"PI_COSTS": true, "planPi": true, "hosts/pi.js": true, `"pi"`: true, "piExtension": true, "OnPiEvent": true, "IS_PI": true, "planClaude": true,
		"api": false, "modelAPI": false, "pid": false, "hostPid": false, "PIPE": false, "Piece": false, "compiled.go": false,
	} {
		if anyHost.MatchString(text) != want {
			t.Errorf("%s names a host: %v", text, !want)
		}
	}
}

func TestOnlyAHostsOwnFilesNameIt(t *testing.T) {
	lists := []string{"gen/hosts.go", "templates/js/hosts/index.js", "cmd/skillstate/internal/doctor/hosts.go", "golden/hosts/harness/hosts.go"}
	// These name a host as data, and do not branch on it.
	data := map[string]string{
		"cmd/skillstate/internal/runconfig/runconfig.go": `"claude" +"opencode" +"generic"`, // the released labels of a report
		"gen/functions.go": `CLAUDE_`,            // text that SKILL.md escapes for every reader
		"gen/overrides.go": `"opencode/\w+\.js"`, // the release's names of parts
		"gen/artifact.go":  `claude\|codex`,      // the predecessor's header
	}
	anyHost := hostNames()
	checkout, checked := os.DirFS(".."), 0
	for _, top := range []string{"cmd", "gen", "internal", "merge", "runtime", "specs", "templates", "golden/hosts/harness"} {
		check(fs.WalkDir(checkout, top, func(name string, _ fs.DirEntry, err error) error {
			if !slices.Contains([]string{".go", ".js", ".tmpl"}, path.Ext(name)) || strings.HasSuffix(name, "_test.go") || slices.Contains(lists, name) {
				return err
			}
			checked++
			code := codeOf(name, must(fs.ReadFile(checkout, name)))
			if data[name] != "" {
				code = regexp.MustCompile(data[name]).ReplaceAllString(code, "")
			}
			if found := anyHost.FindString(code); found != "" && !anyHost.MatchString(name) {
				t.Errorf("%s names a host: %s", name, found)
			}
			return err
		}))
	}
	if checked < 150 {
		t.Errorf("only %d files were read", checked)
	}
}
