package host

import (
	"context"

	"github.com/barge/barge/internal/storage/page"
	"github.com/barge/barge/internal/storage/txn"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// Txn is a transaction. Calls of its methods, apart from ID, must not overlap.
type Txn struct {
	store     *Store
	id        uint64
	state     *txn.Txn
	footprint page.Footprint
	wrote     bool
}

// Begin starts a transaction. One that never writes touches neither the log nor
// the transaction table.
func (s *Store) Begin() *Txn {
	x := &Txn{store: s, id: s.lastTxn.Add(1), state: s.txns.Begin()}
	x.state.Owner = x
	return x
}

// ID returns a number that no other transaction has had since the store was opened.
func (x *Txn) ID() uint64 { return x.id }

// Snapshot returns a snapshot of all commits so far, and of the writes that the
// transaction has begun. A statement that must not see itself takes its snapshot
// before NewWrite.
func (x *Txn) Snapshot() *Snapshot { return x.state.Snapshot() }

// AbortFrom aborts the transaction's writes whose ids are id or more.
func (x *Txn) AbortFrom(id tableam.WriteID) { x.state.AbortFrom(id) }

// Abort ends the transaction, unless it has ended already.
func (x *Txn) Abort() { x.state.Abort() }

// Commit makes the transaction durable and then visible. It ends the transaction
// even if it fails. If the store has stopped by then, only recovery can tell
// whether the commit happened; otherwise it did not.
func (x *Txn) Commit() error {
	if x.wrote {
		err := x.store.Err()
		if err == nil {
			err = x.store.pages.Prepare(&x.footprint)
		}
		if err != nil {
			x.Abort()
			return err
		}
	}
	return x.state.Commit(x.footprint.Durable())
}

// WaitFunc waits for another transaction to end, or to abort some of its writes.
type WaitFunc = func(ctx context.Context, other *Txn) error

// Write is a writing statement, and implements tableam.Write.
type Write struct {
	txn   *Txn
	id    tableam.WriteID
	wait  WaitFunc
	pages page.Write
}

// NewWrite begins a write. If wait is not nil, Write.Wait goes through it, so
// that a lock manager can look for deadlocks.
func (x *Txn) NewWrite(wait WaitFunc) (*Write, error) {
	if err := x.store.Err(); err != nil {
		return nil, err
	}
	id, err := x.state.NewID()
	if err != nil {
		return nil, err
	}
	x.wrote = true
	return &Write{txn: x, id: id, wait: wait, pages: page.Write{Footprint: &x.footprint}}, nil
}

// ID implements tableam.Write.
func (w *Write) ID() tableam.WriteID { return w.id }

// Owns implements tableam.Write.
func (w *Write) Owns(id tableam.WriteID) bool { return w.txn.state.Owns(id) }

// Wait implements tableam.Write.
func (w *Write) Wait(ctx context.Context, id tableam.WriteID) error {
	for {
		other, changed := w.txn.store.txns.Watch(id)
		if other == nil {
			return nil
		}
		if other == w.txn.state {
			return pgerr.Internal("a transaction waited for its own write %d", id)
		}
		if w.wait != nil {
			if err := w.wait(ctx, other.Owner.(*Txn)); err != nil {
				return err
			}
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return work.Err(ctx)
		}
	}
}

// pageWrite returns nil for upkeep.
func pageWrite(w tableam.Write) (*page.Write, error) {
	switch w := w.(type) {
	case nil:
		return nil, nil
	case *Write:
		return &w.pages, nil
	default:
		return nil, pgerr.Internal("write of type %T does not come from Barge", w)
	}
}
