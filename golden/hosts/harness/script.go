package harness

import (
	"os"
	"path/filepath"
	"strings"
)

// Script runs shell commands in the session's folder and environment, where the host is called name. It returns all
// that they print. A test gives the host's arguments itself, as a person would, apart from those that name the model.
func (s *Server) Script(name, commands string) (string, error) {
	host := s.session.Host.adapter()
	words := []string{filepath.Join(os.Getenv(hostsVar), host.binary)}
	if host.modelArgs != nil {
		words = append(words, host.modelArgs(s)...)
	}
	for i, word := range words {
		words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	out, err := s.command("/bin/sh", "-ec", name+"() { "+strings.Join(words, " ")+` "$@"; }`+"\n"+commands).CombinedOutput()
	return string(out), err
}

// Modules is the node_modules folder that holds the pinned packages.
func Modules() string { return os.Getenv(hostsVar) }
