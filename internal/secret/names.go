package secret

import "regexp"

var (
	credentialName = regexp.MustCompile(`(?i)(?:^|_)(?:KEY|PAT|AUTH|PASS|COOKIE|CREDENTIALS?)$|_PWD$|(?:API_?KEY|TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE)(?:_|$)`)
	settingName    = regexp.MustCompile(`(?i)_(?:DIR|FILE|PATH|URL|ID|NAME|LIMIT|COUNT|TYPE|TTL)$|PUBLIC_KEY$`)

	environmentFile = regexp.MustCompile(`(?i)^(?:\.env(?:rc|[._-].*)?|.+\.env|\.dev\.vars)$`)
	keyFile         = regexp.MustCompile(`(?i)^(?:(?:.*[._-])?(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?|id_(?:rsa|dsa|ecdsa|ed25519).*|.+\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfvars|tfstate)|` +
		`\.(?:ssh|aws|gnupg|kube|netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials)|credentials|(?:credentials|secrets?|client[_-]secret.*|service[_-]account.*)\.(?:json|ya?ml|toml))$`)
	sharedFile = regexp.MustCompile(`(?i)[._-](?:example|sample|template|dist|pub)(?:\.|$)`)
)

// isName reports whether a variable is named like a credential.
func isName(name string) bool {
	return credentialName.MatchString(name) && !settingName.MatchString(name)
}

func isEnvironmentFile(name string) bool {
	return environmentFile.MatchString(name) && !sharedFile.MatchString(name)
}

// IsFileName reports whether a file or a folder is named like a key or an environment file.
func IsFileName(name string) bool {
	return isEnvironmentFile(name) || (keyFile.MatchString(name) && !sharedFile.MatchString(name))
}
