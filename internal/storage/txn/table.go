// Package txn owns write ids, the fate of each, and snapshots.
//
// The table lists the ids of running and recently committed transactions, and
// the ranges of aborted ids. Every other id that has been issued is committed
// and seen by all. Commits are numbered in the order in which they become
// visible, which is after they are durable.
//
// An id is settled once it and all below it have ended, and every snapshot sees
// those that committed. The fate of a settled id, and of most recent ones, is
// read without a lock.
//
// The table also knows which generations may hold aborted stamps. An aborted id
// that none holds is in time forgotten, and then counts as committed.
//
// A Bookmark is a snapshot that can be stored. Through a Watcher on a generation it learns
// of changes there, and may keep that generation's versions as a live snapshot would.
//
// Lock order: Table.issue or Txn.touching, then the lease and the log, or
// Table.mu. The last is never held during I/O, so it may be taken under a page
// latch.
package txn

import (
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/barge/barge/internal/storage/interval"
	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/tableam"
)

const (
	firstID   = uint64(tableam.FrozenID) + 1
	leaseStep = 1 << 20
	minSweep  = 64
	recentIDs = 1024
)

// Table is the state of all transactions. It is safe for concurrent use.
type Table struct {
	log   *wal.Log
	lease *wal.Lease
	issue sync.Mutex // makes blocks enter the table in the order of their ids

	// These are stored under mu, and loaded without it.
	settled atomic.Uint64 // the first id that is not settled
	// settledAborts is only ever appended to or cut at the front, so its ranges may
	// touch. It is stored before settled is.
	settledAborts atomic.Pointer[interval.Set]
	horizon       atomic.Uint64                    // the last commit that all snapshots see
	recent        [recentIDs]atomic.Pointer[block] // by id, modulo the size

	mu      sync.Mutex
	next    uint64   // no id at or above it has been issued
	blocks  []*block // rising
	sweepAt int
	aborted interval.Set // those not settled
	commits uint64       // the number of the last commit
	// The snapshots in use form a ring through this one, oldest first.
	snapshots Snapshot
	epoch     uint64
	deferred  []deferred
	holds     holds
	forgotten uint64 // the aborted ranges below it are gone, or soon will be
	// changed has the watchers that a checkpoint must report, by generation and id. Those of
	// an earlier process are nil until they are resumed.
	changed map[touch]*Watcher
}

// block is a run of ids that one transaction has taken.
type block struct {
	interval.Range
	owner *Txn
}

// NewTable returns a table in which the outcome of every id so far is given by
// s. The log is nil for a database that has none.
func NewTable(log *wal.Log, s State) *Table {
	t := &Table{log: log, next: max(s.limit, firstID), sweepAt: minSweep}
	t.lease = wal.NewLease(log, wal.KindWriteLease, t.next, leaseStep)
	t.snapshots.older, t.snapshots.newer = &t.snapshots, &t.snapshots
	aborted := slices.Clip(s.uncommitted) // other tables may start from the same state
	t.settledAborts.Store(&aborted)
	t.settled.Store(t.next)
	for _, touch := range s.touches {
		if aborted.Contains(touch.id) {
			t.holds.add(touch.generation, touch.id, true)
		}
	}
	t.changed = make(map[touch]*Watcher, len(s.changed))
	for _, key := range s.changed {
		t.changed[key] = nil
	}
	return t
}

