package btree

import (
	"bytes"
	"context"
	"slices"
	"sync"

	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/tableam"
)

// Item is an entry to insert.
type Item struct {
	Entry []byte
	// Unique, unless zero, is the length of the entry's key. Other entries with that
	// key are its rivals, and each has a row id after the key.
	Unique int
	// Vacuums is Tree.Vacuums from before the known rivals were read. They count only
	// while that is unchanged.
	Vacuums uint64
}

// Clash is an item that was held back.
type Clash struct {
	Item   int
	Rivals []tableam.RowID
}

// Insert adds items in the order given, with one change for each stretch that
// falls into one leaf. It passes over those that are there already, and holds back
// those with a rival whose id is not in known. Looking for an item's rivals and
// adding it are one atomic step.
func (t *Tree) Insert(ctx context.Context, w tableam.Write, items []Item, known []tableam.RowID) ([]Clash, error) {
	in := inserters.Get().(*inserter)
	in.tree, in.write, in.items, in.known, in.next = t, w, items, known, 0
	err := in.insertAll(ctx)
	clashes := in.clashes
	in.tree, in.write, in.items, in.known, in.key, in.clashes = nil, nil, nil, nil, nil, nil
	inserters.Put(in)
	return clashes, err
}

type inserter struct {
	descent
	write   tableam.Write
	items   []Item
	known   []tableam.RowID
	next    int
	clashes []Clash

	// alone is set while the tree is held exclusively, for an item whose rivals have
	// been looked at. stuck says that the next item needs that.
	alone, stuck bool
	added        int
	rivals       []tableam.RowID
	cell         []byte
	edit         func(tableam.Editor) error
}

var inserters = sync.Pool{New: func() any {
	in := new(inserter)
	in.edit = in.editLeaf
	return in
}}

func (in *inserter) insertAll(ctx context.Context) error {
	for in.next < len(in.items) {
		if err := work.Err(ctx); err != nil {
			return err
		}
		err := in.insertShared()
		if err == nil && in.stuck {
			err = in.insertAlone()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (in *inserter) insertShared() error {
	in.tree.structure.RLock()
	defer in.tree.structure.RUnlock()
	if in.alone, in.stuck = false, in.tree.pages.Count() == 0; in.stuck {
		return nil
	}
	return in.changeLeaf()
}

// insertAlone inserts the next item, splitting as needed.
func (in *inserter) insertAlone() error {
	t, item := in.tree, in.items[in.next]
	t.structure.Lock()
	defer t.structure.Unlock()
	if err := t.plant(); err != nil {
		return err
	}
	if item.Unique > 0 {
		present, err := in.findRivals(item)
		if err != nil {
			return err
		}
		if present || in.holdBack() {
			in.next++
			return nil
		}
	}
	for in.alone = true; ; {
		if err := in.changeLeaf(); err != nil || !in.stuck {
			return err
		}
		if err := t.split(in.write, in.no, in.path, item.Entry); err != nil {
			return err
		}
	}
}

// plant gives an empty file its root. It needs t.structure exclusively.
func (t *Tree) plant() error {
	if t.pages.Count() > 0 {
		return nil
	}
	t.swept = true
	t.counted.Store(true)
	_, err := t.pages.Extend(1)
	return err
}

// findRivals looks in every leaf that may have the item's key, and reports whether
// the item itself is there.
func (in *inserter) findRivals(item Item) (present bool, err error) {
	const batch = 256
	var c Cursor
	c.SeekPrefix(in.tree, item.Entry[:item.Unique])
	for in.rivals = in.rivals[:0]; ; {
		n, err := c.Next(batch)
		if n == 0 {
			return false, err
		}
		for i := range n {
			if in.meet(item, c.Entry(i)) {
				return true, nil
			}
		}
	}
}

// meet notes an entry with the item's key, and reports whether it is the item.
func (in *inserter) meet(item Item, entry []byte) bool {
	id, size := ReadID(entry[item.Unique:])
	in.rivals = append(in.rivals, id)
	return bytes.HasPrefix(item.Entry, entry[:item.Unique+size])
}

// holdBack records a clash if the next item has an unknown rival.
func (in *inserter) holdBack() bool {
	known := in.known
	if in.items[in.next].Vacuums != in.tree.Vacuums() {
		known = nil
	}
	for i, id := range in.rivals {
		// A caller that repeats what it was told has the same order, and costs no search.
		if (i >= len(known) || known[i] != id) && !slices.Contains(known, id) {
			in.clashes = append(in.clashes, Clash{in.next, slices.Clone(in.rivals)})
			return true
		}
	}
	return false
}

// changeLeaf inserts what it can into the leaf of the next item.
func (in *inserter) changeLeaf() error {
	in.key, in.added, in.stuck = in.items[in.next].Entry, 0, false
	if err := in.run(); err != nil {
		return err
	}
	if err := in.tree.storage.Change(in.write, in.edit); err != nil {
		return err
	}
	in.tree.entries.Add(int64(in.added))
	return nil
}

func (in *inserter) editLeaf(e tableam.Editor) (err error) {
	p, err := e.Page(pageFile, in.no)
	if err != nil {
		return err
	}
	n := (*node)(p)
	defer in.tree.blame(in.no, n, &err)
	if !n.sane() || n.level() != 0 {
		return in.tree.corrupt(in.no, "has a bad header")
	}
	for {
		if err := in.put(n, in.items[in.next]); err != nil || in.stuck {
			return err
		}
		if in.next++; in.alone || in.next == len(in.items) || !in.covers(in.items[in.next].Entry) {
			return nil
		}
	}
}

// put deals with one item, or sets stuck.
func (in *inserter) put(n *node, item Item) error {
	var p place
	var wanted bool
	if item.Unique > 0 && !in.alone {
		p, wanted = in.placeUnique(n, item)
	} else {
		p = n.locateRising(item.Entry)
		after := p
		wanted = !bytes.Equal(n.next(&after), item.Entry)
	}
	if !wanted {
		return nil
	}
	var ok bool
	if in.cell, ok = appendCell(in.cell[:0], item.Entry); !ok {
		return in.tree.tooLarge(item.Entry)
	}
	if in.stuck = !n.fits(len(in.cell)); !in.stuck {
		n.insert(p, in.cell)
		in.added++
	}
	return nil
}

// placeUnique finds the place of an item that no rival keeps out.
func (in *inserter) placeUnique(n *node, item Item) (p place, wanted bool) {
	key := item.Entry[:item.Unique]
	// A bound that falls among the key's entries sends all their inserts the slow way.
	if in.stuck = bytes.HasPrefix(in.upper, key) || len(in.lower) > len(key) && bytes.HasPrefix(in.lower, key); in.stuck {
		return p, false
	}
	p, in.rivals = n.locateRising(key), in.rivals[:0]
	after := p
	for entry := n.next(&after); bytes.HasPrefix(entry, key); entry = n.next(&after) {
		if in.meet(item, entry) {
			return p, false
		}
		if bytes.Compare(entry, item.Entry) < 0 {
			p = after
		}
	}
	return p, !in.holdBack()
}

// locateRising is locate, with a short cut for a key beyond the last.
func (n *node) locateRising(key []byte) place {
	if settled := n.settled(); settled > 0 && compare(n.entry(settled-1), key) < 0 {
		return place{settled, n.search(settled, n.count(), key)}
	}
	return n.locate(key)
}
