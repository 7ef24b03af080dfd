package golden

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

const module = "github.com/skillstate/skillstate"

// outside is a folder away from the checkout, with a home of its own but Go's caches.
func outside(t *testing.T) *project {
	p := &project{t: t, root: must(filepath.EvalSymlinks(t.TempDir())), home: t.TempDir()}
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOPROXY", "GOTOOLCHAIN"} {
		p.env = append(p.env, name+"="+strings.TrimSpace(string(must(exec.Command("go", "env", name).Output()))))
	}
	p.env = append(p.env, "CHECKOUT="+must(filepath.Abs("..")), "GOFLAGS=-buildvcs=false", "GOTELEMETRY=off")
	return p
}

func (p *project) sh(script string) string {
	p.t.Helper()
	out, err := p.command("sh", "-ec", script).CombinedOutput()
	if err != nil {
		p.t.Fatalf("%s\n%v\n%s", script, err, out)
	}
	return string(out)
}

func (p *project) checkInstalled() {
	p.sh("bin/skillstate init --host all")
	p.hook("post-tool-use", echo(`{"goal":"installed"}`))
	contains(p.t, p.hook("user-prompt-submit", object{}).context(), "installed")
}

func TestInstallFromTheArchive(t *testing.T) {
	p := outside(t)
	contains(t, p.sh(`make -s -C "$CHECKOUT" dist DIST="$PWD/dist" VERSION=v9.9.9 PLATFORMS=`+runtime.GOOS+"/"+runtime.GOARCH+`
		(cd dist && { sha256sum -c checksums.txt || shasum -a 256 -c checksums.txt; })
		mkdir bin && tar -C bin -xzf dist/*.tar.gz && bin/skillstate --version`), "v9.9.9")
	p.checkInstalled()
}

func TestGoInstallFromAGitURL(t *testing.T) {
	p := outside(t)
	// The dependencies come from the usual cache, but this made-up version must not go into it.
	p.sh(`mkdir origin && (cd "$CHECKOUT" && go mod download && tar -c go.* LICENSE cmd gen internal merge runtime specs templates) | tar -C origin -x
		git config --global user.name test && git config --global user.email test@example.com
		git config --global "url.file://$PWD/origin.insteadOf" https://` + module + `
		git config --global protocol.file.allow always
		(cd origin && git init -q && git add . && git commit -qm release && git tag v0.0.1)
		GOPROXY="file://$GOMODCACHE/cache/download,$GOPROXY" GOMODCACHE="$PWD/cache" GOPRIVATE=` + module + ` GONOSUMDB='*' CGO_ENABLED=0 \
			GOBIN="$PWD/bin" go install -trimpath -modcacherw ` + module + `/cmd/skillstate@v0.0.1`)
	contains(t, p.sh("bin/skillstate --version"), "v0.0.1")
	p.checkInstalled()
}

func fenced(file, language string) (blocks []string) {
	text := string(must(os.ReadFile(file)))
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$").FindAllStringSubmatch(text, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

func TestTheManualsProgramBuildsOutside(t *testing.T) {
	p := outside(t)
	p.write("main.go", fenced("../docs/go-api.md", "go")[0])
	out := p.sh(`sed 's|^module .*|module example.com/outside|' "$CHECKOUT/go.mod" > go.mod && cp "$CHECKOUT/go.sum" .
		go mod edit -require ` + module + `@v0.0.0 -replace "` + module + `=$CHECKOUT" && go run .`)
	contains(t, out, "revision 1: updated facts", "max_steps after 3 steps")
	contains(t, p.hook("user-prompt-submit", object{}).context(), "written from Go")
}

func TestTheReadmesCommands(t *testing.T) {
	p := outside(t)
	p.env = append(p.env, "TMPDIR="+t.TempDir(), "GOBIN="+p.path("bin"), "PATH="+p.path("bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
	for _, script := range fenced("../README.md", "sh") {
		p.sh(`cd "$CHECKOUT"` + "\n" + strings.Replace(script, "make test", "make -n test", 1)) // That one is running.
	}
	p.write("example/.git/HEAD", "")
	p.write("example/review.json", fenced("../README.md", "json")[0])
	p.cwd = "example"
	for _, exchange := range strings.Split("\n"+strings.Join(fenced("../README.md", "console"), ""), "\n$ ")[1:] {
		command, want, _ := strings.Cut(exchange, "\n")
		got := p.sh(command + " || true")
		for part := range strings.SplitSeq(want, "...") {
			contains(t, got, strings.TrimSpace(part))
		}
	}
}
