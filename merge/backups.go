package merge

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/skillstate/skillstate/internal/disk"
)

// backups copies the changed files that cannot be generated again, unless the newest
// copy is the same: a command that was stopped may have made it.
func (p *Plan) backups() ([]Change, error) {
	if p.stateDir == "" || p.noBackups {
		return nil, nil
	}
	stamp := strings.Replace(time.Now().UTC().Format("2006-01-02T15-04-05.000Z"), ".", "-", 1)
	var copies []Change
	for _, change := range p.Changes() {
		if !change.backUp || change.Before == nil {
			continue
		}
		name := change.Path
		if change.Bookkeeping {
			name = path.Base(name)
		}
		dir, prefix := path.Split(path.Join("backups", path.Clean("/"+name)) + ".bak.")
		earlier, err := p.state.Names(dir)
		if err != nil {
			return nil, err
		}
		earlier = slices.DeleteFunc(earlier, func(name string) bool { return !strings.HasPrefix(name, prefix) })
		if len(earlier) > 0 {
			if newest, _ := p.state.Read(dir + earlier[len(earlier)-1]); newest != nil && bytes.Equal(newest, change.Before) {
				continue
			}
		}
		name = dir + prefix + stamp
		copies = append(copies, Change{
			Path: p.state.Path(name), After: change.Before, Bookkeeping: true, backUp: true,
			folder: p.state, name: name, inState: true, mode: cmp.Or(change.mode&p.state.Mode(), disk.Private),
		})
	}
	return copies, nil
}
