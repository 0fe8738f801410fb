package engine

import (
	"encoding/binary"
	"errors"
	"sync"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// A sequence's generation is one page, which is changed outside transactions:
//
//	16                   24       25
//	+--------------------+--------+
//	| last value (int64) | called |
//	+--------------------+--------+
//
// The value is little-endian. It runs ahead of those handed out, so that most
// calls log nothing, and is set back when the database is closed.
const (
	lastValueAt = tableam.PageReserved
	calledAt    = lastValueAt + 8
	// sequenceLease is how many values a crash may skip.
	sequenceLease = 32
)

// sequencePosition is where a sequence stands.
type sequencePosition struct {
	last   int64
	called bool
	// leased is the number of later values that need no log record.
	leased int64
}

type sequence struct {
	files *host.Generation

	mu sync.Mutex
	sequencePosition
	// rules are those under which the lease was counted.
	rules catalog.Sequence
	// logged is the end of the last change to the page. Whoever uses a value must
	// not commit before the log is durable that far.
	logged host.LogPosition
}

// openSequence returns the one sequence on the generation's storage.
func (g *generation) openSequence(store *host.Store) (*sequence, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.sequence != nil {
		return g.sequence, nil
	}
	s := &sequence{files: g.files(store)}
	err := s.files.Pages(0).View(0, func(p *tableam.Page) error {
		s.last, s.called = int64(binary.LittleEndian.Uint64(p[lastValueAt:])), p[calledAt] != 0
		return nil
	})
	if err != nil {
		return nil, err
	}
	g.sequence = s
	return s, nil
}

func (s *sequence) position() sequencePosition {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.sequencePosition
}

// write needs s.mu.
func (s *sequence) write(last int64, called bool) error {
	err := s.files.Change(nil, func(e tableam.Editor) error {
		p, err := e.Page(0, 0)
		if err != nil {
			return err
		}
		binary.LittleEndian.PutUint64(p[lastValueAt:], uint64(last))
		if p[calledAt] = 0; called {
			p[calledAt] = 1
		}
		return nil
	})
	s.logged = s.files.LogEnd()
	return err
}

// room returns how many values follow last before the bound.
func room(r *catalog.Sequence, last int64) uint64 {
	// Unsigned differences cannot overflow.
	switch {
	case r.Increment > 0 && last < r.Max:
		return uint64(r.Max-last) / uint64(r.Increment)
	case r.Increment < 0 && last > r.Min:
		return uint64(last-r.Min) / uint64(-r.Increment)
	}
	return 0
}

// generate fills dst with the values after at, and returns how many there are.
func generate(r *catalog.Sequence, at sequencePosition, dst []int64) (n int) {
	for last, step := at.last, r.Increment; n < len(dst); last = dst[n-1] {
		switch {
		case n == 0 && !at.called:
		case room(r, last) > 0:
			last += step
		case !r.Cycle:
			return n
		case step > 0:
			last = r.Min
		default:
			last = r.Max
		}
		run := dst[n:][:1+min(room(r, last), uint64(len(dst)-n-1))]
		for i := range run {
			run[i] = last + int64(i)*step
		}
		n += len(run)
	}
	return n
}

// take hands out up to len(dst) values. It needs s.mu.
func (s *sequence) take(r *catalog.Sequence, dst []int64) (int, error) {
	n := generate(r, s.sequencePosition, dst)
	if n == 0 {
		return 0, nil
	}
	at := sequencePosition{last: dst[n-1], called: true, leased: s.leased - int64(n)}
	if at.leased < 0 || s.rules != *r {
		at.leased = int64(min(room(r, at.last), sequenceLease))
		if err := s.write(at.last+at.leased*r.Increment, true); err != nil {
			return 0, err
		}
		s.rules = *r
	}
	s.sequencePosition = at
	return n, nil
}

// set needs s.mu.
func (s *sequence) set(last int64, called bool) error {
	err := s.write(last, called)
	if err == nil {
		s.sequencePosition = sequencePosition{last: last, called: called}
	}
	return err
}

// withSequence calls f with the sequence locked. The transaction's table lock
// keeps others from starting a generation.
func (t *Txn) withSequence(rel *catalog.Relation, f func(*sequence) error) error {
	g := t.Engine().generations.newest(rel.OID)
	if g == nil {
		return errNoStorage(rel)
	}
	s, err := g.openSequence(t.Engine().store)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	err = f(s)
	t.storage.DependOn(s.logged)
	return err
}

// ResetSequence gives a sequence new storage, so that a rollback restores its
// old position. The sequence is new, or locked against NextValues.
func (t *Txn) ResetSequence(rel *catalog.Relation, last int64, called bool) error {
	w, err := t.NewWrite()
	if err != nil {
		return err
	}
	g, err := t.newGeneration(rel, w, true)
	if err != nil {
		return err
	}
	store := t.Engine().store
	s := &sequence{files: g.files(store)}
	if _, err := s.files.Pages(0).Extend(1); err != nil {
		return err
	}
	if err := s.set(last, called); err != nil {
		return err
	}
	g.sequence = s
	t.storage.DependOn(s.logged)
	t.list(g)
	return nil
}

// SequenceState returns a sequence's last value, and whether that has been used.
// Any lock on it will do.
func (t *Txn) SequenceState(rel *catalog.Relation) (last int64, called bool, err error) {
	err = t.inspect(rel, func(g *generation) error {
		s, err := g.openSequence(t.Engine().store)
		if err == nil {
			at := s.position()
			last, called = at.last, at.called
		}
		return err
	})
	return last, called, err
}

// NextValues fills dst from a sequence that is locked in RowExclusive mode.
func (t *Txn) NextValues(rel *catalog.Relation, dst []int64) error {
	r := rel.Sequence
	return t.withSequence(rel, func(s *sequence) error {
		n, err := s.take(r, dst)
		if n > 0 {
			t.conn.sequences.remember(rel.OID, dst[n-1])
			t.conn.sequences.last = rel.OID
		}
		switch {
		case err != nil || n == len(dst):
			return err
		case r.Increment > 0:
			return pgerr.New(pgerr.SequenceGeneratorLimitExceeded, `nextval: reached maximum value of sequence "%s" (%d)`, rel.Name, r.Max)
		default:
			return pgerr.New(pgerr.SequenceGeneratorLimitExceeded, `nextval: reached minimum value of sequence "%s" (%d)`, rel.Name, r.Min)
		}
	})
}

// SetSequence moves a sequence that is locked in RowExclusive mode. No rollback
// undoes it.
func (t *Txn) SetSequence(rel *catalog.Relation, last int64, called bool) error {
	if r := rel.Sequence; last < r.Min || last > r.Max {
		return pgerr.New(pgerr.NumericValueOutOfRange, `setval: value %d is out of bounds for sequence "%s" (%d..%d)`, last, rel.Name, r.Min, r.Max)
	}
	err := t.withSequence(rel, func(s *sequence) error { return s.set(last, called) })
	if err == nil && called {
		t.conn.sequences.remember(rel.OID, last)
	}
	return err
}

// usedSequences is what a connection has had from sequences.
type usedSequences struct {
	current map[catalog.OID]int64
	last    catalog.OID
}

func (u *usedSequences) remember(id catalog.OID, value int64) {
	if u.current == nil {
		u.current = map[catalog.OID]int64{}
	}
	u.current[id] = value
}

// CurrentValue returns what the connection last had from a sequence, if anything.
func (t *Txn) CurrentValue(id catalog.OID) (value int64, ok bool) {
	value, ok = t.conn.sequences.current[id]
	return value, ok
}

// LastSequence returns the sequence of the connection's last NextValues, or zero.
func (t *Txn) LastSequence() catalog.OID { return t.conn.sequences.last }

// surrenderSequences gives up the leases, so that a clean restart leaves no gap.
// Every transaction has ended.
func (e *Engine) surrenderSequences() (err error) {
	if e.store.Err() != nil {
		return nil
	}
	e.generations.mu.RLock()
	defer e.generations.mu.RUnlock()
	for _, list := range e.generations.lists {
		if s := list[len(list)-1].sequence; s != nil {
			s.mu.Lock()
			if s.leased > 0 {
				err = errors.Join(err, s.set(s.last, s.called))
			}
			s.mu.Unlock()
		}
	}
	return err
}
