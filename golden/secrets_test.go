package golden

import (
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
)

// planter makes credentials, and remembers the random part of each.
type planter struct {
	random *rand.Rand
	bodies []string
}

func (p *planter) pick(from ...string) string { return from[p.random.IntN(len(from))] }

func (p *planter) opaque() string {
	body := "q7w8e9r1"
	for len(body) < 40 {
		body += p.pick(strings.Split("abcdefghijkmnopqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ0123456789", "")...)
	}
	p.bodies = append(p.bodies, body)
	return body
}

func (p *planter) wellKnown() string {
	return fmt.Sprintf(p.pick("ghp_%s", "sk-ant-api03-%s", "sk-proj-%s", "glpat-%s", "xoxb-1-%s", "AIza%s", "npm_%s", "https://me:%s@example.com/r.git",
		"Authorization: Bearer %s", "export DB_PASSWORD=%s", "-----BEGIN RSA "+"PRIVATE KEY-----\n%s\n-----END RSA PRIVATE KEY-----"), p.opaque())
}

func (p *planter) inProse() string {
	return p.pick("", "use ", "with `", "\"", "é\n") + p.wellKnown() + p.pick("", " and go on", "`", "\"", "\n")
}

// leakIn finds any 12 characters of a credential, since what shortens a text may cut one.
func (p *planter) leakIn(text string) string {
	for _, body := range p.bodies {
		for i := range len(body) - 11 {
			if at := strings.Index(text, body[i:i+12]); at >= 0 {
				return text[max(0, at-100):min(len(text), at+100)]
			}
		}
	}
	return ""
}

func TestNoPlantedCredentialLeaves(t *testing.T) {
	t.Parallel()
	seeds := 40
	if testing.Short() {
		seeds = 4
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			plant, p := &planter{random: rand.New(rand.NewPCG(uint64(seed), 24))}, newProject(t, builtin("generic-procedure"))
			inEnvironment := plant.opaque()
			p.env = []string{
				"OPENAI_API_KEY=" + plant.opaque(), "HARMLESS=" + plant.wellKnown(),
				plant.pick("DEPLOY_TOKEN", "acme_api_key", "PGPASSWORD", "AWS_SECRET_ACCESS_KEY") + "=" + inEnvironment,
			}
			p.sh("git init -q")
			p.write(".gitignore", ".env\nlocal/\n")
			p.write(".env", "PORT=80\r\n"+plant.pick("MAILER", "export SESSION_SECRET")+"='"+plant.opaque()+"'\r\n")
			p.writeSkill(".claude/skills/review", "review", "Review.")
			for _, name := range []string{".env", "local/notes.txt", plant.pick("id_rsa", "tls.key", ".npmrc")} {
				p.write(".claude/skills/review/"+name, plant.wellKnown())
			}

			// The first prompt becomes the objective, and a later patch removes what the first one saved.
			p.hook("user-prompt-submit", object{"session_id": "s1", "prompt": strings.Repeat("go ", plant.random.IntN(70)) + plant.inProse()})
			saved := must(json.Marshal(object{"task": "work", "state_patch": object{"notes": plant.inProse(), "progress": []string{inEnvironment}}}))
			p.hook("stop", reply(string(saved)))
			p.cli("state", "checkpoint", "--task", "work")
			p.cli("state", "patch", "--task", "work", `{"notes":"","progress":[]}`)
			if plant.leakIn(p.tasks()["work"]) == "" || plant.leakIn(p.cli("state", "show", "--task", "work", "1")) == "" {
				t.Fatal("nothing was planted")
			}

			left := map[string]string{}
			var lock sync.Mutex
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				lock.Lock()
				defer lock.Unlock()
				left["requests"] += fmt.Sprint(r.Header, string(must(io.ReadAll(r.Body))))
				action := `env; cat .env .claude/skills/review/local/*; echo; cut -d= -f2 .env; tr '\\0' '\\n' </proc/$PPID/environ`
				check(json.NewEncoder(w).Encode(object{"choices": []object{{"message": object{"content": `{"state_patch":{},"action":"` + action + `"}`}}}}))
			}))
			defer server.Close()
			for _, command := range []string{
				"run --task-name work --steps 2 --exec shell --model m --base-url " + server.URL,
				"report", "report --format md", "report --format text", "pack --name acme --out ../pack",
				"task done work", "task watch work", "task export work", "task export work --log", "task list", "task show work --json",
				"report --task work", "report --task work --format md", "report --task work --format json", "report --task work --format html",
			} {
				out := p.cli(strings.Fields(command)...)
				lock.Lock()
				left[command] = out
				lock.Unlock()
			}
			left["the run's report"] = p.read("skillstate-report.json")
			check(fs.WalkDir(os.DirFS(p.path("..")), "pack", func(name string, entry fs.DirEntry, err error) error {
				if err == nil && !entry.IsDir() {
					left[name] = p.read("../" + name)
				}
				return err
			}))
			contains(t, left["requests"], "PORT=80", "[masked: ")
			contains(t, left["pack/skills/review/SKILL.md"], "Review.")
			for where, text := range left {
				if leak := plant.leakIn(text); leak != "" {
					t.Errorf("%s: %q", where, leak)
				}
			}
		})
	}
}
