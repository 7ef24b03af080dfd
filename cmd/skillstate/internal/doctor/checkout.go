package doctor

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/skillstate/skillstate/internal/disk"
)

// checkout is where a project stands in git, which several hosts' trust goes by. Outside git it is empty.
type checkout struct {
	// root is the nearest folder that has a .git.
	root string
	// main is the repository's first checkout if root is a linked worktree, and else root.
	main string
}

func checkoutOf(dir string) checkout {
	for _, root := range upFrom(dir, "") {
		link := filepath.Join(root, ".git")
		if _, err := os.Stat(link); err != nil {
			continue
		}
		// A worktree's .git is a file that names MAIN/.git/worktrees/NAME.
		gitDir := strings.TrimSpace(strings.TrimPrefix(string(readFile(link)), "gitdir:"))
		if !filepath.IsAbs(gitDir) {
			gitDir = filepath.Join(root, gitDir)
		}
		if worktrees := filepath.Dir(gitDir); filepath.Base(worktrees) == "worktrees" && gitDir != root {
			return checkout{root, disk.RealPath(filepath.Join(worktrees, "..", ".."))}
		}
		return checkout{root, root}
	}
	return checkout{}
}

// inMain is the main checkout's counterpart of a path in this one.
func (c checkout) inMain(path string) string {
	return filepath.Join(c.main, strings.TrimPrefix(path, c.root))
}

// upFrom lists dir and the folders above it, nearest first, as far as last or the file system's root.
func upFrom(dir, last string) []string {
	if dir == last || dir == filepath.Dir(dir) {
		return []string{dir}
	}
	return append([]string{dir}, upFrom(filepath.Dir(dir), last)...)
}
