package ssi

import (
	"bytes"
	"slices"
	"sort"
)

// access is what a transaction has done to one table.
type access struct{ reads, writes extent }

func (x *Txn) access(table OID) *access {
	a := x.tables[table]
	if a == nil {
		if x.tables == nil {
			x.tables = map[OID]*access{}
		}
		a = new(access)
		x.tables[table] = a
	}
	return a
}

// ReadTable records a read that any change to a table could have affected.
func (x *Txn) ReadTable(table OID) error { return x.read(table, part{whole: true}) }

// ReadRange records a read of the keys from low up to high. A nil high is the end.
func (x *Txn) ReadRange(table, index OID, low, high []byte) error {
	if high != nil && bytes.Compare(low, high) >= 0 {
		return nil
	}
	return x.read(table, part{index: index, span: span{low, high}})
}

// WriteKey records a change to a row that has, or had, a key in an index.
func (x *Txn) WriteKey(table, index OID, key []byte) error {
	var buffer [64]byte
	next := append(append(buffer[:0], key...), 0)
	return x.write(table, part{index: index, span: span{key, next}})
}

// WriteRows records a change to some rows, which only a ReadTable is affected by.
func (x *Txn) WriteRows(table OID) error { return x.write(table, part{}) }

// WriteTable records a change that affects every read of a table.
func (x *Txn) WriteTable(table OID) error { return x.write(table, part{whole: true}) }

func (x *Txn) read(table OID, p part) error {
	x.manager.mu.Lock()
	defer x.manager.mu.Unlock()
	if x.doomed {
		return x.fail("Canceled on identification as a pivot, during conflict out checking.")
	}
	if !x.access(table).reads.add(&p) {
		return nil
	}
	for other := range x.overlapping {
		if a := other.tables[table]; a != nil && a.writes.meets(p) {
			if err := x.conflict(x, other); err != nil {
				return err
			}
		}
	}
	return nil
}

func (x *Txn) write(table OID, p part) error {
	x.manager.mu.Lock()
	defer x.manager.mu.Unlock()
	if x.doomed {
		return x.fail("Canceled on identification as a pivot, during conflict in checking.")
	}
	x.wrote = true
	if !x.access(table).writes.add(&p) {
		return nil
	}
	for other := range x.overlapping {
		if a := other.tables[table]; a != nil && a.reads.meets(p) {
			if err := x.conflict(other, x); err != nil {
				return err
			}
		}
	}
	return nil
}

// DropIndex turns the reads through an index into reads of its table, since
// writers will no longer report its keys.
func (m *Manager) DropIndex(table, index OID) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, x := range slices.Concat(m.running, m.ended) {
		if a := x.tables[table]; a != nil && a.reads.keysOf(index) != nil {
			a.reads.widen()
		}
	}
}

// A part of a table is all of it, or a span of an index, or else rows that no
// index leads to.
type part struct {
	whole bool
	index OID
	span
}

// A span is the keys from low up to high. A nil high is the end.
type span struct{ low, high []byte }

func (s span) endsAfter(key []byte) bool { return s.high == nil || bytes.Compare(s.high, key) > 0 }

// An extent that outgrows either of these becomes the whole table.
const (
	maxSpans = 8192
	maxBytes = 1 << 20
)

// An extent is a union of parts.
type extent struct {
	any, whole   bool
	indexes      []keys
	spans, bytes int
}

// keys has spans of one index, in order and not overlapping.
type keys struct {
	index OID
	spans []span
}

func (e *extent) widen() { *e = extent{any: true, whole: true} }

func (e *extent) keysOf(index OID) *keys {
	for i := range e.indexes {
		if e.indexes[i].index == index {
			return &e.indexes[i]
		}
	}
	return nil
}

func (e *extent) meets(p part) bool {
	if e.whole || p.whole {
		return e.any
	}
	k := e.keysOf(p.index)
	if k == nil {
		return false
	}
	from, to := k.overlap(p.span)
	return from < to
}

// add reports whether the extent has grown. If it has grown by more than p, it
// widens p to match.
func (e *extent) add(p *part) bool {
	if e.whole || e.any && !p.whole && p.index == 0 {
		return false
	}
	e.any = true
	if p.whole = p.whole || e.spans >= maxSpans || e.bytes >= maxBytes; p.whole {
		e.widen()
		return true
	}
	if p.index == 0 {
		return true
	}
	k := e.keysOf(p.index)
	if k == nil {
		e.indexes = append(e.indexes, keys{index: p.index})
		k = &e.indexes[len(e.indexes)-1]
	}
	before := len(k.spans)
	if !k.add(p.span) {
		return false
	}
	e.spans += len(k.spans) - before
	e.bytes += len(p.low) + len(p.high)
	return true
}

// overlap returns the positions of the spans that share a key with s.
func (k *keys) overlap(s span) (from, to int) {
	from = sort.Search(len(k.spans), func(i int) bool { return k.spans[i].endsAfter(s.low) })
	to = sort.Search(len(k.spans), func(i int) bool { return !s.endsAfter(k.spans[i].low) })
	return from, to
}

// add merges in a copy of s, and reports whether that has any new key.
func (k *keys) add(s span) bool {
	from, to := k.overlap(s)
	if from < to {
		first, last := k.spans[from], k.spans[to-1]
		lower := bytes.Compare(s.low, first.low) < 0
		higher := last.high != nil && s.endsAfter(last.high)
		if !lower && !higher && to-from == 1 {
			return false
		}
		if !lower {
			s.low = first.low
		}
		if !higher {
			s.high = last.high
		}
	}
	both := slices.Concat(s.low, s.high)
	kept := span{low: both[:len(s.low)]}
	if s.high != nil {
		kept.high = both[len(s.low):]
	}
	k.spans = slices.Replace(k.spans, from, to, kept)
	return true
}
