package model

import (
	"cmp"
	"net/url"
	"os"
	"strings"
)

const keyAdvice = "SKILLSTATE_API_KEY, and for OpenAI alone from OPENAI_API_KEY"

// KeyFor returns the API key for a base URL, or "". SKILLSTATE_API_KEY is for whichever server is named.
// OPENAI_API_KEY is only for OpenAI's, and for the one in OPENAI_BASE_URL, which OpenAI's own clients send it to.
func KeyFor(baseURL string) string {
	if key := strings.TrimSpace(os.Getenv("SKILLSTATE_API_KEY")); key != "" {
		return key
	}
	server := origin(cmp.Or(strings.TrimSpace(baseURL), defaultBaseURL))
	isOpenAI := server == origin(defaultBaseURL) || (strings.HasPrefix(server, "https://") && strings.HasSuffix(server, ".api.openai.com"))
	if server != "" && (isOpenAI || server == origin(os.Getenv("OPENAI_BASE_URL"))) {
		return strings.TrimSpace(os.Getenv("OPENAI_API_KEY"))
	}
	return ""
}

func origin(address string) string {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || parsed.Host == "" {
		return ""
	}
	return strings.ToLower(parsed.Scheme + "://" + parsed.Host)
}
