// Package txn owns write ids, the fate of each, and snapshots.
//
// The table lists the ids of running and recently committed transactions, and
// the ranges of aborted ids. Every other id that has been issued is committed
// and seen by all. Commits are numbered in the order in which they become
// visible, which is after they are durable.
//
// Lock order: Table.issue, then the lease and the log, or Table.mu. The last is
// never held during I/O, so it may be taken under a page latch.
package txn

import (
	"slices"
	"sort"
	"sync"

	"github.com/barge/barge/internal/storage/interval"
	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/tableam"
)

const (
	firstID   = uint64(tableam.FrozenID) + 1
	leaseStep = 1 << 20
	minSweep  = 64
)

// Table is the state of all transactions. It is safe for concurrent use.
type Table struct {
	log   *wal.Log
	lease *wal.Lease
	issue sync.Mutex // makes blocks enter the table in the order of their ids

	mu      sync.RWMutex
	next    uint64  // no id at or above it has been issued
	blocks  []block // rising
	sweepAt int
	aborted interval.Set
	commits uint64 // the number of the last commit
	// The snapshots in use form a ring through this one, oldest first.
	snapshots Snapshot
}

// block is a run of ids that one transaction has taken.
type block struct {
	interval.Range
	owner *Txn
}

// NewTable returns a table in which the outcome of every id so far is given by
// s. The log is nil for a database that has none.
func NewTable(log *wal.Log, s State) *Table {
	t := &Table{log: log, next: max(s.limit, firstID), aborted: s.uncommitted, sweepAt: minSweep}
	t.lease = wal.NewLease(log, wal.KindWriteLease, t.next, leaseStep)
	t.snapshots.older, t.snapshots.newer = &t.snapshots, &t.snapshots
	return t
}

// lookup returns the status of an id, and its transaction if the table still
// has it. It needs t.mu.
func (t *Table) lookup(id tableam.WriteID) (tableam.Status, *Txn) {
	n := uint64(id)
	if id == tableam.NoID || n >= t.next || t.aborted.Contains(n) {
		return tableam.Aborted, nil
	}
	i := sort.Search(len(t.blocks), func(i int) bool { return t.blocks[i].Hi > n })
	if i == len(t.blocks) || t.blocks[i].Lo > n {
		return tableam.Committed, nil
	}
	owner := t.blocks[i].owner
	if owner.commit == 0 {
		return tableam.Running, owner
	}
	return tableam.Committed, owner
}

// Status returns the state of a write. An id that was never issued is aborted.
func (t *Table) Status(id tableam.WriteID) tableam.Status {
	t.mu.RLock()
	defer t.mu.RUnlock()
	status, _ := t.lookup(id)
	return status
}

// SeenByAll reports whether every present and future snapshot sees a write.
func (t *Table) SeenByAll(id tableam.WriteID) bool {
	t.mu.RLock()
	defer t.mu.RUnlock()
	status, owner := t.lookup(id)
	return status == tableam.Committed && (owner == nil || owner.commit <= t.horizon())
}

// horizon returns the last commit that all snapshots see. It needs t.mu.
func (t *Table) horizon() uint64 {
	if oldest := t.snapshots.newer; oldest != &t.snapshots {
		return oldest.commit
	}
	return t.commits
}

// Watch returns the transaction of a running write, and a channel that is closed
// when that write may have ended. It returns nils for any other write.
func (t *Table) Watch(id tableam.WriteID) (*Txn, <-chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	status, owner := t.lookup(id)
	if status != tableam.Running {
		return nil, nil
	}
	if owner.changed == nil {
		owner.changed = make(chan struct{})
	}
	return owner, owner.changed
}

// grant gives a transaction its next block of ids.
func (t *Table) grant(x *Txn, n uint64) error {
	t.issue.Lock()
	defer t.issue.Unlock()
	lo, err := t.lease.Take(n)
	if err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.sweep()
	t.next = lo + n
	t.blocks = append(t.blocks, block{interval.Range{Lo: lo, Hi: t.next}, x})
	x.ids.Add(lo, t.next)
	x.next, x.blockEnd = lo, t.next
	return nil
}

// sweep forgets the transactions that no snapshot needs, whenever the table has
// doubled. It needs t.mu.
func (t *Table) sweep() {
	if len(t.blocks) < t.sweepAt {
		return
	}
	horizon := t.horizon()
	t.blocks = slices.DeleteFunc(t.blocks, func(b block) bool { return b.owner.ended && b.owner.commit <= horizon })
	t.sweepAt = max(minSweep, 2*len(t.blocks))
}
