package table

import (
	"context"

	"github.com/barge/barge/internal/storage/rowlock"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// A demand says how to lock rows.
type demand struct {
	mode rowlock.Mode
	wait rowlock.Wait
	// changing is set for an update or a delete, whose errors name what they met.
	changing bool
}

// acquire locks rows strictly in order, so that statements which agree on an order
// never deadlock, and sets an outcome for each.
func (w *workspace) acquire(ctx context.Context, ids []tableam.RowID, d demand, outcomes []tableam.Outcome) (err error) {
	if txn := w.statement.txn; d.mode == rowlock.KeyShare && txn.pin == nil {
		txn.pin = txn.db.Latest()
	}
	clear(outcomes)
	for at, window := 0, len(ids); at < len(ids); {
		n, want := 0, min(window, len(ids)-at)
		if want > 1 {
			if n, err = w.lockUntouched(ctx, ids[at:at+want], d.mode); err != nil {
				return err
			}
		}
		if at, window = at+n, 2*n+2; n < want {
			if outcomes[at], err = w.chase(ctx, ids[at], d); err != nil {
				return err
			}
			at++
		}
	}
	return nil
}

// lockUntouched locks the leading rows that nobody has ended or stands in the way
// of, and returns their number.
func (w *workspace) lockUntouched(ctx context.Context, ids []tableam.RowID, mode rowlock.Mode) (n int, err error) {
	locks := &w.stored.locks
	epoch := locks.Epoch()
	if w.versions, err = w.stored.Table.Versions(ctx, ids, false, w.versions[:0]); err != nil {
		return 0, err
	}
	aborted := tableam.NoID
	for i := range w.versions {
		v := &w.versions[i]
		if int(v.Place) != i {
			break
		}
		if v.End != tableam.NoID && v.End != aborted {
			if aborted = v.End; w.stored.status(v.End) != tableam.Aborted {
				break
			}
		}
		n++
	}
	n, _ = locks.TryLock(&w.statement.txn.rows, rowlock.Request{Mode: mode, Epoch: epoch}, ids[:n])
	return n, nil
}

// A sighting is a version's stamps at one epoch of the row locks.
type sighting struct {
	tableam.Version
	epoch uint64
	// ended is the state of the write End. A version that nothing has ended counts
	// as ended by an aborted write, and one that is gone as deleted.
	ended tableam.Status
}

func (w *workspace) sight(ctx context.Context, id tableam.RowID) (s sighting, err error) {
	w.one[0] = id
	for {
		s = sighting{epoch: w.stored.locks.Epoch(), ended: tableam.Committed}
		if w.versions, err = w.stored.Table.Versions(ctx, w.one[:], false, w.versions[:0]); err != nil || len(w.versions) == 0 {
			return s, err
		}
		if s.Version, s.ended = w.versions[0], tableam.Aborted; s.End != tableam.NoID {
			s.ended = w.stored.status(s.End)
		}
		// An update may stamp a version before it links the successor.
		if s.ended != tableam.Committed || s.Successor != 0 || s.epoch == w.stored.locks.Epoch() {
			return s, nil
		}
	}
}

func (w *workspace) tryLock(s sighting, mode rowlock.Mode, unless tableam.WriteID) (bool, rowlock.Obstacle) {
	w.one[0] = s.ID
	n, obstacle := w.stored.locks.TryLock(&w.statement.txn.rows, rowlock.Request{Mode: mode, Epoch: s.epoch, Unless: unless}, w.one[:])
	return n == 1, obstacle
}

// chase locks the latest committed version of a row, waiting as the demand allows.
func (w *workspace) chase(ctx context.Context, id tableam.RowID, d demand) (tableam.Outcome, error) {
	txn, at := w.statement.txn, id
	defer func() { w.stored.locks.Leave(&txn.rows, at) }()
	for {
		s, err := w.sight(ctx, at)
		switch {
		case err != nil:
			return tableam.Outcome{}, err
		case s.ended == tableam.Committed && s.Successor == 0:
			return w.lost(tableam.Outcome{Result: tableam.Deleted}, d.changing)
		case s.ended == tableam.Committed && d.mode != rowlock.KeyShare && txn.db.Repeatable():
			return tableam.Outcome{}, errConcurrent("update")
		case s.ended == tableam.Committed:
			at = s.Successor
			continue
		case s.ended == tableam.Running:
			if result, err := w.ownEnding(s.End); result != tableam.Done || err != nil {
				return tableam.Outcome{Result: result}, err
			}
		}
		locked, obstacle, err := w.lockWithSuccessors(ctx, s, d.mode)
		switch {
		case err != nil:
		case locked:
			return w.reached(ctx, id, at, d.mode)
		case !obstacle.Exists():
			err = work.Err(ctx)
		case d.wait == rowlock.SkipLocked:
			return tableam.Outcome{Result: tableam.WouldBlock}, nil
		case d.wait == rowlock.NoWait:
			err = pgerr.New(pgerr.LockNotAvailable, `could not obtain lock on row in relation "%s"`, w.rel.Name)
		default:
			err = w.stored.locks.Wait(ctx, &txn.rows, obstacle)
		}
		if err != nil {
			return tableam.Outcome{}, err
		}
	}
}

// ownEnding classifies a running write. It gives Done for another transaction's.
func (w *workspace) ownEnding(id tableam.WriteID) (tableam.Result, error) {
	write, err := w.statement.Write()
	switch {
	case err != nil || !write.Owns(id):
		return tableam.Done, err
	case id == write.ID():
		return tableam.ChangedByThisWrite, nil
	}
	return tableam.ChangedByThisTransaction, nil
}

// lockWithSuccessors locks a version and those that a running update has made of it,
// which only KeyShare gets past. If it fails with no obstacle, the row has changed.
func (w *workspace) lockWithSuccessors(ctx context.Context, s sighting, mode rowlock.Mode) (bool, rowlock.Obstacle, error) {
	for unless := tableam.NoID; ; {
		locked, obstacle := w.tryLock(s, mode, unless)
		if !locked || s.ended != tableam.Running || s.Successor == 0 {
			return locked, obstacle, nil
		}
		unless = s.End
		var err error
		if s, err = w.sight(ctx, s.Successor); err != nil || s.Begin != unless || s.ended == tableam.Committed {
			return false, rowlock.Obstacle{}, err
		}
	}
}

// reached returns the outcome for a row that was asked for as id and locked as at.
func (w *workspace) reached(ctx context.Context, id, at tableam.RowID, mode rowlock.Mode) (tableam.Outcome, error) {
	if at == id {
		return tableam.Outcome{}, nil
	}
	if mode == rowlock.KeyShare {
		if same, err := w.sameKeys(ctx, id, at); same || err != nil {
			return tableam.Outcome{}, err
		}
	}
	return w.lost(tableam.Outcome{Result: tableam.Updated, Successor: at}, false)
}

// lost returns the outcome for a row that another transaction has changed.
func (w *workspace) lost(o tableam.Outcome, sayDeleted bool) (tableam.Outcome, error) {
	switch {
	case !w.statement.txn.db.Repeatable():
		return o, nil
	case sayDeleted:
		return o, errConcurrent("delete")
	}
	return o, errConcurrent("update")
}

// sameKeys reports whether two versions agree in all that KeyShare protects.
func (w *workspace) sameKeys(ctx context.Context, a, b tableam.RowID) (bool, error) {
	values, err := w.copyRows(ctx, []tableam.RowID{a, b}, w.ids(w.keys))
	if err != nil {
		return false, err
	}
	var scratch vector.Vector
	for _, v := range values {
		if v, err = vector.Values(v, nil, &scratch); err != nil || !identical(v, 0, v, 1) {
			return false, err
		}
	}
	return true, nil
}

// copyRows returns copies of some columns of row versions, large values packed.
func (w *workspace) copyRows(ctx context.Context, ids []tableam.RowID, columns []int) ([]*vector.Vector, error) {
	values, found := newVectors(w.types(columns)), 0
	err := w.fetch(ctx, nil, ids, columns, func(f tableam.Fetched) error {
		found += len(f.IDs)
		for i, v := range f.Batch.Columns {
			if err := v.Load(); err != nil {
				return err
			}
			values[i].Append(v, nil)
		}
		return nil
	})
	if err == nil && found != len(ids) {
		err = pgerr.Corrupt(`a row of "%s" that is in use has vanished`, w.rel.Name)
	}
	return values, err
}
