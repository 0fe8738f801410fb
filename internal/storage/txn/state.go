package txn

import (
	"cmp"
	"maps"
	"slices"

	"github.com/barge/barge/internal/storage/interval"
	"github.com/barge/barge/internal/storage/wal"
)

// State is the outcome of every id, were the database to crash. A checkpoint
// stores it as
//
//	limit (uvarint) | uncommitted ids (set) | touches | changed watchers
//
// where each of the last two is count | { generation | id } ..., and recovery
// brings it up to date with Redo. The zero value is a new database.
type State struct {
	limit       uint64       // no id at or above it has been leased
	uncommitted interval.Set // aborted, running, or leased and not issued
	touches     []touch
	changed     []touch // the watchers that have seen a change
}

// touch says that a generation holds aborted stamps, unless the id commits.
type touch struct{ generation, id uint64 }

func compareTouches(a, b touch) int {
	return cmp.Or(cmp.Compare(a.generation, b.generation), cmp.Compare(a.id, b.id))
}

// State captures the table for a checkpoint. The checkpoint must have fixed its
// redo point before, and must sync the log afterwards.
func (t *Table) State() State {
	t.issue.Lock()
	defer t.issue.Unlock()
	s := State{limit: t.lease.Limit()}
	t.mu.Lock()
	defer t.mu.Unlock()
	s.uncommitted.AddSet(*t.settledAborts.Load())
	s.uncommitted.AddSet(t.aborted)
	for _, b := range t.blocks {
		if b.owner.committing {
			continue
		}
		s.uncommitted.Add(b.Lo, b.Hi)
		if b.Hi == b.owner.blockEnd {
			s.addTouches(b.owner)
		}
	}
	s.uncommitted.Add(t.next, s.limit)
	for _, e := range t.holds.heap {
		if e.durable {
			s.touches = append(s.touches, touch{e.generation, e.oldest})
		}
	}
	slices.SortFunc(s.touches, compareTouches)
	s.changed = slices.SortedFunc(maps.Keys(t.changed), compareTouches)
	return s
}

func (s *State) addTouches(x *Txn) {
	for g, span := range x.touched {
		if span.durable && !g.dropped {
			s.touches = append(s.touches, touch{g.Number, span.first})
		}
	}
}

// Final returns the state of a table in which no transaction is running, for others to
// start from with those of its generations that keep accepts.
func (t *Table) Final(keep func(generation uint64) bool) State {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := State{limit: t.next}
	s.uncommitted.AddSet(*t.settledAborts.Load())
	s.uncommitted.AddSet(t.aborted)
	for _, e := range t.holds.heap {
		if keep(e.generation) {
			s.touches = append(s.touches, touch{e.generation, e.oldest})
		}
	}
	return s
}

// Surrender gives up the leased ids that were not issued, before the last
// checkpoint.
func (t *Table) Surrender() { t.lease.Surrender() }

// Append appends the stored form.
func (s *State) Append(dst []byte) []byte {
	dst = wal.AppendSet(wal.AppendUints(dst, s.limit), s.uncommitted)
	return appendTouches(appendTouches(dst, s.touches), s.changed)
}

func appendTouches(dst []byte, touches []touch) []byte {
	dst = wal.AppendUints(dst, uint64(len(touches)))
	for _, c := range touches {
		dst = wal.AppendUints(dst, c.generation, c.id)
	}
	return dst
}

// DecodeState reads the stored form.
func DecodeState(d *wal.Decoder) State {
	s := State{limit: d.UpTo(wal.MaxCount), uncommitted: d.Set(), touches: decodeTouches(d), changed: decodeTouches(d)}
	// An id that is yet to be issued would count as aborted after its commit.
	if s.uncommitted.End() > s.limit {
		d.Fail()
	}
	return s
}

func decodeTouches(d *wal.Decoder) (touches []touch) {
	for n := d.Uint(); n > 0 && d.Err() == nil; n-- {
		touches = append(touches, touch{d.Uint(), d.Uint()})
	}
	return touches
}

// Redo applies a record of KindCommit, KindTouch, KindChanged or KindWriteLease, which the
// state may reflect already.
func (s *State) Redo(kind wal.Kind, d *wal.Decoder) error {
	switch kind {
	case wal.KindCommit:
		s.uncommitted.RemoveSet(d.Set())
	case wal.KindTouch:
		if len(s.touches) == cap(s.touches) {
			s.touches = slices.DeleteFunc(s.touches, func(c touch) bool { return !s.uncommitted.Contains(c.id) })
			s.touches = slices.Grow(s.touches, len(s.touches))
		}
		s.touches = append(s.touches, touch{d.Uint(), d.Uint()})
	case wal.KindChanged:
		s.changed = append(s.changed, touch{d.Uint(), d.Uint()})
	default:
		if limit := d.UpTo(wal.MaxCount); limit > s.limit {
			s.uncommitted.Add(max(s.limit, firstID), limit)
			s.limit = limit
		}
	}
	return d.Err()
}
