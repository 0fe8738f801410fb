package table

import (
	"cmp"
	"context"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/storage/rowlock"
	"github.com/barge/barge/internal/work"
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

// event returns what the action of a check does to the referring rows.
func (c *check) event() catalog.Events {
	if c.kind == keyDeleted && c.constraint.OnDelete == catalog.Cascade {
		return catalog.OnDelete
	}
	return catalog.OnUpdate
}

// act takes the keys one by one if the triggers of the referring table could tell.
func (l *link) act(ctx context.Context, c *check) error {
	tells := func(t *catalog.Trigger) bool { return t.Events&c.event() != 0 && (t.ForEachRow || t.HasTransitions()) }
	if c.keys.len() == 1 || !slices.ContainsFunc(l.child.rel.Triggers, tells) {
		return l.actOn(ctx, c)
	}
	for i := range c.keys.len() {
		if err := work.Err(ctx); err != nil {
			return err
		}
		if err := l.actOn(ctx, &check{kind: c.kind, constraint: c.constraint, keys: c.keys.only(i)}); err != nil {
			return err
		}
	}
	return nil
}

func (l *link) actOn(ctx context.Context, c *check) (err error) {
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
	if authority := s.options.Authority; authority != nil {
		s.options.Role = authority.OwnerOf(l.child.rel)
		defer authority.ActAs(s.options.Role)()
	}
	var watch *Watch
	if s.cause = l.statement.root(); len(l.child.rel.Triggers) > 0 {
		if watch, err = s.Watch(ctx, l.child.rel, c.event(), l.child.positions(a.set)); err != nil {
			return err
		}
	}
	if a.changer, err = s.Changer(l.child.rel); err != nil {
		return err
	}
	defer a.close()
	if err := l.child.search(ctx, c.keys, latest, func(m matches) error { return a.apply(ctx, m) }); err != nil {
		return err
	}
	if watch != nil {
		if err := watch.End(ctx); err != nil {
			return err
		}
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
	d := demand{mode: rowlock.NoKeyUpdate, changing: true}
	if a.check.event() == catalog.OnDelete {
		d.mode = rowlock.Update
	}
	if err := a.crossCheck(ctx, m.ids); err != nil {
		return err
	}
	m, err := a.child.lock(ctx, a.check.keys, m, d)
	if err != nil || len(m.ids) == 0 {
		return err
	}
	if !a.changer.intercepted {
		return a.change(ctx, m)
	}
	for i := 0; i < len(m.ids) && err == nil; i++ {
		err = a.change(ctx, matches{m.ids[i : i+1], m.keys[i : i+1]})
	}
	return err
}

// change deletes or updates rows that are locked.
func (a *action) change(ctx context.Context, m matches) error {
	deletes, columns := a.check.event() == catalog.OnDelete, a.child.all
	if deletes {
		columns = a.changer.NeedsOld()
	}
	values, err := a.child.copyRows(ctx, m.ids, a.child.ids(columns))
	if err != nil {
		return err
	}
	old := a.child.widen(new(vector.Batch), &vector.Batch{Columns: values, Rows: len(m.ids)}, columns)
	if deletes {
		outcomes, err := a.changer.Delete(ctx, m.ids, old)
		return cmp.Or(err, checkUntouched(outcomes, "deleted"))
	}
	if values, err = a.newValues(ctx, m, old); err != nil {
		return err
	}
	changed, assigned := &vector.Batch{Columns: slices.Clone(old.Columns), Rows: old.Rows}, a.child.positions(a.set)
	for i, at := range assigned {
		changed.Columns[at] = values[i]
	}
	outcomes, err := a.changer.Update(ctx, m.ids, old, changed, assigned)
	return cmp.Or(err, checkUntouched(outcomes, "updated"))
}

// checkUntouched fails if a trigger has changed one of the rows since they were locked.
func checkUntouched(outcomes []tableam.Outcome, verb string) error {
	if slices.ContainsFunc(outcomes, func(o tableam.Outcome) bool { return o.Result == tableam.ChangedByThisTransaction }) {
		return ErrTriggeredChange(verb)
	}
	return nil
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
