package hybrid

import (
	"context"
	"sync"

	"github.com/barge/barge/tableam"
)

// parcelBytes is the size from which an append is worth making on its own: the
// block file then writes it once, directly, and wastes little on alignment.
const parcelBytes = 1 << 20

// parcel is the segments that go to the block file in one append.
type parcel struct {
	layouts []*layout
	chunks  [][]byte
	bytes   int
	// origins is set if row ids are to be reported.
	origins *origins
}

// outbox gathers segments that have compressed to little.
type outbox struct {
	mu     sync.Mutex
	parcel *parcel
}

// add copies a segment's chunks, which have size bytes in all.
func (o *outbox) add(l *layout, chunks [][]byte, size int) {
	data := make([]byte, 0, size)
	for i, c := range chunks {
		data = append(data, c...)
		chunks[i] = data[len(data)-len(c):]
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.parcel == nil {
		o.parcel = new(parcel)
	}
	p := o.parcel
	p.layouts, p.chunks, p.bytes = append(p.layouts, l), append(p.chunks, chunks...), p.bytes+size
}

// take returns what has been gathered if it is at least size bytes, or nil.
func (o *outbox) take(size int) *parcel {
	o.mu.Lock()
	defer o.mu.Unlock()
	p := o.parcel
	if p == nil || p.bytes < size {
		return nil
	}
	o.parcel = nil
	return p
}

// store writes a segment, now or along with others. It does not keep the bytes
// of the chunks.
func (w *writer) store(ctx context.Context, l *layout, chunks [][]byte, from *origins) error {
	size := 0
	for _, c := range chunks {
		size += len(c)
	}
	if size >= parcelBytes || w.Placed != nil {
		return w.send(ctx, &parcel{[]*layout{l}, chunks, size, from})
	}
	w.outbox.add(l, chunks, size)
	return w.send(ctx, w.outbox.take(parcelBytes))
}

// send writes a parcel, which may be nil.
func (w *writer) send(ctx context.Context, p *parcel) error {
	if p == nil {
		return nil
	}
	place, err := w.catalogue.placeOf(ctx, w)
	if err != nil {
		return err
	}
	for _, l := range p.layouts {
		l.after, l.write = place.after, place.write
	}
	if err := storeLayouts(w.table.directory.blocks, w.Write, p.layouts, p.chunks); err != nil {
		return err
	}
	return w.catalogue.add(w, p)
}

// catalogue enters a write's segments in the directory.
type catalogue struct {
	mu sync.Mutex
	// place is the write's in the order of a scan, or zero before its first segment.
	place          ordinal
	rows, segments int64
	ids            []tableam.RowID
}

func (c *catalogue) placeOf(ctx context.Context, w *writer) (_ ordinal, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.place.write != 0 {
		return c.place, nil
	}
	var last tableam.RowID
	if err = w.table.directory.load(ctx); err == nil && !w.updating {
		last, err = w.table.lastHeapRow(ctx, w.Schema)
	}
	if err == nil {
		c.place = w.table.directory.nextWrite(last)
	}
	return c.place, err
}

// add gives out row ids only once their segments have slots: whatever comes to
// hold an id of an aborted write must be able to learn that it is dead.
func (c *catalogue) add(w *writer, p *parcel) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	begin := w.Write.ID()
	if w.Frozen {
		begin = tableam.FrozenID
	}
	if err := w.table.directory.enter(w.Write, begin, p.layouts); err != nil {
		return err
	}
	for _, l := range p.layouts {
		c.rows += int64(l.rows())
		c.segments++
		for g := 0; g < l.groups() && w.Placed != nil; g++ {
			c.ids = l.appendRowIDs(c.ids[:0], g)
			if err := p.origins.report(c.ids, w.Placed); err != nil {
				return err
			}
		}
	}
	return nil
}
