package txn

import "github.com/barge/barge/tableam"

// Snapshot is the commits up to a number, and the writes that its own
// transaction had begun. It is safe for concurrent use.
type Snapshot struct {
	table    *Table
	commit   uint64
	limit    uint64 // no id at or above it had been issued
	own      *Txn
	ownLimit uint64

	older, newer *Snapshot // guarded by table.mu, and nil once released
}

// Snapshot returns a snapshot that belongs to no transaction.
func (t *Table) Snapshot() *Snapshot { return t.register(&Snapshot{table: t}) }

// Snapshot returns a snapshot that also sees the transaction's ids so far, for
// as long as they are not aborted.
func (x *Txn) Snapshot() *Snapshot {
	return x.table.register(&Snapshot{table: x.table, own: x, ownLimit: x.next})
}

func (t *Table) register(s *Snapshot) *Snapshot {
	t.mu.Lock()
	defer t.mu.Unlock()
	s.commit, s.limit = t.commits, t.next
	s.older, s.newer = t.snapshots.older, &t.snapshots
	s.older.newer, s.newer.older = s, s
	return s
}

// Sees implements tableam.Snapshot.
func (s *Snapshot) Sees(id tableam.WriteID) bool {
	if id == tableam.FrozenID {
		return true
	}
	if id == tableam.NoID || uint64(id) >= s.limit {
		return false
	}
	s.table.mu.RLock()
	defer s.table.mu.RUnlock()
	status, owner := s.table.lookup(id)
	switch owner {
	case nil:
		return status == tableam.Committed
	case s.own:
		return uint64(id) < s.ownLimit
	default:
		return status == tableam.Committed && owner.commit <= s.commit
	}
}

// Release ends the use of a snapshot. Until then, no later commit is seen by
// all. A second call does nothing.
func (s *Snapshot) Release() {
	s.table.mu.Lock()
	defer s.table.mu.Unlock()
	if s.older != nil {
		s.older.newer, s.newer.older = s.newer, s.older
		s.older, s.newer = nil, nil
	}
}
