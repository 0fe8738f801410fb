package heap

import (
	"context"
	"iter"
	"sync"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/tableam"
)

// A chain is the versions of a row between which nothing indexed has changed, all
// on one page. Indexes hold the id of its root: the first version, or the redirect
// that pruning has left in its place. The others are heap-only.
//
// A version that is kept only for a comparison outlasts those after it. It then leads
// to the next that is left, or nowhere, and a successor outside the chain may be gone.

const noSlot = -1

// join makes a version the next in its predecessor's chain.
func (p *page) join(slot, next int) {
	p.setLink(slot, p.link(slot)|slotChained)
	p.setLink(next, p.link(next)|slotHeapOnly)
	p.setLinks(p.links() + 1)
}

// next returns the heap-only version that a slot leads to, or noSlot.
func (p *page) next(slot int) int {
	link := p.link(slot)
	next := int(link>>successorShift&maxSlots) - 1
	if link&slotChained == 0 || next < 0 || !p.holds(next) || p.link(next)&slotHeapOnly == 0 {
		return noSlot
	}
	return next
}

// chain yields the versions of a chain, oldest first, and none if the slot is no
// root. It follows a link only after yielding the version that has it.
func (p *page) chain(root int) iter.Seq[int] {
	return func(yield func(int) bool) {
		if root >= p.count() || p.link(root)&slotHeapOnly != 0 {
			return
		}
		slot := root
		if !p.holds(root) {
			slot = p.next(root)
		}
		// A damaged page may have a cycle.
		for left := p.count(); slot != noSlot && left > 0 && yield(slot); left-- {
			slot = p.next(slot)
		}
	}
}

// roots returns the root of each slot's chain, or the slot itself if it has none.
func (p *page) roots(buffer []int16) []int16 {
	roots := mem.Resize(buffer, p.count())
	for slot := range roots {
		roots[slot] = int16(slot)
	}
	for root := range roots {
		for slot := range p.chain(root) {
			roots[slot] = int16(root)
		}
	}
	return roots
}

// stampReader is one call of Versions.
type stampReader struct {
	ids     []tableam.RowID
	next    int
	indexed bool
	found   []tableam.Version
	// read is readRun, bound once so that a call allocates nothing.
	read func(*tableam.Page) error
}

var stampReaders = sync.Pool{New: func() any {
	r := new(stampReader)
	r.read = r.readRun
	return r
}}

// Versions implements tableam.Table.
func (t *Table) Versions(ctx context.Context, ids []tableam.RowID, indexed bool, dst []tableam.Version) ([]tableam.Version, error) {
	err := work.Err(ctx)
	r := stampReaders.Get().(*stampReader)
	r.ids, r.indexed, r.found = ids, indexed, dst
	for pages := t.pages.Count(); err == nil && r.next < len(ids); {
		if no, _, ok := locate(ids[r.next], pages); ok {
			err = t.pages.View(no, r.read)
		} else {
			r.next++
		}
	}
	dst = r.found
	*r = stampReader{read: r.read}
	stampReaders.Put(r)
	return dst, err
}

// readRun takes the ids from the next one on that are on its page.
func (r *stampReader) readRun(raw *tableam.Page) error {
	p, no := (*page)(raw), tableam.PageNo(r.ids[r.next]>>slotBits)
	if !p.sound() {
		return damagedPage(no)
	}
	for ; r.next < len(r.ids); r.next++ {
		slot, ok := slotOn(no, r.ids[r.next])
		switch {
		case !ok:
			return nil
		case r.indexed:
			for slot := range p.chain(slot) {
				r.add(no, p, slot)
			}
		case p.holds(slot):
			r.add(no, p, slot)
		}
	}
	return nil
}

func (r *stampReader) add(no tableam.PageNo, p *page, slot int) {
	r.found = append(r.found, tableam.Version{
		Place: int32(r.next), ID: rowID(no, slot), Begin: p.beginOf(slot), End: p.end(slot), Successor: p.successor(slot),
	})
}
