package table

import (
	"context"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// A link is a foreign key with both its tables open.
type link struct {
	*catalog.Constraint
	statement     *Statement
	child, parent *side
}

// openLink returns nil if either table is gone.
func (s *Statement) openLink(ctx context.Context, c *catalog.Constraint, childMode lock.Mode) (*link, error) {
	db := s.txn.db
	parent, err := db.Relation(ctx, c.Referenced, lock.RowShare)
	if parent == nil || err != nil {
		return nil, err
	}
	child, err := db.Relation(ctx, c.Table, childMode)
	if child == nil || err != nil {
		return nil, err
	}
	snapshot := db.Snapshot()
	defer snapshot.Release()
	return s.link(ctx, c, child, parent, snapshot)
}

func (s *Statement) link(ctx context.Context, c *catalog.Constraint, child, parent *catalog.Relation, snapshot tableam.Snapshot) (*link, error) {
	from, err := s.open(child, snapshot)
	if err != nil {
		return nil, err
	}
	to, err := s.open(parent, snapshot)
	if err != nil {
		return nil, err
	}
	l := &link{c, s, newSide(from, c.Columns), newSide(to, c.ReferencedColumns)}
	l.child.convert, err = newConverter(ctx, s.options.Compiler, from.types(c.Columns), to.types(c.ReferencedColumns))
	if err != nil {
		return nil, err
	}
	return l, nil
}

func (l *link) close() {
	if l.child.convert != nil {
		l.child.convert.close()
	}
}

func (s *Statement) run(ctx context.Context, c *check) error {
	if c.kind == uniqueKey {
		return s.checkUnique(ctx, c)
	}
	action, mode := c.action(), lock.RowExclusive
	if action == catalog.NoAction || action == catalog.Restrict {
		mode = lock.RowShare
	}
	l, err := s.openLink(ctx, c.constraint, mode)
	if l == nil {
		return err
	}
	defer l.close()
	l.child.guarded = c.kind != keyReferred
	switch {
	case !slices.ContainsFunc(l.child.rel.Constraints, func(other *catalog.Constraint) bool { return other.OID == l.OID }):
		return nil
	case c.kind == keyReferred:
		return l.checkReferences(ctx, c)
	case action == catalog.NoAction:
		return l.checkRemoved(ctx, c.keys)
	case action == catalog.Restrict:
		return l.restrict(ctx, c.keys)
	}
	if err := l.act(ctx, c); err != nil || action != catalog.SetDefault {
		return err
	}
	// The default may be the very key that has gone.
	return l.checkRemoved(ctx, c.keys)
}

// comparable returns referring keys in the referenced types.
func (l *link) comparable(keys *keySet) (*keySet, error) {
	if l.child.convert == nil {
		return keys, nil
	}
	return l.child.convert.convertAll(keys)
}

// original returns the columns of a result of comparable as they were.
func original(keys *keySet) []*vector.Vector { return keys.values[len(keys.values)-keys.width():] }

// absent returns the keys that the referenced table lacks, or nil if it has all. With
// hold it locks the rows that have the others.
func (l *link) absent(ctx context.Context, keys *keySet, snapshot tableam.Snapshot, hold bool) (*keySet, error) {
	present := make([]bool, keys.len())
	err := l.parent.search(ctx, keys, snapshot, func(m matches) (err error) {
		if hold {
			m, err = l.parent.lock(ctx, keys, m, keyShare)
		}
		for _, key := range m.keys {
			present[key] = countNulls(keys.values[:keys.width()], int(key)) == 0
		}
		return err
	})
	if err != nil || !slices.Contains(present, false) {
		return nil, err
	}
	return keys.without(present), nil
}

// unmatched returns the referring keys that the referenced table lacks, as comparable
// gives them, or nil. It locks the rows that have the others.
func (l *link) unmatched(ctx context.Context, keys *keySet, snapshot tableam.Snapshot) (*keySet, error) {
	keys, err := l.comparable(keys)
	if err != nil {
		return nil, err
	}
	return l.absent(ctx, keys, snapshot, true)
}

// checkEarly forgets the keys that are in the referenced table already. Their rows
// are locked, so only this transaction can remove them, and that is checked in turn.
func (s *Statement) checkEarly(ctx context.Context, c *check) error {
	l, err := s.openLink(ctx, c.constraint, lock.RowShare)
	if l == nil {
		return err
	}
	defer l.close()
	snapshot := s.txn.db.Snapshot()
	defer snapshot.Release()
	missing, err := l.unmatched(ctx, c.keys, snapshot)
	switch {
	case err != nil:
		return err
	case missing == nil:
		c.keys.clear()
	case l.child.convert == nil:
		c.keys = missing
	default:
		c.keys = new(keySet)
		c.collectReferences(original(missing))
	}
	c.limit = earlyKeys + 2*c.keys.len()
	return nil
}

// checkReferences fails if a row still has a key that the referenced table lacks.
func (l *link) checkReferences(ctx context.Context, c *check) error {
	txn := l.statement.txn
	snapshot := txn.db.Snapshot()
	defer snapshot.Release()
	missing, err := l.unmatched(ctx, c.keys, snapshot)
	if missing == nil {
		return err
	}
	first := 0
	if c.endings != txn.endings {
		if first, err = l.firstInUse(ctx, missing, snapshot, false); first < 0 || err != nil {
			return err
		}
	}
	return l.errNotPresent(original(missing), first)
}

// firstInUse returns the first of some keys that a referring row has, or -1. With
// hold it waits for whoever is deleting such a row.
func (l *link) firstInUse(ctx context.Context, keys *keySet, snapshot tableam.Snapshot, hold bool) (int, error) {
	first := int32(keys.len())
	err := l.child.search(ctx, keys, snapshot, func(m matches) (err error) {
		for i := 0; i < len(m.ids) && err == nil; i++ {
			one := matches{m.ids[i : i+1], m.keys[i : i+1]}
			if hold && one.keys[0] < first {
				one, err = l.child.lock(ctx, keys, one, keyShare)
			}
			if len(one.keys) > 0 {
				first = min(first, one.keys[0])
			}
		}
		if first == 0 && err == nil {
			return errStop
		}
		return err
	})
	if int(first) == keys.len() {
		return -1, err
	}
	return int(first), err
}

// referredTo is firstInUse for the latest state: a row that the transaction's
// snapshot does not see needs its key all the same.
func (l *link) referredTo(ctx context.Context, keys *keySet) (int, error) {
	latest := l.statement.txn.db.Latest()
	defer latest.Release()
	return l.firstInUse(ctx, keys, latest, true)
}

// checkRemoved fails if a row refers to a key that has gone and not come back.
func (l *link) checkRemoved(ctx context.Context, keys *keySet) error {
	snapshot := l.statement.txn.db.Snapshot()
	defer snapshot.Release()
	gone, err := l.absent(ctx, keys, snapshot, true)
	if gone == nil {
		return err
	}
	first, err := l.referredTo(ctx, gone)
	if first < 0 || err != nil {
		return err
	}
	child := l.child.rel.Name
	e := pgerr.New(pgerr.ForeignKeyViolation, `update or delete on table "%s" violates foreign key constraint "%s" on table "%s"`, l.parent.rel.Name, l.Name, child)
	return l.child.blame(e.WithDetail(`%s is still referenced from table "%s".`, l.parent.describe(gone.values, first), child), l.Name)
}

// restrict fails if a row refers to a key that has gone, even if it has come back.
func (l *link) restrict(ctx context.Context, keys *keySet) error {
	first, err := l.referredTo(ctx, keys)
	if first < 0 || err != nil {
		return err
	}
	child := l.child.rel.Name
	e := pgerr.New(pgerr.RestrictViolation, `update or delete on table "%s" violates RESTRICT setting of foreign key constraint "%s" on table "%s"`, l.parent.rel.Name, l.Name, child)
	return l.child.blame(e.WithDetail(`%s is referenced from table "%s".`, l.parent.describe(keys.values, first), child), l.Name)
}

func (l *link) errNotPresent(values []*vector.Vector, row int) error {
	e := pgerr.New(pgerr.ForeignKeyViolation, `insert or update on table "%s" violates foreign key constraint "%s"`, l.child.rel.Name, l.Name)
	if countNulls(values, row) > 0 {
		e = e.WithDetail("MATCH FULL does not allow mixing of null and nonnull key values.")
	} else {
		e = e.WithDetail(`%s is not present in table "%s".`, l.child.describe(values, row), l.parent.rel.Name)
	}
	return l.child.blame(e, l.Name)
}

// describe begins a sentence about a key, with its value if the role may see that.
func (s *side) describe(values []*vector.Vector, row int) string {
	if !s.disclosesKey(s.columns) {
		return "Key"
	}
	names := make([]string, len(s.columns))
	for i, id := range s.columns {
		names[i] = s.rel.Schema.Columns[id].Name
	}
	return "Key " + s.describeKey(names, values, row)
}
