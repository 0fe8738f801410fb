package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/deparse"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/internal/storage/rowlock"
	"github.com/barge/barge/pgerr"
)

// locking is FOR UPDATE or one of its relatives, being applied.
type locking struct {
	*binder
	mode rowlock.Mode
	wait rowlock.Wait
}

func (b *binder) newLocking(n *ast.LockingClause) locking {
	l := locking{binder: b, mode: rowlock.Update}
	switch n.Strength {
	case ast.LockClauseStrength_LCS_FORKEYSHARE:
		l.mode = rowlock.KeyShare
	case ast.LockClauseStrength_LCS_FORSHARE:
		l.mode = rowlock.Share
	case ast.LockClauseStrength_LCS_FORNOKEYUPDATE:
		l.mode = rowlock.NoKeyUpdate
	}
	switch n.WaitPolicy {
	case ast.LockWaitPolicy_LockWaitSkip:
		l.wait = rowlock.SkipLocked
	case ast.LockWaitPolicy_LockWaitError:
		l.wait = rowlock.NoWait
	}
	return l
}

func (l locking) refuse(at int32, what string) error {
	return l.failAt(at, pgerr.FeatureNotSupported, "%s %s", deparse.LockClause(l.mode), what)
}

// lockRows applies the locking clauses of the current query.
func (b *binder) lockRows(q *ir.Query, n *ast.SelectStmt) error {
	for _, node := range n.LockingClause {
		clause := node.GetLockingClause()
		l := b.newLocking(clause)
		if len(n.ValuesLists) > 0 {
			return l.refuse(nowhere, "cannot be applied to VALUES")
		}
		if err := l.check(q); err != nil {
			return err
		}
		var only []ir.Source
		for _, name := range clause.LockedRels {
			source, err := l.named(name.GetRangeVar())
			if err != nil {
				return err
			}
			only = append(only, source)
		}
		if err := l.apply(q, q.From, only, false); err != nil {
			return err
		}
		b.effects++
	}
	return nil
}

// check refuses a query whose rows do not each come from one row of a table.
func (l locking) check(q *ir.Query) error {
	hasSets := func(t ir.Target) bool { return returnsSet(t.Expr) }
	var what string
	switch _, combined := q.From.(*ir.SetOp); {
	case combined:
		what = "UNION/INTERSECT/EXCEPT"
	case q.Distinct:
		what = "DISTINCT clause"
	case len(q.GroupBy) > 0:
		what = "GROUP BY clause"
	case q.Having != nil:
		what = "HAVING clause"
	case q.Grouped:
		what = "aggregate functions"
	case len(q.Windows) > 0:
		what = "window functions"
	case slices.ContainsFunc(q.Targets, hasSets), slices.ContainsFunc(q.Hidden, hasSets):
		what = "set-returning functions in the target list"
	default:
		return nil
	}
	return l.refuse(nowhere, "is not allowed with "+what)
}

func (l locking) named(r *ast.RangeVar) (ir.Source, error) {
	if r.Schemaname != "" {
		return nil, l.failAt(r.Location, pgerr.SyntaxError, "%s must specify unqualified relation names", deparse.LockClause(l.mode))
	}
	i := slices.IndexFunc(l.scope.items, func(it *item) bool { return it.name == r.Relname })
	if i < 0 {
		return nil, l.failAt(r.Location, pgerr.UndefinedTable,
			`relation "%s" in %s clause not found in FROM clause`, r.Relname, deparse.LockClause(l.mode))
	}
	source := l.scope.items[i].source
	switch s := source.(type) {
	case nil:
		return nil, l.refuse(r.Location, "cannot be applied to a join")
	case *ir.FunctionScan:
		return nil, l.refuse(r.Location, "cannot be applied to a function")
	case *ir.Subselect:
		if s.With {
			return nil, l.refuse(r.Location, "cannot be applied to a WITH query")
		}
	}
	return source, nil
}

// apply locks the tables under a source of q: all of them if only is nil.
func (l locking) apply(q *ir.Query, source ir.Source, only []ir.Source, nullable bool) error {
	if j, ok := source.(*ir.Join); ok {
		left, right := j.Kind == ir.RightJoin || j.Kind == ir.FullJoin, j.Kind == ir.LeftJoin || j.Kind == ir.FullJoin
		if err := l.apply(q, j.Left, only, (nullable || left) && !rejectsNulls(q.Where, j.Left)); err != nil {
			return err
		}
		return l.apply(q, j.Right, only, (nullable || right) && !rejectsNulls(q.Where, j.Right))
	}
	if sample, ok := source.(*ir.Sample); ok {
		source = sample.Scan
	}
	scan, _ := source.(*ir.TableScan)
	sub, _ := source.(*ir.Subselect)
	switch {
	case only != nil && !slices.Contains(only, source), scan == nil && (sub == nil || sub.With):
		return nil
	case nullable:
		return l.refuse(nowhere, "cannot be applied to the nullable side of an outer join")
	case scan != nil:
		return l.table(q, scan)
	}
	if sub.View != nil {
		l.need(l.reader, sub.View, catalog.MayUpdate)
		defer func(outer catalog.Rights) { l.reader = outer }(l.reader)
		l.reader = l.readerWithin(sub.View)
		sub.Mode, sub.Wait = max(sub.Mode, l.mode), max(sub.Wait, l.wait)
		if err := l.relock(sub.View); err != nil {
			return err
		}
	}
	if err := l.check(sub.Query); err != nil {
		return err
	}
	return l.apply(sub.Query, sub.Query.From, nil, false)
}

// rejectsNulls reports whether a condition, which may be nil, drops the rows
// that an outer join makes up for a source.
func rejectsNulls(where ir.Expr, source ir.Source) bool {
	return where != nil && slices.ContainsFunc(source.Output(), func(c ir.Column) bool {
		return implies(where, &ir.Is{Arg: c.Ref(), Test: ir.IsNull, Negate: true})
	})
}

func (l locking) table(q *ir.Query, scan *ir.TableScan) error {
	if rel := scan.Relation; rel.Kind != catalog.Table {
		return pgerr.New(pgerr.WrongObjectType, `cannot lock rows in %s "%s"`, rel.Kind, rel.Name)
	}
	l.need(l.reader, scan.Relation, catalog.MayUpdate)
	if i := slices.IndexFunc(q.Locks, func(earlier ir.RowLock) bool { return earlier.Scan == scan }); i >= 0 {
		q.Locks[i].Mode, q.Locks[i].Wait = max(q.Locks[i].Mode, l.mode), max(q.Locks[i].Wait, l.wait)
		return nil
	}
	l.rowID(scan)
	q.Locks = append(q.Locks, ir.RowLock{Scan: scan, Mode: l.mode, Wait: l.wait})
	return l.relock(scan.Relation)
}

// relock raises the lock on a relation that has been bound for reading.
func (l locking) relock(rel *catalog.Relation) error {
	_, err := l.env.Catalog.RelationByID(l.ctx, rel.OID, lock.RowShare)
	l.record(rel, lock.RowShare)
	return err
}
