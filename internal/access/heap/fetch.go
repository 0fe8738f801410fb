package heap

import (
	"context"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/tableam"
)

// fetch is a reader's progress through a list of ids.
type fetch struct {
	ids     []tableam.RowID
	next    int
	indexed bool
	copies  []byte // of the rows found
	places  []int32
	// copyRun is the reader's method, bound once so that a fetch allocates nothing.
	copyRun func(*tableam.Page) error
}

func (f *fetch) more() bool {
	return f.next < len(f.ids) && len(f.copies) < windowPages*tableam.PageSize
}

// Fetch implements tableam.Table.
func (t *Table) Fetch(ctx context.Context, o tableam.ScanOptions, ids []tableam.RowID, emit func(tableam.Fetched) error) error {
	l, err := t.layoutOf(o.Schema)
	if err != nil {
		return err
	}
	r := newReader(t, l, &o)
	defer r.release()
	f := &r.fetch
	f.ids, f.next, f.indexed = ids, 0, o.Indexed
	for f.next < len(ids) {
		if err := work.Err(ctx); err != nil {
			return err
		}
		if err := r.copyRows(t); err != nil {
			return err
		}
		if err := r.drain(emit); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) drain(emit func(tableam.Fetched) error) error {
	for {
		b, err := r.nextBatch()
		if b == nil {
			return err
		}
		if err := emit(tableam.Fetched{Batch: b, IDs: r.ids[r.from:r.to], Places: r.fetch.places[r.from:r.to]}); err != nil {
			return err
		}
	}
}

// copyRows finds about a window's worth of visible rows.
func (r *reader) copyRows(t *Table) error {
	f := &r.fetch
	r.empty()
	f.copies, f.places = f.copies[:0], f.places[:0]
	for pages := t.pages.Count(); f.more(); {
		if no, _, ok := locate(f.ids[f.next], pages); !ok {
			f.next++
		} else if err := t.pages.View(no, f.copyRun); err != nil {
			return err
		}
	}
	f.copies = mem.Resize(f.copies, len(f.copies)+slack)
	r.found.data = f.copies
	return nil
}

// copyRun takes the ids from the next one on that are on its page.
func (r *reader) copyRun(raw *tableam.Page) error {
	f, p := &r.fetch, (*page)(raw)
	no := tableam.PageNo(f.ids[f.next] >> slotBits)
	if !p.sound() {
		return damagedPage(no)
	}
	for ; f.more(); f.next++ {
		slot, ok := slotOn(no, f.ids[f.next])
		if !ok {
			break
		}
		if f.indexed {
			slot = r.judge.follow(p, slot)
		} else if !p.holds(slot) || !r.judge.seesRow(p, slot) {
			slot = noSlot
		}
		if slot == noSlot {
			continue
		}
		r.found.pos, r.ids = append(r.found.pos, int32(len(f.copies))), append(r.ids, rowID(no, slot))
		f.places = append(f.places, int32(f.next))
		if len(r.stored) == 0 {
			continue
		}
		row := p.row(slot)
		if row == nil {
			return damagedPage(no)
		}
		f.copies, r.packed = append(f.copies, row...), r.packed || le.Uint16(row)&rowPacked != 0
	}
	return nil
}
