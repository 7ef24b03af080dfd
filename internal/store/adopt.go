package store

import (
	"regexp"

	"github.com/skillstate/skillstate/internal/disk"
)

// MakeLikeOwn makes the store if there is none, and shares it with the group if the state folder is shared.
func (s Store) MakeLikeOwn() error {
	if s.Exists() {
		return nil
	}
	err := s.prepare()
	if err == nil {
		err = s.MakeLike(s.Own, []byte(`{"version":2,"open":[]}`+"\n"))
	}
	return s.explain(err)
}

// TakeIn copies the store that the project had before it was in git. A name that is taken gets a number.
func (s Store) TakeIn(old Store) error {
	for _, dir := range []string{"tasks/", "sessions/", "tallies/", PackedDir} {
		if err := s.copyFrom(old, dir); err != nil {
			return err
		}
	}
	tasks, _, err := old.Tasks()
	for _, t := range tasks {
		if !s.IsFree(t.Name) && !s.isNameOf(t) {
			t.Name = s.FreeName(regexp.MustCompile(`^main-\d+$`).ReplaceAllString(t.Name, Main))
		}
		s.PutTask(t)
	}
	if id, _ := old.IDOf(Main); id != "" {
		s.Point(Main, id)
	}
	return err
}

func (s Store) isNameOf(t *Task) bool {
	id, _ := s.IDOf(t.Name)
	return id == t.ID
}

func (s Store) copyFrom(old Store, dir string) error {
	names, err := old.Names(dir)
	for _, name := range names {
		content, err := old.Read(dir + name)
		if err == nil {
			s.PutBytes(dir+name, content)
		} else if err = unlessMissing(err); err == nil && !disk.IsLink(old.Path(dir+name)) {
			err = s.copyFrom(old, dir+name+"/")
		}
		if err != nil {
			return err
		}
	}
	return err
}
