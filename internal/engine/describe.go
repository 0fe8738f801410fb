package engine

import (
	"context"
	"maps"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// Extent is the size of a relation in rows and in pages, as which segments
// count too.
type Extent struct {
	Rows, Pages int64
	// AllVisible and Frozen have the same share of Pages as of the method's units.
	AllVisible, Frozen int64
}

// Extent measures the generation of a relation that a snapshot sees. That of an
// index has only Pages. It needs no lock, and is safe for concurrent use.
func (t *Txn) Extent(ctx context.Context, rel *catalog.Relation, snapshot tableam.Snapshot) (Extent, error) {
	g, seen := t.Engine().generations.seenBy(rel.OID, snapshot)
	if !seen {
		return Extent{}, nil
	}
	size, _ := g.files(t.Engine().store).Size()
	e := Extent{Pages: max(size/tableam.PageSize, min(size, 1))}
	if size == 0 || rel.Index != nil || rel.Sequence != nil {
		return e, nil
	}
	stored, err := g.open(t.Engine(), rel)
	if err != nil {
		return e, err
	}
	s, err := stored.Summary(ctx)
	if pgerr.CodeOf(err) == pgerr.DataCorrupted {
		// These are estimates, and one table must not keep the others from being listed or dumped.
		return e, nil
	}
	if s.Units == 0 {
		return Extent{}, err
	}
	e.Rows, e.AllVisible, e.Frozen = s.Rows, e.Pages*s.AllVisible/s.Units, e.Pages*s.Frozen/s.Units
	return e, err
}

// MarkedPages returns the AllVisible and Frozen of a relation's present Extent.
func (t *Txn) MarkedPages(ctx context.Context, rel *catalog.Relation) (visible, frozen int64, err error) {
	snapshot := t.Latest()
	defer snapshot.Release()
	e, err := t.Extent(ctx, rel, snapshot)
	return e.AllVisible, e.Frozen, err
}

// Populated reports whether a snapshot can read a materialized view. It is safe
// for concurrent use.
func (t *Txn) Populated(rel *catalog.Relation, snapshot tableam.Snapshot) bool {
	g, _ := t.Engine().generations.seenBy(rel.OID, snapshot)
	return g != nil && g.Populated
}

// StorageID returns the number of the generation that a snapshot sees, or zero. Row ids
// mean nothing in another. It is safe for concurrent use.
func (t *Txn) StorageID(rel *catalog.Relation, snapshot tableam.Snapshot) uint64 {
	if g, _ := t.Engine().generations.seenBy(rel.OID, snapshot); g != nil {
		return g.Generation
	}
	return 0
}

// FrozenID returns the id below which a table holds no aborted stamp, or NoID if
// the snapshot does not see it. It is safe for concurrent use.
func (t *Txn) FrozenID(rel *catalog.Relation, snapshot tableam.Snapshot) tableam.WriteID {
	g, seen := t.Engine().generations.seenBy(rel.OID, snapshot)
	if !seen {
		return tableam.NoID
	}
	return g.files(t.Engine().store).FrozenID()
}

// FrozenID returns the least FrozenID of all tables.
func (e *Engine) FrozenID() tableam.WriteID { return e.store.FrozenID() }

// NextWriteID returns an id above all that have been given out.
func (t *Txn) NextWriteID() uint64 { return uint64(t.Engine().store.NextWriteID()) }

// MethodNames lists the table access methods, in order.
func (e *Engine) MethodNames() []string { return slices.Sorted(maps.Keys(e.methods)) }
