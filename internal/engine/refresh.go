package engine

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/systable"
	"github.com/barge/barge/tableam"
)

// Refresh is what is recorded of a view's last refresh.
type Refresh = systable.Report

// Some of the reasons why a refresh cannot build on the last one. Most are stored.
const (
	reasonFirst     = "first refresh"
	reasonNotHeld   = "the view was not incremental since its last refresh"
	reasonOvertaken = "the statement that ran the last refresh went on to change an input"
	reasonUnseen    = "the last refresh is newer than the snapshot of this one"
	reasonRetention = "changes were older than incremental_retention"
)

// Refreshing is a refresh of a materialized view that is under way.
type Refreshing struct {
	txn   *Txn
	outer *Refreshing
	// sources is found at the start, so that a redefinition meanwhile leaves the view stale.
	sources *sources

	// mu guards used: the relations and functions that the refresh has read and called.
	mu   sync.Mutex
	used map[catalog.OID]catalog.Object
}

// BeginRefresh starts noting what the transaction reads and calls. The view is locked Exclusive.
// The result must be closed.
func (t *Txn) BeginRefresh(view *catalog.Relation) *Refreshing {
	r := &Refreshing{txn: t, sources: t.sourcesOf(view), used: map[catalog.OID]catalog.Object{}}
	r.outer = t.refreshing.Swap(r)
	return r
}

// Close ends the refresh, whether or not it has been recorded.
func (r *Refreshing) Close() { r.txn.refreshing.CompareAndSwap(r, r.outer) }

// NoteUse tells the refresh that is under way, if any, of a relation that is read or a function
// that is called. It is safe for concurrent use.
func (t *Txn) NoteUse(o catalog.Object) {
	r := t.refreshing.Load()
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.used[o.ID()] == nil {
		r.used[o.ID()] = o
	}
}

// Baseline is the state of a view's inputs at its last refresh. It is valid while the snapshot
// that it was made for is, and safe for concurrent use.
type Baseline struct {
	Refresh
	// Snapshot and Agreed are as in tableam.Comparison.
	Snapshot tableam.Snapshot
	Agreed   tableam.WriteID

	unchanged, indexes map[catalog.OID]bool
}

// Changed is false only if no row of an input has changed.
func (b *Baseline) Changed(input *catalog.Relation) bool { return !b.unchanged[input.OID] }

// CanUse reports whether an index, as the new snapshot reads it, has the rows of the old one too.
func (b *Baseline) CanUse(index *catalog.Relation) bool { return b.indexes[index.OID] }

// Baseline returns the last refresh's bookmark, or why a refresh under a live snapshot cannot
// build on it.
func (r *Refreshing) Baseline(s *host.Snapshot) (b *Baseline, reason string) {
	t := r.txn
	last := t.Engine().records.last(r.sources.view)
	switch {
	case last == nil:
		return nil, reasonFirst
	case last.Lapsed != "":
		return nil, last.Lapsed
	case !s.Sees(last.stamp) || !last.bookmark.Precedes(s):
		return nil, reasonUnseen
	case last.overtaken():
		return nil, reasonOvertaken
	}
	if reason := last.redefined(&t.schema); reason != "" {
		return nil, reason
	}
	b = &Baseline{
		Refresh: last.Report, Snapshot: last.bookmark, Agreed: last.bookmark.Agreed(),
		unchanged: map[catalog.OID]bool{}, indexes: map[catalog.OID]bool{},
	}
	for i, in := range last.Inputs {
		rel, ok := t.schema.Object(in.Relation).(*catalog.Relation)
		changed := t.changed(last.watchers[i])
		switch {
		case !ok:
			return nil, "a table that it read was dropped"
		case t.StorageID(rel, s) != in.Generation && rel.Kind == catalog.MaterializedView:
			return nil, nameOf(rel) + " was recomputed or rewritten"
		case t.StorageID(rel, s) != in.Generation:
			return nil, nameOf(rel) + " was truncated or rewritten"
		case in.Indirect && changed:
			return nil, nameOf(rel) + ", which a function reads, has changed"
		}
		b.unchanged[rel.OID] = !changed
		for _, ix := range rel.Indexes {
			g := t.usableIndex(rel, ix, s)
			b.indexes[ix.OID] = g != nil && slices.Contains(in.Indexes, g.Generation)
		}
	}
	return b, ""
}

// Record makes s, which is live and sees all that the refresh wrote, the view's bookmark once the
// transaction commits. With hold, the next refresh can build on it.
func (r *Refreshing) Record(s *host.Snapshot, report Refresh, hold bool) error {
	t, e := r.txn, r.txn.Engine()
	w, err := t.NewWrite()
	if err != nil {
		return err
	}
	r.addUsed(report.Incremental)
	report.At = time.UnixMicro(report.At.UnixMicro())
	made := &record{view: r.sources.view, stamp: w.ID(), bookmark: s.Bookmark()}
	made.Refresh = &systable.Refresh{Report: report, ID: w.ID(), Bookmark: made.bookmark.Encode()}
	if !hold {
		made.Lapsed = reasonNotHeld
	}
	for _, id := range slices.Sorted(maps.Keys(r.sources.digests)) {
		made.Definitions = append(made.Definitions, systable.Definition{Object: id, Digest: r.sources.digests[id]})
	}
	for _, id := range slices.Sorted(maps.Keys(r.sources.inputs)) {
		rel, ok := t.schema.Object(id).(*catalog.Relation)
		g, _ := e.generations.seenBy(id, s)
		if !ok || g == nil {
			made.Inputs, made.watchers = append(made.Inputs, systable.Input{Relation: id}), append(made.watchers, nil)
			continue
		}
		in := systable.Input{Relation: id, Generation: g.Generation, Indirect: r.sources.inputs[id]}
		for _, ix := range rel.Indexes {
			if tree := t.usableIndex(rel, ix, s); tree != nil {
				in.Indexes = append(in.Indexes, tree.Generation)
			}
		}
		watcher, err := t.storage.Watch(g.files(e.store), made.watching(in))
		made.Inputs, made.watchers = append(made.Inputs, in), append(made.watchers, watcher)
		if err != nil {
			e.endWatch(made, (*host.Watcher).Release)
			return err
		}
	}
	t.addRecord(made)
	return nil
}

// addUsed completes the sources with what functions have read and called. An incremental refresh
// calls them only for some rows, so it inherits what earlier ones have found.
func (r *Refreshing) addUsed(incremental bool) {
	s := r.sources
	r.mu.Lock()
	defer r.mu.Unlock()
	for id, o := range r.used {
		if now := s.schema.Object(id); now == nil || s.schema.IsTemporary(now) {
			continue
		}
		switch o := o.(type) {
		case *catalog.Function:
			s.addFunction(o)
		case *catalog.Relation:
			if o.Kind == catalog.View {
				s.add(id)
			} else if s.addInput(o) {
				// A body that is bound at each call may say SELECT *.
				s.addColumns(o)
			}
		}
	}
	last := r.txn.Engine().records.last(s.view)
	if !incremental || last == nil {
		return
	}
	for _, in := range last.Inputs {
		if _, known := s.inputs[in.Relation]; !known {
			s.inputs[in.Relation] = true
		}
	}
	for _, d := range last.Definitions {
		s.digests[d.Object] = d.Digest
	}
}

// ReleaseHold lets vacuum have what a materialized view's bookmark keeps, once the transaction
// commits. The view is locked ShareUpdateExclusive or above. Its next refresh recomputes it.
func (t *Txn) ReleaseHold(view *catalog.Relation) error { return t.lapse(view.OID, reasonNotHeld) }
