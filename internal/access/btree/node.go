package btree

import (
	"bytes"
	"encoding/binary"

	"github.com/barge/barge/tableam"
)

// node is a page of the tree. A page of zeros is an empty leaf.
//
//	16      18      20       22     24        26
//	+-------+-------+--------+------+---------+-------------+-    -+-----------+
//	| level | count | recent | heap | garbage | slots (u16) | free | ... cells |
//	+-------+-------+--------+------+---------+-------------+-    -+-----------+
//
// Integers are little-endian. Leaves have level 0. Cells fill the last heap bytes
// of the page, of which garbage bytes belong to none. A slot is a cell's offset.
//
// The slots form two sorted runs: the settled ones, and then a few recent ones. An
// insert shifts only recent slots, so that it logs some tens of bytes, and now and
// then the runs are merged. Nodes above the leaves have no recent slots.
//
// Above the leaves each cell is followed by a child's page number (u32), and holds
// the least string that the child may have. The first cell's string is empty.
type node tableam.Page

const (
	levelAt = tableam.PageReserved + 2*iota
	countAt
	recentAt
	heapAt
	garbageAt
	slotsAt

	slotSize  = 2
	childSize = 4
	capacity  = tableam.PageSize - slotsAt
	maxRecent = 32
	maxLevel  = 64
)

func (n *node) get(at int) int { return int(binary.LittleEndian.Uint16(n[at:])) }
func (n *node) set(at, v int)  { binary.LittleEndian.PutUint16(n[at:], uint16(v)) }

func (n *node) level() int     { return n.get(levelAt) }
func (n *node) count() int     { return n.get(countAt) }
func (n *node) settled() int   { return n.count() - n.get(recentAt) }
func (n *node) slot(i int) int { return n.get(slotsAt + slotSize*i) }

// slots returns the bytes of the slots from one up to another.
func (n *node) slots(from, to int) []byte { return n[slotsAt+slotSize*from : slotsAt+slotSize*to] }

// used returns the bytes that slots and live cells take.
func (n *node) used() int { return slotSize*n.count() + n.get(heapAt) - n.get(garbageAt) }

// fits reports whether there is room for a cell, child included.
func (n *node) fits(size int) bool { return n.used()+slotSize+size <= capacity }

// sane is the part of a check that is cheap enough for every visit.
func (n *node) sane() bool {
	return n.level() < maxLevel && n.get(recentAt) <= min(n.count(), maxRecent) &&
		slotSize*n.count()+n.get(heapAt) <= capacity && (n.level() == 0 || n.count() > 0)
}

// entry returns the string in slot i.
func (n *node) entry(i int) []byte {
	at := n.slot(i)
	if size := int(n[at]); size < longCell {
		return n[at+1 : at+1+size]
	}
	return cellString(n[at:])
}

// cell returns what slot i points to, child included.
func (n *node) cell(i int) []byte {
	at := n.slot(i)
	return n[at : at+cellSize(n[at:])+childSize*min(n.level(), 1)]
}

func (n *node) childBytes(i int) []byte {
	cell := n.cell(i)
	return cell[len(cell)-childSize:]
}

func (n *node) child(i int) tableam.PageNo {
	return tableam.PageNo(binary.LittleEndian.Uint32(n.childBytes(i)))
}

func (n *node) setChild(i int, no tableam.PageNo) {
	binary.LittleEndian.PutUint32(n.childBytes(i), uint32(no))
}

// withChild returns a new cell for a node above the leaves.
func withChild(cell []byte, no tableam.PageNo) []byte {
	return binary.LittleEndian.AppendUint32(bytes.Clone(cell[:cellSize(cell)]), uint32(no))
}

