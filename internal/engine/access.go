package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

func errNoStorage(rel *catalog.Relation) error {
	return pgerr.New(pgerr.WrongObjectType, `%s "%s" has no storage`, rel.Kind, rel.Name)
}

// Read returns the newest generation of a relation that a snapshot sees. It is
// valid while the snapshot is held, even if the transaction drops or truncates
// the relation meanwhile. Read is safe for concurrent use.
func (t *Txn) Read(rel *catalog.Relation, snapshot tableam.Snapshot) (tableam.Table, error) {
	t.NoteUse(rel)
	g, seen := t.Engine().generations.seenBy(rel.OID, snapshot)
	if g == nil {
		return nil, errNoStorage(rel)
	}
	if seen && !g.Populated {
		return nil, pgerr.New(pgerr.ObjectNotInPrerequisiteState, `materialized view "%s" has not been populated`, rel.Name).
			WithHint("Use the REFRESH MATERIALIZED VIEW command.")
	}
	if seen {
		if err := t.checkShape(rel, g); err != nil {
			return nil, err
		}
	}
	return g.open(t.Engine(), rel)
}

// inspect calls f with the relation's present generation, if it has one, under
// a snapshot that keeps a concurrent REFRESH from deleting it.
func (t *Txn) inspect(rel *catalog.Relation, f func(*generation) error) error {
	snapshot := t.Latest()
	defer snapshot.Release()
	if g, _ := t.Engine().generations.seenBy(rel.OID, snapshot); g != nil {
		return f(g)
	}
	return nil
}

// EstimateRows returns about how many rows a relation has. It gives zero for one
// that cannot be read, and leaves the error to the scan.
func (t *Txn) EstimateRows(ctx context.Context, rel *catalog.Relation) int64 {
	return t.summary(ctx, rel).Rows
}

// EstimateMisses returns what fetching some columns of a random row costs for want of cache, in
// rows of a scan. A miss reads a page or a block, and so costs about as much as scanning that.
func (t *Txn) EstimateMisses(ctx context.Context, rel *catalog.Relation, columns int) float64 {
	bytes, _, err := t.RelationSize(rel)
	wanted, cached := float64(bytes)*float64(columns)/float64(max(len(rel.Schema.Columns), 1)), float64(t.Engine().store.BlockCacheBytes())
	if err != nil || wanted <= cached {
		return 0
	}
	summary := t.summary(ctx, rel)
	return (1 - cached/wanted) * float64(min(summary.Rows/max(summary.Units, 1), vector.MaxRows))
}

func (t *Txn) summary(ctx context.Context, rel *catalog.Relation) (summary tableam.Summary) {
	err := t.inspect(rel, func(g *generation) error {
		stored, err := g.open(t.Engine(), rel)
		if err == nil {
			summary, err = stored.Summary(ctx)
		}
		return err
	})
	if err != nil {
		return tableam.Summary{}
	}
	return summary
}

// CanCompare reports whether a table is a tableam.Comparer.
func (t *Txn) CanCompare(rel *catalog.Relation) (ok bool, err error) {
	err = t.inspect(rel, func(g *generation) error {
		stored, err := g.open(t.Engine(), rel)
		_, ok = stored.(tableam.Comparer)
		return err
	})
	return ok, err
}

// RelationSize returns the bytes of a relation's rows, and of its large values and state tables.
func (t *Txn) RelationSize(rel *catalog.Relation) (rows, large int64, err error) {
	for _, part := range append(t.schema.States(rel.OID), rel) {
		err = errors.Join(err, t.inspect(part, func(g *generation) error {
			main, apart := g.files(t.Engine().store).Size()
			if large += apart; part == rel {
				rows = main
			} else {
				large += main
			}
			return nil
		}))
	}
	return rows, large, err
}

// IsNew reports whether the transaction has created or truncated a relation since
// its last savepoint.
func (t *Txn) IsNew(rel *catalog.Relation) bool {
	g := t.newest[rel.OID]
	return g != nil && t.sinceSavepoint(g.stamp)
}

// IsPopulated reports whether a relation that the transaction has locked
// exclusively can be read.
func (t *Txn) IsPopulated(rel *catalog.Relation) bool {
	g := t.Engine().generations.newest(rel.OID)
	return g != nil && g.Populated
}

// CheckIdle fails if a running statement of the transaction is writing to the
// relation, so that a command inside a function cannot pull it away.
func (t *Txn) CheckIdle(rel *catalog.Relation, command string) error {
	if t.inUse(rel) {
		return ErrInUse(rel, command)
	}
	return nil
}

func (t *Txn) inUse(rel *catalog.Relation) bool {
	return slices.ContainsFunc(t.writers, func(w *writer) bool { return w.relation == rel.OID }) || t.changes != nil && t.changes.InUse(rel.OID)
}

// ErrInUse is the error for a command on a relation that its own session is using.
func ErrInUse(rel *catalog.Relation, command string) error {
	return pgerr.New(pgerr.ObjectInUse, `cannot %s "%s" because it is being used by active queries in this session`, command, rel.Name)
}
