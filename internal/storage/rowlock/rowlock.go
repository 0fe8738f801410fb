// Package rowlock keeps the locks on rows, in memory.
//
// A lock is a bit for one row version, in a grant that covers 512 neighbouring
// ids. The package knows nothing of versions: a locker notes the table's epoch,
// reads the stamps, and then asks for the lock under that epoch. The epoch moves
// whenever locks are released or an update has linked its successors, so a lock
// is granted only on a version that is still as the locker saw it. Nobody ever
// holds a lock on a version that had been replaced when they took it.
//
// Those who wait for a row stand in a line that moves with the row from version
// to version. Only the first waits for the holder, so a commit wakes two
// transactions however many are waiting.
//
// Lock order: Table.mu, then hold.mu. Neither is held while waiting.
package rowlock

import (
	"sync"
	"sync/atomic"

	"github.com/barge/barge/tableam"
)

const (
	spanBits = 9
	// keptSpans is the most spans for which an idle table keeps its map.
	keptSpans = 64
)

// A grant has the rows of one span that a hold has locked in one mode.
type grant struct {
	table *Table
	span  uint64
	hold  *hold
	mode  Mode
	// unless is the running write that began these versions, if any. If it aborts,
	// other rows may take their ids, and the grant is void.
	unless tableam.WriteID
	bits   [1 << spanBits / 64]uint64

	// next is the span's next grant, and earlier the hold's.
	next, earlier *grant
}

func spanOf(id tableam.RowID) uint64 { return uint64(id) >> spanBits }

func (g *grant) has(id tableam.RowID) bool { return g.bits[id>>6&7]&(1<<(id&63)) != 0 }
func (g *grant) set(id tableam.RowID)      { g.bits[id>>6&7] |= 1 << (id & 63) }

// Table has the row locks of one generation of a table. It is safe for concurrent
// use.
type Table struct {
	// Status tells the state of a write.
	Status func(tableam.WriteID) tableam.Status

	epoch atomic.Uint64

	mu    sync.Mutex
	spans map[uint64]*grant
	// grown is set once spans has passed keptSpans.
	grown bool
	// keyShares counts the grants in that mode.
	keyShares int
	lines     map[tableam.RowID]*line
}

// Epoch returns the number to put in a Request, before reading the rows' stamps.
func (t *Table) Epoch() uint64 { return t.epoch.Load() }

// Request says how to lock.
type Request struct {
	Mode  Mode
	Epoch uint64
	// Unless is the write that began the versions, if it is another transaction's
	// and still running.
	Unless tableam.WriteID
}

// Obstacle is a lock that stands in the way. The zero value is none.
type Obstacle struct {
	hold *hold
	id   tableam.RowID
	// upgrade is set if the requester has a weaker lock on the row.
	upgrade bool
}

// Exists reports whether there is an obstacle.
func (o Obstacle) Exists() bool { return o.hold != nil }

// TryLock locks rows in order, up to the first that another owner has locked
// against the mode, and returns their number. If the epoch has passed it locks
// none, and there is no obstacle.
func (t *Table) TryLock(o *Owner, r Request, ids []tableam.RowID) (int, Obstacle) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if r.Epoch != t.epoch.Load() {
		return 0, Obstacle{}
	}
	var first, own *grant
	for i, id := range ids {
		if i == 0 || spanOf(id) != spanOf(ids[i-1]) {
			first, own = t.spans[spanOf(id)], nil
		}
		held, against := t.survey(first, o, id, r.Mode)
		switch {
		case held >= r.Mode:
			continue
		case against != nil:
			return i, Obstacle{against, id, held != 0}
		case own == nil:
			own = t.grantFor(o.current(), spanOf(id), r.Mode, r.Unless)
		}
		own.set(id)
	}
	return len(ids), Obstacle{}
}

// survey returns the strongest mode in which o has a row, and another's hold on it
// that conflicts with mode.
func (t *Table) survey(g *grant, o *Owner, id tableam.RowID, mode Mode) (held Mode, against *hold) {
	for ; g != nil; g = g.next {
		switch {
		case !g.has(id) || t.void(g):
		case g.hold.owner == o:
			held = max(held, g.mode)
		case g.mode.conflicts(mode):
			against = g.hold
		}
	}
	return held, against
}

func (t *Table) void(g *grant) bool {
	return g.unless != tableam.NoID && t.Status(g.unless) == tableam.Aborted
}

// grantFor finds or makes a grant. It returns nil if the hold is being released.
func (t *Table) grantFor(h *hold, span uint64, mode Mode, unless tableam.WriteID) *grant {
	first := t.spans[span]
	for g := first; g != nil; g = g.next {
		if g.hold == h && g.mode == mode && g.unless == unless {
			return g
		}
	}
	g := &grant{table: t, span: span, hold: h, mode: mode, unless: unless, next: first}
	if !h.adopt(g) {
		return nil
	}
	if t.spans == nil {
		t.spans = map[uint64]*grant{}
	}
	t.spans[span] = g
	t.grown = t.grown || len(t.spans) > keptSpans
	if mode == KeyShare {
		t.keyShares++
	}
	return g
}

// Inherit gives the successors that a write of o has just linked the KeyShare
// locks that others have on their predecessors. It must follow every update.
func (t *Table) Inherit(o *Owner, write tableam.WriteID, ids []tableam.RowID, outcomes []tableam.Outcome) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.epoch.Add(1)
	if t.keyShares == 0 {
		return
	}
	for i, id := range ids {
		for g := t.spans[spanOf(id)]; g != nil; g = g.next {
			if g.hold.owner == o || !g.has(id) || t.void(g) {
				continue
			}
			successor := outcomes[i].Successor
			if heir := t.grantFor(g.hold, spanOf(successor), KeyShare, write); heir != nil {
				heir.set(successor)
			}
		}
	}
}

// revoke removes g, and the grants of this table that its hold took just before.
// It returns the first that it has left.
func (t *Table) revoke(g *grant) *grant {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.epoch.Add(1)
	for ; g != nil && g.table == t; g = g.earlier {
		t.unlink(g)
	}
	if t.grown && len(t.spans) == 0 {
		t.spans, t.grown = nil, false
	}
	return g
}

func (t *Table) unlink(g *grant) {
	if g.mode == KeyShare {
		t.keyShares--
	}
	switch before := t.spans[g.span]; {
	case before != g:
		for before.next != g {
			before = before.next
		}
		before.next = g.next
	case g.next != nil:
		t.spans[g.span] = g.next
	default:
		delete(t.spans, g.span)
	}
}
