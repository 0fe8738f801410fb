package engine

import (
	"context"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/table"
	"github.com/barge/barge/tableam"
)

// StatementOptions says who writes, and how.
type StatementOptions = table.Options

// Statement is the way into the write path for one statement. It is for one
// goroutine at a time, and must be closed.
type Statement struct {
	txn      *Txn
	rows     table.Statement
	snapshot tableam.Snapshot
	workers  int
}

// Statement starts a statement.
func (t *Txn) Statement(o StatementOptions) *Statement {
	s := &Statement{txn: t, snapshot: o.Snapshot, workers: max(o.Workers, 1)}
	s.rows.Start(t.writePath(), o)
	return s
}

// Finish does the work that is due at the end of the statement: foreign keys,
// deferrable unique keys and triggers. What is deferred passes to the transaction.
func (s *Statement) Finish(ctx context.Context) error { return s.rows.Finish(ctx) }

// Close releases what the statement holds, whether or not it has finished.
func (s *Statement) Close() { s.rows.Close() }

// Exclusively calls f, which uses the session, while no part of a writer does.
func (s *Statement) Exclusively(f func() error) error { return s.rows.Exclusively(f) }

// Watch arms the triggers of a relation for some kinds of change.
func (s *Statement) Watch(ctx context.Context, rel *catalog.Relation, events catalog.Events, assigned []int) (*table.Watch, error) {
	return s.rows.Watch(ctx, rel, events, assigned)
}

// Changer opens a table for locking and changing its rows.
func (s *Statement) Changer(_ context.Context, rel *catalog.Relation) (*table.Changer, error) {
	if err := s.txn.checkNotLoading(rel); err != nil {
		return nil, err
	}
	// A function that the statement has called may have replaced the rows that it reads,
	// whose ids mean nothing in the new generation.
	if own := s.txn.newest[rel.OID]; own != nil {
		if read, _ := s.txn.Engine().generations.seenBy(rel.OID, s.snapshot); read != own && (read.madeBy != own.madeBy || read.written) {
			return nil, ErrInUse(rel, "write to")
		}
	}
	return s.rows.Changer(rel)
}

// Validate fails if a row, in the latest state, breaks a check or a foreign key.
func (s *Statement) Validate(ctx context.Context, rel *catalog.Relation, c *catalog.Constraint) error {
	return s.rows.Validate(ctx, rel, c)
}

// ValidateNotNull fails if a column of an exclusively locked table holds a NULL.
func (t *Txn) ValidateNotNull(ctx context.Context, rel *catalog.Relation, column int) error {
	return t.Statement(StatementOptions{}).rows.ValidateNotNull(ctx, rel, column)
}

// InsertOptions says how to insert rows.
type InsertOptions struct {
	// Replace puts the rows in a new generation, which takes the place of the old
	// one. It needs an exclusive lock.
	Replace bool
	// Flushes says that the statement reads its own rows, which rules out building
	// a frozen generation on the side.
	Flushes bool
	// Sifts says that the parts are used through table.SieveOf. With a unique index that
	// rules it out too: a sieve looks up the keys that it has stored.
	Sifts bool
}

// Insert starts adding rows to a relation. With Replace, and for the first rows
// of a table that the transaction has created or truncated, they are frozen in a
// new generation, which Finish puts in place. The writer must be aborted in the
// end, even after Finish.
func (s *Statement) Insert(ctx context.Context, rel *catalog.Relation, o InsertOptions) (tableam.Writer, error) {
	t := s.txn
	readsBack := o.Flushes || o.Sifts && slices.ContainsFunc(rel.Indexes, func(ix *catalog.Relation) bool { return ix.Index.Unique })
	if g := t.newest[rel.OID]; o.Replace || g != nil && !g.written && !readsBack && !t.inUse(rel) {
		return s.insertAside(ctx, rel, &table.Fresh{Replaces: o.Replace})
	}
	if err := t.checkNotLoading(rel); err != nil {
		return nil, err
	}
	rows, err := s.rows.Insert(ctx, rel, nil)
	if err != nil {
		return nil, err
	}
	return t.track(rel, rows, nil), nil
}

// Rewrite gives fill a writer for a new, frozen generation of an exclusively locked
// table, and builds its indexes. No constraint is checked.
func (s *Statement) Rewrite(ctx context.Context, rel *catalog.Relation, fill func(tableam.Writer) error) error {
	return s.rewrite(ctx, rel, &table.Fresh{Replaces: true, Trusted: true}, fill)
}

func (s *Statement) rewrite(ctx context.Context, rel *catalog.Relation, fresh *table.Fresh, fill func(tableam.Writer) error) error {
	w, err := s.insertAside(ctx, rel, fresh)
	if err != nil {
		return err
	}
	defer w.Abort()
	if err := fill(w); err != nil {
		return err
	}
	_, err = w.Finish(ctx)
	return err
}

func (s *Statement) insertAside(ctx context.Context, rel *catalog.Relation, fresh *table.Fresh) (_ tableam.Writer, err error) {
	t, e := s.txn, s.txn.Engine()
	// Whichever finished last would discard the rows of the other.
	if t.inUse(rel) {
		return nil, ErrInUse(rel, "write to")
	}
	if e.generations.newest(rel.OID) == nil {
		return nil, errNoStorage(rel)
	}
	if fresh.Build, err = s.buildOptions(); err != nil {
		return nil, err
	}
	made, err := t.newGenerations(rel, fresh.Build.Write, true)
	if err != nil {
		return nil, err
	}
	if fresh.Stored, err = made[0].openStored(e, rel); err != nil {
		return nil, err
	}
	for i, ix := range rel.Indexes {
		fresh.Indexes = append(fresh.Indexes, made[1+i].openIndex(e, ix))
	}
	rows, err := s.rows.Insert(ctx, rel, fresh)
	if err != nil {
		return nil, err
	}
	return t.track(rel, rows, made), nil
}

// checkNotLoading fails while an enclosing statement is building a generation of a
// table on the side, which would take the place of the one that this one changes.
func (t *Txn) checkNotLoading(rel *catalog.Relation) error {
	if slices.ContainsFunc(t.writers, func(w *writer) bool { return w.relation == rel.OID && w.aside != nil }) {
		return ErrInUse(rel, "write to")
	}
	return nil
}

// A writer is a writer that its transaction keeps track of.
type writer struct {
	tableam.Writer
	txn      *Txn
	relation catalog.OID
	// aside has the generations of the table and of its indexes, if nobody reaches
	// them before Finish lists them.
	aside []*generation
}

func (t *Txn) track(rel *catalog.Relation, rows tableam.Writer, aside []*generation) *writer {
	w := &writer{Writer: rows, txn: t, relation: rel.OID, aside: aside}
	t.writers = append(t.writers, w)
	return w
}

func (w *writer) Finish(ctx context.Context) (tableam.WriteStats, error) {
	stats, err := w.Writer.Finish(ctx)
	if err != nil {
		return stats, err
	}
	for _, g := range w.aside {
		g.written = stats.Rows > 0
		w.txn.list(g)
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
