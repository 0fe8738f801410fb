package btree

import (
	"context"

	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/tableam"
)

const (
	// spareShare says that one page in so many may stay free, for splits to reuse.
	spareShare = 8
	// movePages is how many pages one change moves.
	movePages = 8
)

// shrink moves the last pages of the file into its holes, and cuts it short.
func (t *Tree) shrink(ctx context.Context) error {
	count, free, err := t.census()
	if err != nil || free <= count/spareShare {
		return err
	}
	for level, top := 1, false; !top; level++ {
		d := descent{tree: t, level: level}
		for more := true; more; {
			if err := work.Err(ctx); err != nil {
				return err
			}
			moved, err := t.moveChildren(&d, count-free)
			if err != nil {
				return err
			}
			if !moved {
				d.key, more = append(d.key[:0], d.upper...), len(d.upper) > 0
			}
		}
		top = len(d.path) == 0
	}
	return t.truncate()
}

// census returns the numbers of pages and of free ones. The first time, it finds
// those that were free before the tree was opened.
func (t *Tree) census() (count, free tableam.PageNo, err error) {
	t.structure.Lock()
	defer t.structure.Unlock()
	count = t.pages.Count()
	if !t.swept {
		var reached pageSet
		if err := t.mark(root, &reached); err != nil {
			return 0, 0, err
		}
		for no := root + 1; no < count; no++ {
			if !reached.has(no) && !t.free.has(no) {
				t.free.add(no)
			}
		}
		t.swept = true
	}
	return count, tableam.PageNo(t.free.len), nil
}

// mark adds the descendants of a page to a set, without reading the leaves.
func (t *Tree) mark(no tableam.PageNo, reached *pageSet) error {
	n, err := t.load(no)
	defer release(n)
	for i := 0; err == nil && n.level() > 0 && i < n.count(); i++ {
		child := n.child(i)
		if child == root || child >= t.pages.Count() || reached.has(child) {
			return t.corrupt(no, "has a bad child")
		}
		if reached.add(child); n.level() > 1 {
			err = t.mark(child, reached)
		}
	}
	return err
}

// moveChildren moves some children of the node that d finds from limit and beyond
// to free pages before it, and reports whether there were any.
func (t *Tree) moveChildren(d *descent, limit tableam.PageNo) (bool, error) {
	t.structure.Lock()
	defer t.structure.Unlock()
	if err := d.run(); err != nil {
		return false, err
	}
	parent, err := t.load(d.no)
	defer release(parent)
	if err != nil || parent.level() == 0 {
		return false, err
	}
	var (
		images  []image
		vacated []tableam.PageNo
	)
	defer func() {
		for _, im := range images {
			release(im.node)
		}
	}()
	for i := 0; i < parent.count() && len(images) < movePages; i++ {
		from := parent.child(i)
		to, ok := t.free.lowest()
		if !ok || from < limit || to >= limit {
			continue
		}
		child, err := t.load(from)
		if images = append(images, image{to, child}); err != nil {
			return false, err
		}
		t.free.remove(to)
		parent.setChild(i, to)
		vacated = append(vacated, from)
	}
	if len(images) == 0 {
		return false, nil
	}
	if err := t.reshape(nil, append([]image{{d.no, parent}}, images...)...); err != nil {
		return false, err
	}
	for _, no := range vacated {
		t.free.add(no)
	}
	return true, nil
}

// truncate drops the free pages at the end of the file.
func (t *Tree) truncate() error {
	t.structure.Lock()
	defer t.structure.Unlock()
	have := t.pages.Count()
	n := have
	for t.free.has(n - 1) {
		n--
	}
	if n == have {
		return nil
	}
	// Whatever comes of it, these pages must not be handed out.
	for no := n; no < have; no++ {
		t.free.remove(no)
	}
	done, err := t.pages.Truncate(have, n)
	t.swept = t.swept && done && err == nil
	return err
}