// lookup returns the status of an id, and its transaction unless the id is
// aborted or the table no longer needs to know.
func (t *Table) lookup(id tableam.WriteID) (tableam.Status, *Txn) {
	n := uint64(id)
	if n < t.settled.Load() {
		return t.settledStatus(n), nil
	}
	if b := t.recent[n%recentIDs].Load(); b != nil && b.Lo <= n && n < b.Hi {
		// In this order, since a transaction may abort some ids and then commit.
		if status := b.owner.status(); !b.owner.hasAborts.Load() {
			return status, b.owner
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.search(n)
}

func (t *Table) settledStatus(id uint64) tableam.Status {
	if id == uint64(tableam.NoID) || t.settledAborts.Load().Contains(id) {
		return tableam.Aborted
	}
	return tableam.Committed
}

// search is lookup with t.mu held.
func (t *Table) search(id uint64) (tableam.Status, *Txn) {
	if id < t.settled.Load() {
		return t.settledStatus(id), nil
	}
	if id >= t.next || t.aborted.Contains(id) {
		return tableam.Aborted, nil
	}
	i := sort.Search(len(t.blocks), func(i int) bool { return t.blocks[i].Hi > id })
	if i == len(t.blocks) || t.blocks[i].Lo > id {
		return tableam.Committed, nil
	}
	return t.blocks[i].owner.status(), t.blocks[i].owner
}

// Status returns the state of a write. An id that was never issued is aborted.
func (t *Table) Status(id tableam.WriteID) tableam.Status {
	status, _ := t.lookup(id)
	return status
}

// SeenByAll reports whether every present and future snapshot sees a write.
func (t *Table) SeenByAll(id tableam.WriteID) bool {
	status, owner := t.lookup(id)
	return status == tableam.Committed && (owner == nil || owner.commit.Load() <= t.horizon.Load())
}

// Watch returns the Owner of a running write's transaction, and a channel that is
// closed when that write may have ended. It returns nils for any other write.
func (t *Table) Watch(id tableam.WriteID) (any, <-chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	status, owner := t.search(uint64(id))
	if status != tableam.Running {
		return nil, nil
	}
	if owner.changed == nil {
		owner.changed = make(chan struct{})
	}
	return owner.Owner, owner.changed
}

// grant gives a transaction its next block of ids.
func (t *Table) grant(x *Txn, n uint64) error {
	t.issue.Lock()
	defer t.issue.Unlock()
	lo, err := t.lease.Take(n)
	if err != nil {
		return err
	}
	b := &block{interval.Range{Lo: lo, Hi: lo + n}, x}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.sweep()
	t.next, t.blocks = b.Hi, append(t.blocks, b)
	for i := range min(n, recentIDs) {
		t.recent[(lo+i)%recentIDs].Store(b)
	}
	x.ids.Add(lo, b.Hi)
	x.next, x.blockEnd = lo, b.Hi
	return nil
}

// obsolete reports whether no snapshot needs a block. It needs t.mu.
func (t *Table) obsolete(b *block) bool {
	return b.owner.ended && b.owner.commit.Load() <= t.horizon.Load()
}

// sweep drops the obsolete blocks that a long transaction keeps from settling,
// whenever the table has doubled. It needs t.mu.
func (t *Table) sweep() {
	if len(t.blocks) >= t.sweepAt {
		t.blocks = slices.DeleteFunc(t.blocks, t.obsolete)
		t.sweepAt = max(minSweep, 2*len(t.blocks))
	}
}

// settle follows the end of a transaction or a snapshot. It needs t.mu.
func (t *Table) settle() {
	horizon := t.commits
	if oldest := t.snapshots.newer; oldest != &t.snapshots {
		horizon = oldest.commit
	}
	if horizon != t.horizon.Load() {
		t.horizon.Store(horizon)
	}
	n := 0
	for n < len(t.blocks) && t.obsolete(t.blocks[n]) {
		n++
	}
	if n == 0 {
		return
	}
	if 2*n < len(t.blocks) {
		t.blocks = t.blocks[n:]
	} else {
		t.blocks = slices.Delete(t.blocks, 0, n)
	}
	settled := t.next
	if len(t.blocks) > 0 {
		settled = t.blocks[0].Lo
	}
	if len(t.aborted) > 0 && t.aborted[0].Lo < settled {
		t.settleAborts(settled)
	}
	t.settled.Store(settled)
}

func (t *Table) settleAborts(below uint64) {
	set := *t.settledAborts.Load()
	for _, r := range t.aborted {
		if r.Lo >= below {
			break
		}
		set = append(set, interval.Range{Lo: r.Lo, Hi: min(r.Hi, below)})
	}
	t.settledAborts.Store(&set)
	t.aborted.Remove(0, below)
}
