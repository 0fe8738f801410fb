package hybrid

import (
	"context"
	"sync"

	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// parcelBytes is the size from which an append is worth making on its own: the
// block file then writes it once, directly, and wastes little on alignment.
const parcelBytes = 1 << 20

// parcel is the segments that go to the block file in one append.
type parcel struct {
	segments []*segment
	chunks   [][]byte
	bytes    int
	// origins is set if row ids are to be reported.
	origins *origins
}

// outbox gathers segments that have compressed to little.
type outbox struct {
	mu     sync.Mutex
	parcel *parcel
}

// add copies a segment's chunks, which have size bytes in all.
func (o *outbox) add(s *segment, chunks [][]byte, size int) {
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
	p.segments, p.chunks, p.bytes = append(p.segments, s), append(p.chunks, chunks...), p.bytes+size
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
func (w *writer) store(ctx context.Context, s *segment, chunks [][]byte, from *origins) error {
	size := 0
	for _, c := range chunks {
		size += len(c)
	}
	if size >= parcelBytes || w.Placed != nil {
		return w.send(ctx, &parcel{[]*segment{s}, chunks, size, from})
	}
	w.outbox.add(s, chunks, size)
	return w.send(ctx, w.outbox.take(parcelBytes))
}

// send writes a parcel, which may be nil: first its blocks, then its entries.
func (w *writer) send(ctx context.Context, p *parcel) error {
	if p == nil {
		return nil
	}
	if len(p.chunks) != 0 {
		refs, err := w.table.storage.Blocks().Append(w.Write, p.chunks)
		if err != nil {
			return err
		}
		for _, s := range p.segments {
			for _, c := range s.columns {
				for i := range c.chunks {
					c.chunks[i].ref, refs = refs[0], refs[1:]
				}
			}
		}
	}
	return w.catalogue.add(ctx, w, p)
}

// catalogue enters a write's segments in the directory.
type catalogue struct {
	mu sync.Mutex
	// entries is the one insert into the directory's heap, begun at first use.
	entries        tableam.Writer
	part           tableam.Part
	place          ordinal
	rows, segments int64
	batch          *vector.Batch
	ids            []tableam.RowID
}

func (c *catalogue) begin(ctx context.Context, w *writer) error {
	d := &w.table.directory
	if err := d.load(ctx); err != nil {
		return err
	}
	last, err := w.table.lastHeapRow(ctx, w.Schema)
	if err != nil {
		return err
	}
	entries, err := d.entries.Insert(ctx, tableam.WriteOptions{Schema: directorySchema, Write: w.Write, Frozen: w.Frozen})
	if err != nil {
		return err
	}
	c.entries, c.part, c.place = entries, entries.Part(0), d.nextWrite(last)
	c.batch = &vector.Batch{Columns: []*vector.Vector{vector.New(sqltype.Bytea)}}
	return nil
}

func (c *catalogue) add(ctx context.Context, w *writer, p *parcel) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil {
		if err := c.begin(ctx, w); err != nil {
			return err
		}
	}
	number, err := w.table.directory.lease(&w.WriteOptions, len(p.segments))
	if err != nil {
		return err
	}
	for i, s := range p.segments {
		s.number, s.after, s.write, s.begin = number+uint64(i), c.place.after, c.place.write, w.Write.ID()
		if w.Frozen {
			s.begin = tableam.FrozenID
		}
		c.rows += int64(s.rows())
		c.segments++
	}
	if err := c.insert(ctx, p.segments); err != nil {
		return err
	}
	w.table.directory.add(p.segments)
	if w.Placed == nil {
		return nil
	}
	return c.report(ctx, p, w.Placed)
}

func (c *catalogue) insert(ctx context.Context, segments []*segment) error {
	for v := c.batch.Columns[0]; len(segments) > 0; segments = segments[v.Len():] {
		v.Reset(sqltype.Bytea, 0)
		for v.Len() < min(len(segments), vector.MaxRows) && len(v.Data) < vector.TargetBytes {
			row, start := v.Extend(1), len(v.Data)
			v.Data = segments[row].appendEntry(v.Data)
			v.SetTail(row, start)
		}
		c.batch.Rows = v.Len()
		if err := c.part.Append(ctx, c.batch); err != nil {
			return err
		}
	}
	return nil
}

// report gives out row ids, once their entries are on pages: whatever comes to
// hold an id of an aborted write must be able to learn that it is dead.
func (c *catalogue) report(ctx context.Context, p *parcel, placed func(int, []tableam.RowID) error) error {
	if err := c.entries.Flush(ctx); err != nil {
		return err
	}
	for _, s := range p.segments {
		for g := range s.groups() {
			c.ids = s.appendRowIDs(c.ids[:0], g)
			if err := p.origins.report(c.ids, placed); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *catalogue) finish(ctx context.Context) error {
	if c.entries == nil {
		return nil
	}
	if err := c.part.Close(ctx); err != nil {
		return err
	}
	_, err := c.entries.Finish(ctx)
	return err
}

func (c *catalogue) abort() {
	if c.entries != nil {
		c.entries.Abort()
		c.entries = nil
	}
}
