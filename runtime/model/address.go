package model

import (
	"cmp"
	"errors"
	"net/url"
	"regexp"
	"strings"
)

const (
	defaultBaseURL  = "https://api.openai.com/v1"
	completionsPath = "/chat/completions"
)

// address is where a base URL's completions are.
type address struct {
	given *url.URL
	// withV1 is nil if the base URL already says where.
	withV1  *url.URL
	isAzure bool
}

var (
	azureHost   = regexp.MustCompile(`(?i)\.(?:openai|cognitiveservices|services\.ai)\.azure\.(?:com|us|cn)$`)
	versionPart = regexp.MustCompile(`/v\d`)
)

func parseAddress(baseURL, model string) (address, error) {
	base, err := url.Parse(cmp.Or(strings.TrimSpace(baseURL), defaultBaseURL))
	if err != nil || (base.Scheme != "http" && base.Scheme != "https") || base.Host == "" {
		// It is not quoted, since it may hold a password.
		return address{}, errors.New("the base URL must be http:// or https:// and a host, as in http://localhost:11434/v1")
	}
	path := strings.TrimRight(base.EscapedPath(), "/")
	at := func(path string) *url.URL {
		origin := *base
		origin.Path, origin.RawPath = "/", ""
		return origin.JoinPath(path)
	}
	hasVersion, isDeployment := base.Query().Has("api-version"), strings.Contains(path, "/openai/deployments/")
	a := address{given: at(path + completionsPath), isAzure: hasVersion || isDeployment || azureHost.MatchString(base.Hostname())}
	isResource := a.isAzure && (path == "" || path == "/openai")
	switch {
	case strings.HasSuffix(path, completionsPath):
		a.given = at(path)
	case isResource && hasVersion:
		a.given = at("/openai/deployments/" + url.PathEscape(model) + completionsPath)
	case isResource:
		a.given = at("/openai/v1" + completionsPath)
	case !a.isAzure && !versionPart.MatchString(path):
		a.withV1 = at(path + "/v1" + completionsPath)
	}
	return a, nil
}

// shown leaves out the password and the query, either of which may be a secret.
func shown(u *url.URL) string { return u.Scheme + "://" + u.Host + u.EscapedPath() }
