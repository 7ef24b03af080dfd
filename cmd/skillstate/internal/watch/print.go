package watch

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/skillstate/skillstate/cmd/skillstate/internal/taskreport"
	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/plain"
)

// Print writes a line to out for each revision of the present work, and then for each new one,
// until the task is finished or ctx ends. All else that it has to say goes to notes.
func (t Task) Print(ctx context.Context, out, notes io.Writer) error {
	p := printer{Task: t, out: out, notes: notes, said: map[string]bool{}}
	files := poller{dir: t.Dir}
	for {
		// What was written just before an interruption is still printed.
		isLast := ctx.Err() != nil
		if isLast || files.isDue() {
			if isFinished, err := p.catchUp(); isFinished || isLast || err != nil {
				return err
			}
		}
		select {
		case <-ctx.Done():
		case <-time.After(pollEvery):
		}
	}
}

type printer struct {
	Task
	out, notes io.Writer
	said       map[string]bool
	hasExisted bool
	// next is the number that the next line should have, and last the time of the one before.
	next int
	last time.Time
}

func (p *printer) catchUp() (isFinished bool, err error) {
	if !p.Dir.Exists() {
		if p.hasExisted {
			return false, fmt.Errorf("the task %s was removed", p.Dir.Name)
		}
		p.note(p.waiting())
		return false, nil
	}
	source, err := p.Open()
	if err != nil && p.hasExisted { // A spec that is being edited must not end the watch.
		p.note("warning: " + err.Error())
		return false, nil
	} else if err != nil {
		return false, err
	}
	for _, warning := range source.Warnings {
		p.note("warning: " + warning)
	}
	if !p.hasExisted {
		p.hasExisted, p.next = true, source.Dir.FirstRevision()
		if !source.Store.Exists() {
			p.note(p.waiting())
		}
	}
	info := source.Task.Info().Masked(source.Secrets.Mask) // Before the revisions, so that the one which finishes the task is among them.
	for _, revision := range slices.Backward(p.unseen(source)) {
		if gone := taskreport.Gone(p.next, revision.Number-1); gone != "" {
			p.note(gone)
		}
		if _, err := fmt.Fprintln(p.out, lineOf(revision)); err != nil {
			return false, err
		}
		p.next, p.last = revision.Number+1, revision.Time
	}
	if !info.IsOpen() {
		p.note(strings.TrimSpace(fmt.Sprintf("The task %s is finished (%s). %s", info.Name, info.Status, plain.Line(info.Result, 2000))))
	}
	return !info.IsOpen(), nil
}

// unseen has the newest first.
func (p *printer) unseen(source taskreport.Source) (revisions []taskreport.Revision) {
	for revision := range source.Revisions() {
		// A task that was removed and made again between two readings counts from 0 once more.
		if revision.Number < p.next && (p.last.IsZero() || !revision.Time.After(p.last)) {
			break
		}
		revisions = append(revisions, revision)
	}
	return revisions
}

// note says a thing once.
func (p *printer) note(text string) {
	if !p.said[text] {
		p.said[text] = true
		_, _ = fmt.Fprintln(p.notes, text)
	}
}

func lineOf(revision taskreport.Revision) string {
	line := fmt.Sprintf("revision %d  %s  %s  %s", revision.Number, taskreport.When(revision.Time), revision.Writer(), revision.Summary())
	if revision.Patch != nil {
		line += "  " + plain.Line(ojson.Compact(revision.Patch), 200)
	}
	return line
}
