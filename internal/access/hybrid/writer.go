package hybrid

import (
	"context"
	"sync"

	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// segmentPath is how EXPLAIN names a write of segments.
const segmentPath = "column segments"

// writer sends each part's rows through three steps. A part encodes its batches
// into a pile, and cuts segments from it as it grows. A part too small for a
// segment of its own leaves its pile to the merger. And if the merger's pile
// turns out to be all that there is, and small, it goes to the heap.
type writer struct {
	tableam.WriteOptions
	table      *table
	fixedBytes int
	// updating says that the rows are an update's successors. They go to segments
	// however few they are, and their place in a scan does not matter.
	updating bool
	// rewriting says that large values are already as this table keeps them.
	rewriting bool

	merger    merger
	outbox    outbox
	catalogue catalogue
	// rows is set once the write has turned to the heap, which takes the rest.
	rows *rowWriter

	mu sync.Mutex
	// encoders lists all that the write has used, and idle those not in a part.
	encoders, idle []*encoder
	// latest is the part opened last.
	latest *part

	// inline saves a write of a few rows most of its allocations.
	inline struct {
		part           part
		rows           rowWriter
		encoders, idle [1]*encoder
	}
}

func (t *table) Insert(_ context.Context, o tableam.WriteOptions) (tableam.Writer, error) {
	return t.newWriter(o), nil
}

func (t *table) newWriter(o tableam.WriteOptions) *writer {
	w := &writer{WriteOptions: o, table: t, fixedBytes: fixedBytes(o.Schema)}
	w.encoders, w.idle = w.inline.encoders[:0], w.inline.idle[:0]
	return w
}

func (w *writer) Part(n int) tableam.Part {
	p := &w.inline.part
	if n != 0 {
		p = new(part)
	}
	p.w, p.part = w, n
	w.mu.Lock()
	defer w.mu.Unlock()
	w.latest = p
	return p
}

func (w *writer) takeEncoder() *encoder {
	w.mu.Lock()
	defer w.mu.Unlock()
	if n := len(w.idle); n > 0 {
		e := w.idle[n-1]
		w.idle = w.idle[:n-1]
		return e
	}
	e := newEncoder(w)
	w.encoders = append(w.encoders, e)
	return e
}

func (w *writer) putEncoder(e *encoder) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.idle = append(w.idle, e)
}

func (w *writer) size(p *pile) amount {
	return p.encoded.plus(amount{p.stage.Rows, p.stagedBytes + p.stage.Rows*w.fixedBytes})
}

// small reports whether a write of this size belongs in the heap.
func (w *writer) small(a amount) bool {
	return !w.updating && a.rows < w.table.config.MinSegmentRows && a.bytes < w.table.config.MinSegmentBytes
}

// Flush turns to the heap for good: a statement that reads its own rows would
// otherwise leave a tiny segment for each time that it does.
func (w *writer) Flush(ctx context.Context) error {
	if w.rows == nil {
		next := w.merger.next
		if p := w.latest; p != nil && !p.closed {
			if err := p.handOver(ctx); err != nil {
				return err
			}
		}
		rest, err := w.finishSegments(ctx)
		if err != nil {
			return err
		}
		if err := w.turnToHeap(ctx, rest, next); err != nil {
			return err
		}
	}
	return w.rows.Flush(ctx)
}

// finishSegments stores everything that belongs in segments, and returns the
// pile that is left for the heap, or nil.
func (w *writer) finishSegments(ctx context.Context) (*pile, error) {
	m := &w.merger
	if len(m.waiting) != 0 || w.latest != nil && w.latest.part >= m.next {
		return nil, pgerr.Internal("part %d of a write was not closed", m.next)
	}
	if m.pile != nil && !m.stored && w.small(w.size(m.pile)) && !m.pile.hasOutOfLine() {
		return m.pile, nil
	}
	if m.pile != nil {
		e := w.takeEncoder()
		defer w.putEncoder(e)
		if err := m.finish(ctx, e); err != nil {
			return nil, err
		}
	}
	return nil, w.send(ctx, w.outbox.take(0))
}

func (w *writer) Finish(ctx context.Context) (stats tableam.WriteStats, err error) {
	if w.rows == nil {
		rest, err := w.finishSegments(ctx)
		if err == nil && !w.merger.stored {
			err = w.turnToHeap(ctx, rest, w.merger.next)
		}
		if err != nil {
			return stats, err
		}
	}
	if w.rows != nil {
		if stats, err = w.rows.Finish(ctx); err != nil {
			return stats, err
		}
	}
	w.addStats(&stats)
	w.Abort()
	return stats, nil
}

