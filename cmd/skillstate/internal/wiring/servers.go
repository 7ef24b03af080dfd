package wiring

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillstate/skillstate/gen"
	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/place"
	"github.com/skillstate/skillstate/merge"
)

// ServerFile is a file of MCP servers. Text is nil if there is none.
type ServerFile struct {
	Path string
	Text []byte
}

// ServerFiles returns those of a host's that exist once the changes are made. The host reads only the first.
func ServerFiles(root string, host gen.Host, changes ...merge.Change) (files []ServerFile) {
	for _, path := range host.ServerFiles {
		var text []byte
		if i := slices.IndexFunc(changes, func(c merge.Change) bool { return c.Path == path }); i >= 0 {
			text = changes[i].After
		} else if info, err := os.Stat(filepath.Join(root, path)); err == nil && info.Mode().IsRegular() {
			text, _ = os.ReadFile(filepath.Join(root, path))
		}
		if text != nil {
			files = append(files, ServerFile{path, text})
		}
	}
	return files
}

// HasBOM is true for a file that such a host ignores, although it is JSON.
func (f ServerFile) HasBOM() bool { return bytes.HasPrefix(f.Text, []byte(place.BOM)) }

// Servers names the user's own: those under "mcpServers", or without that member those at the top.
func (f ServerFile) Servers() (names []string) {
	servers, _ := ojson.ParseObject(f.Text)
	if wrapped := ojson.As[*ojson.Object](servers, "mcpServers"); wrapped != nil {
		servers = wrapped
	}
	for name, value := range servers.All() {
		if entry, _ := value.(*ojson.Object); name != "skillstate" && (entry.Get("command") != nil || entry.Get("url") != nil) {
			names = append(names, name)
		}
	}
	return names
}

// refuseToHideServers refuses a plan after which a host, wired or not, would no longer start a server of the user's.
func (s Setup) refuseToHideServers(plan *merge.Plan, wired []string) error {
	for _, host := range gen.Hosts() {
		before, after := ServerFiles(s.Project.Root, host), ServerFiles(s.Project.Root, host, plan.Changes()...)
		if before == nil || after == nil {
			continue
		}
		if after[0].HasBOM() && slices.Contains(wired, host.Name) {
			plan.Warnings = append(plan.Warnings, fmt.Sprintf("%s begins with a byte order mark; it is kept, but %s ignores the whole file until you take it out", after[0].Path, host.Title))
		}
		hidden := without(before[0].Servers(), after[0].Servers())
		if len(hidden) == 0 {
			continue
		}
		problem := fmt.Sprintf(`%s: with skillstate's entry in %s, %s no longer starts your servers %s; move them under "mcpServers" in %[2]s`,
			before[0].Path, after[0].Path, host.Title, strings.Join(hidden, ", "))
		if !s.Force {
			return fmt.Errorf("%s, or go on with --force", problem)
		}
		plan.Warnings = append(plan.Warnings, problem)
	}
	return nil
}
