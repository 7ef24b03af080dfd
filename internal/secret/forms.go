package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// form is a way in which credentials are written. If its pattern has groups, the last one is the credential.
type form struct {
	kind string
	// marks are in every text that matches, in lower case. Looking for them first keeps large texts quick.
	marks   []string
	pattern *regexp.Regexp
	// isReal tells a credential from a placeholder or a word. It is given the groups.
	isReal func(groups []string) bool
}

const (
	keyLine   = `(?:\r?\n|\\n| )+[A-Za-z0-9+/=]{16,}`
	keyBorder = `[A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----`
	keyEnd    = `(?:\r?\n|\\n| )+(?:[A-Za-z0-9+/=]+(?:\r?\n|\\n| )+){0,2}-----END ` + keyBorder
)

var forms = sync.OnceValue(func() []form {
	token := func(kind, pattern string, marks ...string) form {
		return form{kind, marks, regexp.MustCompile(`(?:\b|\\[nrt])(` + pattern + `)`), func([]string) bool { return true }}
	}
	written := func(kind, pattern string, isReal func([]string) bool, marks ...string) form {
		return form{kind, marks, regexp.MustCompile(pattern), isReal}
	}
	looksRandom := func(groups []string) bool { return isRandom(groups[len(groups)-1]) }
	return []form{
		// Either border is enough, since shortened output may have lost the other.
		written("private key", `-----BEGIN `+keyBorder+`(?:\r?\n[\w-]+: .*)*(?:`+keyLine+`)+(?:`+keyEnd+`)?|[A-Za-z0-9+/=]{16,}(?:`+keyLine+`)*`+keyEnd,
			func([]string) bool { return true }, "private key"),
		written("API key", `(?:\b|\\[nrt])((?:sk-|xai-|gsk_)[\w-]{20,})`, looksRandom, "sk-", "xai-", "gsk_"),
		token("GitHub token", `gh[opsur]_[A-Za-z0-9]{30,}|github_pat_\w{30,}`, "gho_", "ghp_", "ghs_", "ghu_", "ghr_", "github_pat_"),
		token("GitLab token", `gl(?:pat|dt|rt)-[\w.-]{19,}\w`, "glpat-", "gldt-", "glrt-"),
		token("AWS key", `A[KS]IA[A-Z0-9]{16}\b`, "akia", "asia"),
		token("Google key", `AIza[\w-]{30,}|ya29\.[\w.-]{30,}|GOCSPX-[\w-]{20,}`, "aiza", "ya29.", "gocspx-"),
		token("Slack token", `(?:xox[a-z]|xapp)-\d[\w-]{10,}|hooks\.slack\.com/services/[\w/]{20,}`, "xox", "xapp-", "hooks.slack"),
		token("Stripe key", `(?:[rs]k_live|[rs]k_test|whsec)_[A-Za-z0-9]{16,}`, "k_live_", "k_test_", "whsec_"),
		token("registry token", `(?:npm|hf)_[A-Za-z0-9]{30,}|pypi-Ag[\w-]{30,}|dckr_pat_[\w-]{20,}`, "npm_", "hf_", "pypi-", "dckr_pat_"),
		token("JSON web token", `eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}`, "eyj"),
		written("password", `://([^\s:/@"']*):([^\s/@"']+)@`, func(groups []string) bool {
			return groups[1] != groups[0] && !isPlaceholder(groups[1])
		}, "://"),
		written("authorization", `(?:Bearer|(?i:authorization)["']?: *["']?\w+) +([\w.~+/=-]{12,})`, looksRandom, "bearer", "authorization"),
		// As in an environment file. The name is known to be a credential's, so the value may be any word.
		written("credential", `\b([A-Z][A-Z0-9_]*)=["']?([^\s"'`+"`"+`\\,;()]{6,})(?:$|[\s"'`+"`"+`\\,;)])`, func(groups []string) bool {
			isChosen := strings.Contains(groups[0], "PASS") || strings.Contains(groups[0], "SECRET")
			return isName(groups[0]) && !isPlaceholder(groups[1]) && (isChosen || isRandom(groups[1]))
		}, "key", "token", "secret", "pass", "pwd=", "pat=", "auth="),
		// As in code and configs, where most values under such a name are not credentials.
		written("credential", `(?i:(?:api|access|account|private|secret)[_-]?key|token|secret|passw(?:or)?d)["']? *[:=] *["']?([\w+/=-]{16,})`,
			looksRandom, "key", "token", "secret", "passw"),
	}
})

// find returns where the credentials of this form are.
func (f form) find(text, lowered string) (found []span) {
	if !slices.ContainsFunc(f.marks, func(mark string) bool { return strings.Contains(lowered, mark) }) {
		return nil
	}
	for _, at := range f.pattern.FindAllStringSubmatchIndex(text, -1) {
		var groups []string
		for i := 2; i < len(at); i += 2 {
			groups = append(groups, text[at[i]:at[i+1]])
		}
		if f.isReal(groups) {
			found = append(found, span{at[len(at)-2], at[len(at)-1], f.kind})
		}
	}
	return found
}

var placeholder = regexp.MustCompile(`(?i)^(?:[$<{\[%/~].*|[x*.]+|pass(?:word|wd)?|secret|token|change_?me|your.*|.*example.*|.*\.\.\.)$`)

func isPlaceholder(value string) bool { return placeholder.MatchString(value) }

// isRandom is true of a value that no word or name is likely to equal.
func isRandom(value string) bool {
	rest := value[min(1, len(value)):]
	isMixed := strings.ContainsAny(value, "0123456789") || (rest != strings.ToLower(rest) && len(value) >= 32)
	return len(value) >= 8 && isMixed && strings.ToLower(value) != strings.ToUpper(value) && !isPlaceholder(value)
}