// search returns the first slot from lo up to hi whose string is not below key.
func (n *node) search(lo, hi int, key []byte) int {
	if hi-lo >= minGuessed {
		lo, hi = n.narrow(lo, hi, key)
	}
	for lo < hi {
		if mid := int(uint(lo+hi) >> 1); compare(n.entry(mid), key) < 0 {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return lo
}

// minGuessed is the least number of slots among which a key's place is guessed, to within guessSlack.
const minGuessed, guessSlack = 64, 2

// narrow returns a part of a range that search finds the same slot in. Each step of a binary
// search waits for memory before the next can begin, so it first tries around the place that the
// key would have if the strings were evenly spread.
func (n *node) narrow(lo, hi int, key []byte) (int, int) {
	first, last := n.entry(lo), n.entry(hi-1)
	same := min(commonPrefix(first, last), len(key))
	from, to, at := leading(first[same:]), leading(last[same:]), leading(key[same:])
	if at < from || at > to || from == to {
		return lo, hi
	}
	guess := lo + int(uint64(at-from)*uint64(hi-1-lo)/uint64(to-from))
	below, above := max(guess-guessSlack, lo), min(guess+guessSlack, hi-1)
	switch low, high := n.entry(below), n.entry(above); {
	case compare(low, key) >= 0:
		return lo, below
	case compare(high, key) < 0:
		return above + 1, hi
	}
	return below + 1, above
}

// leading returns the first four bytes of a string as a number.
func leading(s []byte) uint32 {
	var padded [4]byte
	copy(padded[:], s)
	return binary.BigEndian.Uint32(padded[:])
}

// compare is bytes.Compare, with a short cut for strings that differ early.
func compare(a, b []byte) int {
	if len(a) >= 4 && len(b) >= 4 {
		if x, y := binary.BigEndian.Uint32(a), binary.BigEndian.Uint32(b); x < y {
			return -1
		} else if x > y {
			return 1
		}
	}
	return bytes.Compare(a, b)
}

// place is a position in both runs of slots.
type place struct{ settled, recent int }

// locate returns the place before the first string that is not below key.
func (n *node) locate(key []byte) place {
	settled := n.settled()
	return place{n.search(0, settled, key), n.search(settled, n.count(), key)}
}

func (n *node) end() place { return place{n.settled(), n.count()} }

// next returns the string after p and moves p past it, or nil at the end.
func (n *node) next(p *place) []byte {
	var entry []byte
	if p.settled < n.settled() {
		entry = n.entry(p.settled)
	}
	if p.recent < n.count() {
		if other := n.entry(p.recent); entry == nil || compare(other, entry) < 0 {
			p.recent++
			return other
		}
	}
	if entry != nil {
		p.settled++
	}
	return entry
}

// previous is the reverse of next.
func (n *node) previous(p *place) []byte {
	var entry []byte
	if p.settled > 0 {
		entry = n.entry(p.settled - 1)
	}
	if p.recent > n.settled() {
		if other := n.entry(p.recent - 1); entry == nil || compare(other, entry) > 0 {
			p.recent--
			return other
		}
	}
	if entry != nil {
		p.settled--
	}
	return entry
}

// reset empties the node. Old bytes stay, since clearing them would be logged.
func (n *node) reset(level int) {
	clear(n[levelAt:slotsAt])
	n.set(levelAt, level)
}

// insertAt adds a cell that fits, as slot i.
func (n *node) insertAt(i int, cell []byte) {
	count := n.count()
	if slotSize*(count+1)+n.get(heapAt)+len(cell) > capacity {
		n.compact()
	}
	heap := n.get(heapAt) + len(cell)
	copy(n[tableam.PageSize-heap:], cell)
	if i < count {
		copy(n.slots(i+1, count+1), n.slots(i, count))
	}
	n.set(slotsAt+slotSize*i, tableam.PageSize-heap)
	n.set(heapAt, heap)
	n.set(countAt, count+1)
}

func (n *node) push(cell []byte) { n.insertAt(n.count(), cell) }

// insert adds a cell that fits to a leaf.
func (n *node) insert(p place, cell []byte) {
	appends := p.settled == n.count()
	n.insertAt(p.recent, cell)
	if appends {
		return
	}
	recent := n.get(recentAt) + 1
	if n.set(recentAt, recent); recent == maxRecent {
		n.settle()
	}
}

// settle merges the recent slots into the others.
func (n *node) settle() {
	var recent [slotSize * maxRecent]byte
	var targets [maxRecent]int
	settled, k := n.settled(), n.get(recentAt)
	for i, from := 0, 0; i < k; i++ {
		from = n.search(from, settled, n.entry(settled+i))
		targets[i] = from
	}
	copy(recent[:], n.slots(settled, settled+k))
	for i, end := k-1, settled; i >= 0; i-- {
		at := targets[i]
		copy(n.slots(at+i+1, end+i+1), n.slots(at, end))
		copy(n.slots(at+i, at+i+1), recent[slotSize*i:])
		end = at
	}
	n.set(recentAt, 0)
}

// removeIf drops some slots of a settled node, and returns their number.
func (n *node) removeIf(drop func(i int) bool) int {
	count, kept, garbage := n.count(), 0, n.get(garbageAt)
	for i := range count {
		if drop(i) {
			garbage += len(n.cell(i))
			continue
		}
		n.set(slotsAt+slotSize*kept, n.slot(i))
		kept++
	}
	n.set(countAt, kept)
	n.set(garbageAt, garbage)
	return count - kept
}

// compact turns garbage into free space.
func (n *node) compact() {
	old, at := *n, tableam.PageSize
	for i := range old.count() {
		cell := old.cell(i)
		at -= len(cell)
		copy(n[at:], cell)
		n.set(slotsAt+slotSize*i, at)
	}
	n.set(heapAt, tableam.PageSize-at)
	n.set(garbageAt, 0)
}
