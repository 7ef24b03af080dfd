package secret

import (
	"regexp"
	"strings"
	"sync"
)

// form is a way in which credentials are written on one line. The last group of its pattern is the credential.
type form struct {
	kind string
	// marks are texts of which each match has one. Looking for them first keeps large texts quick.
	marks   []string
	pattern *regexp.Regexp
	// isReal tells a credential from a placeholder or a word. It is given the groups.
	isReal func(groups []string) bool
}

var forms = sync.OnceValue(func() []form {
	token := func(kind, pattern string, marks ...string) form {
		return form{kind, marks, regexp.MustCompile(`(?:\b|\\[nrt])(` + pattern + `)`), func([]string) bool { return true }}
	}
	port := regexp.MustCompile(`^\d+[?#]`)
	login := func(pattern string, marks ...string) form {
		return form{"password", marks, regexp.MustCompile(pattern), func(groups []string) bool {
			return groups[1] != groups[0] && !isPlaceholder(groups[1]) && !port.MatchString(groups[1])
		}}
	}
	return []form{
		token("API key", `(?:sk-|xai-|gsk_)[\w-]*[A-Za-z0-9]{16}[\w-]*`, "sk-", "xai-", "gsk_"),
		token("GitHub token", `gh[opsur]_[A-Za-z0-9]{30,}|github_pat_\w{30,}`, "gho_", "ghp_", "ghs_", "ghu_", "ghr_", "github_pat_"),
		token("GitLab token", `gl(?:pat|dt|rt)-[\w.-]{19,}\w`, "glpat-", "gldt-", "glrt-"),
		token("AWS key", `A[KS]IA[A-Z0-9]{16}\b`, "AKIA", "ASIA"),
		token("Google key", `AIza[\w-]{30,}|ya29\.[\w.-]{30,}|GOCSPX-[\w-]{20,}`, "AIza", "ya29.", "GOCSPX-"),
		token("Slack token", `(?:xox[a-z]|xapp)-\d[\w-]{10,}|hooks\.slack\.com/services/[\w/]{20,}`, "xox", "xapp-", "hooks.slack"),
		token("Stripe key", `(?:[rs]k_live|[rs]k_test|whsec)_[A-Za-z0-9]{16,}`, "k_live_", "k_test_", "whsec_"),
		token("registry token", `(?:npm|hf)_[A-Za-z0-9]{30,}|pypi-Ag[\w-]{30,}|dckr_pat_[\w-]{20,}`, "npm_", "hf_", "pypi-", "dckr_pat_"),
		token("JSON web token", `eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}`, "eyJ"),
		login(`://([^\s:/@"']*):([^\s/"']+)@`, "@"),
		login(`([\w.-]+):([^\s"']+)@(?:tcp|unix)\(`, "@tcp(", "@unix("),
		login(`\bcurl .*(?:-u|--user) ["']?([\w.@-]+):([^\s"']+)`, "curl "),
		{
			"authorization", []string{"Bearer ", "uthorization"}, regexp.MustCompile(`(?:Bearer|[Aa]uthorization["']?: *["']?\w+) +([\w.~+/=-]{12,})`),
			func(groups []string) bool {
				return isDistinctive(groups[0]) && strings.ContainsAny(groups[0], digits+"=")
			},
		},
	}
})

// find returns where the credentials of this form are.
func (f form) find(text string) (found []span) {
	for _, mark := range f.marks {
		for rest := 0; strings.Contains(text[rest:], mark); {
			at := rest + strings.Index(text[rest:], mark)
			start := strings.LastIndexByte(text[:at], '\n') + 1
			line, _, _ := strings.Cut(text[start:], "\n")
			for _, match := range f.pattern.FindAllStringSubmatchIndex(line, -1) {
				var groups []string
				for i := 2; i < len(match); i += 2 {
					groups = append(groups, line[match[i]:match[i+1]])
				}
				if f.isReal(groups) {
					found = append(found, span{start + match[len(match)-2], start + match[len(match)-1], f.kind})
				}
			}
			rest = start + len(line)
		}
	}
	return found
}

var keyPiece = regexp.MustCompile(`-----(?:BEGIN|END) [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----|[A-Za-z0-9+/=]{40,}`)

// findPrivateKeys takes a border with the encoded lines near it. One border is enough, since shortened
// output may have lost the other, and anything may stand between the lines, such as grep's file names.
func findPrivateKeys(text string) (found []span) {
	const widestGap = 300
	if !strings.Contains(text, "PRIVATE KEY") {
		return nil
	}
	pieces := keyPiece.FindAllStringIndex(text, -1)
	first, borders := 0, 0
	for i, piece := range pieces {
		if text[piece[0]] == '-' {
			borders++
		}
		isLast := i+1 == len(pieces) || pieces[i+1][0]-piece[1] > widestGap
		if isLast || strings.HasPrefix(text[piece[0]:], "-----END") || strings.HasPrefix(text[pieces[i+1][0]:], "-----BEGIN") {
			if borders > 0 && borders <= i-first {
				found = append(found, span{pieces[first][0], piece[1], "private key"})
			}
			first, borders = i+1, 0
		}
	}
	return found
}
