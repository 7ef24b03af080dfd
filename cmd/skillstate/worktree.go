package main

import (
	"os"
	"path/filepath"
	"regexp"

	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/internal/taskdir"
	"github.com/skillstate/skillstate/runtime/state"
)

var worktreeLink = regexp.MustCompile(`^gitdir: (.+)[\\/]\.git[\\/]worktrees[\\/][^\\/]+$`)

// sessionProject is the main checkout, in a git worktree and the shell of a session that
// was bound before it moved there. templates/js/session/worktree.js has the same rule.
func sessionProject(project state.Project) state.Project {
	link, _ := os.ReadFile(filepath.Join(project.Root, ".git")) // a folder, except in a worktree
	match := worktreeLink.FindSubmatch(link)
	if match == nil || callerWasBound(project) {
		return project
	}
	root := filepath.Clean(string(match[1]))
	if !filepath.IsAbs(root) {
		root = filepath.Join(project.Root, root)
	}
	if checkout := (state.Project{Root: root, Dir: filepath.Join(root, ".skillstate")}); callerWasBound(checkout) {
		return checkout
	}
	return project
}

// callerWasBound is also true of a sub-agent that has a session of its own there.
func callerWasBound(project state.Project) bool {
	var binding struct {
		ReturnTo []string
		Parent   string
	}
	session := shellCaller(project).Session
	if session != "" {
		disk.State(project.Dir).ReadRecord(taskdir.SessionFile("bindings", session), &binding)
	}
	if binding.Parent != "" {
		disk.State(project.Dir).ReadRecord(taskdir.SessionFile("bindings", binding.Parent), &binding)
	}
	return binding.ReturnTo != nil
}
