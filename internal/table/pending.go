package table

import (
	"context"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/vector"
)

// A check is work that some changes leave for later, under one constraint.
type check struct {
	kind       checkKind
	constraint *catalog.Constraint
	// keys has index keys for uniqueKey, and otherwise values of the changed table's
	// columns. The new key follows the old for an update that cascades.
	keys *keySet
	// endings is the transaction's count when the first key came.
	endings int64
	// limit is the number of referring keys at which those that are there get checked
	// early.
	limit int
}

type checkKind uint8

const (
	keyDeleted checkKind = iota
	keyUpdated
	keyReferred
	uniqueKey
)

// checkBytes is about what a check of a few keys takes.
const checkBytes = 1 << 10

// earlyKeys bounds the keys that a bulk load remembers for each foreign key.
const earlyKeys = 1 << 18

// origin returns the table whose change called for the check.
func (c *check) origin() catalog.OID {
	if c.kind == keyDeleted || c.kind == keyUpdated {
		return c.constraint.Referenced
	}
	return c.constraint.Table
}

func (c *check) perform(ctx context.Context, s *Statement) error {
	if c.deferrable() && s.defers(c.constraint.OID, c.constraint.Deferrable, c.constraint.InitiallyDeferred) {
		s.postpone(c)
		return mem.Charge(s.options.Memory, c, checkBytes)
	}
	return s.run(ctx, c)
}

func (c *check) action() catalog.Action {
	switch c.kind {
	case keyDeleted:
		return c.constraint.OnDelete
	case keyUpdated:
		return c.constraint.OnUpdate
	}
	return catalog.NoAction
}

// deferrable is false for the actions, which run at once whatever the constraint says.
func (c *check) deferrable() bool { return c.action() == catalog.NoAction }

func (w *workspace) checkFor(kind checkKind, constraint *catalog.Constraint) *check {
	for _, c := range w.pending {
		if c.kind == kind && c.constraint == constraint {
			return c
		}
	}
	c := &check{kind: kind, constraint: constraint, keys: new(keySet), endings: w.statement.txn.endings, limit: earlyKeys}
	w.pending = append(w.pending, c)
	return c
}

// handOver passes the pending checks to the statement.
func (w *workspace) handOver() {
	for _, c := range w.pending {
		if c.keys.len() > 0 {
			w.statement.queue = append(w.statement.queue, c)
		}
	}
	w.pending = nil
}

// noteRemoved remembers the keys that the selected rows of old have given up, for
// those in next unless that is nil.
func (w *workspace) noteRemoved(key keyShape, old, next *vector.Batch) error {
	if w.statement.options.Replica {
		return nil
	}
	columns, err := w.columnValues(old, key.columns)
	if err != nil {
		return err
	}
	kind, width := keyDeleted, len(columns)
	if next != nil {
		kind = keyUpdated
	}
	c := w.checkFor(kind, key.constraint)
	if next != nil && c.action() == catalog.Cascade {
		replacements, err := w.aside().columnValues(&vector.Batch{Columns: next.Columns, Rows: next.Rows, Sel: old.Sel}, key.columns)
		if err != nil {
			return err
		}
		columns = slices.Concat(columns, replacements)
	}
	c.keys.collect(columns, width, func(row int) bool { return countNulls(columns[:width], row) == 0 })
	return c.keys.charge(w.statement.options.Memory)
}

// noteReferences remembers every foreign key of some new rows.
func (w *workspace) noteReferences(ctx context.Context, b *vector.Batch) error {
	for _, key := range w.references {
		if err := w.noteReference(ctx, key, b); err != nil {
			return err
		}
	}
	return nil
}

func (w *workspace) noteReference(ctx context.Context, key keyShape, b *vector.Batch) error {
	if w.statement.options.Replica {
		return nil
	}
	columns, err := w.columnValues(b, key.columns)
	if err != nil {
		return err
	}
	c := w.checkFor(keyReferred, key.constraint)
	c.collectReferences(columns)
	if err := c.keys.charge(w.statement.options.Memory); err != nil || c.keys.len() < c.limit {
		return err
	}
	return w.exprs.exclusively(func() error { return w.statement.checkEarly(ctx, c) })
}

// collectReferences adds the keys that must be in the referenced table. Under MATCH
// FULL those include the partly NULL ones, which never are.
func (c *check) collectReferences(columns []*vector.Vector) {
	c.keys.collect(columns, len(columns), func(row int) bool {
		nulls := countNulls(columns, row)
		return nulls == 0 || c.constraint.MatchFull && nulls < len(columns)
	})
}
