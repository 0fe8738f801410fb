package engine

import (
	"context"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/index"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/internal/table"
	"github.com/barge/barge/tableam"
)

// writePath returns the transaction's state there, which one that only reads lacks.
func (t *Txn) writePath() *table.Txn {
	if t.changes == nil {
		t.changes = table.NewTxn(database{t}, t.conn.locks)
	}
	return t.changes
}

// CheckDeferred runs the checks that have been put off until the commit.
func (t *Txn) CheckDeferred(ctx context.Context) error {
	if t.changes == nil {
		return nil
	}
	return t.changes.CheckDeferred(ctx)
}

// SetConstraints sets when all constraints, or some, are checked, and runs the
// checks that this makes due.
func (t *Txn) SetConstraints(ctx context.Context, all bool, constraints []catalog.OID, deferred bool) error {
	return t.writePath().SetConstraints(ctx, all, constraints, deferred)
}

// HasPendingChecks reports whether changes to a table have left deferred checks.
func (t *Txn) HasPendingChecks(rel *catalog.Relation) bool {
	return t.changes != nil && t.changes.HasPendingChecks(rel.OID)
}

// A storageMark is the state of a transaction's generations, row locks and deferred
// checks at a savepoint.
type storageMark struct {
	made    int
	changes table.Mark
}

func (t *Txn) markStorage() storageMark {
	m := storageMark{made: len(t.made)}
	if t.changes != nil {
		m.changes = t.changes.Mark()
	}
	return m
}

// rollbackStorage comes after the writes have been aborted, and before table locks
// are released.
func (t *Txn) rollbackStorage(m storageMark) {
	if t.changes != nil {
		t.changes.RollbackTo(m.changes)
	}
	e, undone := t.Engine(), t.made[m.made:]
	for _, g := range undone {
		e.generations.remove(g)
		if last := e.generations.newest(g.relation); last != nil && last.madeBy == t.storage.ID() {
			t.newest[g.relation] = last
		} else {
			delete(t.newest, g.relation)
		}
	}
	e.reaper.discard(undone)
	t.made = t.made[:m.made]
}

// endStorage comes once the commit or abort is visible, and before table locks are
// released.
func (t *Txn) endStorage(committed bool) {
	if t.changes != nil {
		tallies := t.changes.End()
		t.Engine().record(tallies, committed)
		t.count(tallies)
		t.changes = nil
	}
}

// database is a transaction as the write path sees it.
type database struct{ *Txn }

func (d database) Relation(ctx context.Context, id catalog.OID, mode lock.Mode) (*catalog.Relation, error) {
	o, err := d.schema.Lock(ctx, id, mode)
	rel, _ := o.(*catalog.Relation)
	return rel, err
}

func (d database) Namespace(id catalog.OID) string {
	if n, ok := d.schema.Object(id).(*catalog.Namespace); ok {
		return n.Name
	}
	return ""
}

func (d database) Repeatable() bool { return d.level > ReadCommitted }

func (d database) Open(rel *catalog.Relation, snapshot tableam.Snapshot) (*table.Stored, error) {
	e := d.Engine()
	list := e.generations.of(rel.OID)
	if len(list) == 0 {
		return nil, errNoStorage(rel)
	}
	g := list[len(list)-1]
	if g == d.newest[rel.OID] {
		g.written = true
	} else if len(list) > 1 && d.Repeatable() && !snapshot.Sees(g.stamp) {
		return nil, errRewritten(rel)
	}
	return g.openStored(e, rel)
}

func (d database) OpenIndex(ix *catalog.Relation) (*index.Index, error) {
	e := d.Engine()
	list := e.generations.of(ix.OID)
	if len(list) == 0 {
		return nil, errNoStorage(ix)
	}
	g := list[len(list)-1]
	// A concurrent build replaces the generation without locking writers out.
	if len(list) > 1 && g != d.newest[ix.OID] && e.store.Status(g.stamp) != tableam.Committed {
		g = list[len(list)-2]
	}
	return g.openIndex(e, ix), nil
}
