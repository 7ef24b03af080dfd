package wiring

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/skillstate/skillstate/gen"
	"github.com/skillstate/skillstate/merge"
)

// Layout is everything that the hosts could have in a project.
func Layout(hosts []gen.Host) []gen.Artifact {
	var each [][]gen.Artifact
	for _, host := range hosts {
		each = append(each, layouts()[host.Name])
	}
	return slices.Concat(each...)
}

var layouts = sync.OnceValue(func() map[string][]gen.Artifact {
	byHost := map[string][]gen.Artifact{}
	for _, host := range gen.Hosts() {
		artifacts, err := gen.Layout(gen.Options{Hosts: []string{host.Name}})
		if err != nil {
			panic(err) // The standard options of a known host always give a layout.
		}
		byHost[host.Name] = artifacts
	}
	return byHost
})

// markerPath is where a marker lies on this machine.
func markerPath(home string, marker gen.Marker) string {
	return filepath.Join(cmp.Or(os.Getenv(marker.Env), filepath.Join(home, marker.Folder)), marker.Name)
}

func installed(home string) []string {
	var names []string
	for _, host := range gen.Hosts() {
		if slices.ContainsFunc(host.Markers, func(marker gen.Marker) bool { return exists(markerPath(home, marker)) }) {
			names = append(names, host.Name)
		}
	}
	return names
}

// Wired names the hosts that have our generated files in a project, and those that have the
// npm predecessor's.
func Wired(root string) (ours, former []string) {
	for _, host := range gen.Hosts() {
		// Hosts share the skill, so it is no sign of any one of them.
		own := slices.DeleteFunc(Layout([]gen.Host{host}), func(a gen.Artifact) bool { return !strings.HasPrefix(a.Name, host.Name+"/") })
		isOurs, isFormer := merge.Traces(root, own)
		if isOurs {
			ours = append(ours, host.Name)
		} else if isFormer {
			former = append(former, host.Name)
		}
	}
	return ours, former
}

// AddCompatible adds to names those of more that can stand beside them.
func AddCompatible(names []string, more ...string) []string {
	for _, name := range more {
		if _, err := gen.SelectHosts(append(slices.Clone(names), name)); err == nil && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func namesOf(hosts []gen.Host) []string {
	var names []string
	for _, host := range hosts {
		names = append(names, host.Name)
	}
	return names
}

func hostsNamed(names []string) []gen.Host {
	return slices.DeleteFunc(gen.Hosts(), func(host gen.Host) bool { return !slices.Contains(names, host.Name) })
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// HostTitles names some hosts for people, as in "A and B".
func HostTitles(wanted func(gen.Host) bool) string {
	var titles []string
	for _, host := range gen.Hosts() {
		if wanted(host) && !slices.Contains(titles, host.Title) {
			titles = append(titles, host.Title)
		}
	}
	slices.Sort(titles)
	if last := len(titles) - 1; last > 0 {
		return strings.Join(titles[:last], ", ") + " and " + titles[last]
	}
	return strings.Join(titles, "")
}
