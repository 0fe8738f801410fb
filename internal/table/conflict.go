package table

import (
	"cmp"
	"context"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/index"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/storage/rowlock"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// Conflict is what became of a row given to TryInsert.
type Conflict struct {
	// ID is the live row that has its key, or 0 if it was inserted.
	ID tableam.RowID
	// Own says that the same write has made that row.
	Own bool
}

// An upserter runs TryInsert.
//
// The rows that seem to have no conflict are stored together, ahead of time. Nobody
// finds them until they are in an index. Then the rows go through in order, each
// claiming its keys or locking its rival, so that statements which agree on an order
// never deadlock. A stored row that loses a race after all is deleted by the write
// that made it, which everyone takes for dead at once.
type upserter struct {
	*Changer
	method tableam.Writer
	part   tableam.Part
	placed []tableam.RowID

	rows     *vector.Batch
	arbiters []*arbiter
	// mode is the lock to take on a rival, or 0.
	mode      rowlock.Mode
	conflicts []Conflict
	// ids has the id of each row that is stored, and rivals a row's first sight of one.
	ids    []tableam.RowID
	rivals []tableam.Version
	// seen has the keys in the batch so far, each after the number of its index.
	seen   keyTable
	key    []byte
	chosen []int32
	losers []tableam.RowID
}

type arbiter struct {
	*indexShape
	entries index.Entries
	// entryOf has each row's entry, or -1 if the row can have no conflict here.
	entryOf []int
	// dead has the rows that the index was last seen to have under the present key, and
	// vacuums its count of those from before.
	dead    []tableam.RowID
	vacuums uint64
}

// TryInsert inserts, in order, the rows whose key no live row has in any of the
// arbiters, and puts the generated columns into b. If lock is set, it locks the rows
// in the way of the others.
func (c *Changer) TryInsert(ctx context.Context, b *vector.Batch, arbiters []*catalog.Relation, lock bool, mode rowlock.Mode) ([]Conflict, error) {
	if err := c.admit(ctx, b); err != nil {
		return nil, err
	}
	if _, err := c.startWriting(); err != nil || b.Rows == 0 {
		return nil, err
	}
	if err := c.w.applyRules(ctx, b); err != nil {
		return nil, err
	}
	if c.upserter == nil {
		c.upserter = &upserter{Changer: c}
	}
	u := c.upserter
	if u.rows, u.mode = b, 0; lock {
		u.mode = mode
	}
	if err := u.encode(ctx, arbiters); err != nil {
		return nil, err
	}
	if err := u.storeAhead(ctx); err != nil {
		return nil, err
	}
	for row := range b.Rows {
		if err := u.resolve(ctx, row); err != nil {
			return nil, err
		}
	}
	return u.conflicts, u.complete(ctx)
}

func (u *upserter) encode(ctx context.Context, arbiters []*catalog.Relation) error {
	if err := u.table.openTrees(); err != nil {
		return err
	}
	n := u.rows.Rows
	u.conflicts, u.ids, u.rivals = mem.Resize(u.conflicts, n), mem.Resize(u.ids, n), mem.Resize(u.rivals, n)
	for row := range n {
		u.conflicts[row], u.ids[row] = Conflict{}, tableam.RowID(row)
	}
	defer clear(u.ids)
	u.arbiters = mem.Resize(u.arbiters, len(arbiters))
	for i, rel := range arbiters {
		if u.arbiters[i] == nil {
			u.arbiters[i] = new(arbiter)
		}
		a := u.arbiters[i]
		a.indexShape, a.entryOf = u.table.index(rel.OID), mem.Resize(a.entryOf, n)
		if err := u.w.encode(ctx, a.indexShape, u.rows, u.ids, &a.entries); err != nil {
			return err
		}
		for row := range n {
			a.entryOf[row] = -1
		}
		for e := range a.entries.Len() {
			if a.NullsNotDistinct || !a.entries.HasNull(e) {
				a.entryOf[a.entries.ID(e)] = e
			}
		}
	}
	return nil
}

// storeAhead looks for rivals without waiting, and stores the rows that have none.
func (u *upserter) storeAhead(ctx context.Context) error {
	u.seen.reset()
	u.chosen = u.chosen[:0]
	for row := range u.rows.Rows {
		if u.rivals[row] = (tableam.Version{}); u.repeatsKey(row) {
			continue
		}
		r, err := u.rivalry(ctx, row)
		if err != nil {
			return err
		}
		if u.rivals[row] = r.first; r.live+r.running == 0 {
			u.chosen = append(u.chosen, int32(row))
		}
	}
	return u.store(ctx, u.chosen)
}

// repeatsKey reports whether an earlier row of the batch may have one of a row's keys.
func (u *upserter) repeatsKey(row int) bool {
	for _, a := range u.arbiters {
		if e := a.entryOf[row]; e >= 0 && u.rows.Rows > 1 {
			u.key = append(append(u.key[:0], byte(a.number)), a.entries.Key(e)...)
			if _, added := u.seen.add(u.key); !added {
				return true
			}
		}
	}
	return false
}

func (u *upserter) store(ctx context.Context, rows []int32) (err error) {
	if len(rows) == 0 {
		return nil
	}
	t := &u.table
	if u.method == nil {
		u.method, err = t.stored.Table.Insert(ctx, tableam.WriteOptions{
			Schema: t.rel.Schema, Write: t.statement.write, Compression: t.statement.options.Compression,
			Placed: func(_ int, ids []tableam.RowID) error {
				u.placed = append(u.placed, ids...)
				return nil
			},
		})
		if err != nil {
			return err
		}
		u.part = u.method.Part(0)
	}
	u.placed = u.placed[:0]
	if err := u.part.Append(ctx, u.w.byID(u.selectRows(u.rows, rows))); err != nil {
		return err
	}
	if err := u.method.Flush(ctx); err != nil {
		return err
	}
	if len(u.placed) != len(rows) {
		return t.errMiscounted()
	}
	for i, row := range rows {
		u.ids[row] = u.placed[i]
	}
	return nil
}

// resolve goes on until a row has its keys, or has a rival that stays.
func (u *upserter) resolve(ctx context.Context, row int) (err error) {
	for _, a := range u.arbiters {
		a.dead = a.dead[:0]
	}
	rival, looked := u.rivals[row], u.rivals[row].ID != 0 || u.ids[row] != 0
	for settled := false; !settled && err == nil; looked = false {
		if !looked {
			if rival, err = u.awaitRival(ctx, row); err != nil {
				return err
			}
		}
		if rival.ID != 0 {
			settled, err = u.yield(ctx, row, rival)
		} else {
			settled, err = u.claimKeys(ctx, row)
		}
	}
	return err
}

// awaitRival returns the version that holds one of a row's keys, if any. After a wait
// it starts again, since the ids found dead may have passed to other rows.
func (u *upserter) awaitRival(ctx context.Context, row int) (tableam.Version, error) {
	for {
		r, err := u.rivalry(ctx, row)
		if err != nil || r.live > 0 || r.running == 0 {
			return r.first, cmp.Or(err, work.Err(ctx))
		}
		if err := u.table.statement.write.Wait(ctx, r.waitFor); err != nil {
			return r.first, err
		}
	}
}

// rivalry returns the state of the first of a row's keys that is not free.
func (u *upserter) rivalry(ctx context.Context, row int) (r rivalry, err error) {
	for _, a := range u.arbiters {
		if a.entryOf[row] < 0 {
			continue
		}
		key := a.entries.Key(a.entryOf[row])
		a.vacuums = u.table.trees[a.number].Vacuums()
		if a.dead, err = u.table.trees[a.number].Find(key, a.dead[:0]); err != nil {
			return r, err
		}
		if r, err = u.w.judge(ctx, a.indexShape, key, a.dead, nil); err != nil || r.live+r.running > 0 {
			break
		}
	}
	return r, err
}

// yield records a conflict, unless the rival changes before it can be locked.
func (u *upserter) yield(ctx context.Context, row int, rival tableam.Version) (bool, error) {
	s := u.table.statement
	own := rival.Begin == s.write.ID()
	if u.mode != 0 && !own {
		if o, err := u.w.chase(ctx, rival.ID, demand{mode: u.mode, changing: true}); err != nil || o.Result != tableam.Done {
			return false, err
		}
	}
	if s.txn.db.Repeatable() && !s.options.Snapshot.Sees(rival.Begin) && !s.write.Owns(rival.Begin) {
		return false, errConcurrent("update")
	}
	u.conflicts[row] = Conflict{rival.ID, own}
	for _, a := range u.arbiters {
		if e := a.entryOf[row]; e >= 0 {
			if err := u.table.reportLookup(a.indexShape, u.table.trees[a.number], a.entries.Key(e)); err != nil {
				return false, err
			}
		}
	}
	return true, nil
}

// claimKeys puts a row in the arbiters, and reports false if it meets a new rival.
func (u *upserter) claimKeys(ctx context.Context, row int) (bool, error) {
	if u.ids[row] == 0 {
		if err := u.store(ctx, vector.Range(row, row+1)); err != nil {
			return false, err
		}
	}
	findable := false
	for _, a := range u.arbiters {
		e := a.entryOf[row]
		if e < 0 {
			continue
		}
		a.entries.SetID(e, u.ids[row])
		clash := index.Clash{Entry: e, Rivals: a.dead, Vacuums: a.vacuums}
		reserver, err := u.w.unlessReserved(a.indexShape, &a.entries, e, e+1, func() (err error) {
			clash, err = u.table.trees[a.number].InsertBeside(u.table.statement.write, &a.entries, clash)
			return err
		})
		switch {
		case err != nil:
			return false, err
		case reserver == tableam.NoID && len(clash.Rivals) == 0:
			findable = true
			continue
		case findable:
			u.losers, u.ids[row] = append(u.losers, u.ids[row]), 0
			err = u.withdraw(ctx)
		}
		if err == nil && reserver != tableam.NoID {
			err = u.table.statement.write.Wait(ctx, reserver)
		}
		return false, err
	}
	return true, nil
}

func (u *upserter) withdraw(ctx context.Context) error {
	o, err := u.startWriting()
	if err != nil || len(u.losers) == 0 {
		return err
	}
	_, err = u.table.stored.Table.Delete(ctx, o, u.losers)
	tally := u.table.statement.txn.tally(&u.table)
	tally.Inserted += int64(len(u.losers))
	tally.Deleted += int64(len(u.losers))
	u.losers = u.losers[:0]
	return err
}

// complete withdraws the stored rows that have lost, and gives the others their
// remaining index entries.
func (u *upserter) complete(ctx context.Context) error {
	u.chosen = u.chosen[:0]
	for row, conflict := range u.conflicts {
		if conflict.ID == 0 {
			u.chosen = append(u.chosen, int32(row))
		} else if u.ids[row] != 0 {
			u.losers = append(u.losers, u.ids[row])
		}
	}
	if err := u.withdraw(ctx); err != nil || len(u.chosen) == 0 {
		return err
	}
	w := &u.w
	w.statement.txn.tally(w.target).Inserted += int64(len(u.chosen))
	for _, ix := range w.indexes {
		if err := u.completeIndex(ctx, ix); err != nil {
			return err
		}
	}
	if err := w.reportRows(); err != nil {
		return err
	}
	if err := w.record(ctx, catalog.OnInsert, 0, nil, u.selectRows(u.rows, u.chosen)); err != nil {
		return err
	}
	return w.noteReferences(ctx, u.selectRows(u.rows, u.chosen))
}

func (u *upserter) completeIndex(ctx context.Context, ix *indexShape) error {
	w := &u.w
	if err := w.encode(ctx, ix, u.selectRows(u.rows, u.chosen), u.ids, &w.entries); err != nil {
		return err
	}
	i := slices.IndexFunc(u.arbiters, func(a *arbiter) bool { return a.indexShape == ix })
	if i < 0 {
		return w.feed(ctx, ix, &w.entries, nil)
	}
	if err := w.reportKeys(ix, &w.entries); err != nil || ix.NullsNotDistinct {
		return err
	}
	withNulls := &u.arbiters[i].entries
	withNulls.Reset()
	for e := range w.entries.Len() {
		if w.entries.HasNull(e) {
			withNulls.Append(&w.entries, e)
		}
	}
	return w.trees[ix.number].Insert(ctx, w.statement.write, withNulls)
}
