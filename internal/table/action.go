package table

import (
	"context"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/storage/rowlock"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// An action carries out CASCADE, SET NULL or SET DEFAULT for a set of keys. It is a
// statement of its own, which sees the latest state.
type action struct {
	*link
	check   *check
	changer *Changer
	// visible is the transaction's snapshot, above READ COMMITTED.
	visible tableam.Snapshot
	// set has the ids of the columns that an update assigns.
	set []int
	// cast assigns new keys to the referring columns, and defaults has an entry for
	// each of set, nil if it has no default.
	cast     *evaluator
	defaults []*Expressions
}

func (l *link) act(ctx context.Context, c *check) (err error) {
	a, txn := &action{link: l, check: c, set: l.Columns}, l.statement.txn
	if c.kind == keyDeleted && len(l.SetColumns) > 0 {
		a.set = l.SetColumns
	}
	if txn.db.Repeatable() {
		visible := txn.db.Snapshot()
		defer visible.Release()
		a.visible = visible
	}
	latest := txn.db.Latest()
	defer latest.Release()
	s := txn.follower(l.statement.options, latest)
	defer s.Close()
	if a.changer, err = s.Changer(l.child.rel); err != nil {
		return err
	}
	defer a.close()
	if err := l.child.search(ctx, c.keys, latest, func(m matches) error { return a.apply(ctx, m) }); err != nil {
		return err
	}
	err = s.finishChangers(ctx)
	l.statement.queue = append(l.statement.queue, s.queue...)
	return err
}

func (a *action) close() {
	if a.child.close(); a.cast != nil {
		a.cast.Close()
	}
}

func (a *action) apply(ctx context.Context, m matches) error {
	deletes := a.check.kind == keyDeleted && a.OnDelete == catalog.Cascade
	d, columns := demand{mode: rowlock.NoKeyUpdate, changing: true}, a.child.all
	if deletes {
		d.mode, columns = rowlock.Update, a.changer.NeedsOld()
	}
	if err := a.crossCheck(ctx, m.ids); err != nil {
		return err
	}
	m, err := a.child.lock(ctx, a.check.keys, m, d)
	if err != nil || len(m.ids) == 0 {
		return err
	}
	values, err := a.child.copyRows(ctx, m.ids, a.child.ids(columns))
	if err != nil {
		return err
	}
	old := a.child.widen(new(vector.Batch), &vector.Batch{Columns: values, Rows: len(m.ids)}, columns)
	if deletes {
		_, err = a.changer.Delete(ctx, m.ids, old)
		return err
	}
	if values, err = a.newValues(ctx, m, old); err != nil {
		return err
	}
	changed, assigned := &vector.Batch{Columns: slices.Clone(old.Columns), Rows: old.Rows}, a.child.positions(a.set)
	for i, at := range assigned {
		changed.Columns[at] = values[i]
	}
	_, err = a.changer.Update(ctx, m.ids, old, changed, assigned)
	return err
}

// crossCheck refuses to change rows that the transaction's snapshot does not see.
func (a *action) crossCheck(ctx context.Context, ids []tableam.RowID) error {
	if a.visible == nil {
		return nil
	}
	seen := 0
	err := a.child.fetch(ctx, a.visible, ids, nil, func(f tableam.Fetched) error {
		seen += len(f.IDs)
		return nil
	})
	if err == nil && seen < len(ids) {
		return errConcurrent("update")
	}
	return err
}

// newValues returns a vector for each column of a.set.
func (a *action) newValues(ctx context.Context, m matches, old *vector.Batch) ([]*vector.Vector, error) {
	if a.check.action() == catalog.Cascade {
		return a.newKeys(ctx, m)
	}
	if a.defaults == nil {
		a.defaults = make([]*Expressions, len(a.set))
		for i, id := range a.set {
			if rel := a.child.rel; a.check.action() == catalog.SetDefault && rel.Rules[id].Default != "" {
				a.defaults[i] = a.child.extend(nil, rel.Rules[id].Default, rel.Schema.Columns[id].Type)
			}
		}
	}
	values := newVectors(a.child.types(a.set))
	for i, x := range a.defaults {
		if x == nil {
			for range old.Rows {
				values[i].AppendNull()
			}
			continue
		}
		results, err := a.child.exprs.eval(ctx, x, old)
		if err != nil {
			return nil, err
		}
		values[i] = results[0]
	}
	return values, nil
}

func (a *action) newKeys(ctx context.Context, m matches) ([]*vector.Vector, error) {
	from := a.parent.types(a.ReferencedColumns)
	if a.cast == nil {
		cast, err := a.statement.options.Compiler.Cast(ctx, from, a.child.types(a.set))
		if err != nil {
			return nil, err
		}
		a.cast = &evaluator{Evaluator: cast}
	}
	keys := newVectors(from)
	for i, v := range keys {
		v.Gather(a.check.keys.values[len(keys)+i], m.keys)
	}
	return a.cast.values(&vector.Batch{Columns: keys, Rows: len(m.keys)})
}
