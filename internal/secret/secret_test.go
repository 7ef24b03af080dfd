package secret

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skillstate/skillstate/internal/ojson"
)

// The tokens are put together here, so that no scanner takes this file for a leak.
var (
	body    = strings.Repeat("aB3dE6gH9", 4)
	keyBody = strings.Repeat(body+body[:28]+"\n", 3) + "AB==\n"
	begin   = "-----BEGIN OPENSSH " + "PRIVATE KEY-----\n"
	end     = "-----END OPENSSH " + "PRIVATE KEY-----"
)

func TestEachFormIsMasked(t *testing.T) {
	for text, want := range map[string]string{
		"use ghp_" + body + ".":                                       "use [masked: GitHub token].",
		`"a\nghp_` + body + `"`:                                       `"a\n[masked: GitHub token]"`,
		"sk-ant-api03-" + body + " and sk-proj-" + body:               "[masked: API key] and [masked: API key]",
		"AKIA" + "ABCDEFGH23456789":                                   "[masked: AWS key]",
		"aws_secret_access_key = " + body:                             "aws_secret_access_key = [masked: credential]",
		"?key=AIza" + body:                                            "?key=[masked: Google key]",
		"xoxb-" + "12345-" + body:                                     "[masked: Slack token]",
		"glpat-" + body + ".":                                         "[masked: GitLab token].",
		"sk_live_" + body:                                             "[masked: Stripe key]",
		"//r/:_authToken=npm_" + body:                                 "//r/:_authToken=[masked: registry token]",
		"eyJ" + body + ".eyJ" + body + "." + body:                     "[masked: JSON web token]",
		"postgres://app:hunter2@db/x":                                 "postgres://app:[masked: password]@db/x",
		"-H 'Authorization: Basic " + body + "'":                      "-H 'Authorization: Basic [masked: authorization]'",
		"PORT=3000\r\nDB_PASSWORD='correcthorse'\r\nMY_KEY=ab12cd34e": "PORT=3000\r\nDB_PASSWORD='[masked: credential]'\r\nMY_KEY=[masked: credential]",
		`{"apiKey": "` + body + `"}`:                                  `{"apiKey": "[masked: credential]"}`,
		"a\n" + begin + keyBody + end + "\nb":                         "a\n[masked: private key]\nb",
		strings.ReplaceAll(begin+keyBody+end, "\n", `\n`):             "[masked: private key]",
		begin + keyBody[:130] + "[9 bytes omitted]\n" + keyBody + end: "[masked: private key]\n[9 bytes omitted]\n[masked: private key]",
	} {
		if got := New().Mask(text); got != want || New().Mask(got) != got {
			t.Errorf("%q became %q, not %q", text, got, want)
		}
	}
}

func TestOrdinaryTextStays(t *testing.T) {
	for _, text := range []string{
		"task-" + body, "sk-learn-is-a-library-for-machine-learning", "commit 53f0db6c1a9b3781d9193c146c1db9d55409de08",
		"API_KEY=$API_KEY", "API_KEY=your-key-here-123", `DB_PASSWORD=os.getenv("K")`, "SORT_KEY=created_at", "MAX_TOKENS=100000",
		"token = readTokenFromTheFile(path)", "postgres://user:password@host", "postgres://postgres:postgres@host", "http://localhost:8080/@me",
		"Bearer authentication", "a file that begins " + begin, "PASSWORD_FILE=secrets/db1.txt",
	} {
		if got := New().Mask(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestAValueIsKnownFromTheEnvironmentAndItsFiles(t *testing.T) {
	t.Setenv("ACME_TOKEN", "q1w2e3r4")
	t.Setenv("LOCAL_API_KEY", "ollama")
	t.Setenv("DATABASE_URL", "postgres://app:hunter2@db")
	t.Setenv("GITHUB_SHA", "53f0db6c1a9b3781d9193c146c1db9d55409de08")
	dir := t.TempDir()
	for name, text := range map[string]string{
		".env.local":   "\uFEFFMAILER=" + body + "\r\nexport DB_PASS = \"two words here\" # mine\r\nMODEL=claude-sonnet-4-20250514\r\n",
		".env.example": "SOME_TOKEN=a1b2c3d4e5",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	finder := New(dir)
	got := finder.Mask("q1w2e3r4 ollama " + body + " two words here claude-sonnet-4-20250514 a1b2c3d4e5")
	if got != "[masked: ACME_TOKEN] ollama [masked: MAILER] [masked: DB_PASS] claude-sonnet-4-20250514 a1b2c3d4e5" {
		t.Error(got)
	}
	variables, leftOut := finder.Environment([]string{"LOCAL_API_KEY"})
	for name, stays := range map[string]bool{"ACME_TOKEN": false, "DATABASE_URL": false, "LOCAL_API_KEY": true, "GITHUB_SHA": true, "PATH": true} {
		if slices.Contains(variables, name+"="+os.Getenv(name)) != stays || slices.Contains(leftOut, name) == stays {
			t.Errorf("%s should stay: %v", name, stays)
		}
	}
}

func TestAValuesKeysAndMembersAreMasked(t *testing.T) {
	state, _ := ojson.ParseObject([]byte(`{"seen":{"ghp_` + body + `":1,"gho_` + body + `":2},"sha":"` + body + `","db":[{"password":"` + body + `"}]}`))
	finder := New()
	const want = `{"seen":{"[masked: GitHub token]":1,"[masked: GitHub token] 1":2},"sha":"BODY","db":[{"password":"[masked: credential]"}]}`
	if got := ojson.Compact(finder.MaskJSON(state)); got != strings.Replace(want, "BODY", body, 1) {
		t.Error(got)
	}
	if got := strings.Join(finder.Fields(state), "; "); got != "seen (GitHub token); db (credential)" {
		t.Error(got)
	}
}

func TestFileNames(t *testing.T) {
	for want, names := range map[bool]string{
		true:  ".env .ENV .env.production prod.env .envrc id_rsa id_ed25519_work deploy_rsa server.pem tls.key .ssh .npmrc credentials.json client_secret_1.json",
		false: ".env.example .env.sample id_rsa.pub environment.md keys.md secrets.md rsa.py secrets.example.yaml",
	} {
		for name := range strings.FieldsSeq(names) {
			if IsFileName(name) != want {
				t.Errorf("%s: want %v", name, want)
			}
		}
	}
}
