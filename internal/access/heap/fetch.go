package heap

import (
	"context"

	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// Fetch implements tableam.Table.
func (t *Table) Fetch(ctx context.Context, o tableam.ScanOptions, ids []tableam.RowID, emit func(tableam.Fetched) error) error {
	l, err := t.layoutOf(o.Schema)
	if err != nil {
		return err
	}
	r := newReader(t, l, &o)
	defer r.release()
	for len(ids) > 0 {
		if err := work.Err(ctx); err != nil {
			return err
		}
		if ids, err = r.copyRows(t, ids); err != nil {
			return err
		}
		if err := r.drain(func(b *vector.Batch) error { return emit(tableam.Fetched{Batch: b, IDs: r.ids[r.from:r.to]}) }); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) drain(emit func(*vector.Batch) error) error {
	for {
		b, err := r.nextBatch()
		if b == nil {
			return err
		}
		if err := emit(b); err != nil {
			return err
		}
	}
}

// copyRows finds about a window's worth of visible rows, and returns the ids
// that it did not get to.
func (r *reader) copyRows(t *Table, ids []tableam.RowID) ([]tableam.RowID, error) {
	r.empty()
	r.copies = r.copies[:0]
	pages := t.pages.Count()
	more := func() bool { return len(ids) > 0 && len(r.copies) < windowPages*tableam.PageSize }
	var current tableam.PageNo
	copyRun := func(p *page) error {
		for ; more(); ids = ids[1:] {
			no, slot, ok := locate(ids[0], pages)
			if !ok || no != current {
				break
			}
			if slot >= p.count() || !r.judge.seesRow(p, slot) {
				continue
			}
			row := p.row(slot)
			if row == nil {
				return damagedPage(no)
			}
			r.found.pos, r.ids = append(r.found.pos, int32(len(r.copies))), append(r.ids, ids[0])
			r.copies, r.packed = append(r.copies, row...), r.packed || le.Uint16(row)&rowPacked != 0
		}
		return nil
	}
	for more() {
		var ok bool
		if current, _, ok = locate(ids[0], pages); !ok {
			ids = ids[1:]
		} else if err := t.view(current, copyRun); err != nil {
			return nil, err
		}
	}
	r.copies = resize(r.copies, len(r.copies)+slack)
	r.found.data = r.copies
	return ids, nil
}

// EachVersion calls visit for every row version, whatever its stamps, in the order
// of a scan. The batch has every column of the schema, loaded, with large values
// still packed; the schema must be one that has never changed.
func (t *Table) EachVersion(ctx context.Context, schema *tableam.Schema, visit func(id tableam.RowID, begin, end tableam.WriteID, b *vector.Batch, row int) error) error {
	l, err := t.layoutOf(schema)
	if err != nil {
		return err
	}
	o := tableam.ScanOptions{Columns: make([]int, len(l.fields)), Stats: new(tableam.ScanStats)}
	for id := range o.Columns {
		o.Columns[id] = id
	}
	r := newReader(t, l, &o)
	defer r.release()
	return r.eachPage(ctx, t, func(no tableam.PageNo, p *page, base int) error {
		r.found.pos = p.appendOffsets(r.found.pos[:0], base)
		b := r.present(r.found)
		if err := loadColumns(l, b); err != nil {
			return err
		}
		for slot := range b.Rows {
			if err := visit(rowID(no, slot), p.beginOf(slot), p.end(slot), b, slot); err != nil {
				return err
			}
		}
		return nil
	})
}

// eachPage calls visit with a copy of every page, which is at base in
// r.found.data.
func (r *reader) eachPage(ctx context.Context, t *Table, visit func(no tableam.PageNo, p *page, base int) error) error {
	pages := int(t.pages.Count())
	for first := 0; first < pages; first += windowPages {
		if err := work.Err(ctx); err != nil {
			return err
		}
		if err := r.readWindow(t, first, min(windowPages, pages-first)); err != nil {
			return err
		}
		for i := range r.window {
			if err := visit(tableam.PageNo(first+i), (*page)(&r.window[i]), i*tableam.PageSize); err != nil {
				return err
			}
		}
	}
	return nil
}
