package table

import (
	"bytes"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/barge/barge/internal/index"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// A sieve must know that a row will keep its unique keys before it stores the row, but the
// indexes take keys only later, once the method has filled a segment and told the ids. In
// between, the keys are reserved in memory. Another writer that meets a reserved key waits
// for the sieve's write, just as if the key were in the index already.
//
// Uniqueness itself never rests on this: the indexes still check what they are fed.

// reservations has the reserved keys of one generation of a table.
type reservations struct {
	// gate is held by a sieve from finding a key free until it has reserved it, and shared by
	// any other writer from finding it unreserved until it is in the index. Nobody evaluates
	// an expression or waits for a transaction meanwhile.
	gate sync.RWMutex
	all  []*reservation
}

// A reservation is the keys that one write has reserved in one index.
type reservation struct {
	*indexShape
	write tableam.WriteID
	keys  keyTable

	// The rest is about the lot that is being settled. entryOf has each row's entry, or -1 if
	// the row can have no rival here.
	entryOf []int
	// vacant says that the index has no key between the lot's least and greatest.
	vacant bool
	// found is what the index last had under the present row's key, and dead what it had
	// when those were all judged dead.
	found, dead index.Clash
}

// reserver returns the write of another transaction that has reserved a key, or NoID. The
// gate is held.
func (w *workspace) reserver(ix *indexShape, key []byte) tableam.WriteID {
	for _, r := range w.stored.reserved.all {
		if r.rel.OID == ix.rel.OID && r.write != w.statement.write.ID() {
			if number, _, _ := r.keys.find(key); number >= 0 && !w.statement.write.Owns(r.write) {
				return r.write
			}
		}
	}
	return tableam.NoID
}

// unlessReserved calls insert, which puts the entries from one up to another in a unique
// index, unless it returns a write to wait for.
func (w *workspace) unlessReserved(ix *indexShape, e *index.Entries, from, to int, insert func() error) (tableam.WriteID, error) {
	if w.reserves {
		return tableam.NoID, insert()
	}
	reserved := &w.stored.reserved
	reserved.gate.RLock()
	defer reserved.gate.RUnlock()
	for i := from; i < to && len(reserved.all) > 0; i++ {
		if other := w.reserver(ix, e.Key(i)); other != tableam.NoID {
			return other, nil
		}
	}
	return tableam.NoID, insert()
}

// onceUnreserved is unlessReserved with the waiting.
func (w *workspace) onceUnreserved(ctx context.Context, ix *indexShape, e *index.Entries, from, to int, insert func() error) error {
	for {
		other, err := w.unlessReserved(ix, e, from, to, insert)
		if other == tableam.NoID {
			return err
		}
		if err := w.statement.write.Wait(ctx, other); err != nil {
			return err
		}
	}
}

// claims has the reservations of one writer, for whichever part has the turn.
type claims struct {
	indexes []*reservation
	// leases has one for each lot with reserved keys, in order. keys counts those keys, and
	// fed those that have reached the indexes since.
	leases []*lease
	keys   int64
	fed    atomic.Int64
}

// A lease is the keys that one lot has reserved.
type lease struct {
	// counts has their number in each index, and keys the sum.
	counts []int
	keys   int64
	over   atomic.Bool
}

func (w *writer) startClaims() {
	c := new(claims)
	for _, ix := range w.indexes {
		if key := ix.constraint; ix.Unique && (key == nil || !w.statement.defers(key.OID, key.Deferrable, key.InitiallyDeferred)) {
			c.indexes = append(c.indexes, &reservation{indexShape: ix, write: w.statement.write.ID()})
		}
	}
	if len(c.indexes) == 0 {
		return
	}
	reserved := &w.stored.reserved
	reserved.gate.Lock()
	defer reserved.gate.Unlock()
	w.claims, w.reserves, reserved.all = c, true, append(reserved.all, c.indexes...)
}

func (w *writer) endClaims() {
	if w.claims == nil {
		return
	}
	reserved := &w.stored.reserved
	reserved.gate.Lock()
	defer reserved.gate.Unlock()
	reserved.all = slices.DeleteFunc(reserved.all, func(r *reservation) bool { return slices.Contains(w.claims.indexes, r) })
	w.claims = nil
}

// release says that the keys of a lease are in the indexes. It may be called out of turn.
func (c *claims) release(l *lease) {
	l.over.Store(true)
	c.fed.Add(l.keys)
}

// compact forgets the keys that the indexes have, once they are the majority.
func (c *claims) compact() {
	if 2*c.fed.Load() <= c.keys {
		return
	}
	kept, next, leases := make([]keyTable, len(c.indexes)), make([]int, len(c.indexes)), c.leases[:0]
	for _, l := range c.leases {
		over := l.over.Load()
		for i, r := range c.indexes {
			for n := 0; n < l.counts[i] && !over; n++ {
				kept[i].add(r.keys.key(next[i] + n))
			}
			next[i] += l.counts[i]
		}
		if over {
			c.keys -= l.keys
			c.fed.Add(-l.keys)
		} else {
			leases = append(leases, l)
		}
	}
	for i, r := range c.indexes {
		r.keys = kept[i]
	}
	c.leases = leases
}

// An obstacle is why a row cannot have its key in one index just now.
type obstacle struct {
	// in is nil if there is none.
	in *reservation
	// taken says that the key is an earlier row's, and reserver is another write that has
	// reserved it. With neither, the index has rows under the key that are yet to be judged.
	taken    bool
	reserver tableam.WriteID
}

// settle goes through the rows of a lot in order. Each reserves all its keys, or none and
// gets a fault.
func (c *claims) settle(ctx context.Context, w *workspace, l *lot) error {
	if len(l.sound) == 0 {
		return nil
	}
	held := &lease{counts: make([]int, len(c.indexes))}
	for at, first := 0, true; at < len(l.sound); first = false {
		var in obstacle
		var err error
		if at, in, err = c.advance(w, l, held, at, first); err != nil {
			return err
		}
		if in.in == nil {
			break
		}
		row := int(l.sound[at])
		switch lost, err := w.overcome(ctx, in, l.key(in.in, row)); {
		case err != nil:
			return err
		case lost:
			l.fault(row, keyTaken{in.in.indexShape})
			c.nextRow()
			at++
		}
	}
	if held.keys > 0 {
		c.leases, c.keys, l.chunk.lease = append(c.leases, held), c.keys+held.keys, held
	}
	return nil
}

func (l *lot) key(r *reservation, row int) []byte {
	return l.chunk.entries[r.number].Key(r.entryOf[row])
}

func (c *claims) nextRow() {
	for _, r := range c.indexes {
		r.dead.Rivals = r.dead.Rivals[:0]
	}
}

// advance reserves the keys of the sound rows from one on, up to the first with an obstacle.
func (c *claims) advance(w *workspace, l *lot, held *lease, at int, first bool) (_ int, in obstacle, err error) {
	gate := &w.stored.reserved.gate
	gate.Lock()
	defer gate.Unlock()
	if first {
		c.compact()
	}
	for _, r := range c.indexes {
		// What was seen under the gate before no longer holds.
		if r.vacant = false; first {
			if err := r.survey(w.trees[r.number], &l.chunk.entries[r.number], l.Rows); err != nil {
				return at, in, err
			}
		}
	}
	for ; at < len(l.sound); at++ {
		row := int(l.sound[at])
		for _, r := range c.indexes {
			if r.entryOf[row] >= 0 {
				if in, err = r.examine(w, l.key(r, row)); in.in != nil || err != nil {
					return at, in, err
				}
			}
		}
		for i, r := range c.indexes {
			if r.entryOf[row] >= 0 && l.faults[row] == nil {
				r.keys.add(l.key(r, row))
				held.counts[i]++
				held.keys++
			}
		}
		c.nextRow()
	}
	return at, in, nil
}

// survey prepares for a lot. One look at the range of its keys spares a search for each
// when they rise from lot to lot.
func (r *reservation) survey(tree *index.Index, e *index.Entries, rows int) error {
	r.entryOf = mem.Resize(r.entryOf, rows)
	for row := range r.entryOf {
		r.entryOf[row] = -1
	}
	var least, greatest []byte
	for i := range e.Len() {
		if e.HasNull(i) && !r.NullsNotDistinct {
			continue
		}
		key := e.Key(i)
		if r.entryOf[e.ID(i)] = i; least == nil || bytes.Compare(key, least) < 0 {
			least = key
		}
		if bytes.Compare(key, greatest) > 0 {
			greatest = key
		}
	}
	if least == nil || e.Len() == 1 {
		return nil
	}
	cursor := tree.Cursor(nil)
	defer cursor.Close()
	cursor.Seek(index.Range{Low: least, High: tree.Prefix(greatest).High}, false)
	ids, _, err := cursor.Next(1)
	r.vacant = len(ids) == 0
	return err
}

func (r *reservation) examine(w *workspace, key []byte) (_ obstacle, err error) {
	if number, _, _ := r.keys.find(key); number >= 0 {
		return obstacle{in: r, taken: true}, nil
	}
	if other := w.reserver(r.indexShape, key); other != tableam.NoID {
		return obstacle{in: r, reserver: other}, nil
	}
	if r.vacant {
		return obstacle{}, nil
	}
	tree, found := w.trees[r.number], &r.found
	found.Vacuums = tree.Vacuums()
	if found.Rivals, err = tree.Find(key, found.Rivals[:0]); err != nil || len(found.Rivals) == 0 {
		return obstacle{}, err
	}
	if tree.Vacuums() == r.dead.Vacuums && slices.Equal(found.Rivals, r.dead.Rivals) {
		return obstacle{}, nil
	}
	return obstacle{in: r}, nil
}

// overcome reports whether an obstacle is final. If not, the row is worth another try.
func (w *workspace) overcome(ctx context.Context, in obstacle, key []byte) (lost bool, _ error) {
	s, r := w.statement, in.in
	switch {
	case in.taken:
		return true, nil
	case in.reserver != tableam.NoID:
		return false, s.write.Wait(ctx, in.reserver)
	}
	rivals, err := w.judge(ctx, r.indexShape, key, r.found.Rivals, nil)
	switch {
	case err != nil:
		return false, err
	case rivals.live == 0 && rivals.running > 0:
		return false, s.write.Wait(ctx, rivals.waitFor)
	case rivals.live == 0:
		r.found, r.dead = r.dead, r.found
		return false, work.Err(ctx)
	}
	// To go on without the row is to act on having read its rival.
	if begin := rivals.first.Begin; s.txn.db.Serializable() != nil && !s.options.Snapshot.Sees(begin) && !s.write.Owns(begin) {
		return false, errConcurrent("update")
	}
	return true, w.reportLookup(r.indexShape, w.trees[r.number], key)
}

// keyTaken stands for a duplicate's reason until the row is refused. So it takes no memory
// while the lot is held, nor time while other parts wait for their turn.
type keyTaken struct{ in *indexShape }

func (k keyTaken) Error() string { return errTaken(k.in).Error() }

// duplicateIn returns the reason for refusing a row of b whose key is taken.
func (w *workspace) duplicateIn(ctx context.Context, ix *indexShape, b *vector.Batch, row int) (reason, err error) {
	e := w.blame(errTaken(ix), ix.rel.Name)
	names, err := w.keyLabels(ctx, ix)
	if names == nil {
		return e, err
	}
	_, values, err := w.keyValues(ctx, ix, &vector.Batch{Columns: b.Columns, Rows: b.Rows, Sel: vector.Range(row, row+1)})
	if err != nil {
		return nil, err
	}
	return e.WithDetail(takenDetail, w.describeKey(names, values, 0)), nil
}
