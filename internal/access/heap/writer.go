package heap

import (
	"context"
	"slices"
	"sync"

	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

const (
	// stripRows is how many rows are encoded at once: few enough that they stay
	// in the processor's cache from the first column to the last.
	stripRows = 256
	// maxQueuedPages bounds the memory of chunks that wait for earlier parts.
	maxQueuedPages = 4096
)

// writer puts the chunks that parts fill into the order of the parts. Whichever
// goroutine finds the next chunk ready passes it to the output, while the others
// go on encoding.
type writer struct {
	table   *Table
	layout  *layout
	options tableam.WriteOptions
	out     output // belongs to the goroutine that is draining

	mu       sync.Mutex
	open     []*part
	queue    []handover
	queued   int // pages of memory in queue
	turn     int // the first part that is not wholly in the output
	draining bool
	progress chan struct{} // if not nil, is closed when the queue moves
	err      error
	stats    tableam.WriteStats
}

// handover is rows of a part, or only its end if chunk is nil.
type handover struct {
	part  int
	chunk *chunk
	last  bool
}

func (h handover) weight() int {
	if h.chunk == nil {
		return 1
	}
	return cap(h.chunk.pages)
}

// Insert implements tableam.Table.
func (t *Table) Insert(_ context.Context, o tableam.WriteOptions) (tableam.Writer, error) {
	l, err := t.layoutOf(o.Schema)
	if err != nil {
		return nil, err
	}
	w := &writer{table: t, layout: l, options: o}
	w.out.placer = placer{table: t, write: o.Write, begin: o.Write.ID(), reserve: l.settings.reserve}
	w.out.placed = o.Placed
	if o.Frozen {
		w.out.begin = tableam.FrozenID
	}
	return w, nil
}

func (w *writer) Part(n int) tableam.Part {
	p := &part{writer: w, n: n}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.open = append(w.open, p)
	return p
}

func (w *writer) Flush(ctx context.Context) error {
	for _, p := range w.open {
		if err := p.handOver(ctx, p.take(), false); err != nil {
			return err
		}
	}
	return w.flushOutput()
}

func (w *writer) flushOutput() error {
	if w.err == nil && len(w.queue) != 0 {
		w.err = pgerr.Internal("part %d of a write was not closed", w.turn)
	}
	if w.err == nil {
		w.err = w.out.flush()
	}
	return w.err
}

func (w *writer) Finish(ctx context.Context) (tableam.WriteStats, error) {
	if err := work.Err(ctx); err != nil {
		return w.stats, err
	}
	if w.err == nil && len(w.open) != 0 {
		w.err = pgerr.Internal("part %d of a write was not closed", w.open[0].n)
	}
	err := w.flushOutput()
	w.stats.Path, w.stats.VisibilityMarks = "heap rows", w.out.marked
	if w.out.appended {
		w.stats.Path = "heap pages"
	}
	return w.stats, err
}

func (w *writer) Abort() {
	for _, p := range w.open {
		p.take().release()
		p.release()
	}
	for _, h := range w.queue {
		h.chunk.release()
	}
	w.out.pending.release()
	w.open, w.queue, w.out.pending = nil, nil, nil
}

// submit queues a chunk, and waits while too much is queued.
func (w *writer) submit(ctx context.Context, h handover) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.queue, w.queued = append(w.queue, h), w.queued+h.weight()
	if !w.draining {
		w.drain()
	}
	// The part whose turn it is waits only for I/O, so the queue always moves.
	for w.err == nil && w.queued > maxQueuedPages && (h.part > w.turn || w.draining) {
		if w.progress == nil {
			w.progress = make(chan struct{})
		}
		progress := w.progress
		w.mu.Unlock()
		select {
		case <-progress:
		case <-ctx.Done():
		}
		w.mu.Lock()
		if err := work.Err(ctx); err != nil {
			return err
		}
	}
	return w.err
}

