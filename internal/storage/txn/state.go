package txn

import (
	"slices"

	"github.com/barge/barge/internal/storage/interval"
	"github.com/barge/barge/internal/storage/wal"
)

// State is the outcome of every id, were the database to crash. A checkpoint
// stores it as
//
//	limit (uvarint) | uncommitted ids (set)
//
// and recovery brings it up to date with Redo. The zero value is a new database.
type State struct {
	limit       uint64       // no id at or above it has been leased
	uncommitted interval.Set // aborted, running, or leased and not issued
}

// State captures the table for a checkpoint. The checkpoint must have fixed its
// redo point before, and must sync the log afterwards.
func (t *Table) State() State {
	t.issue.Lock()
	defer t.issue.Unlock()
	s := State{limit: t.lease.Limit()}
	t.mu.RLock()
	defer t.mu.RUnlock()
	s.uncommitted = slices.Clone(t.aborted)
	for _, b := range t.blocks {
		if !b.owner.committing {
			s.uncommitted.Add(b.Lo, b.Hi)
		}
	}
	s.uncommitted.Add(t.next, s.limit)
	return s
}

// Surrender gives up the leased ids that were not issued, before the last
// checkpoint.
func (t *Table) Surrender() { t.lease.Surrender() }

// Append appends the stored form.
func (s *State) Append(dst []byte) []byte {
	return wal.AppendSet(wal.AppendUints(dst, s.limit), s.uncommitted)
}

// DecodeState reads the stored form.
func DecodeState(d *wal.Decoder) State { return State{limit: d.Uint(), uncommitted: d.Set()} }

// Redo applies a record of KindCommit or KindWriteLease, which the state may
// reflect already.
func (s *State) Redo(kind wal.Kind, d *wal.Decoder) error {
	if kind == wal.KindCommit {
		s.uncommitted.RemoveSet(d.Set())
	} else if limit := d.Uint(); limit > s.limit {
		s.uncommitted.Add(max(s.limit, firstID), limit)
		s.limit = limit
	}
	return d.Err()
}
