package txn

import (
	"slices"

	"github.com/barge/barge/tableam"
)

// Snapshot is the commits up to a number, and the writes that its own
// transaction had begun. It is safe for concurrent use.
type Snapshot struct {
	table    *Table
	commit   uint64
	limit    uint64 // no id at or above it had been issued
	own      *Txn
	ownLimit uint64
	epoch    uint64 // how many calls had been deferred

	older, newer *Snapshot // guarded by table.mu, and nil once released
}

// Snapshot returns a snapshot that belongs to no transaction.
func (t *Table) Snapshot() *Snapshot { return t.register(&Snapshot{table: t}) }

// Snapshot returns a snapshot that also sees the transaction's ids so far, for
// as long as they are not aborted.
func (x *Txn) Snapshot() *Snapshot {
	return x.table.register(&Snapshot{table: x.table, own: x, ownLimit: x.next})
}

// SnapshotSince is like Snapshot, but sees only the commits that base sees. base
// must not have been released yet.
func (x *Txn) SnapshotSince(base *Snapshot) *Snapshot {
	t := x.table
	s := &Snapshot{table: t, commit: base.commit, limit: max(base.limit, x.next), own: x, ownLimit: x.next, epoch: base.epoch}
	t.mu.Lock()
	defer t.mu.Unlock()
	s.linkAfter(base)
	return s
}

func (t *Table) register(s *Snapshot) *Snapshot {
	t.mu.Lock()
	defer t.mu.Unlock()
	s.commit, s.limit, s.epoch = t.commits, t.next, t.epoch
	s.linkAfter(t.snapshots.older)
	return s
}

func (s *Snapshot) linkAfter(older *Snapshot) {
	s.older, s.newer = older, older.newer
	s.older.newer, s.newer.older = s, s
}

// CommitNumber returns the number of the last commit that the snapshot sees.
// Numbers start again when the database is opened.
func (s *Snapshot) CommitNumber() uint64 { return s.commit }

// Sees implements tableam.Snapshot.
func (s *Snapshot) Sees(id tableam.WriteID) bool {
	if id == tableam.FrozenID {
		return true
	}
	if uint64(id) >= s.limit {
		return false
	}
	status, owner := s.table.lookup(id)
	switch owner {
	case nil:
		return status == tableam.Committed
	case s.own:
		return uint64(id) < s.ownLimit
	default:
		return status == tableam.Committed && owner.commit.Load() <= s.commit
	}
}

// Release ends the use of a snapshot. Until then, no later commit is seen by
// all. A second call does nothing.
func (s *Snapshot) Release() {
	t := s.table
	var due []deferred
	t.mu.Lock()
	if s.older != nil {
		s.older.newer, s.newer.older = s.newer, s.older
		s.older, s.newer = nil, nil
		t.settle()
		due = t.takeDue()
	}
	t.mu.Unlock()
	for _, d := range due {
		d.run()
	}
}

type deferred struct {
	after uint64
	run   func()
}

// AfterSnapshots calls run once the snapshots now in use have been released: at
// once, or within the last Release. No lock of the table is held by then.
func (t *Table) AfterSnapshots(run func()) {
	t.mu.Lock()
	idle := t.snapshots.newer == &t.snapshots
	if !idle {
		t.deferred = append(t.deferred, deferred{t.epoch, run})
		t.epoch++
	}
	t.mu.Unlock()
	if idle {
		run()
	}
}

// takeDue needs t.mu.
func (t *Table) takeDue() []deferred {
	oldest, n := t.snapshots.newer, 0
	for n < len(t.deferred) && (oldest == &t.snapshots || oldest.epoch > t.deferred[n].after) {
		n++
	}
	if n == 0 {
		return nil
	}
	due := slices.Clone(t.deferred[:n])
	t.deferred = slices.Delete(t.deferred, 0, n)
	return due
}
