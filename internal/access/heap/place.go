package heap

import "github.com/barge/barge/tableam"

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
	no, err := t.space.current()
	for err == nil {
		var f filled
		if f, err = pl.fill(no, rows); err != nil {
			break
		}
		if f.added > 0 {
			ids, rows, pl.floor = appendIDs(ids, no, f.first, f.first+f.added), rows.from(f.added), no+1
		}
		if len(rows.pos) == 0 {
			break
		}
		need := len(rows.row(0)) + slotSize + stampSize
		no, err = t.space.advance(request{full: no, free: f.free, need: need, reserve: pl.reserve, floor: pl.floor})
	}
	return ids, err
}

// filled says what a page took, and what room it has left.
type filled struct{ first, added, free int }

func (pl *placer) fill(no tableam.PageNo, rows rowList) (f filled, err error) {
	t := pl.table
	if pl.begin == tableam.FrozenID {
		if err := t.visible.cover(no); err != nil {
			return f, err
		}
	}
	err = t.storage.Change(pl.write, func(e tableam.Editor) error {
		p, err := t.latch(e, no)
		if err != nil {
			return err
		}
		f.first = p.count()
		f.added = p.fill(rows, pl.begin, pl.reserve)
		f.free = p.free()
		switch {
		case f.added == 0:
			return nil
		case pl.begin != tableam.FrozenID || f.first > 0 && !p.has(pageFrozen):
			return t.visible.unmark(e, no, p, f.first)
		}
		m, err := t.visible.latch(e, no)
		if err != nil {
			return err
		}
		if f.first == 0 {
			pl.marked++
		}
		p.set(visibilityFlags)
		m.put(no, visibilityFlags, f.added)
		return nil
	})
	return f, err
}
