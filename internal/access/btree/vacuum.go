package btree

import (
	"context"

	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/tableam"
)

// Vacuum removes the entries that dead picks, merges sparse neighbours, and
// shortens the file if much of it is then free. Writers wait only for single steps
// of it. dead is called under a latch, and if nil picks none.
func (t *Tree) Vacuum(ctx context.Context, dead func(entry []byte) bool) error {
	t.vacuuming.Lock()
	defer t.vacuuming.Unlock()
	defer t.vacuums.Add(1)
	if t.pages.Count() == 0 {
		return nil
	}
	v := &vacuum{tree: t, dead: dead}
	// Nodes merge only under one parent, so merging parents calls for another round.
	for again := true; again; v.dead = nil {
		again = false
		for level, top := 0, false; !top; level++ {
			var err error
			v.merged = false
			if top, err = v.sweepLevel(ctx, level); err != nil {
				return err
			}
			again = again || v.merged && level > 0
		}
	}
	if err := t.lowerRoot(); err != nil {
		return err
	}
	return t.shrink(ctx)
}

// Vacuums counts the calls of Vacuum that have ended. For as long as it stays the
// same, an id that was read from the tree passes to no other row.
func (t *Tree) Vacuums() uint64 { return t.vacuums.Load() }

type vacuum struct {
	tree   *Tree
	dead   func(entry []byte) bool
	merged bool

	// What the last node visited has.
	used, count int
	hasDead     bool
}

// sweepLevel visits a level from left to right, and reports whether it is the root's.
func (v *vacuum) sweepLevel(ctx context.Context, level int) (top bool, err error) {
	t := v.tree
	d := descent{tree: t, level: level, arrive: v.inspect}
	leftUsed, entries := 0, int64(0)
	for first := true; first || len(d.upper) > 0; first = false {
		if err := work.Err(ctx); err != nil {
			return false, err
		}
		d.key = append(d.key[:0], d.upper...)
		if err := v.clean(&d); err != nil {
			return false, err
		}
		entries += int64(v.count)
		if !first && t.worthMerging(level, leftUsed, v.used) {
			if err := v.merge(d.key, level); err != nil {
				return false, err
			}
		}
		leftUsed = v.used
	}
	if level == 0 && !t.counted.Load() {
		t.entries.Store(entries)
		t.counted.Store(true)
	}
	return len(d.path) == 0, nil
}

func (v *vacuum) inspect(n *node) {
	v.used, v.count, v.hasDead = n.used(), n.count(), false
	for i := 0; v.dead != nil && n.level() == 0 && i < v.count && !v.hasDead; i++ {
		v.hasDead = v.dead(n.entry(i))
	}
}

// clean visits a node, and removes its dead entries.
func (v *vacuum) clean(d *descent) error {
	t := v.tree
	t.structure.RLock()
	defer t.structure.RUnlock()
	if err := d.run(); err != nil || !v.hasDead {
		return err
	}
	removed := 0
	err := t.storage.Change(nil, func(e tableam.Editor) error {
		p, err := e.Page(pageFile, d.no)
		if err != nil {
			return err
		}
		n := (*node)(p)
		if !n.wellFormed() {
			return t.corrupt(d.no, "has bad cells")
		}
		n.settle()
		removed = n.removeIf(func(i int) bool { return v.dead(n.entry(i)) })
		v.used, v.count = n.used(), n.count()
		return nil
	})
	if err == nil {
		t.entries.Add(-int64(removed))
	}
	return err
}

// worthMerging leaves a merged node enough room not to split again at once.
func (t *Tree) worthMerging(level, left, right int) bool {
	return left == 0 || right == 0 || left+right <= t.fillBytes(level)*5/6
}

// merge moves the node that covers key into its left sibling, if that is still
// worthwhile.
func (v *vacuum) merge(key []byte, level int) error {
	t := v.tree
	t.structure.Lock()
	defer t.structure.Unlock()
	d := descent{tree: t, key: key, level: level}
	if err := d.run(); err != nil || len(d.path) == 0 || d.path[len(d.path)-1].slot == 0 {
		return err
	}
	up := d.path[len(d.path)-1]
	parent, err := t.load(up.no)
	defer release(parent)
	if err != nil {
		return err
	}
	leftNo := parent.child(up.slot - 1)
	left, err := t.load(leftNo)
	defer release(left)
	if err != nil {
		return err
	}
	right, err := t.load(d.no)
	defer release(right)
	bound := parent.cell(up.slot)
	if err != nil || !t.worthMerging(level, left.used(), right.used()+min(level, 1)*len(bound)) {
		return err
	}
	if leftNo == d.no || left.level() != level || right.level() != level {
		return t.corrupt(up.no, "has bad children")
	}
	left.settle()
	right.settle()
	left.takeFrom(right, 0, bound)
	right.reset(0)
	parent.removeIf(func(i int) bool { return i == up.slot })
	if err := t.reshape(nil, image{leftNo, left}, image{d.no, right}, image{up.no, parent}); err != nil {
		return err
	}
	t.free.add(d.no)
	v.merged, v.used = true, left.used()
	return nil
}

// lowerRoot replaces the root by its child for as long as it has only one.
func (t *Tree) lowerRoot() error {
	t.structure.Lock()
	defer t.structure.Unlock()
	n, err := t.load(root)
	for err == nil && n.level() > 0 && n.count() == 1 {
		old, no := n, n.child(0)
		if n, err = t.load(no); err == nil && n.level() != old.level()-1 {
			err = t.corrupt(no, "has a bad header")
		}
		if old.reset(0); err == nil {
			err = t.reshape(nil, image{root, n}, image{no, old})
		}
		if release(old); err == nil {
			t.free.add(no)
		}
	}
	release(n)
	return err
}
