package engine

import (
	"context"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/systable"
	"github.com/barge/barge/internal/table"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

func errNoStorage(rel *catalog.Relation) error {
	return pgerr.New(pgerr.WrongObjectType, `%s "%s" has no storage`, rel.Kind, rel.Name)
}

// Read returns the newest generation of a relation that a snapshot sees. It is
// valid while the snapshot is held, even if the transaction drops or truncates
// the relation meanwhile. Read is safe for concurrent use.
func (t *Txn) Read(rel *catalog.Relation, snapshot tableam.Snapshot) (tableam.Table, error) {
	g, seen := t.Engine().generations.seenBy(rel.OID, snapshot)
	if g == nil {
		return nil, errNoStorage(rel)
	}
	if seen && !g.Populated {
		return nil, pgerr.New(pgerr.ObjectNotInPrerequisiteState, `materialized view "%s" has not been populated`, rel.Name).
			WithHint("Use the REFRESH MATERIALIZED VIEW command.")
	}
	return g.open(t.Engine(), rel)
}

// inspect calls f with the relation's present generation, if it has one, under
// a snapshot that keeps a concurrent REFRESH from deleting it.
func (t *Txn) inspect(rel *catalog.Relation, f func(*generation) error) error {
	snapshot := t.Snapshot()
	defer snapshot.Release()
	if g, _ := t.Engine().generations.seenBy(rel.OID, snapshot); g != nil {
		return f(g)
	}
	return nil
}

// EstimateRows returns about how many rows a relation has. It gives zero for one
// that cannot be read, and leaves the error to the scan.
func (t *Txn) EstimateRows(ctx context.Context, rel *catalog.Relation) int64 {
	var summary tableam.Summary
	err := t.inspect(rel, func(g *generation) error {
		stored, err := g.open(t.Engine(), rel)
		if err == nil {
			summary, err = stored.Summary(ctx)
		}
		return err
	})
	if err != nil {
		return 0
	}
	return summary.Rows
}

// RelationSize returns the bytes of a relation's rows and of its large values.
func (t *Txn) RelationSize(rel *catalog.Relation) (rows, large int64, err error) {
	err = t.inspect(rel, func(g *generation) error {
		rows, large = g.files(t.Engine().store).Size()
		return nil
	})
	return rows, large, err
}

// IsNew reports whether the transaction has created or truncated a relation.
func (t *Txn) IsNew(rel *catalog.Relation) bool { return t.newest[rel.OID] != nil }

// IsPopulated reports whether a relation that the transaction has locked
// exclusively can be read.
func (t *Txn) IsPopulated(rel *catalog.Relation) bool {
	g := t.Engine().generations.last(rel.OID)
	return g != nil && g.Populated
}

// CheckIdle fails if a running statement of the transaction is writing to the
// relation, so that a command inside a function cannot pull it away.
func (t *Txn) CheckIdle(rel *catalog.Relation, command string) error {
	if slices.ContainsFunc(t.writers, func(w *writer) bool { return w.generation.relation == rel.OID }) {
		return errInUse(rel, command)
	}
	return nil
}

func errInUse(rel *catalog.Relation, command string) error {
	return pgerr.New(pgerr.ObjectInUse, `cannot %s "%s" because it is being used by active queries in this session`, command, rel.Name)
}

// Reset gives a new or exclusively locked relation empty storage. A materialized
// view is then unpopulated.
func (t *Txn) Reset(rel *catalog.Relation) error {
	w, err := t.NewWrite()
	if err != nil {
		return err
	}
	g, err := t.newGeneration(rel, w, rel.Kind != catalog.MaterializedView)
	if err == nil {
		t.list(g)
	}
	return err
}

func (t *Txn) newGeneration(rel *catalog.Relation, w tableam.Write, populated bool) (*generation, error) {
	id, err := t.Engine().store.NextID()
	if err != nil {
		return nil, err
	}
	g := &generation{
		Storage:  systable.Storage{Generation: id, Populated: populated},
		relation: rel.OID, stamp: w.ID(), temporary: rel.Persistence == catalog.Temporary,
	}
	t.made = append(t.made, g)
	return g, nil
}

// list makes g its relation's storage for the snapshots that see its stamp.
func (t *Txn) list(g *generation) {
	if t.newest == nil {
		t.newest = map[catalog.OID]*generation{}
	}
	t.newest[g.relation], g.listed = g, true
	t.Engine().generations.add(g)
}

// InsertOptions says who inserts rows, and how.
type InsertOptions struct {
	Write tableam.Write
	// Compression is for columns that declare none.
	Compression tableam.Compression
	// Replace puts the rows in a new generation, which takes the place of the old
	// one. It needs an exclusive lock.
	Replace bool
	// Flushes says that the statement reads its own rows, which rules out building
	// a frozen generation on the side.
	Flushes bool
	// Style prints the values in error messages. Nil is the default style.
	Style *datum.Style
}

// Insert starts adding rows to a relation. With Replace, and for the first rows
// of a table that the transaction has created or truncated, they are frozen in a
// new generation, which Finish puts in place.
func (t *Txn) Insert(ctx context.Context, rel *catalog.Relation, o InsertOptions) (tableam.Writer, error) {
	g, aside, err := t.destination(rel, o)
	if err != nil {
		return nil, err
	}
	stored, err := g.open(t.Engine(), rel)
	if err != nil {
		return nil, err
	}
	inner, err := stored.Insert(ctx, tableam.WriteOptions{Schema: rel.Schema, Write: o.Write, Frozen: aside, Compression: o.Compression})
	if err != nil {
		return nil, err
	}
	w := &writer{Writer: inner, txn: t, generation: g, aside: aside}
	t.writers = append(t.writers, w)
	return table.NewWriter(t.target(rel, o.Style), w), nil
}

func (t *Txn) target(rel *catalog.Relation, style *datum.Style) table.Target {
	target := table.Target{Relation: rel, Style: style}
	if n, ok := t.schema.Object(rel.Namespace).(*catalog.Namespace); ok {
		target.Namespace = n.Name
	}
	return target
}

// destination returns the generation to write to, and whether it is a new one.
func (t *Txn) destination(rel *catalog.Relation, o InsertOptions) (g *generation, aside bool, err error) {
	for _, w := range t.writers {
		// Whichever finished last would discard the rows of the other.
		if w.generation.relation == rel.OID && (w.aside || o.Replace) {
			return nil, false, errInUse(rel, "write to")
		}
	}
	if g = t.Engine().generations.last(rel.OID); g == nil {
		return nil, false, errNoStorage(rel)
	}
	own := g == t.newest[rel.OID]
	if o.Replace || own && !g.written && !o.Flushes {
		g, err = t.newGeneration(rel, o.Write, true)
		return g, true, err
	}
	if own {
		g.written = true
	}
	return g, false, nil
}

// ValidateNotNull fails if a column of an exclusively locked table holds a NULL.
func (t *Txn) ValidateNotNull(ctx context.Context, rel *catalog.Relation, column int) error {
	snapshot := t.Snapshot()
	defer snapshot.Release()
	stored, err := t.Read(rel, snapshot)
	if err != nil {
		return err
	}
	return table.ValidateNotNull(ctx, t.target(rel, nil), stored, snapshot, column)
}

// A writer is a method's writer that its transaction keeps track of.
type writer struct {
	tableam.Writer
	txn        *Txn
	generation *generation
	// aside is set if nobody reaches the generation before Finish lists it.
	aside bool
}

func (w *writer) Flush(ctx context.Context) error {
	if w.aside {
		return nil
	}
	return w.Writer.Flush(ctx)
}

func (w *writer) Finish(ctx context.Context) (tableam.WriteStats, error) {
	stats, err := w.Writer.Finish(ctx)
	if err != nil {
		return stats, err
	}
	if w.aside {
		w.generation.written = stats.Rows > 0
		w.txn.list(w.generation)
	}
	w.forget()
	return stats, nil
}

func (w *writer) Abort() {
	w.Writer.Abort()
	w.forget()
}

func (w *writer) forget() {
	w.txn.writers = slices.DeleteFunc(w.txn.writers, func(other *writer) bool { return other == w })
}
