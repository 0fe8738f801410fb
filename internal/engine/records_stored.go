package engine

import (
	"slices"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/systable"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// storedRecord is what the catalog's tables, or a copy of a database, keep of a record.
type storedRecord struct {
	view catalog.OID
	*systable.Refresh
	// changed says of each input whether its watcher has seen a change. It is nil for a record
	// from disk, of which the store knows that.
	changed []bool
}

// storedRecords is for a database that nobody is using.
func (e *Engine) storedRecords() (stored []storedRecord) {
	for _, list := range e.records.all() {
		r := list[len(list)-1]
		if g := e.generations.newest(r.view); r.Refresh == nil || g == nil || g.temporary {
			continue
		}
		changed := make([]bool, len(r.watchers))
		for i, w := range r.watchers {
			changed[i] = w != nil && w.Changed()
		}
		stored = append(stored, storedRecord{r.view, r.Refresh, changed})
	}
	return stored
}

// renumber makes the record one for a copy of its database.
func (r *storedRecord) renumber(base uint64) {
	r.Refresh = new(*r.Refresh)
	r.Inputs = slices.Clone(r.Inputs)
	for i := range r.Inputs {
		in := &r.Inputs[i]
		in.Generation, in.Indexes = host.CopyID(in.Generation, base), slices.Clone(in.Indexes)
		for j, g := range in.Indexes {
			in.Indexes[j] = host.CopyID(g, base)
		}
	}
}

// resumeRecords comes after a database's generations have been listed, and before it is used.
func (e *Engine) resumeRecords(stored []storedRecord) error {
	for _, s := range stored {
		bookmark, err := e.store.DecodeBookmark(s.Bookmark)
		if err != nil {
			return pgerr.Corrupt("the catalog has a bad bookmark for view %d", s.view)
		}
		r := &record{view: s.view, stamp: tableam.FrozenID, Refresh: s.Refresh, bookmark: bookmark, watchers: make([]*host.Watcher, len(s.Inputs))}
		for i, in := range s.Inputs {
			g := e.generations.newest(in.Relation)
			if g == nil || g.Generation != in.Generation {
				continue
			}
			r.watchers[i] = g.files(e.store).Resume(r.watching(in))
			if s.changed != nil && s.changed[i] {
				if err := r.watchers[i].MarkChanged(); err != nil {
					return err
				}
			}
		}
		e.records.set(s.view, []*record{r})
	}
	return nil
}
