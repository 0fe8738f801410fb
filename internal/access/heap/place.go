package heap

import (
	"sync"

	"github.com/barge/barge/tableam"
)

// placer puts rows into the table's logged pages, with one record for each page.
type placer struct {
	table *Table
	write tableam.Write
	// begin is the write's id, or FrozenID.
	begin   tableam.WriteID
	reserve int
	// floor is the page after the last one that took rows.
	floor tableam.PageNo
	// marked counts the pages marked as visible to all.
	marked int64
}

// place stores rows in order, and appends their ids to ids.
func (pl *placer) place(rows rowList, ids []tableam.RowID) ([]tableam.RowID, error) {
	t := pl.table
	t.growing.RLock()
	defer t.growing.RUnlock()
	f := fillings.Get().(*filling)
	defer f.release()
	f.placer, f.rows, f.ids = *pl, rows, ids
	no, err := t.space.current(pl.floor)
	for err == nil {
		if err = f.fill(no); err != nil || len(f.rows.pos) == 0 {
			break
		}
		need := len(f.rows.row(0)) + slotSize + stampSize
		no, err = t.space.advance(request{full: no, free: f.free, need: need, reserve: f.reserve, floor: f.floor})
	}
	*pl = f.placer
	return f.ids, err
}

// filling is one call of place.
type filling struct {
	placer
	rows rowList // still to be stored
	ids  []tableam.RowID
	no   tableam.PageNo
	free int // on that page, if rows are left
	// edit is editPage, bound once so that a small write allocates nothing.
	edit func(tableam.Editor) error
}

var fillings = sync.Pool{New: func() any {
	f := new(filling)
	f.edit = f.editPage
	return f
}}

func (f *filling) release() {
	*f = filling{edit: f.edit}
	fillings.Put(f)
}

func (f *filling) fill(no tableam.PageNo) error {
	if f.no = no; f.begin == tableam.FrozenID {
		if err := f.table.visible.cover(no); err != nil {
			return err
		}
	}
	return f.table.storage.Change(f.write, f.edit)
}

func (f *filling) editPage(e tableam.Editor) error {
	t := f.table
	p, err := t.latch(e, f.no)
	if err != nil {
		return err
	}
	first, marked, before := p.count(), p.markedRows(), len(f.ids)
	if err := f.addRows(p); err != nil || len(f.ids) == before {
		return err
	}
	f.floor = f.no + 1
	t.watermarks.raise(f.no, beginStamps, f.begin)
	if f.begin != tableam.FrozenID || first > 0 && !p.has(pageFrozen) {
		return t.visible.unmark(e, f.no, p, marked)
	}
	m, err := t.visible.latch(e, f.no)
	if err != nil {
		return err
	}
	if first == 0 {
		f.marked++
	}
	p.set(visibilityFlags)
	m.put(f.no, visibilityFlags, len(f.ids)-before)
	return nil
}

func (f *filling) addRows(p *page) error {
	if p.has(pageLost) || f.table.space.isLost(f.no, p) {
		f.free = 0
		return nil
	}
	if first := p.count(); !p.has(pageGaps) {
		n := p.fill(f.rows, f.begin, f.reserve)
		f.ids, f.rows = appendIDs(f.ids, f.no, first, first+n), f.rows.from(n)
	}
	a := allocator{page: p, no: f.no, storage: f.table.storage}
	for len(f.rows.pos) > 0 {
		slot, err := a.add(f.rows, f.begin, f.reserve)
		if slot == noSlot {
			f.free = p.room()
			return err
		}
		f.ids, f.rows = append(f.ids, rowID(f.no, slot)), f.rows.from(1)
	}
	return nil
}
