package btree

import (
	"bytes"
	"context"

	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/tableam"
)

// Check verifies every node, and that valid accepts every entry. Splits wait for it.
func (t *Tree) Check(ctx context.Context, valid func(entry []byte) bool) error {
	t.structure.RLock()
	defer t.structure.RUnlock()
	if t.pages.Count() == 0 {
		return nil
	}
	c := checker{tree: t, valid: valid}
	return c.check(ctx, root, -1, nil, nil)
}

type checker struct {
	tree    *Tree
	valid   func(entry []byte) bool
	reached pageSet
}

// check verifies a subtree whose strings must lie from lower up to upper. The level
// is -1 for the root.
func (c *checker) check(ctx context.Context, no tableam.PageNo, level int, lower, upper []byte) error {
	t := c.tree
	if err := work.Err(ctx); err != nil {
		return err
	}
	if no >= t.pages.Count() || c.reached.has(no) || t.free.has(no) {
		return t.corrupt(no, "is missing, free or in the tree twice")
	}
	c.reached.add(no)
	n, err := t.load(no)
	defer release(n)
	switch {
	case err != nil:
		return err
	case level >= 0 && n.level() != level:
		return t.corrupt(no, "is on the wrong level")
	case !n.ordered(lower, upper):
		return t.corrupt(no, "has entries out of order")
	}
	for i := range n.count() {
		if n.level() == 0 {
			if !c.valid(n.entry(i)) {
				return t.corrupt(no, "has a malformed entry")
			}
			continue
		}
		from, to := lower, upper
		if i > 0 {
			from = n.entry(i)
		}
		if i+1 < n.count() {
			to = n.entry(i + 1)
		}
		if err := c.check(ctx, n.child(i), n.level()-1, from, to); err != nil {
			return err
		}
	}
	return nil
}

// wellFormed reports whether the cells lie in the heap, and add up to it.
func (n *node) wellFormed() bool {
	size, start := n.get(garbageAt), tableam.PageSize-n.get(heapAt)
	for i := range n.count() {
		at := n.slot(i)
		if at < start || at >= tableam.PageSize || n[at] >= longCell && at+2 > tableam.PageSize ||
			at+cellSize(n[at:])+childSize*min(n.level(), 1) > tableam.PageSize {
			return false
		}
		size += len(n.cell(i))
	}
	return size == n.get(heapAt) && (n.level() == 0 || n.get(recentAt) == 0)
}

// ordered reports whether the strings rise, within two bounds.
func (n *node) ordered(lower, upper []byte) bool {
	p := place{0, n.settled()}
	if n.level() > 0 && len(n.next(&p)) != 0 {
		return false
	}
	previous, least := lower, 0
	for entry := n.next(&p); entry != nil; entry = n.next(&p) {
		if len(entry) == 0 || bytes.Compare(entry, previous) < least || upper != nil && bytes.Compare(entry, upper) >= 0 {
			return false
		}
		previous, least = entry, 1
	}
	return true
}
