package heap

import (
	"context"

	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// Check implements tableam.Table. It may run beside writers.
func (t *Table) Check(ctx context.Context, schema *tableam.Schema) error {
	l, err := t.layoutOf(schema)
	if err != nil {
		return err
	}
	r := newReader(t, l, &tableam.ScanOptions{Stats: new(tableam.ScanStats)})
	defer r.release()
	err = r.eachPage(ctx, t, func(no tableam.PageNo, p *page) error {
		if err := t.checkPage(l, no, p); err != nil {
			return err
		}
		return t.checkMark(no, p)
	})
	if err != nil {
		return err
	}
	return t.visible.check()
}

// eachPage calls visit with a copy of every page.
func (r *reader) eachPage(ctx context.Context, t *Table, visit func(no tableam.PageNo, p *page) error) error {
	pages := int(t.pages.Count())
	for first := 0; first < pages; first += windowPages {
		if err := work.Err(ctx); err != nil {
			return err
		}
		if err := r.readWindow(&scan{table: t}, first, min(windowPages, pages-first)); err != nil {
			return err
		}
		for i := range r.window {
			if err := visit(tableam.PageNo(first+i), (*page)(&r.window[i])); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *Table) checkPage(l *layout, no tableam.PageNo, p *page) error {
	if !p.tiled() || p.has(pageLost) && p.count() != 0 {
		return damagedPage(no)
	}
	roots := p.roots(nil)
	for slot := range p.count() {
		problem := t.slotProblem(no, p, slot, int(roots[slot]))
		if problem == "" && p.holds(slot) {
			problem = t.stampProblem(p, slot)
		}
		if problem != "" {
			return pgerr.Corrupt("row %d of heap page %d %s", slot+1, no, problem)
		}
		if !p.holds(slot) || t.dead(p, slot) {
			continue
		}
		// The large values of a version that has died meanwhile may be gone.
		if err := t.checkRow(l, p, p.row(slot)); err != nil && !t.dead(p, slot) {
			return pgerr.From(err).WithWhere("row %d of heap page %d", slot+1, no)
		}
	}
	return nil
}

func (t *Table) dead(p *page, slot int) bool {
	end := p.end(slot)
	return t.status(p.beginOf(slot)) == tableam.Aborted || end != tableam.NoID && t.storage.Obsolete(p.beginOf(slot), end)
}

// passed reports whether a version has ended for all but the snapshots that are kept
// for comparisons, so that its successor may be gone.
func (t *Table) passed(p *page, slot int) bool {
	end := p.end(slot)
	return end != tableam.NoID && t.storage.Obsolete(end, end)
}

// tiled reports whether rows and holes are in bounds and apart, and leave no other
// bytes between them unless the page has gaps.
func (p *page) tiled() bool {
	end := headerSize
	for _, x := range p.byOffset(nil, func(slot int) bool { return p.holds(slot) || p.offset(slot) != 0 }) {
		start, size := p.extent(x.slot())
		if size == 0 || start < end || start > end && !p.has(pageGaps) {
			return false
		}
		end = start + size
	}
	return end == p.rowsEnd() || p.has(pageGaps)
}

func (t *Table) slotProblem(no tableam.PageNo, p *page, slot, root int) string {
	state, next := p.state(slot), p.next(slot)
	switch {
	case state == slotState || state&slotGone != 0 && (!p.has(pageGaps) || p.end(slot) != tableam.NoID):
		return "has an impossible state"
	case state == slotDead && p.has(pageAllVisible):
		return "is dead, though its page needs no vacuum"
	case state&slotChained != 0 && (next == noSlot || p.successor(slot) != rowID(no, next)):
		return "leads to no heap-only version"
	case !p.holds(slot):
	case next != noSlot && p.beginOf(next) != p.end(slot) && p.beginOf(next) != tableam.FrozenID && !t.passed(p, slot):
		return "does not end where its successor begins"
	case state&slotHeapOnly != 0 && (!p.has(pageMixed|pageGaps) || root == slot):
		return "is heap-only, but in no chain"
	}
	return ""
}

func (t *Table) status(id tableam.WriteID) tableam.Status {
	if id == tableam.FrozenID {
		return tableam.Committed
	}
	return t.storage.Status(id)
}

func (t *Table) stampProblem(p *page, slot int) string {
	begin, end, successor := p.beginOf(slot), p.end(slot), p.successor(slot)
	_, _, exists := locate(successor, t.pages.Count())
	switch {
	case begin == tableam.NoID || end == tableam.FrozenID:
		return "has an impossible stamp"
	case !p.has(pageMixed) && (begin != p.begin() || end != tableam.NoID):
		return "has stamps that its page does not announce"
	case p.has(pageAllVisible) && (end != tableam.NoID || begin != tableam.FrozenID && !t.storage.SeenByAll(begin)):
		return "is not visible to all, though its page is"
	case p.has(pageFrozen) && begin != tableam.FrozenID:
		return "is not frozen, though its page is"
	case successor != 0 && (end == tableam.NoID || !exists && t.status(end) != tableam.Aborted && !t.dead(p, slot) && !t.passed(p, slot)):
		return "has an impossible successor"
	}
	return ""
}

func (t *Table) checkRow(l *layout, p *page, row []byte) error {
	var flags uint16
	err := l.walk(row, func(_ int, packed []byte) error {
		large := t.storage.Large()
		info, err := large.Describe(packed)
		if err != nil {
			return err
		}
		if flags |= rowPacked; info.OutOfLine {
			flags |= rowOutOfLine
		}
		return large.Check(packed)
	})
	if err == nil && (flags != le.Uint16(row)&(rowPacked|rowOutOfLine) || flags != 0 && !p.has(pagePacked)) {
		return errDamagedRow
	}
	return err
}

// checkMark compares the map with a copy of a page, and if they differ, with the
// page itself: a vacuum may have marked it since.
func (t *Table) checkMark(no tableam.PageNo, p *page) error {
	mark, err := t.visible.get(no)
	if err != nil || mark&^p.flags() == 0 {
		return err
	}
	t.growing.RLock()
	defer t.growing.RUnlock()
	if no >= t.pages.Count() {
		return nil
	}
	return t.storage.Change(nil, func(e tableam.Editor) error {
		p, err := t.latch(e, no)
		if err != nil || no/marksPerPage >= t.visible.pages.Count() {
			return err
		}
		m, err := t.visible.latch(e, no)
		if err == nil && m.get(no)&^p.flags() != 0 {
			return pgerr.Corrupt("visibility map is wrong about heap page %d", no)
		}
		return err
	})
}
