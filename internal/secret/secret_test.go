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
		"use ghp_" + body + ".":                                     "use [masked: GitHub token].",
		`"a\nghp_` + body + `"`:                                     `"a\n[masked: GitHub token]"`,
		"sk-ant-api03-" + body + " and sk-proj-" + body:             "[masked: API key] and [masked: API key]",
		"AKIA" + "ABCDEFGH23456789":                                 "[masked: AWS key]",
		"aws_secret_access_key = " + body:                           "aws_secret_access_key = [masked: credential]",
		"?key=AIza" + body:                                          "?key=[masked: Google key]",
		"xoxb-" + "12345-" + body:                                   "[masked: Slack token]",
		"glpat-" + body + ".":                                       "[masked: GitLab token].",
		"sk_live_" + body:                                           "[masked: Stripe key]",
		"//r/:_authToken=npm_" + body:                               "//r/:_authToken=[masked: registry token]",
		"eyJ" + body + ".eyJ" + body + "." + body:                   "[masked: JSON web token]",
		"postgres://app:hunter2@db/x":                               "postgres://app:[masked: password]@db/x",
		"-H 'Authorization: Basic " + body + "'":                    "-H 'Authorization: Basic [masked: authorization]'",
		"PORT=3000\r\nDB_PASSWORD='correcthorse'\r\nMY_KEY=" + body: "PORT=3000\r\nDB_PASSWORD='[masked: credential]'\r\nMY_KEY=[masked: credential]",
		`{"apiKey": "` + body + `"}`:                                `{"apiKey": "[masked: credential]"}`,
		"a\n" + begin + keyBody + end + "\nb":                       "a\n[masked: private key]\nb",
		strings.ReplaceAll(begin+keyBody+end, "\n", `\n`):           "[masked: private key]",
		begin + keyBody[:130] + "and no end":                        "[masked: private key]\nand no end",
		"no start\n" + keyBody + end:                                "no start\n[masked: private key]",
		strings.ReplaceAll(begin+keyBody+end, "\n", "\nk:12:+"):     "[masked: private key]",
		"JWT_SECRET=/" + body + "=":                                 "JWT_SECRET=[masked: credential]",
		"DB_PASSWORD=$uper$ecret99x":                                "DB_PASSWORD=[masked: credential]",
		"root:Wint3rIsHere@tcp(db:3306)/app":                        "root:[masked: password]@tcp(db:3306)/app",
		"Id=sa;Password=Xk29!mzQ7;":                                 "Id=sa;Password=[masked: credential];",
		"redis://:p@ssW0rd99@cache":                                 "redis://:[masked: password]@cache",
		"  POSTGRES_PASSWORD: Wint3rIsHere\n":                       "  POSTGRES_PASSWORD: [masked: credential]\n",
		`SECRET_KEY = "django-insecure-8#k2(x!"`:                    `SECRET_KEY = "[masked: credential]"`,
		"curl -s -u admin:hunter2 host":                             "curl -s -u admin:[masked: password] host",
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
		`DB_PASSWORD=os.environ["DB_PASSWORD"]`, "Client(API_SECRET=settings.api_secret)", "PASSWORD_HASHER=bcrypt", "BYPASS_AUTH=enabled",
		"CACHE_KEY=deps-v2-linux", "PRIMARY_KEY=user_id2", "DB_PASSWORD=REDACTED", "const secret = generateSecret32Bytes()", "if token == other1234",
		"branch sk-1234-fix-the-login-button", "http://localhost:3000?email=a@b.com", `"session": "3f2b8c1e-9a4d-4e7b-b6c2-1d5e8f7a9b1d"`,
		"password: required_for_all_users", `"password": "Must have 8 characters"`,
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
		".env.local": "\uFEFFMAILER=" + body + "\r\nexport DB_PASS = \"two words and more\" # mine\r\nMODEL=claude-sonnet-4-20250514\r\n" +
			"SMTP_PASS=abcd efgh ijkl mnop\r\nJWT_SECRET='development'\r\nTOKEN_ISSUER=http://localhost:8080\r\nBUCKET=mycompanyassets2024",
		".env.example": "SOME_TOKEN=a1b2c3d4e5",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	finder := New(dir)
	got := finder.Mask("q1w2e3r4 ollama " + body + " two words and more claude-sonnet-4-20250514 a1b2c3d4e5")
	if got != "[masked: ACME_TOKEN] ollama [masked: MAILER] [masked: DB_PASS] claude-sonnet-4-20250514 a1b2c3d4e5" {
		t.Error(got)
	}
	const plain = " development at http://localhost:8080 in mycompanyassets2024"
	if got := finder.Mask("abcd efgh ijkl mnop JWT_SECRET='development'" + plain); got != "[masked: SMTP_PASS] JWT_SECRET='[masked: JWT_SECRET]'"+plain {
		t.Error(got)
	}
	t.Setenv("NODE_ENV", "development")
	t.Setenv("STRIPE_KEY_LIVE", "z"+body[1:])
	variables, leftOut := finder.Environment([]string{"LOCAL_API_KEY"})
	for name, stays := range map[string]bool{"ACME_TOKEN": false, "DATABASE_URL": false, "LOCAL_API_KEY": true, "GITHUB_SHA": true, "PATH": true, "NODE_ENV": true, "STRIPE_KEY_LIVE": false} {
		if slices.Contains(variables, name+"="+os.Getenv(name)) != stays || slices.Contains(leftOut, name) == stays {
			t.Errorf("%s should stay: %v", name, stays)
		}
	}
	if got := finder.Mask("ollama"); got != "[masked: LOCAL_API_KEY]" {
		t.Errorf("the value of a variable that was kept is shown as %s", got)
	}
}

func TestAValuesKeysAndMembersAreMasked(t *testing.T) {
	state, _ := ojson.ParseObject([]byte(`{"seen":{"ghp_` + body + `":1,"gho_` + body + `":2},"sha":"` + body + `","db":[{"password":"Xk29!mzQ7#a"}]}`))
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
		true:  ".env .ENV .env~ .env.production prod.env .envrc id_rsa id_ed25519_work deploy_rsa server.pem tls.key .ssh .npmrc credentials.json client_secret_1.json",
		false: ".env.example .env.sample id_rsa.pub environment.md keys.md secrets.md rsa rsa.py secrets.example.yaml",
	} {
		for name := range strings.FieldsSeq(names) {
			if IsFileName(name) != want {
				t.Errorf("%s: want %v", name, want)
			}
		}
	}
}