// addStats adds the work on segments to that of the heap.
func (w *writer) addStats(stats *tableam.WriteStats) {
	for _, e := range w.encoders {
		if w.merger.stored {
			stats.Copied += e.stats.Copied
			stats.Encoded += e.stats.Encoded
		}
		if e.packer != nil {
			stats.Large.Add(e.packer.Stats())
		}
	}
	if !w.merger.stored {
		return
	}
	if stats.Rows == 0 {
		stats.Path = segmentPath
	} else {
		stats.Path = segmentPath + ", then " + stats.Path
	}
	stats.Rows += w.catalogue.rows
	if w.Frozen {
		stats.VisibilityMarks += w.catalogue.segments
	}
}

// Abort leaves the piles of unclosed parts to the garbage collector.
func (w *writer) Abort() {
	if w.rows != nil {
		w.rows.Abort()
	}
	w.merger.release()
	for _, e := range w.encoders {
		e.release()
	}
	w.rows, w.encoders, w.idle, w.latest, w.outbox.parcel = nil, nil, nil, nil, nil
}

type part struct {
	w *writer
	stream
	encoder *encoder
	closed  bool
	// inHeap takes over once the write has turned to the heap.
	inHeap tableam.Part
}

func (p *part) heapPart() tableam.Part {
	if p.inHeap == nil {
		p.inHeap = p.w.rows.part(p.part)
	}
	return p.inHeap
}

func (p *part) Append(ctx context.Context, b *vector.Batch) error {
	if p.w.rows != nil {
		return p.heapPart().Append(ctx, b)
	}
	if err := work.Err(ctx); err != nil || b.Len() == 0 {
		return err
	}
	if p.pile == nil {
		p.pile, p.encoder = newPile(p.w.Schema), p.w.takeEncoder()
	}
	if p.w.Placed != nil {
		p.pile.origins.add(p.part, b.Len())
	}
	if err := p.encoder.add(p.pile, b); err != nil {
		return err
	}
	return p.cutFull(ctx, p.encoder)
}

func (p *part) Close(ctx context.Context) error {
	p.closed = true
	if p.w.rows != nil {
		return p.heapPart().Close(ctx)
	}
	return p.handOver(ctx)
}

// handOver stores the part's rows, or leaves them to the merger if they are
// too few.
func (p *part) handOver(ctx context.Context) error {
	if p.pile != nil {
		size, c := p.w.size(p.pile), &p.w.table.config
		var err error
		if p.serial > 0 || !p.w.small(size) && (2*size.rows >= c.SegmentRows || 4*size.bytes >= c.SegmentBytes) {
			err = p.finish(ctx, p.encoder)
		} else {
			err = p.encoder.flush()
		}
		if err != nil {
			return err
		}
		p.w.putEncoder(p.encoder)
	}
	left := leftover{pile: p.pile, stored: p.serial > 0}
	p.pile, p.encoder = nil, nil
	return p.w.merger.deposit(ctx, p.w, p.part, left)
}

// stream cuts a pile into consecutive segments.
type stream struct {
	pile *pile
	// part and serial are those of the next segment's ordinal.
	part, serial int
}

// cutFull cuts segments as long as at least half of one would remain.
func (s *stream) cutFull(ctx context.Context, e *encoder) error {
	c := &e.w.table.config
	for 2*s.pile.encoded.rows >= 3*c.SegmentRows || 2*s.pile.encoded.bytes >= 3*c.SegmentBytes {
		n := 0
		for size := (amount{}); size.rows < c.SegmentRows && size.bytes < c.SegmentBytes; n++ {
			size = size.plus(s.pile.groups[n])
		}
		if err := s.cut(ctx, e, n); err != nil {
			return err
		}
	}
	return nil
}

// finish stores all the rows, and gives the pile back.
func (s *stream) finish(ctx context.Context, e *encoder) error {
	if err := e.seal(s.pile); err != nil {
		return err
	}
	if n := len(s.pile.groups); n > 0 {
		if err := s.cut(ctx, e, n); err != nil {
			return err
		}
	}
	s.pile.release()
	s.pile = nil
	return nil
}

// cut makes a segment of the first n groups.
func (s *stream) cut(ctx context.Context, e *encoder, n int) error {
	if err := e.flush(); err != nil {
		return err
	}
	l, chunks := s.pile.layout(n)
	l.part, l.serial = uint64(s.part), uint64(s.serial)
	s.serial++
	err := e.w.store(ctx, l, chunks, &s.pile.origins)
	s.pile.drop(n)
	return err
}
