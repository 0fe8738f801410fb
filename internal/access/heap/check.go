package heap

import (
	"context"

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
	err = r.eachPage(ctx, t, func(no tableam.PageNo, p *page, _ int) error {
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

func (t *Table) checkPage(l *layout, no tableam.PageNo, p *page) error {
	end := headerSize
	for slot := range p.count() {
		row := p.row(slot)
		if p.link(slot)&slotOwnBegin != 0 {
			end += stampSize
		}
		problem := "is out of place"
		if row != nil && p.offset(slot) == end {
			problem = t.stampProblem(p, slot)
		}
		if problem != "" {
			return pgerr.Corrupt("row %d of heap page %d %s", slot+1, no, problem)
		}
		end += len(row)
		if t.status(p.beginOf(slot)) == tableam.Aborted {
			continue
		}
		if err := t.checkRow(l, p, row); err != nil {
			return pgerr.From(err).WithWhere("row %d of heap page %d", slot+1, no)
		}
	}
	if end != p.rowsEnd() {
		return damagedPage(no)
	}
	return nil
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
	case successor != 0 && (end == tableam.NoID || !exists && t.status(end) != tableam.Aborted):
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

// checkMark reads the map after the page, since marks are only ever cleared
// while others can reach the table.
func (t *Table) checkMark(no tableam.PageNo, p *page) error {
	mark, err := t.visible.get(no)
	if err == nil && mark&^p.flags() != 0 {
		return pgerr.Corrupt("visibility map is wrong about heap page %d", no)
	}
	return err
}
