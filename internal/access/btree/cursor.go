package btree

import (
	"bytes"
	"slices"
)

// slack is the spare capacity behind each entry that a cursor returns.
const slack = 16

// readBytes is the size at which a cursor ends a batch early.
const readBytes = 1 << 20

// Cursor reads a range of entries, for one goroutine. Between calls it holds only
// the part of the range that is left, so it neither misses nor repeats an entry
// that stays in the tree.
type Cursor struct {
	descent
	low, high      []byte
	bounded, ended bool
	// stalled says that a leaf is out of order, so that the range no longer shrinks.
	stalled bool

	limit int
	data  []byte
	ends  []int
}

// Seek starts on the entries of t from low up to high, or to the end if high is
// nil. It copies both. The zero Cursor is ready for it.
func (c *Cursor) Seek(t *Tree, low, high []byte, backward bool) {
	if c.arrive == nil {
		c.arrive = c.read
	}
	c.tree, c.below = t, backward
	c.low, c.high = append(c.low[:0], low...), append(c.high[:0], high...)
	c.bounded = high != nil
	c.ended, c.stalled = c.empty(), false
}

// SeekPrefix starts on the entries that begin with prefix.
func (c *Cursor) SeekPrefix(t *Tree, prefix []byte) {
	c.Seek(t, prefix, Successor(append(c.high[:0], prefix...)), false)
}

// Successor turns s, in place, into the least string above all that begin with it,
// or returns nil if there is none.
func Successor(s []byte) []byte {
	for i := len(s) - 1; i >= 0; i-- {
		if s[i] != 0xff {
			s[i]++
			return s[:i+1]
		}
	}
	return nil
}

// Release drops the tree, so that the cursor can be pooled.
func (c *Cursor) Release() { c.tree = nil }

func (c *Cursor) empty() bool { return c.bounded && bytes.Compare(c.low, c.high) >= 0 }

// Next reads up to limit entries and returns their number, which is zero at the end.
func (c *Cursor) Next(limit int) (int, error) {
	c.limit, c.data, c.ends = limit, c.data[:0], append(c.ends[:0], 0)
	for c.tree != nil && !c.ended && !c.full() && c.tree.pages.Count() > 0 {
		switch {
		case !c.below:
			c.key = c.low
		case c.bounded:
			c.key = c.high
		default:
			c.key = nil
		}
		if err := c.runUnlocked(); err != nil {
			return 0, err
		}
		if c.stalled {
			return 0, c.tree.corrupt(c.no, "has entries out of order")
		}
	}
	c.data = slices.Grow(c.data, slack)
	return len(c.ends) - 1, nil
}

// Entry returns one of the entries that Next has read.
func (c *Cursor) Entry(i int) []byte { return c.data[c.ends[i]:c.ends[i+1]] }

func (c *Cursor) full() bool { return len(c.ends) > c.limit || len(c.data) >= readBytes }

func (c *Cursor) keep(entry []byte) {
	c.data = append(c.data, entry...)
	c.ends = append(c.ends, len(c.data))
}

func (c *Cursor) read(n *node) {
	if c.below {
		c.readBackward(n)
	} else {
		c.readForward(n)
	}
	c.ended = c.ended || c.empty()
}

func (c *Cursor) readForward(n *node) {
	last := c.bounded && (len(c.upper) == 0 || bytes.Compare(c.upper, c.high) > 0)
	p := n.locate(c.low)
	for entry := n.next(&p); entry != nil; entry = n.next(&p) {
		if last && compare(entry, c.high) >= 0 {
			break
		}
		if c.full() {
			// Entries that arrive before this one are newer than the call.
			c.stalled = compare(entry, c.low) <= 0
			c.low = append(c.low[:0], entry...)
			return
		}
		c.keep(entry)
	}
	c.low, c.ended = append(c.low[:0], c.upper...), last || len(c.upper) == 0
}

func (c *Cursor) readBackward(n *node) {
	last, p := bytes.Compare(c.lower, c.low) <= 0, n.end()
	bounded := c.bounded
	if bounded {
		p = n.locate(c.high)
	}
	c.bounded = true
	for entry := n.previous(&p); entry != nil; entry = n.previous(&p) {
		if last && compare(entry, c.low) < 0 {
			break
		}
		if c.full() {
			c.stalled = bounded && compare(entry, bytes.TrimSuffix(c.high, []byte{0})) >= 0
			c.high = append(append(c.high[:0], entry...), 0)
			return
		}
		c.keep(entry)
	}
	c.high, c.ended = append(c.high[:0], c.lower...), last
}
