package taskreport

import (
	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/secret"
)

// Mask hides the credentials in all that a person or a model wrote. It comes before any format, which may shorten one past knowing.
func (r *Report) Mask(secrets *secret.Finder) {
	object := func(value *ojson.Object) *ojson.Object { return secrets.MaskJSON(value).(*ojson.Object) }
	texts := func(lists ...[]string) {
		for _, list := range lists {
			for i := range list {
				list[i] = secrets.Mask(list[i])
			}
		}
	}
	r.Info, r.State = r.Masked(secrets.Mask), object(r.State)
	texts(r.Warnings)
	for i := range r.Revisions {
		revision := &r.Revisions[i]
		revision.Patch, revision.State, revision.Note = object(revision.Patch), object(revision.State), secrets.Mask(revision.Note)
		texts(revision.Changes.Added, revision.Changes.Updated, revision.Changes.Deleted)
	}
}
