package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/barge/barge/internal/access/toast"
	"github.com/barge/barge/internal/activity"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/index"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/internal/table"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// An Evaluator calls use with a read-only transaction in which stored expressions can be run. The
// connection is listed as the role's that owns them, and the Evaluator makes it Leave.
type Evaluator func(ctx context.Context, c *Conn, use func(*Txn, table.Compiler) error) error

// SetEvaluator lets Check compare the indexes that have expressions or predicates with their tables.
func (e *Engine) SetEvaluator(evaluate Evaluator) { e.evaluator.Store(&evaluate) }

// Check verifies the checksums on disk, the structures, and their agreement, in all the directory's
// databases. It runs beside writers. The result joins an error for each object that is damaged,
// with XX001, and after those for each that could not be checked.
func (e *Engine) Check(ctx context.Context) error { return joinFaults(e.faults(ctx)) }

func joinFaults(faults []error) error {
	var damage, others []error
	for _, err := range faults {
		if pgerr.CodeOf(err) == pgerr.DataCorrupted {
			damage = append(damage, err)
		} else {
			others = append(others, err)
		}
	}
	return errors.Join(append(damage, others...)...)
}

func (e *Engine) faults(ctx context.Context) []error {
	if err := e.store.Err(); err != nil {
		return []error{err}
	}
	faults := e.store.Check(ctx)
	for _, database := range e.Databases() {
		c := &checker{engine: database}
		c.checkDatabase(ctx)
		faults = append(faults, c.faults...)
	}
	if err := work.Err(ctx); err != nil {
		return append(slices.DeleteFunc(faults, func(err error) bool { return pgerr.CodeOf(err) != pgerr.DataCorrupted }), err)
	}
	return faults
}

// A checker collects the faults of one database.
type checker struct {
	engine *Engine
	faults []error
}

// run records the failure of a check of a relation, or with nil of the catalog.
func (c *checker) run(rel *catalog.Relation, check func() error) (passed bool) {
	err := work.Protect(check)
	switch {
	case err == nil:
		return true
	case rel == nil:
		c.faults = append(c.faults, blameCatalog(c.engine.Database().Name, pgerr.From(err)))
	default:
		c.faults = append(c.faults, c.engine.blameRelation(rel, pgerr.From(err)))
	}
	return false
}

func (c *checker) checkDatabase(ctx context.Context) {
	e := c.engine
	if e.tables != nil {
		c.run(nil, func() error {
			// It keeps what a commit that fails meanwhile has appended.
			defer e.store.Begin().Snapshot().Release()
			return e.tables.Check(ctx, func(generation uint64) error { return e.store.Generation(e.base+generation, false).Check(ctx) })
		})
	}
	schema, conn := e.Committed(), e.Connect()
	for _, id := range slices.Sorted(slices.Values(schema.Relations())) {
		rel, ok := schema.Object(id).(*catalog.Relation)
		if !ok || !rel.HasStorage() || rel.Index != nil || ctx.Err() != nil {
			continue
		}
		c.run(rel, func() error {
			check := func(t *Txn, compiler table.Compiler) error { return c.checkRelation(ctx, t, id, compiler) }
			if evaluate := e.evaluator.Load(); evaluate != nil && slices.ContainsFunc(rel.Indexes, isComputed) {
				ctx, cancel := context.WithCancel(ctx)
				defer cancel()
				owner := e.connect(activity.Identity{Kind: activity.Autovacuum, Role: schema.OwnerOf(rel)})
				_ = e.backends.Add(owner.backend, interrupter(cancel), nil) // Nothing refuses it.
				return (*evaluate)(ctx, owner, check)
			}
			t := conn.Begin()
			defer t.Abort()
			return check(t, nil)
		})
	}
}

func isComputed(ix *catalog.Relation) bool {
	return ix.Index.Predicate != "" || slices.ContainsFunc(ix.Index.Columns, func(c catalog.IndexColumn) bool { return c.Column < 0 })
}

// checkRelation records the faults of a sequence, or of a table and its indexes.
func (c *checker) checkRelation(ctx context.Context, t *Txn, id catalog.OID, compiler table.Compiler) error {
	o, err := t.schema.Lock(ctx, id, lock.AccessShare)
	rel, ok := o.(*catalog.Relation)
	if !ok {
		return err
	}
	e, latest := c.engine, t.Latest()
	defer latest.Release()
	g, _ := e.generations.seenBy(id, latest)
	if g == nil {
		return nil
	}
	sound := c.run(rel, func() error { return g.checkRows(ctx, e, rel, latest) })
	s := t.Statement(StatementOptions{Snapshot: latest, Compiler: compiler})
	defer s.Close()
	for _, ix := range rel.Indexes {
		c.run(ix, func() error {
			usable := t.usableIndex(rel, ix, latest)
			seen, _ := e.generations.seenBy(ix.OID, latest)
			if seen = cmp.Or(usable, seen); seen == nil {
				return nil
			}
			if err := seen.files(e.store).Check(ctx); err != nil || usable == nil {
				return err
			}
			tree := usable.openIndex(e, ix)
			if err := tree.Check(ctx); err != nil || !sound {
				return err
			}
			from := table.Source{Table: rel, Stored: g.stored.Load(), Snapshot: latest, Index: ix, Tree: tree}
			return s.rows.CheckIndex(ctx, from, index.BuildOptions{Budget: e.budget, TempFile: t.TempFile, Workers: 1})
		})
	}
	return nil
}

func (g *generation) checkRows(ctx context.Context, e *Engine, rel *catalog.Relation, snapshot tableam.Snapshot) error {
	files := g.files(e.store)
	if err := files.Check(ctx); err != nil {
		return err
	}
	rows, err := g.open(e, rel)
	if err != nil {
		return err
	}
	if err := rows.Check(ctx, rel.Schema); err != nil {
		return err
	}
	all := tableam.ScanOptions{Schema: rel.Schema, Snapshot: snapshot, Columns: rel.LiveColumns()}
	if err := table.CheckValues(ctx, rows, all); err != nil {
		return err
	}
	if _, large := files.Size(); large == 0 {
		return nil
	}
	var scratch vector.Vector
	return table.Scan(ctx, rows, all, func(b *vector.Batch, _ []tableam.RowID) error {
		for _, column := range b.Columns {
			v, err := vector.Select(column, b.Sel, &scratch)
			for i := 0; err == nil && v.Large != nil && i < b.Len(); i++ {
				if !v.IsNull(i) && v.IsPacked(i) {
					err = toast.CheckHeld(files.Large(), snapshot, v.Bytes(i))
				}
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
