package table

import (
	"bytes"
	"context"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/storage/rowlock"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// updateState is what one call of Update works with.
type updateState struct {
	old, next *vector.Batch
	// assigned has the columns that may have changed.
	assigned []int
	// differs holds what Changer.changedIn returns.
	differs    []bool
	scratch    []vector.Vector
	same       []bool
	successors []tableam.RowID
	// unchained has the rows that need index entries. kept and moved divide a list of
	// rows by whether some key has changed.
	unchained, kept, moved []int32
}

var allTrue = slices.Repeat([]bool{true}, vector.MaxRows)

// Update replaces rows, and puts the generated columns into next. assigned lists the
// other columns in which it may differ from old.
func (c *Changer) Update(ctx context.Context, ids []tableam.RowID, old, next *vector.Batch, assigned []int) ([]tableam.Outcome, error) {
	c.update.old, c.update.next, c.update.assigned = old, next, assigned
	if c.intercepted {
		if proceed, err := c.offer(ctx, catalog.OnUpdate, old, next, func() error { return c.lockForUpdate(ctx, ids) }); !proceed {
			return c.outcomes, err
		}
		c.update.assigned = c.table.all
	}
	if err := c.lockForUpdate(ctx, ids); err != nil || !c.chooseWinners(ids) {
		return c.outcomes, err
	}
	o, err := c.startWriting()
	if err != nil {
		return nil, err
	}
	if err := c.w.applyRules(ctx, c.selectWinners(next)); err != nil {
		return nil, err
	}
	if err := c.noteGenerated(ctx, ids); err != nil {
		return nil, err
	}
	if o.SameKeys, err = c.sameIndexKeys(ctx); err != nil {
		return nil, err
	}
	t := &c.table
	done, err := t.stored.Table.Update(ctx, o, c.winning, c.w.byID(c.selectWinners(next)))
	if err := c.settle(done, err); err != nil {
		return nil, err
	}
	t.stored.locks.Inherit(&t.statement.txn.rows, o.Write.ID(), c.winning, done)
	for _, b := range [...]*vector.Batch{old, next} {
		if err := c.reportChange(ctx, b, ids); err != nil {
			return nil, err
		}
	}
	if err := c.indexSuccessors(ctx, ids); err != nil {
		return nil, err
	}
	if t.watch.logs(catalog.OnUpdate) {
		before := *c.selectWinners(old)
		if err := c.w.record(ctx, catalog.OnUpdate, 0, &before, c.selectWinners(next)); err != nil {
			return nil, err
		}
	}
	return c.outcomes, c.noteKeyChanges(ctx)
}

// lockForUpdate takes the stronger lock only for the rows whose key changes.
func (c *Changer) lockForUpdate(ctx context.Context, ids []tableam.RowID) error {
	c.outcomes = mem.Resize(c.outcomes, len(ids))
	keys := c.table.keys
	if len(c.table.generated) > 0 {
		keys = slices.DeleteFunc(slices.Clone(keys), func(at int) bool { return slices.Contains(c.table.generated, at) })
	}
	strong, err := c.changedIn(keys)
	for from := 0; from < len(ids) && err == nil; {
		d := demand{mode: rowlock.NoKeyUpdate, changing: true}
		to := len(ids)
		if strong != nil {
			if n := slices.Index(strong[from:], !strong[from]); n >= 0 {
				to = from + n
			}
			if strong[from] {
				d.mode = rowlock.Update
			}
		}
		err = c.w.acquire(ctx, ids[from:to], d, c.outcomes[from:to])
		from = to
	}
	return err
}

// noteGenerated counts the generated columns, which are known by now, as assigned.
func (c *Changer) noteGenerated(ctx context.Context, ids []tableam.RowID) error {
	if len(c.table.generated) == 0 {
		return nil
	}
	c.update.assigned = union(c.update.assigned, c.table.generated)
	_, moved, err := c.divide(c.winners, c.table.keys)
	for i := 0; i < len(moved) && err == nil; i++ {
		_, err = c.w.chase(ctx, ids[moved[i]], demand{mode: rowlock.Update, changing: true})
	}
	return err
}

// changedIn says for each row whether any of some columns changes. It returns nil if
// none is assigned.
func (c *Changer) changedIn(columns []int) (differs []bool, _ error) {
	u := &c.update
	for _, at := range columns {
		if !slices.Contains(u.assigned, at) || u.old.Columns[at] == u.next.Columns[at] {
			continue
		}
		if differs == nil {
			u.differs, u.scratch = mem.Resize(u.differs, u.next.Rows), mem.Resize(u.scratch, 2)
			differs = u.differs
			clear(differs)
		}
		before, err := vector.Values(u.old.Columns[at], nil, &u.scratch[0])
		if err != nil {
			return nil, err
		}
		after, err := vector.Values(u.next.Columns[at], nil, &u.scratch[1])
		if err != nil {
			return nil, err
		}
		for i := range differs {
			differs[i] = differs[i] || !identical(before, i, after, i)
		}
	}
	return differs, nil
}

// identical reports whether two values of one type are the same in every respect,
// which 1.0 and 1.00 are not.
func identical(a *vector.Vector, i int, b *vector.Vector, j int) bool {
	switch {
	case a.IsNull(i) || b.IsNull(j):
		return a.IsNull(i) == b.IsNull(j)
	case a.Type.Kind == sqltype.Decimal && a.ScaleAt(i) != b.ScaleAt(j):
		return false
	case a.IsSpan(i):
		return bytes.Equal(a.Bytes(i), b.Bytes(j))
	}
	return a.Words[i] == b.Words[j]
}

// divide tells the rows in which some columns stay as they are from the others.
func (c *Changer) divide(rows []int32, columns []int) (kept, moved []int32, err error) {
	differs, err := c.changedIn(columns)
	if differs == nil {
		return rows, nil, err
	}
	u := &c.update
	u.kept, u.moved = u.kept[:0], u.moved[:0]
	for _, row := range rows {
		if differs[row] {
			u.moved = append(u.moved, row)
		} else {
			u.kept = append(u.kept, row)
		}
	}
	return u.kept, u.moved, nil
}

// sameIndexKeys says for each winner whether nothing that is indexed changes.
func (c *Changer) sameIndexKeys(ctx context.Context) ([]bool, error) {
	u, same, own := &c.update, allTrue[:len(c.winners)], false
	for _, ix := range c.table.indexes {
		columns, err := c.w.reads(ctx, ix)
		if err != nil {
			return nil, err
		}
		differs, err := c.changedIn(columns)
		if err != nil {
			return nil, err
		}
		if differs == nil {
			continue
		}
		if !own {
			u.same = append(u.same[:0], same...)
			same, own = u.same, true
		}
		for i, row := range c.winners {
			same[i] = same[i] && !differs[row]
		}
	}
	return same, nil
}

// indexSuccessors gives index entries to the new versions that need them.
func (c *Changer) indexSuccessors(ctx context.Context, ids []tableam.RowID) error {
	u, t := &c.update, &c.table
	u.unchained = u.unchained[:0]
	for _, row := range c.winners {
		if !c.outcomes[row].Chained {
			u.unchained = append(u.unchained, row)
		}
	}
	tally := t.statement.txn.tally(t)
	tally.Updated += int64(len(c.winners))
	tally.Chained += int64(len(c.winners) - len(u.unchained))
	if len(u.unchained) == 0 || len(t.indexes) == 0 {
		return nil
	}
	u.successors = mem.Resize(u.successors, len(ids))
	for _, row := range u.unchained {
		u.successors[row] = c.outcomes[row].Successor
	}
	err := t.openTrees()
	for i := 0; i < len(t.indexes) && err == nil; i++ {
		err = c.indexIn(ctx, t.indexes[i], ids)
	}
	return err
}

func (c *Changer) indexIn(ctx context.Context, ix *indexShape, ids []tableam.RowID) error {
	u, w := &c.update, &c.w
	columns, err := w.reads(ctx, ix)
	if err != nil {
		return err
	}
	// A key that stays needs no check: the locked predecessor has kept rivals out,
	// provided that it was in the index.
	kept, moved := []int32(nil), u.unchained
	if ix.Unique && ix.Valid {
		if kept, moved, err = c.divide(u.unchained, columns); err != nil {
			return err
		}
	}
	if len(kept) > 0 {
		if err := w.encode(ctx, ix, c.selectRows(u.next, kept), u.successors, &w.entries); err != nil {
			return err
		}
		if err := w.trees[ix.number].Insert(ctx, w.statement.write, &w.entries); err != nil {
			return err
		}
	}
	if len(moved) == 0 {
		return nil
	}
	if err := w.encode(ctx, ix, c.selectRows(u.next, moved), u.successors, &w.entries); err != nil {
		return err
	}
	return w.feed(ctx, ix, &w.entries, &updateOrder{ids: ids, outcomes: c.outcomes})
}

// updateOrder is the order of a batch of updates. A unique key is checked as if they
// had been made one by one, so that the result does not depend on where batches end:
// a row cannot take a key that only a later one gives up.
type updateOrder struct {
	ids      []tableam.RowID
	outcomes []tableam.Outcome
	// places has the place of each predecessor and successor.
	places map[tableam.RowID]int
}

// after returns the test for the versions ended after a successor was made.
func (o *updateOrder) after(successor tableam.RowID) standing {
	if o == nil || len(o.ids) == 1 {
		return nil
	}
	if o.places == nil {
		o.places = make(map[tableam.RowID]int, 2*len(o.ids))
		for i, outcome := range o.outcomes {
			if outcome.Result == tableam.Done {
				o.places[o.ids[i]], o.places[outcome.Successor] = i, i
			}
		}
	}
	return func(version tableam.RowID) bool { return o.places[version] > o.places[successor] }
}

// noteKeyChanges remembers the foreign keys that have changed, on either side.
func (c *Changer) noteKeyChanges(ctx context.Context) error {
	u, referencedBy := &c.update, c.table.referencedBy
	if c.table.pacesKeys(catalog.OnUpdate) {
		referencedBy = nil
	}
	for _, key := range referencedBy {
		_, moved, err := c.divide(c.winners, key.columns)
		if len(moved) > 0 {
			err = c.w.noteRemoved(key, c.selectRows(u.old, moved), u.next)
		}
		if err != nil {
			return err
		}
	}
	for _, key := range c.table.references {
		_, moved, err := c.divide(c.winners, key.columns)
		if len(moved) > 0 {
			err = c.w.noteReference(ctx, key, c.selectRows(u.next, moved))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
