package bounding

import (
	"cmp"
	"encoding/json"

	"github.com/skillstate/skillstate/internal/ojson"
)

// Status is what `status` shows.
type Status struct {
	Active bool `json:"active"`
	// Mode says the same in words, and more exactly.
	Mode          string  `json:"mode"`
	Session       *string `json:"session"`
	Domain        string  `json:"domain"`
	Source        string  `json:"source"`
	Step          int     `json:"step"`
	StateChars    int     `json:"stateChars"`
	MaxStateChars int     `json:"maxStateChars"`
	Bounding
}

// Bounding is the part of a bounded session's record that people want to see.
type Bounding struct {
	Objective     string          `json:"objective"`
	PendingAction json.RawMessage `json:"pendingAction"`
	Cuts          int             `json:"cuts"`
	DroppedChars  int             `json:"droppedChars"`
}

// Status describes the bounded session; where the spec bounds them all, the latest.
func (c Control) Status() (Status, error) {
	store, err := c.Task.Store(c.Spec, "")
	if err != nil {
		return Status{}, err
	}
	current, err := store.Read()
	if err != nil {
		return Status{}, err
	}
	s := c.read()
	status := Status{
		Active: s.Active, Mode: "stopped", Session: s.Session, Domain: c.Spec.Name, Source: cmp.Or(s.Source, c.defaultSource()),
		Step: store.Step(), StateChars: ojson.Chars(string(current)), MaxStateChars: c.Spec.MaxStateChars,
	}
	switch {
	case s.Active && c.Spec.Bounded:
		status.Mode = "active in every session"
	case s.Active && s.Session == nil:
		status.Mode = "active from the next prompt"
	case s.Active:
		status.Mode = "active"
	case s.Started == 0 && !c.Spec.Bounded:
		status.Mode = "not started"
	}

	var saved struct {
		Serial int
		Bounding
	}
	if dir := c.dir(); dir.Folder.ReadRecord(dir.File(dir.LatestRun()), &saved) && saved.Serial >= s.Started {
		status.Bounding = saved.Bounding
	}
	if saved.Serial < s.Reset {
		status.Objective, status.PendingAction = "", nil
	}
	status.Objective = cmp.Or(status.Objective, c.Task.Info().Objective)
	return status, nil
}
