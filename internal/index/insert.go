package index

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"slices"
	"sync"

	"github.com/barge/barge/internal/access/btree"
	"github.com/barge/barge/tableam"
)

// Clash is an entry that a unique insert held back, and the other rows that the
// index has under its key.
type Clash struct {
	Entry  int
	Rivals []tableam.RowID
	// Vacuums is Index.Vacuums from before the rivals were read.
	Vacuums uint64
}

// Vacuums counts the vacuums that have ended, after each of which the ids read
// before it may pass to other rows.
func (x *Index) Vacuums() uint64 { return x.tree.Vacuums() }

// Insert adds entries, with one page change for each leaf that they fall into. An
// entry that is there already is passed over.
func (x *Index) Insert(ctx context.Context, w tableam.Write, e *Entries) error {
	_, err := x.insert(ctx, w, e, 0, e.Len(), false, Clash{})
	return err
}

// InsertUnique is like Insert, but holds back each entry whose key is there with
// another id, be it that of an earlier entry of e, and returns those in input
// order. Keys with a NULL never clash, unless the index is NULLS NOT DISTINCT.
func (x *Index) InsertUnique(ctx context.Context, w tableam.Write, e *Entries) ([]Clash, error) {
	return x.insert(ctx, w, e, 0, e.Len(), true, Clash{})
}

// InsertBeside atomically inserts the entry of a clash if every rival now present is
// among the known ones, and no vacuum has ended since those were read. Otherwise it
// returns the present rivals.
func (x *Index) InsertBeside(w tableam.Write, e *Entries, known Clash) (Clash, error) {
	clashes, err := x.insert(context.Background(), w, e, known.Entry, known.Entry+1, true, known)
	if len(clashes) == 0 {
		return Clash{}, err
	}
	return clashes[0], err
}

// insert adds the entries from one up to another.
func (x *Index) insert(ctx context.Context, w tableam.Write, e *Entries, from, to int, unique bool, known Clash) ([]Clash, error) {
	b := batches.Get().(*batch)
	defer batches.Put(b)
	b.sort(e, from, to)
	b.items = b.items[:0]
	for _, o := range b.order {
		it := btree.Item{Entry: b.data[b.ends[o.entry-from]:b.ends[o.entry-from+1]], Vacuums: known.Vacuums}
		if unique && (x.nullsNotDistinct || !e.HasNull(o.entry)) {
			it.Unique = len(e.Key(o.entry))
		}
		b.items = append(b.items, it)
	}
	vacuums := x.Vacuums()
	held, err := x.tree.Insert(ctx, w, b.items, known.Rivals)
	if err != nil || len(held) == 0 {
		return nil, err
	}
	clashes := make([]Clash, len(held))
	for i, c := range held {
		clashes[i] = Clash{b.order[c.Item].entry, c.Rivals, vacuums}
	}
	slices.SortFunc(clashes, func(a, b Clash) int { return a.Entry - b.Entry })
	return clashes, nil
}

// batch has entries as the tree holds them, and their order by key and then by input.
type batch struct {
	data  []byte
	ends  []int
	order []sortKey
	items []btree.Item
}

type sortKey struct {
	head  uint64
	entry int
}

var batches = sync.Pool{New: func() any { return new(batch) }}

func (b *batch) sort(e *Entries, from, to int) {
	b.data, b.ends, b.order = b.data[:0], append(b.ends[:0], 0), b.order[:0]
	for i := from; i < to; i++ {
		start, key := len(b.data), len(e.Key(i))
		b.data = slices.Grow(e.appendEntry(b.data, i), 8)
		head := binary.BigEndian.Uint64(b.data[start:start+8]) &^ (^uint64(0) >> (8 * key))
		b.ends, b.order = append(b.ends, len(b.data)), append(b.order, sortKey{head, i})
	}
	slices.SortFunc(b.order, func(p, q sortKey) int {
		if p.head != q.head {
			return cmp.Compare(p.head, q.head)
		}
		return cmp.Or(bytes.Compare(e.Key(p.entry), e.Key(q.entry)), p.entry-q.entry)
	})
}
