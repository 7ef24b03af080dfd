package doctor

import (
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/runtime/state"
)

// checkLinks names the links in the state folder that are not followed, and those
// that are followed out of the project.
func (c *checkup) checkLinks() {
	records := disk.State(c.project.Dir)
	if records.Mode() != disk.Private {
		c.report(Warn, "state", "unless you mean to share it, run `chmod g-w` on the state file", "it is group-writable, so its group can read the state and the history")
	}
	links := []string{c.project.Dir}
	_ = records.Walk(func(name string, entry fs.DirEntry) { // The state's check reports a folder that cannot be entered.
		if entry.Type()&fs.ModeSymlink == 0 {
			return
		}
		if name == state.FileName {
			links = append(links, records.Path(name))
		} else {
			c.report(Warn, "links", "delete the link", "%s is a link, which is not followed", records.Path(name))
		}
	})
	for _, link := range links {
		target, err := filepath.EvalSymlinks(link)
		if disk.IsLink(link) && err == nil && !strings.HasPrefix(target, c.project.Root+string(filepath.Separator)) {
			c.report(Warn, "links", "delete the link, unless you made it", "%s is a link that leaves the project, to %s", link, target)
		}
	}
}
