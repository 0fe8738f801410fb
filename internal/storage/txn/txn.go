package txn

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/barge/barge/internal/storage/interval"
	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

const (
	maxBlock = 1 << 16
	// manyAborts is the number of ranges from which an abort tries to forget some.
	manyAborts = 1024
)

// Txn is a transaction. Owns, Touch, Watches and HasChanged are safe for concurrent use; calls of
// the other methods must not overlap.
type Txn struct {
	// Owner is for the caller, to find its own state from the result of Watch. It
	// is cleared at the end, as the table may keep the transaction for long.
	Owner any
	// Need is that of the records of Touch. It must not change while anyone may call that.
	Need wal.Need

	table                     *Table
	next, blockEnd, blockSize uint64  // next is above every id in use
	unlogged                  []touch // of aborted ids, for want of room

	// Guarded by table.mu once the transaction has an id.
	// ids holds whole blocks, less what was aborted. Their unused ids share the
	// fate of the transaction, so that a commit leaves no aborted range behind.
	ids        interval.Set
	committing bool
	ended      bool
	changed    chan struct{}
	touched    map[*Generation]span // stored under touching as well
	placed     []*Watcher           // likewise

	touching  sync.Mutex
	commit    atomic.Uint64 // stored under table.mu, like hasAborts
	hasAborts atomic.Bool
	hasPlaced atomic.Bool
	firstIDs  [1]interval.Range // spares most transactions an allocation for ids
}

// status is that of the ids that have not been aborted.
func (x *Txn) status() tableam.Status {
	if x.commit.Load() == 0 {
		return tableam.Running
	}
	return tableam.Committed
}

// Begin starts a transaction, of which the table knows nothing until it writes.
func (t *Table) Begin() *Txn { return &Txn{table: t} }

var errEnded = pgerr.Internal("transaction has already ended")

// NewID returns an id above the transaction's earlier ones.
func (x *Txn) NewID() (tableam.WriteID, error) {
	if x.ended {
		return tableam.NoID, errEnded
	}
	if x.next == x.blockEnd {
		if x.next == 0 {
			x.ids = x.firstIDs[:0]
		}
		x.blockSize = min(max(1, 2*x.blockSize), maxBlock)
		if err := x.table.grant(x, x.blockSize); err != nil {
			return tableam.NoID, err
		}
	}
	x.next++
	return tableam.WriteID(x.next - 1), nil
}

// Owns reports whether id is the running transaction's and is not aborted.
func (x *Txn) Owns(id tableam.WriteID) bool {
	_, owner := x.table.lookup(id)
	return owner == x
}

// AbortFrom aborts the ids at or above id that the transaction has used.
func (x *Txn) AbortFrom(id tableam.WriteID) { x.abort(uint64(id), x.next, false) }

// Abort ends the transaction, unless it has ended already.
func (x *Txn) Abort() { x.abort(0, math.MaxUint64, true) }

func (x *Txn) abort(lo, hi uint64, end bool) {
	if x.ended {
		return
	}
	if x.next == 0 {
		x.ended = end
		return
	}
	t := x.table
	t.mu.Lock()
	x.hasAborts.Store(true)
	unlogged := x.holdAborted(lo)
	x.forgetLate(lo)
	for _, r := range x.ids {
		t.aborted.Add(max(r.Lo, lo), min(r.Hi, hi))
	}
	x.ids.Remove(lo, hi)
	if x.ended = end; end {
		x.Owner = nil
	}
	x.wake()
	t.settle()
	t.mu.Unlock()
	slices.SortFunc(unlogged, compareTouches)
	if x.unlogged = append(x.unlogged, unlogged...); !end {
		_ = x.logAborted(wal.Ordinary) // the commit tries again
	}
	if len(*t.settledAborts.Load()) >= manyAborts {
		t.forgetAborts()
	}
}

// wake needs table.mu.
func (x *Txn) wake() {
	if x.changed != nil {
		close(x.changed)
		x.changed = nil
	}
}

// Commit makes the surviving writes visible, after syncing the log: all of it if
// durable is set, and in any case up to needs. Everything that they did must be in
// the log already. If it fails and the database has stopped, only recovery can tell
// the outcome; otherwise the transaction has aborted.
func (x *Txn) Commit(durable bool, needs wal.LSN) error {
	if x.ended {
		return errEnded
	}
	if len(x.ids) == 0 {
		x.Abort()
		if needs > 0 {
			return x.table.log.Sync(needs)
		}
		return nil
	}
	t := x.table
	if t.log != nil {
		if err := x.logCommit(durable || needs > 0); err != nil {
			x.Abort()
			return err
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.commits++
	x.commit.Store(t.commits)
	x.publishChanges()
	x.ended, x.touched, x.placed, x.Owner = true, nil, nil, nil
	x.wake()
	t.settle()
	return nil
}

// logCommit appends the record
//
//	KindCommit | surviving ids (set)
//
// A transaction that needs no durability logs it too, or each would leave an
// aborted range after a crash.
func (x *Txn) logCommit(durable bool) error {
	if err := x.logAborted(wal.Finishing); err != nil {
		return err
	}
	record := wal.AppendSet(append(make([]byte, 0, 24), wal.KindCommit), x.ids)
	room, unreported, err := x.beginCommit(wal.RecordSize(record))
	if err != nil {
		return err
	}
	defer room.Release()
	for _, w := range unreported {
		if err := w.report(&room); err != nil {
			return err
		}
	}
	end, err := room.Append(record)
	if err != nil || !durable {
		return err
	}
	return x.table.log.Sync(end)
}

// beginCommit returns the watchers to report, and room for that and for a record of some bytes.
//
// The record may fall before a checkpoint's redo point while the commit is not visible
// yet, so checkpoints count it as committed from here on. They must then find its
// watchers changed, and a full disk can no longer be allowed to refuse it.
func (x *Txn) beginCommit(bytes int) (wal.Room, []*Watcher, error) {
	t := x.table
	for watchers := 0; ; {
		room, err := t.log.Secure(wal.Finishing, bytes+watchers*wal.ShortRecord)
		if err != nil {
			return room, nil, err
		}
		t.mu.Lock()
		unreported := x.unreported()
		if len(unreported) <= watchers {
			x.committing = true
			markAll(unreported)
			t.mu.Unlock()
			return room, unreported, nil
		}
		t.mu.Unlock()
		room.Release()
		watchers = len(unreported)
	}
}
