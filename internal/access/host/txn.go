package host

import (
	"context"
	"sync/atomic"

	"github.com/barge/barge/internal/sealed"
	"github.com/barge/barge/internal/storage/page"
	"github.com/barge/barge/internal/storage/txn"
	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// Txn is a transaction. Calls of its methods, apart from ID, must not overlap.
type Txn struct {
	// Owner is for the caller, to find its own state in a WaitFunc.
	Owner any
	// Statement, if set, can cut short a write's wait for room on a full disk.
	Statement *work.Current

	store     *Store
	id        uint64
	state     *txn.Txn
	footprint page.Footprint
	wrote     bool
	needs     LogPosition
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

// SnapshotSince is like Snapshot, but of the commits that base sees. base must
// not have been released yet.
func (x *Txn) SnapshotSince(base *Snapshot) *Snapshot { return x.state.SnapshotSince(base) }

// AbortFrom aborts the transaction's writes whose ids are id or more.
func (x *Txn) AbortFrom(id tableam.WriteID) {
	x.state.AbortFrom(id)
	x.shedAborted()
}

// Abort ends the transaction, unless it has ended already.
func (x *Txn) Abort() {
	x.state.Abort()
	x.shedAborted()
}

// LogPosition is a place in the log. Zero is before all records.
type LogPosition = wal.LSN

// DependOn makes Commit wait until the log is durable up to a position, even if
// the transaction writes nothing.
func (x *Txn) DependOn(p LogPosition) { x.needs = max(x.needs, p) }

// Commit makes the transaction durable and then visible. It ends the transaction
// even if it fails. If the store has stopped by then, only recovery can tell
// whether the commit happened; otherwise it did not.
func (x *Txn) Commit() error {
	err := x.prepare()
	if err == nil {
		err = x.state.Commit(x.footprint.Durable(), x.needs)
	}
	if err != nil {
		x.Abort()
	}
	return err
}

func (x *Txn) prepare() error {
	if !x.wrote {
		return nil
	}
	if err := x.store.Err(); err != nil {
		return err
	}
	return x.store.pages.Prepare(&x.footprint)
}

// WaitFunc waits until changed is closed, which is when another transaction ends
// or aborts some of its writes.
type WaitFunc = func(ctx context.Context, other *Txn, changed <-chan struct{}) error

// Write is a writing statement, and implements tableam.Write.
type Write struct {
	sealed.Mark
	txn   *Txn
	id    tableam.WriteID
	wait  WaitFunc
	pages page.Write
	// touched is the generation that the write used last.
	touched atomic.Pointer[Generation]
}

// NewWrite begins a write. If wait is not nil, Write.Wait goes through it, so
// that a lock manager can look for deadlocks.
func (x *Txn) NewWrite(wait WaitFunc) (*Write, error) {
	if err := x.store.Err(); err != nil {
		return nil, err
	}
	if err := x.store.relieve(x.Statement); err != nil {
		return nil, err
	}
	id, err := x.state.NewID()
	if err != nil {
		return nil, err
	}
	x.wrote = true
	return &Write{txn: x, id: id, wait: wait, pages: page.Write{ID: id, Footprint: &x.footprint}}, nil
}

// ID implements tableam.Write.
func (w *Write) ID() tableam.WriteID { return w.id }

// Owns implements tableam.Write.
func (w *Write) Owns(id tableam.WriteID) bool { return w.txn.state.Owns(id) }

// Wait implements tableam.Write.
func (w *Write) Wait(ctx context.Context, id tableam.WriteID) error {
	for {
		owner, changed := w.txn.store.txns.Watch(id)
		if changed == nil {
			return nil
		}
		other := owner.(*Txn)
		if other == w.txn {
			return pgerr.Internal("a transaction waited for its own write %d", id)
		}
		if w.wait != nil {
			if err := w.wait(ctx, other, changed); err != nil {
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
