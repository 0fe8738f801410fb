package table

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/index"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// rivalry is the state of the rows that an index has under one key.
type rivalry struct {
	// live counts the versions that hold the key for certain, and first is one.
	live  int
	first tableam.Version
	// running counts those that hold it or not as another transaction ends, and
	// waitFor is a write of one such.
	running int
	waitFor tableam.WriteID
}

// standing reports whether a version that the statement has ended still counts.
type standing func(version tableam.RowID) bool

// judge looks at the chains that an index has under key, without waiting.
func (w *workspace) judge(ctx context.Context, ix *indexShape, key []byte, rivals []tableam.RowID, stands standing) (r rivalry, err error) {
	for some := range slices.Chunk(rivals, vector.MaxRows) {
		epoch := w.stored.locks.Epoch()
		if w.versions, err = w.stored.Table.Versions(ctx, some, true, w.versions[:0]); err != nil {
			return r, err
		}
		for _, v := range w.versions {
			live, running := w.fate(v, stands)
			if live {
				// The id may have been vacuumed away, and reused, since the index gave it.
				live, err = w.hasKey(ctx, ix, v.ID, key)
			} else if running == tableam.NoID && v.Successor == 0 && epoch != w.stored.locks.Epoch() {
				running, err = w.linkedSince(ctx, v)
			}
			switch {
			case err != nil:
				return r, err
			case live:
				r.live, r.first = r.live+1, v
			case running != tableam.NoID:
				r.running, r.waitFor = r.running+1, running
			}
		}
	}
	return r, nil
}

// linkedSince returns the write that has ended v if that was an update which had yet
// to link the successor when v was read. It has committed, so waiting for it only has
// the chain read again.
func (w *workspace) linkedSince(ctx context.Context, v tableam.Version) (tableam.WriteID, error) {
	now, err := w.aside().sight(ctx, v.ID)
	if err != nil || now.Successor == 0 || now.End != v.End || now.ended != tableam.Committed {
		return tableam.NoID, err
	}
	return v.End, nil
}

// fate reports whether a version is live, or the write on which that depends.
func (w *workspace) fate(v tableam.Version, stands standing) (live bool, running tableam.WriteID) {
	write := w.statement.write
	if v.Begin == v.End {
		return false, tableam.NoID
	}
	if v.Begin != tableam.FrozenID {
		switch status := w.stored.status(v.Begin); {
		case status == tableam.Aborted:
			return false, tableam.NoID
		case status == tableam.Running && !write.Owns(v.Begin):
			return false, v.Begin
		}
	}
	switch v.End {
	case tableam.NoID:
		return true, tableam.NoID
	case write.ID():
		return stands != nil && stands(v.ID), tableam.NoID
	}
	status := w.stored.status(v.End)
	if status == tableam.Running && !write.Owns(v.End) {
		return false, v.End
	}
	return status == tableam.Aborted, tableam.NoID
}

func (w *workspace) hasKey(ctx context.Context, ix *indexShape, id tableam.RowID, key []byte) (same bool, err error) {
	err = w.withKeyOf(ctx, ix, id, func(values []*vector.Vector) error {
		e := &w.second.entries
		e.Reset()
		err := w.trees[ix.number].Encode(e, values, 1)
		same = err == nil && bytes.Equal(e.Key(0), key)
		return err
	})
	return same, err
}

// holder waits until it is certain whether one of rivals holds key, and returns
// that version. Its ID is 0 if there is none.
func (w *workspace) holder(ctx context.Context, ix *indexShape, key []byte, rivals []tableam.RowID, stands standing) (tableam.Version, error) {
	for {
		r, err := w.judge(ctx, ix, key, rivals, stands)
		if err != nil || r.live > 0 || r.running == 0 {
			return r.first, err
		}
		if err := w.statement.write.Wait(ctx, r.waitFor); err != nil {
			return r.first, err
		}
	}
}

// claim inserts an entry that has met rivals, unless one of them holds its key, in
// which case it returns that one's id.
func (w *workspace) claim(ctx context.Context, ix *indexShape, e *index.Entries, clash index.Clash, stands standing) (tableam.RowID, error) {
	for len(clash.Rivals) > 0 {
		v, err := w.holder(ctx, ix, e.Key(clash.Entry), clash.Rivals, stands)
		if err != nil || v.ID != 0 {
			return v.ID, err
		}
		err = w.onceUnreserved(ctx, ix, e, clash.Entry, clash.Entry+1, func() (err error) {
			clash, err = w.trees[ix.number].InsertBeside(w.statement.write, e, clash)
			return err
		})
		if err != nil {
			return 0, err
		}
	}
	return 0, nil
}

