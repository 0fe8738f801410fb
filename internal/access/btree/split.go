package btree

import "github.com/barge/barge/tableam"

// split takes one step towards making room for key in a node: it divides the node,
// or else the nearest ancestor whose parent can take a separator. Its caller holds
// t.structure exclusively, and descends again afterwards.
func (t *Tree) split(w tableam.Write, no tableam.PageNo, path []step, key []byte) error {
	n, err := t.load(no)
	defer release(n)
	if err != nil {
		return err
	}
	if len(path) == 0 {
		return t.deepen(w, n)
	}
	if n.count() < 2 {
		return t.corrupt(no, "is full with one entry")
	}
	up := path[len(path)-1]
	parent, err := t.load(up.no)
	defer release(parent)
	if err != nil {
		return err
	}
	n.settle()
	cut := t.chooseCut(n, n.search(0, n.count(), key))
	bound := n.cell(cut)
	if n.level() == 0 {
		bound = separator(n.entry(cut-1), n.entry(cut))
	}
	if !parent.fits(cellSize(bound) + childSize) {
		return t.split(w, up.no, path[:len(path)-1], key)
	}
	sibling, err := t.allocate()
	if err != nil {
		return err
	}
	parent.insertAt(up.slot+1, withChild(bound, sibling))
	right := blank(n.level())
	defer release(right)
	right.takeFrom(n, cut, emptyCell)
	n.removeIf(func(i int) bool { return i >= cut })
	n.compact()
	return t.reshape(w, image{no, n}, image{sibling, right}, image{up.no, parent})
}

// takeFrom appends the cells of the settled node src from a slot on. Above the
// leaves, the first of them gets the string of the cell bound.
func (n *node) takeFrom(src *node, from int, bound []byte) {
	if n.level() > 0 {
		n.push(withChild(bound, src.child(from)))
		from++
	}
	for i := from; i < src.count(); i++ {
		n.push(src.cell(i))
	}
}

// deepen moves the root's contents into an only child, which can then be split.
func (t *Tree) deepen(w tableam.Write, old *node) error {
	no, err := t.allocate()
	if err != nil {
		return err
	}
	top := blank(old.level() + 1)
	defer release(top)
	top.push(withChild(emptyCell, no))
	return t.reshape(w, image{root, top}, image{no, old})
}

// chooseCut returns the first slot of the right half of a settled node, which has
// no room for a new slot at a position. Where keys arrive in order it cuts at that
// position, so that the side they have passed stays full.
func (t *Tree) chooseCut(n *node, position int) int {
	count := n.count()
	cut := n.slotAtByte(n.used() / 2)
	if position == 0 || n.grewAt(position) {
		fill := t.fillBytes(n.level())
		low, high := n.slotAtByte(n.used()-fill), n.slotAtByte(fill)
		cut = min(max(position, min(low, cut)), high)
	}
	least := 1
	if n.level() > 0 && count >= 4 {
		least = 2
	}
	if cut = min(max(cut, least), count-least); n.level() > 0 {
		return cut
	}
	// A shorter separator nearby also tends to keep equal keys together.
	best, shortest := cut, commonPrefix(n.entry(cut-1), n.entry(cut))
	for i := cut - 1; i >= max(1, cut-count/64); i-- {
		if size := commonPrefix(n.entry(i-1), n.entry(i)); size < shortest {
			best, shortest = i, size
		}
	}
	return best
}

// slotAtByte returns how many of the first slots fit in size bytes.
func (n *node) slotAtByte(size int) int {
	for i := range n.count() {
		if size -= slotSize + len(n.cell(i)); size < 0 {
			return i
		}
	}
	return n.count()
}

// grewAt reports whether the last few cells added lie just before a position, in
// the order of their arrival.
func (n *node) grewAt(position int) bool {
	const streak = 4
	at := tableam.PageSize - n.get(heapAt)
	for i := position - 1; i >= max(0, position-streak); i-- {
		if n.slot(i) != at {
			return false
		}
		at += len(n.cell(i))
	}
	return true
}
