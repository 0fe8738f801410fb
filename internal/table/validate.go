package table

import (
	"context"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// ValidateNotNull fails if a column is NULL in any row, in the latest state.
func (s *Statement) ValidateNotNull(ctx context.Context, rel *catalog.Relation, column int) error {
	latest := s.txn.db.Latest()
	defer latest.Release()
	t, err := s.open(rel, latest)
	if err != nil {
		return err
	}
	o := tableam.ScanOptions{Schema: rel.Schema, Snapshot: latest, Columns: []int{column}}
	return Scan(ctx, t.stored.Table, o, func(b *vector.Batch, _ []tableam.RowID) error {
		row, err := firstNull(b.Columns[0], b.Sel)
		if row < 0 {
			return err
		}
		name := rel.Schema.Columns[column].Name
		e := t.blame(pgerr.New(pgerr.NotNullViolation, `column "%s" of relation "%s" contains null values`, name, rel.Name), "")
		e.Column = name
		return e
	})
}

// Validate fails if any row, in the latest state, breaks a check or a foreign key.
// It locks no rows: writers are either locked out or enforce the constraint already.
func (s *Statement) Validate(ctx context.Context, rel *catalog.Relation, c *catalog.Constraint) error {
	if c.Kind == catalog.ForeignKey {
		return s.validateReferences(ctx, rel, c)
	}
	latest := s.txn.db.Latest()
	defer latest.Release()
	t, err := s.open(rel, latest)
	if err != nil {
		return err
	}
	test, spaces := t.condition(c.Expr), make([]*workspace, max(s.options.Workers, 1))
	for i := range spaces {
		spaces[i] = t.newWorkspace(&s.serial)
		defer spaces[i].close()
	}
	first, err := spaces[0].exprs.get(ctx, test)
	if err != nil {
		return err
	}
	columns := first.Reads()
	o := tableam.ScanOptions{Schema: rel.Schema, Snapshot: latest, Columns: t.ids(columns)}
	return scanParallel(ctx, t.stored.Table, o, len(spaces), func(ctx context.Context, worker int) visitor {
		w := spaces[worker]
		return func(b *vector.Batch, _ []tableam.RowID) error {
			if row, err := w.firstFalse(ctx, test, w.widen(&w.wide, b, columns)); row < 0 {
				return err
			}
			return t.blame(pgerr.New(pgerr.CheckViolation, `check constraint "%s" of relation "%s" is violated by some row`, c.Name, rel.Name), c.Name)
		}
	})
}

func (s *Statement) validateReferences(ctx context.Context, rel *catalog.Relation, c *catalog.Constraint) error {
	parent, err := s.txn.db.Relation(ctx, c.Referenced, lock.RowShare)
	if parent == nil || err != nil {
		return err
	}
	latest := s.txn.db.Latest()
	defer latest.Release()
	l, err := s.link(ctx, c, rel, parent, latest)
	if err != nil {
		return err
	}
	defer l.close()
	pending := &check{constraint: c, keys: new(keySet)}
	o := tableam.ScanOptions{Schema: rel.Schema, Snapshot: latest, Columns: l.child.wanted}
	err = Scan(ctx, l.child.stored.Table, o, func(b *vector.Batch, _ []tableam.RowID) error {
		columns, err := l.child.keysIn(b)
		if err != nil {
			return err
		}
		if pending.collectReferences(columns); pending.keys.len() < earlyKeys {
			return nil
		}
		defer pending.keys.clear()
		return l.requireAll(ctx, pending.keys, latest)
	})
	if err != nil || pending.keys.len() == 0 {
		return err
	}
	return l.requireAll(ctx, pending.keys, latest)
}

func (l *link) requireAll(ctx context.Context, keys *keySet, snapshot tableam.Snapshot) error {
	keys, err := l.comparable(keys)
	if err != nil {
		return err
	}
	missing, err := l.absent(ctx, keys, snapshot, false)
	if missing == nil {
		return err
	}
	return l.errNotPresent(original(missing), 0)
}
