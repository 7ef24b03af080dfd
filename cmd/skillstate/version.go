package main

import (
	"cmp"
	"runtime/debug"
	"strings"
)

// The Makefile sets both. In an archive of the source, git has filled in the commit.
var (
	version string
	commit  = "$Format:%h$"
)

// describeBuild is the version, followed by the commit unless the version names it.
// Go records no commit for a module that it fetched by a tag, or under `go run`.
func describeBuild() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		info = &debug.BuildInfo{}
	}
	name, revision := cmp.Or(version, info.Main.Version, "(devel)"), commit
	if strings.HasPrefix(revision, "$") {
		revision = ""
	}
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" {
			revision = cmp.Or(revision, setting.Value[:min(7, len(setting.Value))])
		}
	}
	if strings.Contains(name, revision) {
		return name
	}
	return name + " (commit " + revision + ")"
}