// feed adds entries to an index, and enforces its uniqueness. order, which may be
// nil, has the updates that the entries come from.
func (w *workspace) feed(ctx context.Context, ix *indexShape, e *index.Entries, order *updateOrder) error {
	if err := w.reportKeys(ix, e); err != nil || e.Len() == 0 {
		return err
	}
	tree, write := w.trees[ix.number], w.statement.write
	if !ix.Unique {
		return tree.Insert(ctx, write, e)
	}
	var clashes []index.Clash
	err := w.onceUnreserved(ctx, ix, e, 0, e.Len(), func() (err error) {
		clashes, err = tree.InsertUnique(ctx, write, e)
		return err
	})
	if err != nil || len(clashes) == 0 {
		return err
	}
	if ix.constraint != nil {
		var held index.Entries
		for _, clash := range clashes {
			held.Append(e, clash.Entry)
			if err := w.suspect(ix, e.Key(clash.Entry)); err != nil {
				return err
			}
		}
		return tree.Insert(ctx, write, &held)
	}
	for _, clash := range clashes {
		holder, err := w.claim(ctx, ix, e, clash, order.after(e.ID(clash.Entry)))
		if err != nil {
			return err
		}
		if holder != 0 {
			return w.errDuplicate(ctx, ix, e.ID(clash.Entry))
		}
	}
	return nil
}

// suspect remembers a key that a deferrable index may have twice.
func (w *workspace) suspect(ix *indexShape, key []byte) error {
	keys := w.checkFor(uniqueKey, ix.constraint).keys
	keys.add(key)
	return keys.charge(w.statement.options.Memory)
}

// checkUnique fails if two live rows have one of the suspect keys.
func (s *Statement) checkUnique(ctx context.Context, c *check) error {
	rel, err := s.txn.db.Relation(ctx, c.constraint.Table, lock.RowExclusive)
	if rel == nil || err != nil {
		return err
	}
	t, err := s.open(rel, s.options.Snapshot)
	if err != nil {
		return err
	}
	ix := t.index(c.constraint.Index)
	if _, err := s.Write(); err != nil || ix == nil {
		return err
	}
	if err := t.openTrees(); err != nil {
		return err
	}
	w := t.newWorkspace(nil)
	defer w.close()
	for i := range c.keys.len() {
		if err := w.checkSingle(ctx, ix, c.keys.key(i)); err != nil {
			return err
		}
	}
	return nil
}

func (w *workspace) checkSingle(ctx context.Context, ix *indexShape, key []byte) error {
	for {
		rivals, err := w.trees[ix.number].Find(key, nil)
		if err != nil || len(rivals) < 2 {
			return err
		}
		r, err := w.judge(ctx, ix, key, rivals, nil)
		switch {
		case err != nil:
			return err
		case r.live > 1:
			return w.errDuplicate(ctx, ix, r.first.ID)
		case r.live == 0:
			return work.Err(ctx)
		case r.running > 0:
			err = w.statement.write.Wait(ctx, r.waitFor)
		default:
			// A rival that was found dead may have passed the key to a new entry.
			var now []tableam.RowID
			if now, err = w.trees[ix.number].Find(key, nil); err == nil && slices.Equal(now, rivals) {
				return work.Err(ctx)
			}
		}
		if err != nil {
			return err
		}
	}
}

func (w *workspace) errDuplicate(ctx context.Context, ix *indexShape, id tableam.RowID) error {
	// A transaction that has read the key's absence must learn that it can retry.
	if err := w.reportRows(); err != nil {
		return err
	}
	w.duplicate = id
	return w.withDetail(ctx, errTaken(ix), takenDetail, ix, id)
}

const takenDetail = "Key %s already exists."

func errTaken(ix *indexShape) *pgerr.Error {
	return pgerr.New(pgerr.UniqueViolation, `duplicate key value violates unique constraint "%s"`, ix.rel.Name)
}

func (w *workspace) errNotUnique(ctx context.Context, ix *indexShape, id tableam.RowID) error {
	e := pgerr.New(pgerr.UniqueViolation, `could not create unique index "%s"`, ix.rel.Name)
	return w.withDetail(ctx, e, "Key %s is duplicated.", ix, id)
}

// withDetail adds the key of a row version to an error about an index.
func (w *workspace) withDetail(ctx context.Context, e *pgerr.Error, detail string, ix *indexShape, id tableam.RowID) error {
	names, err := w.keyLabels(ctx, ix)
	if names == nil {
		return cmp.Or(err, error(w.blame(e, ix.rel.Name)))
	}
	err = w.withKeyOf(ctx, ix, id, func(values []*vector.Vector) error {
		e = e.WithDetail(detail, w.describeKey(names, values, 0))
		return nil
	})
	if err != nil {
		return err
	}
	return w.blame(e, ix.rel.Name)
}

// keyLabels spells the key columns of an index. It returns nil if the role may not see
// their values.
func (w *workspace) keyLabels(ctx context.Context, ix *indexShape) ([]string, error) {
	names, ok := w.labels[ix]
	if ok {
		return names, nil
	}
	if !slices.ContainsFunc(ix.Columns[:ix.Keys], func(c catalog.IndexColumn) bool { return !w.discloses(c.Column, false) }) {
		names = make([]string, ix.Keys)
	}
	err := w.exprs.exclusively(func() (err error) {
		for i := 0; i < len(names) && err == nil; i++ {
			names[i], err = w.exprs.compiler.Label(ctx, w.rel, ix.Columns[i])
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if w.labels == nil {
		w.labels = map[*indexShape][]string{}
	}
	w.labels[ix] = names
	return names, nil
}
