package task

import (
	"cmp"
	"slices"
	"time"

	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/taskdir"
	"github.com/skillstate/skillstate/runtime/state"
)

// Ending is how a task stands, or how it once ended.
type Ending struct {
	// Status is "open", "completed", "failed" or "replaced".
	Status     string    `json:"status"`
	Result     string    `json:"result,omitempty"`
	FinishedAt time.Time `json:"finishedAt,omitzero"`
}

// Info describes a task.
type Info struct {
	Name      string `json:"name"`
	Skill     string `json:"skill"`
	Objective string `json:"objective"`
	Ending
	// EarlierResults has an entry for each time that the task was reopened, oldest first.
	EarlierResults []Ending  `json:"earlierResults,omitempty"`
	CreatedAt      time.Time `json:"createdAt,omitzero"`
	UpdatedAt      time.Time `json:"updatedAt,omitzero"`
	// KeptAs names the copy of a finished main.
	KeptAs string `json:"keptAs,omitempty"`
	// Holders are the open sessions that have written the task.
	Holders []string `json:"holders,omitempty"`
}

// IsOpen reports whether the task has not been finished.
func (i Info) IsOpen() bool { return i.Status == taskdir.Open }

// Masked returns a copy whose objective and results have gone through mask.
func (i Info) Masked(mask func(string) string) Info {
	i.Objective, i.Result, i.EarlierResults = mask(i.Objective), mask(i.Result), slices.Clone(i.EarlierResults)
	for n := range i.EarlierResults {
		i.EarlierResults[n].Result = mask(i.EarlierResults[n].Result)
	}
	return i
}

// Info describes the task.
func (t *Task) Info() Info {
	record := t.dir.Record("")
	if !t.dir.Has(taskdir.RecordName) {
		record.Delete("createdAt")
		if spec, err := t.project.OwnSpec(); err == nil {
			record.Set("skill", spec.ID)
		}
	}
	return describe(t.Name(), record, t.dir.Read(taskdir.MetaName), &taskdir.Sessions{Folder: t.dir.Folder})
}

// List describes every task: main, and then the others, the last changed first.
func List(project state.Project) ([]Info, error) {
	folder := disk.State(project.Dir)
	sessions := taskdir.Sessions{Folder: folder}
	var others []Info
	err := folder.EachFolder(taskdir.Parent, func(name string, read func(string) ([]byte, error)) {
		if text, err := read(taskdir.RecordName); err == nil && name != Main && taskdir.IsName(name) {
			record, _ := ojson.ParseObject(text)
			text, _ = read(taskdir.MetaName)
			meta, _ := ojson.ParseObject(text)
			others = append(others, describe(name, record, meta, &sessions))
		}
	})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(others, func(a, b Info) int { return b.UpdatedAt.Compare(a.UpdatedAt) })
	main, _ := Open(project, Main)
	return append([]Info{main.Info()}, others...), nil
}

// describe goes by the meta for whether a task is finished, as earlier releases write only that.
func describe(name string, record, meta *ojson.Object, sessions *taskdir.Sessions) Info {
	info := Info{
		Name: name, Skill: ojson.As[string](record, "skill"), Objective: ojson.As[string](record, "objective"),
		Ending: Ending{Status: taskdir.Open}, CreatedAt: cmp.Or(timeIn(record, "createdAt"), timeIn(meta, "startedAt")),
		Holders: sessions.Holders(meta, ""),
	}
	for _, item := range ojson.As[[]any](record, "earlierResults") {
		if ending, ok := item.(*ojson.Object); ok && taskdir.IsFinished(ending) {
			info.EarlierResults = append(info.EarlierResults, endingIn(ending))
		}
	}
	if taskdir.IsFinished(meta) {
		info.Ending, info.KeptAs = endingIn(meta), ojson.As[string](record, "keptAs")
	}
	info.UpdatedAt = cmp.Or(info.FinishedAt, timeIn(meta, "lastActivityAt"), info.CreatedAt)
	return info
}

func endingIn(file *ojson.Object) Ending {
	return Ending{ojson.As[string](file, "status"), ojson.As[string](file, "result"), timeIn(file, "finishedAt")}
}

func timeIn(file *ojson.Object, member string) time.Time {
	at, _ := time.Parse(time.RFC3339, ojson.As[string](file, member))
	return at
}
