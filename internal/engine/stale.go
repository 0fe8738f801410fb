package engine

import (
	"maps"
	"slices"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/tableam"
)

// LastRefresh returns the newest refresh of a materialized view that a snapshot sees. It needs no
// lock, and is safe for concurrent use.
func (t *Txn) LastRefresh(view *catalog.Relation, s tableam.Snapshot) (Refresh, bool) {
	if r := t.Engine().records.seenBy(view.OID, s); r != nil {
		return r.Report, true
	}
	return Refresh{}, false
}

// Stale reports whether a materialized view, as a live snapshot sees it, is unpopulated or behind
// its inputs, its definitions or the inputs of those. A commit counts even if the snapshot does
// not see it. It needs no lock.
func (t *Txn) Stale(view *catalog.Relation, s tableam.Snapshot) bool {
	return t.StaleIn(&t.schema, view, s)
}

// StaleIn is Stale under another catalog. With a frozen one it is safe for concurrent use.
func (t *Txn) StaleIn(schema *catalog.Txn, view *catalog.Relation, s tableam.Snapshot) bool {
	met := map[catalog.OID]bool{view.OID: true}
	for queue := []catalog.OID{view.OID}; len(queue) > 0; queue = queue[1:] {
		r := t.Engine().records.seenBy(queue[0], s)
		if r == nil {
			return true
		}
		for i, in := range r.Inputs {
			rel, ok := schema.Object(in.Relation).(*catalog.Relation)
			if !ok || t.StorageID(rel, s) != in.Generation || t.changed(r.watchers[i]) {
				return true
			}
			if rel.Kind == catalog.MaterializedView && !met[rel.OID] {
				met[rel.OID], queue = true, append(queue, rel.OID)
			}
		}
		if r.redefined(schema) != "" {
			return true
		}
	}
	return false
}

func (t *Txn) changed(w *host.Watcher) bool {
	return w == nil || w.Changed() || t.storage.HasChanged(w)
}

// ViewInputs returns, in rising order, the tables and materialized views that a materialized view
// reads: those that its query leads to, and those that its last refresh read. It needs no lock.
func (t *Txn) ViewInputs(view *catalog.Relation, s tableam.Snapshot) []catalog.OID {
	inputs := t.sourcesOf(view).inputs
	if r := t.Engine().records.seenBy(view.OID, s); r != nil {
		for _, in := range r.Inputs {
			if in.Indirect && t.schema.Object(in.Relation) != nil {
				inputs[in.Relation] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(inputs))
}