// drain passes chunks to the output for as long as the next one is there. The
// caller holds w.mu, which is released meanwhile.
func (w *writer) drain() {
	w.draining = true
	for w.err == nil {
		i := slices.IndexFunc(w.queue, func(h handover) bool { return h.part == w.turn })
		if i < 0 {
			break
		}
		h := w.queue[i]
		w.queue, w.queued = slices.Delete(w.queue, i, i+1), w.queued-h.weight()
		if h.chunk != nil {
			w.mu.Unlock()
			err := work.Protect(func() error { return w.out.add(h.part, h.chunk) })
			w.mu.Lock()
			w.err = err
		}
		if h.last {
			w.turn++
		}
		// Waiters run only once w.mu is released, and so see draining as it is then.
		if w.progress != nil {
			close(w.progress)
			w.progress = nil
		}
	}
	w.draining = false
}

// part fills private pages.
type part struct {
	writer  *writer
	n       int
	chunk   *chunk
	encoder *encoder
	stats   tableam.WriteStats
}

var encoders = sync.Pool{New: func() any { return new(encoder) }}

func newEncoder(t *Table, l *layout, o *tableam.WriteOptions) *encoder {
	e := encoders.Get().(*encoder)
	e.layout = l
	e.shrinker.start(t.storage, o)
	return e
}

func (e *encoder) release() {
	e.layout = nil
	e.shrinker.release()
	encoders.Put(e)
}

func (p *part) Append(ctx context.Context, b *vector.Batch) error {
	w := p.writer
	if err := work.Err(ctx); err != nil || b.Len() == 0 {
		return err
	}
	if p.encoder == nil {
		p.encoder = newEncoder(w.table, w.layout, &w.options)
	}
	values := int64(b.Len() * liveColumns(b))
	p.stats.Rows += int64(b.Len())
	if rows, ok := storedRows(w.layout, b); ok {
		p.stats.Copied += values
		return p.add(ctx, p.encoder.pick(rows, b.Sel))
	}
	p.stats.Encoded += values
	if err := loadColumns(w.layout, b); err != nil {
		return err
	}
	for sel := range slices.Chunk(b.Selection(), stripRows) {
		rows, err := p.encoder.encode(b.Columns, sel)
		if err != nil {
			return err
		}
		if err := p.add(ctx, rows); err != nil {
			return err
		}
	}
	return nil
}

func liveColumns(b *vector.Batch) (n int) {
	for _, v := range b.Columns {
		if v != nil {
			n++
		}
	}
	return n
}

func (p *part) add(ctx context.Context, rows rowList) error {
	out := &p.writer.out
	for {
		if p.chunk == nil {
			p.chunk = newChunk()
		}
		if rows = p.chunk.fill(rows, out.begin, out.reserve, chunkPages); len(rows.pos) == 0 {
			return nil
		}
		if err := p.handOver(ctx, p.take(), false); err != nil {
			return err
		}
	}
}

func (p *part) take() *chunk {
	c := p.chunk
	p.chunk = nil
	return c
}

func (p *part) handOver(ctx context.Context, c *chunk, last bool) error {
	if p.encoder != nil {
		if err := p.encoder.shrinker.flush(); err != nil {
			return err
		}
	}
	return p.writer.submit(ctx, handover{p.n, c, last})
}

func (p *part) Close(ctx context.Context) error {
	if err := p.handOver(ctx, p.take(), true); err != nil {
		return err
	}
	if p.encoder != nil && p.encoder.shrinker.packer != nil {
		p.stats.Large = p.encoder.shrinker.packer.Stats()
	}
	p.release()
	w := p.writer
	w.mu.Lock()
	defer w.mu.Unlock()
	w.open = slices.DeleteFunc(w.open, func(q *part) bool { return q == p })
	w.stats.Rows += p.stats.Rows
	w.stats.Copied += p.stats.Copied
	w.stats.Encoded += p.stats.Encoded
	w.stats.Large.Add(p.stats.Large)
	return nil
}

func (p *part) release() {
	if p.encoder != nil {
		p.encoder.release()
		p.encoder = nil
	}
}
