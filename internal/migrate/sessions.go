package migrate

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/store"
)

// pick copies those of the named members that from has.
func pick(to, from *ojson.Object, names ...string) *ojson.Object {
	for _, name := range names {
		if value, ok := from.Lookup(name); ok {
			to.Set(name, value)
		}
	}
	return to
}

func (c *conversion) convertSessions(tasks []*oldTask) {
	dirs := []string{c.stage + "bindings/", c.stage + "sessions/"}
	for _, old := range tasks {
		dirs = append(dirs, old.from+"runs/")
	}
	sessions, fileName := map[string]bool{}, regexp.MustCompile(`^([\w-]+?)(?:-usage)?\.json$`)
	for _, dir := range dirs {
		for _, name := range c.names(dir) {
			if match := fileName.FindStringSubmatch(name); match != nil && !strings.HasPrefix(name, "agent-") {
				sessions[match[1]] = true
			}
		}
	}
	for session := range sessions {
		c.convertSession(session, tasks)
		if tally := c.object(c.stage + "sessions/" + session + "-usage.json"); tally.Has("version") {
			c.db.PutMembers(store.TallyFile(session), convertTally(tally))
		}
	}
}

func (c *conversion) convertSession(session string, tasks []*oldTask) {
	binding, notes := c.object(c.stage+"bindings/"+session+".json"), c.object(c.stage+"sessions/"+session+".json")
	find := func(is func(*oldTask) bool) *oldTask {
		if at := slices.IndexFunc(tasks, is); at >= 0 {
			return tasks[at]
		}
		return nil
	}
	var present *oldTask
	bound := []any{}
	for _, name := range append(ojson.Strings(binding.Get("returnTo")), ojson.As[string](binding, "task")) {
		if old := find(func(old *oldTask) bool { return old.name == name }); old != nil {
			present, bound = old, append(bound, ojson.NewObject("id", old.id, "how", store.Named))
		}
	}
	// Another checkout's record of the same session gives way only to one that has a task.
	if present == nil && c.db.HasSession(session) {
		return
	}
	record := ojson.NewObject("createdAt", cmp.Or(ojson.As[float64](notes, "firstSeen"), float64(time.Now().UnixMilli())), "tasks", bound, "seen", ojson.NewObject())
	pick(pick(record, binding, "parent", "agent"), notes, "prompt", "pack", "writeTool", "savedThrough", "hidesSkill", "showsMerge")
	if view := ojson.As[*ojson.Object](notes, "view"); view != nil {
		record.Set("view", pick(ojson.NewObject("notes", []any{}), view, "cut", "starts", "notes"))
	}
	isMain := func(old *oldTask) bool { return old.name == store.Main }
	hasRun := func(old *oldTask) bool { return c.has(old.from + "runs/" + session + ".json") }
	if present = cmp.Or(present, find(func(old *oldTask) bool { return isMain(old) && hasRun(old) }), find(hasRun), find(isMain)); present != nil {
		c.convertBounding(record, present, session)
	}
	c.db.PutMembers(store.SessionFile(store.SessionName(session, "")), record)
}

func (c *conversion) convertBounding(record *ojson.Object, old *oldTask, session string) {
	now := old.bounded
	started := []string{now.Session}
	if now.Forks.Of == fmt.Sprint(now.Session, " ", now.Started) {
		started = append(started, now.Forks.Sessions...)
	}
	isStarted := now.Active && now.Started > 0 && slices.ContainsFunc(started, func(id string) bool { return store.CleanName(id) == session })
	if isStarted && !ojson.As[bool](old.spec, "bounded") {
		record.Set("bounded", true)
	}
	run := c.object(old.from + "runs/" + session + ".json")
	if !run.Has("serial") {
		return
	}
	bounding := ojson.NewObject(
		"task", old.id, "skill", cmp.Or(ojson.As[string](old.spec, "id"), old.record.Skill), "since", 0.0, "objective", "", "later", []any{},
		"pendingAction", nil, "cuts", 0.0, "droppedChars", 0.0, "briefed", false, "size", 0.0, "base", 0.0, "fresh", false,
		"seenRevision", -1.0, "lastEntry", "", "denials", []any{}, "yieldUntil", 0.0,
	)
	if pick(bounding, run, "orders", "made", "size", "base"); now.isCurrent(run) {
		pick(bounding, run, run.Keys()...).Delete("serial")
	}
	record.Set("bounding", bounding)
}

// convertTally brings a tally to version 2. The first kept the ids of only the newest requests, and had counted all up to those.
func convertTally(saved *ojson.Object) *ojson.Object {
	if saved.Get("version") != 1.0 {
		return saved
	}
	tally := pick(ojson.NewObject(), saved, "held", "since")
	if gauge := ojson.As[*ojson.Object](saved, "gauge"); gauge != nil {
		tally.Set("last", pick(ojson.NewObject(), gauge, "time", "context"))
	}
	cursors, times := []any{}, []float64{}
	for _, item := range ojson.As[[]any](saved, "cursors") {
		cursor, _ := item.(*ojson.Object)
		if recent := ojson.As[[]any](cursor, "recent"); len(recent) > 0 {
			last, _ := recent[len(recent)-1].(*ojson.Object)
			times = append(times, ojson.As[float64](last, "time"))
		}
		cursors = append(cursors, pick(ojson.NewObject(), cursor, "file", "offset", "notes"))
	}
	if len(times) > 0 {
		tally.Set("since", slices.Max(times))
	}
	if saved.Has("cursors") {
		tally.Set("cursors", cursors)
	}
	return tally
}
