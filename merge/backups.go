package merge

import (
	"bytes"
	"cmp"
	"fmt"
	"hash/crc32"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skillstate/skillstate/internal/disk"
)

// checksum is the same for a checkout with CRLF.
func checksum(content []byte) string {
	var sum uint32
	for part := range bytes.SplitSeq(content, []byte("\r")) {
		sum = crc32.Update(sum, crc32.IEEETable, part)
	}
	return strconv.FormatUint(uint64(sum), 16)
}

// backUpIrreplaceable backs up the generated files that cannot be generated again, and says so: one whose
// spec is gone, and one that is not as we wrote it. With unknownToo, that includes one that has no checksum.
func (s *planner) backUpIrreplaceable(unknownToo bool) {
	if s.stateDir == "" || s.noBackups {
		return
	}
	var edited []string
	for _, file := range s.files {
		sum, isKnown := s.manifest.Sums[file.Path]
		switch {
		case !file.generated || !file.changes():
		case file.restore != "":
			s.notef("%s: its spec is gone or broken, so a copy is kept as %s/backups/%[1]s.bak.*\n  To have the spec back, %[3]s.", file.Path, s.stateDir, file.restore)
		case (isKnown || unknownToo) && sum != checksum(file.Before):
			file.backUp, edited = true, append(edited, file.Path)
		}
	}
	if len(edited) > 3 {
		edited = append(edited[:3], fmt.Sprintf("and %d more", len(edited)-3))
	}
	if edited != nil {
		s.notef("%s: may have had edits, so a copy is kept under %s/backups/; to keep an edit, override its template", strings.Join(edited, ", "), s.stateDir)
	}
}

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
