package migrate

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/store"
)

// conversion puts what a stage holds into the store.
type conversion struct {
	db store.Store
	oldFolder
	stage string
	// ownSpec is the project's, compiled. It is nil if that does not load.
	ownSpec *ojson.Object
}

// oldTask is a task as an earlier release left it.
type oldTask struct {
	// from begins the names of its files.
	name, from, id, kind string
	spec                 *ojson.Object
	record               struct {
		Skill, Objective, KeptAs string
		CreatedAt                store.Time
		EarlierResults           []store.Ending
		FirstRevision            *int
	}
	meta    oldMeta
	bounded oldSwitch
}

// oldMeta is a .session-meta.json, which decided whether a task was finished.
type oldMeta struct {
	store.Ending
	StartedAt                             store.Time
	Step, PatchesAccepted, PatchesRefused int
}

// oldSwitch is a bounded.json. Serial counted the commands, and Started and Reset hold its value at the latest of each.
type oldSwitch struct {
	Active, Paused            bool
	Session, Previous, Source string
	Serial, Started, Reset    int
	Forks                     struct {
		Of       string
		Sessions []string
	}
}

func (c *conversion) convertAll() {
	main := c.readTask(store.Main, c.stage)
	var tasks []*oldTask
	var kept *oldTask
	for _, name := range c.names(c.stage + "tasks/") {
		from := c.stage + "tasks/" + name + "/"
		if !store.IsName(name) || name == store.Main || (!c.has(from+"task.json") && !c.has(from+disk.StateName)) {
			continue
		}
		if old := c.readTask(name, from); name == main.record.KeptAs && old.meta.FinishedAt != "" && old.meta.FinishedAt == main.meta.FinishedAt {
			kept = old
		} else {
			tasks = append(tasks, old)
		}
	}
	ofMain := []string{"agents", "checkpoints", "domain.json", "revisions"}
	// Once the store has a main, the rest alone is only what an earlier release has left on its way to a barrier.
	if id, _ := c.db.IDOf(store.Main); id == "" {
		ofMain = append(ofMain, "task.json", "usage.json", "bounded.json", ".session-meta.json")
	}
	hasMain := slices.ContainsFunc(ofMain, func(name string) bool { return c.has(c.stage + name) })
	if hasMain && kept != nil {
		main.name, kept.id = kept.name, main.id
		tasks = append(tasks, main)
	}
	// The index lists the newest first. A main that needs a number comes last, when the others have theirs.
	byAge := slices.SortedStableFunc(slices.Values(tasks), func(a, b *oldTask) int { return cmp.Compare(a.record.CreatedAt, b.record.CreatedAt) })
	if hasMain && kept == nil {
		tasks, byAge = append(tasks, main), append(byAge, main)
	}
	for _, old := range byAge {
		c.convertTask(old)
		if old == main && kept != nil {
			c.convertUsage(old.id, kept.from, old.from)
		} else {
			c.convertUsage(old.id, old.from)
		}
	}
	if main.name = store.Main; kept != nil {
		tasks = append(tasks, kept)
	}
	c.convertSessions(tasks)
	for _, name := range c.names(c.stage + store.PackedDir) {
		if packed := c.object(c.stage + store.PackedDir + name); packed != nil && name == store.CleanName(strings.TrimSuffix(name, ".json"))+".json" {
			c.db.PutMembers(store.PackedDir+name, packed)
		}
	}
}

func (c *conversion) readTask(name, from string) *oldTask {
	old := &oldTask{name: name, from: from, id: store.NewID(), kind: store.OfProject, spec: c.ownSpec}
	c.record(from+"task.json", &old.record)
	c.record(from+".session-meta.json", &old.meta)
	c.record(from+"bounded.json", &old.bounded)
	for _, kind := range []string{store.OfSkill, store.OfDomain} { // A domain was in force over a skill.
		if spec := c.object(from + kind + ".json"); ojson.As[*ojson.Object](spec, "initialState") != nil {
			old.kind, old.spec = kind, spec
		}
	}
	return old
}

func (c *conversion) convertTask(old *oldTask) {
	isMain, initial := old.from == c.stage, ojson.As[*ojson.Object](old.spec, "initialState")
	file, log := old.from+disk.StateName, c.db.Log(old.id, "")
	if isMain {
		file = disk.StateName
	}
	head := c.convertState(old.from, log, file, initial, *cmp.Or(old.record.FirstRevision, new(0)))
	if isMain {
		head.Filed = &head.Revision
	}
	log.PutHead(head)
	hasSubStates := c.convertSubStates(old, initial)

	t := store.Task{
		ID: old.id, Name: old.name, Skill: cmp.Or(ojson.As[string](old.spec, "id"), old.record.Skill), Kind: old.kind, Objective: old.record.Objective,
		CreatedAt: cmp.Or(old.record.CreatedAt, old.meta.StartedAt, head.UpdatedAt), Ending: store.Ending{Status: store.Open},
		EarlierResults: old.record.EarlierResults, Bounding: old.bounded.converted(),
	}
	if t.Name == store.Main || !c.db.IsFree(t.Name) {
		t.Name = c.db.FreeName(t.Name)
	}
	if old.meta.IsFinished() {
		t.Ending = old.meta.Ending
	}
	if t.Objective == "" && isMain && old.record.FirstRevision == nil {
		t.Objective = c.objectiveOfRuns(old)
	}
	if t.Kind == store.OfDomain {
		t.Source = old.bounded.Source
	}
	t.Written = head.Revision > 0 || hasSubStates || t.IsFinished() || len(store.ChangesOf(initial, head.State).All()) > 0
	t.Listed = t.Written || !isMain
	if c.db.PutTask(&t); isMain {
		c.db.Point(store.Main, t.ID)
	}
	if t.Kind != store.OfProject {
		c.db.PutBytes(store.TaskFile(t.ID, store.SpecName), []byte(ojson.Compact(old.spec)+"\n"))
	}
}

