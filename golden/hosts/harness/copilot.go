package harness

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
)

// Copilot is GitHub Copilot CLI.
const Copilot Host = "copilot"

func copilot() adapter {
	return adapter{
		host:        Copilot,
		binary:      "@github/copilot-linux-" + npmArch() + "/copilot",
		env:         copilotEnv,
		prepareHome: copilotUnpack,
		trust:       copilotTrust,
		converse:    copilotConverse,
		interactive: func(s *Server) interactiveMode {
			return interactiveMode{args: copilotArgs(s.session, false), ready: "/ commands", inTurn: showing("esc interrupt")}
		},
		compactsInBackground: true,

		api:      chatCompletionsAPI{},
		classify: copilotClassify,
		shell: func(command string) Reply {
			return Call("bash", object{"command": command, "description": "Run a command"})
		},
		mcp: func(tool string, input any) Reply {
			return Call("skillstate-"+strings.ReplaceAll(tool, "_", "-"), input)
		},
		subagent: func(task string) Reply {
			return Call("task", object{"name": "helper", "description": "Delegate", "prompt": task, "agent_type": "general-purpose"})
		},
	}
}

// copilotUnpacked is where the binary unpacks itself, once for all homes. A new install of the hosts may delete it.
func copilotUnpacked() string { return filepath.Join(os.Getenv(hostsVar), ".copilot-unpacked") }

func copilotEnv(s *Server) []string {
	var window []string
	if at := s.session.CompactAt; at > 0 { // It compacts at four fifths of the window.
		window = []string{fmt.Sprint("COPILOT_PROVIDER_MAX_PROMPT_TOKENS=", at*5/4)}
	}
	return append(window,
		"COPILOT_OFFLINE=true",
		"COPILOT_AUTO_UPDATE=false",
		"COPILOT_PROVIDER_BASE_URL="+s.URL+"/v1",
		"COPILOT_PROVIDER_API_KEY=dummy",
		"COPILOT_MODEL=scripted",
		"COPILOT_PKG_CACHE_HOME="+copilotUnpacked(),
	)
}

// copilotUnpack keeps two tests from unpacking at once.
func copilotUnpack(s *Server) error {
	guard, err := os.OpenFile(copilotUnpacked()+".lock", os.O_CREATE|os.O_RDWR, 0o644)
	if err != nil {
		return err
	}
	defer guard.Close()
	if err := lock(guard); err != nil {
		return err
	}
	if done, _ := filepath.Glob(filepath.Join(copilotUnpacked(), "pkg/*/*/.extraction-complete")); done != nil {
		return nil
	}
	if out, err := s.Command("--version").CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	return nil
}

// copilotTrust replaces the host's own record, which holds nothing else that a test needs.
func copilotTrust(s Session) error {
	folder := filepath.Join(s.Home, ".copilot")
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, "config.json"), []byte(encode(object{"trustedFolders": []string{s.Dir}})), 0o600)
}

// copilotArgs allows every tool, since a project cannot grant its own.
func copilotArgs(s Session, continues bool) []string {
	args := []string{"--allow-all-tools", "--allow-all-paths"}
	if continues || s.Continue {
		args = append(args, "--continue")
	}
	return append(args, s.Args...)
}

// copilotConverse has no "/compact": after it, 1.0.102 waits for a minute before it exits.
func copilotConverse(s *Server) error {
	for turn, prompt := range s.session.Prompts {
		s.turn.Store(int64(turn))
		if err := s.run("", append(copilotArgs(s.session, turn > 0), "--prompt", prompt)...); err != nil {
			return err
		}
	}
	return nil
}

func copilotClassify(header http.Header, body object) Kind {
	switch kind := header.Get("X-Interaction-Type"); {
	case kind == "conversation-compaction":
		return KindCompaction
	case kind == "conversation-subagent":
		return KindSubagent
	case len(member[[]any](body, "tools")) == 0:
		return KindSide
	default:
		return KindMain
	}
}
