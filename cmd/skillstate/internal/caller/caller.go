// Package caller finds the session in whose shell a command runs, and the project that it works in.
package caller

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/skillstate/skillstate/gen"
	"github.com/skillstate/skillstate/runtime/task"

	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/internal/taskdir"
	"github.com/skillstate/skillstate/runtime/state"
)

var worktreeLink = regexp.MustCompile(`^gitdir: (.+)[\\/]\.git[\\/]worktrees[\\/][^\\/]+$`)

// Project is the main checkout, in a git worktree and the shell of a session that
// was bound before it moved there. templates/js/session/worktree.js has the same rule.
func Project(project state.Project) state.Project {
	link, _ := os.ReadFile(filepath.Join(project.Root, ".git")) // a folder, except in a worktree
	match := worktreeLink.FindSubmatch(link)
	if match == nil || wasBound(project) {
		return project
	}
	root := filepath.Clean(string(match[1]))
	if !filepath.IsAbs(root) {
		root = filepath.Join(project.Root, root)
	}
	if checkout := (state.Project{Root: root, Dir: filepath.Join(root, ".skillstate")}); wasBound(checkout) {
		return checkout
	}
	return project
}

// wasBound is also true of a sub-agent that has a session of its own there.
func wasBound(project state.Project) bool {
	var binding struct {
		ReturnTo []string
		Parent   string
	}
	session := Session(project).Session
	if session != "" {
		disk.State(project.Dir).ReadRecord(taskdir.SessionFile("bindings", session), &binding)
	}
	if binding.Parent != "" {
		disk.State(project.Dir).ReadRecord(taskdir.SessionFile("bindings", binding.Parent), &binding)
	}
	return binding.ReturnTo != nil
}

// Session is the session in whose shell we run. A host that another has started
// inherits that one's variable too, and then only a binding can tell which is meant.
func Session(project state.Project) task.Call {
	var callers []task.Call
	for _, host := range gen.Hosts() {
		caller := task.Call{Session: os.Getenv(host.SessionVariable)}
		if agent := os.Getenv(host.AgentVariable); agent != caller.Session {
			caller.SubAgent = agent
		}
		if caller.Session != "" && !slices.Contains(callers, caller) {
			callers = append(callers, caller)
		}
	}
	if len(callers) > 1 {
		callers = slices.DeleteFunc(callers, func(caller task.Call) bool {
			_, err := disk.State(project.Dir).Read(taskdir.SessionFile("bindings", caller.Session))
			return err != nil
		})
	}
	if len(callers) != 1 {
		return task.Call{}
	}
	return callers[0]
}