func (s oldSwitch) converted() store.Switch {
	now := store.Switch{Paused: s.Paused, Session: cmp.Or(s.Session, s.Previous)}
	if s.Active && s.Session == "" && s.Serial > 0 {
		if now.Next = "start"; s.Previous != "" {
			now.Next = "resume"
		}
	}
	return now
}

func (c *conversion) convertSubStates(old *oldTask, initial *ojson.Object) (hasAny bool) {
	for _, agent := range c.names(old.from + "agents/") {
		if from := old.from + "agents/" + agent + "/"; agent == store.CleanName(agent) && c.isDir(old.from+"agents/"+agent) {
			var meta oldMeta
			c.record(from+".session-meta.json", &meta)
			log := c.db.Log(old.id, agent)
			head := c.convertState(from, log, from+disk.StateName, initial, 0)
			head.Status, head.Result, hasAny = SubStateStatus(meta.Status), meta.Result, true
			log.PutHead(head)
		}
	}
	return hasAny
}

// convertState converts the log and the checkpoints of the state in file, and gives its head.
// The revisions before first are of earlier work, which has a task of its own.
func (c *conversion) convertState(from string, log store.Log, file string, initial *ojson.Object, first int) *store.Head {
	var numbers []int
	for _, name := range c.names(from + "revisions/") {
		if number, err := strconv.Atoi(strings.TrimSuffix(name, ".json")); err == nil && number >= first {
			numbers = append(numbers, number)
		}
	}
	head := store.NewHead(initial)
	for _, number := range slices.Sorted(slices.Values(numbers)) {
		r := store.RevisionOf(c.object(from + "revisions/" + strconv.Itoa(number) + ".json"))
		if r.State == nil {
			continue
		}
		if r.Number, r.Changes = number, store.ChangesOf(cmp.Or(head.State, initial), r.State); r.Surface == store.Initial {
			r.Changes = store.ChangesOf(nil, r.State)
		}
		log.Add(head, r, r.Session)
	}
	log.Adopt(head, cmp.Or(c.state(file), head.State, initial, ojson.NewObject()), store.Now())
	for _, name := range c.names(from + "checkpoints/") {
		if saved := c.object(from + "checkpoints/" + name); saved != nil {
			log.PutCheckpointFile(name, saved)
		}
	}
	if baseline := c.object(from + ".diff-baseline.json"); baseline != nil {
		log.PutBaseline(baseline)
	}
	var meta oldMeta
	c.record(from+".session-meta.json", &meta)
	head.Step, head.Accepted, head.Refused = meta.Step, meta.PatchesAccepted, meta.PatchesRefused
	return head
}

// objectiveOfRuns finds main's objective where release a9b3781 kept it, in the record of the bounded session.
func (c *conversion) objectiveOfRuns(old *oldTask) string {
	run := c.object(old.from + "runs/" + store.CleanName(cmp.Or(old.bounded.Session, old.bounded.Previous)) + ".json")
	if !old.bounded.isCurrent(run) {
		return ""
	}
	return ojson.As[string](run, "objective")
}

// isCurrent is false of a bounded session's record that a start or a reset has outdated.
func (s oldSwitch) isCurrent(run *ojson.Object) bool {
	return int(ojson.As[float64](run, "serial")) >= max(s.Started, s.Reset)
}

// convertUsage takes the first usage file in these folders, and adds what any other has spent.
// A finished main gave its own to its copy, and began another.
func (c *conversion) convertUsage(id string, folders ...string) {
	var usage *ojson.Object
	for _, from := range folders {
		file := c.object(from + "usage.json")
		spent := ojson.As[*ojson.Object](usage, "spent")
		for kind, count := range ojson.As[*ojson.Object](file, "spent").All() {
			if count, ok := count.(float64); ok && spent.Has(kind) {
				spent.Set(kind, ojson.As[float64](spent, kind)+count)
			}
		}
		usage = cmp.Or(usage, file)
	}
	if usage != nil {
		c.db.PutMembers(store.TaskFile(id, store.UsageName), Usage(usage))
	}
}
