package secret

import (
	"regexp"
	"strings"
)

var (
	passwordName = regexp.MustCompile(`(?i)(?:PASSWORD|PASSWD|PASSPHRASE|_PASS|_PWD?)$`)
	tokenName    = regexp.MustCompile(`(?i)(?:SECRET|TOKEN|(?:API|ACCESS|ACCOUNT|SECRET|PRIVATE)[_-]?KEY|_PAT|^_AUTH)$`)
	// doubtfulName is a credential's only with a value that looks like one.
	doubtfulName = regexp.MustCompile(`(?:^|_)(?:KEYS?|TOKENS?|SECRETS?|PASSWORD|AUTH|COOKIE|CREDENTIALS?|SESSION|DSN)(?:_|$)`)
	settingName  = regexp.MustCompile(`_(?:DIR|FILE|PATH|SOCK|URL|ID|NAME|ADDRESS)$|PUBLIC_KEY$`)
	drawnPart    = regexp.MustCompile(`[A-Za-z0-9+/-]{16,}`)

	environmentFile = regexp.MustCompile(`(?i)^(?:\.env(?:rc|[._~-].*)?|.+\.env|\.dev\.vars)$`)
	keyFile         = regexp.MustCompile(`(?i)^(?:.+[._-](?:rsa|dsa|ecdsa|ed25519)|id_(?:rsa|dsa|ecdsa|ed25519).*|.+\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfvars|tfstate)|` +
		`\.(?:ssh|aws|gnupg|kube|netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials)|credentials|(?:credentials|secrets?|client[_-]secret.*|service[_-]account.*)\.(?:json|ya?ml|toml))(?:~|\.bak)?$`)
	sharedFile = regexp.MustCompile(`(?i)[._-](?:example|sample|template|dist|pub)(?:\.|$)`)
)

// isCredential judges a variable by its name, and by its value where the name leaves a doubt.
func isCredential(name, value string) bool {
	return passwordName.MatchString(name) || tokenName.MatchString(name) ||
		(doubtfulName.MatchString(name) && !settingName.MatchString(name) && isOpaque(drawnPart.FindString(value)))
}

// assigned matches what follows a name's ":" or "=": a value in quotes, or a bare one that nothing calls or indexes.
var assigned = regexp.MustCompile(`^ *(?:\\?"([^"\\\r\n]+)|'([^'\r\n]+)|([^\s"'` + "`" + `\\,;&()\[\]=][^\s"'` + "`" + `\\,;&()\[\]]*)(?:$|[^(\[\w.]))`)

// findNamed finds the values that stand under a credential's name, as in configs, code and environment files.
func findNamed(text string) (found []span) {
	for at := range len(text) {
		if text[at] != '=' && text[at] != ':' {
			continue
		}
		before := strings.TrimRight(text[max(0, at-100):at], ` "'\`)
		name := before[len(strings.TrimRight(before, "_-"+digits+"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")):]
		if !mayBeCredential(name) {
			continue
		}
		match := assigned.FindStringSubmatchIndex(text[at+1:])
		for group := 2; group < len(match); group += 2 {
			start, end := at+1+match[group], at+1+match[group+1]
			isVariable := text[at] == '=' && text[at-1] != ' ' && name == strings.ToUpper(name)
			if match[group] >= 0 && isSecretUnder(name, text[start:end], isVariable, group < 6) {
				found = append(found, span{start, end, "credential"})
			}
		}
	}
	return found
}

// mayBeCredential spares most names the patterns.
func mayBeCredential(name string) bool {
	name = strings.ToLower(name)
	for _, part := range []string{"key", "token", "secret", "pass", "_pw", "_pat", "auth", "cookie", "credential", "session", "dsn"} {
		if strings.Contains(name, part) {
			return true
		}
	}
	return false
}

// isSecretUnder asks more of a value the more likely it is to be code or a setting.
func isSecretUnder(name, value string, isVariable, isQuoted bool) bool {
	switch {
	case !isCredential(name, value) || (!isOpaque(value) && (isPlaceholder(value) || location.MatchString(value))):
		return false
	case passwordName.MatchString(name) && isVariable:
		return len(value) >= 6
	case passwordName.MatchString(name) || isVariable || isQuoted:
		return isDistinctive(value) && !strings.Contains(value, " ") && (isOpaque(value) || strings.ContainsAny(value, digits))
	}
	return isOpaque(value)
}

func isEnvironmentFile(name string) bool {
	return environmentFile.MatchString(name) && !sharedFile.MatchString(name)
}

// IsFileName reports whether a file is named like a key or an environment file.
func IsFileName(name string) bool {
	return isEnvironmentFile(name) || (keyFile.MatchString(name) && !sharedFile.MatchString(name))
}
