package golden

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// All that these tests know of where a store keeps things. The paths are relative to the project.

func (p *project) inStore(name string) string {
	if p.has(".git/HEAD") {
		return ".git/skillstate/root/" + name
	}
	return ".skillstate/store/" + name
}

func (p *project) inTask(task, name string) string {
	return p.inStore("tasks/" + p.idOf(task) + "/" + name)
}

// idOf is empty if no task has the name.
func (p *project) idOf(task string) string {
	var pointer struct{ ID string }
	text, _ := os.ReadFile(p.path(p.inStore("names/" + task + ".json")))
	_ = json.Unmarshal(text, &pointer)
	return pointer.ID
}

func (p *project) sessionFile(id string) string { return p.inStore("sessions/" + id + ".json") }

// locks are those that a writer of main takes, in order.
func (p *project) locks() []string { return []string{p.inStore("store.lock"), stateFile + ".lock"} }

// tasks gives the record of each task, by its name.
func (p *project) tasks() map[string]string {
	all := map[string]string{}
	for _, file := range must(filepath.Glob(globQuote(p.path(p.inStore("tasks"))) + "/*/task.json")) {
		var record struct{ Name string }
		text := must(os.ReadFile(file))
		check(json.Unmarshal(text, &record))
		all[record.Name] = string(text)
	}
	return all
}

func (p *project) taskNames() string { return strings.Join(slices.Sorted(maps.Keys(p.tasks())), " ") }

// editRecord changes a file that holds a JSON object.
func (p *project) editRecord(name string, edit func(record object)) {
	var record object
	check(json.Unmarshal([]byte(p.read(name)), &record))
	edit(record)
	p.write(name, encoded(record))
}
