package table

import (
	"context"
	"slices"

	"github.com/barge/barge/internal/index"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// A chunk has the entries of one batch. Until it is fed, an entry's id is its row's
// place in ids.
type chunk struct {
	part, rows int
	ids        []tableam.RowID
	entries    []index.Entries
	// lines has that of each row, or is empty.
	lines []int64
	// lease is set while the keys are reserved.
	lease *lease
}

func (p *part) encode(ctx context.Context, b *vector.Batch) error {
	w, h := p.writer, p.hand
	h.ordinals = mem.Resize(h.ordinals, b.Rows)
	for i, row := range b.Selection() {
		h.ordinals[row] = tableam.RowID(i)
	}
	c := w.takeChunk()
	c.lines = c.lines[:0]
	for i := 0; p.lineOf != nil && i < b.Len(); i++ {
		c.lines = append(c.lines, p.lineOf(b.Row(i)))
	}
	for i, ix := range w.indexes {
		if err := h.encode(ctx, ix, b, h.ordinals, &c.entries[i]); err != nil {
			return err
		}
	}
	p.await(c, b.Len())
	return nil
}

// await keeps the entries of the part's next rows until those have ids.
func (p *part) await(c *chunk, rows int) {
	w := p.writer
	c.part, c.rows, c.ids = p.number, rows, c.ids[:0]
	w.mu.Lock()
	defer w.mu.Unlock()
	w.waiting = append(w.waiting, c)
}

// returnChunk takes back a chunk that was not needed, or nil.
func (w *writer) returnChunk(c *chunk) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if c != nil {
		w.spare = append(w.spare, c)
	}
}

func (w *writer) takeChunk() *chunk {
	w.mu.Lock()
	defer w.mu.Unlock()
	last := len(w.spare) - 1
	if last < 0 {
		return &chunk{entries: make([]index.Entries, len(w.indexes))}
	}
	c := w.spare[last]
	w.spare = w.spare[:last]
	return c
}

func (w *writer) placed(part int, ids []tableam.RowID) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	for len(ids) > 0 {
		i := slices.IndexFunc(w.waiting, func(c *chunk) bool { return c.part == part })
		if i < 0 {
			return w.errMiscounted()
		}
		c := w.waiting[i]
		n := min(len(ids), c.rows-len(c.ids))
		if c.ids, ids = append(c.ids, ids[:n]...), ids[n:]; len(c.ids) < c.rows {
			break
		}
		if w.ready = append(w.ready, c); i == 0 {
			w.waiting = w.waiting[1:]
		} else {
			w.waiting = slices.Delete(w.waiting, i, i+1)
		}
	}
	return nil
}

func (t *target) errMiscounted() error {
	return pgerr.Internal(`access method "%s" did not report one id for each row of "%s"`, t.rel.Method, t.rel.Name)
}

// feedReady gives the indexes the chunks that have their ids, all at once: the more
// entries are sorted together, the fewer times each leaf is visited.
func (w *writer) feedReady(ctx context.Context, h *hand) error {
	if len(w.indexes) == 0 {
		return nil
	}
	w.mu.Lock()
	w.spare = append(w.spare, h.taken...)
	h.taken, w.ready = w.ready, h.taken[:0]
	if w.fresh != nil {
		w.runs = appendRuns(w.runs, h.taken)
	}
	w.mu.Unlock()
	if len(h.taken) == 0 {
		return nil
	}
	for i, ix := range w.indexes {
		var err error
		if e := h.gather(i); w.fresh != nil {
			err = h.adders[i].Add(e)
		} else {
			err = h.feed(ctx, ix, e, nil)
		}
		if err != nil {
			return h.atLine(err, appendRuns(nil, h.taken))
		}
	}
	for _, c := range h.taken {
		if c.lease != nil {
			w.claims.release(c.lease)
			c.lease = nil
		}
	}
	return nil
}

// gather returns the entries that the taken chunks have for one index.
func (h *hand) gather(number int) *index.Entries {
	h.entries.Reset()
	for _, c := range h.taken {
		e := &c.entries[number]
		for i := range e.Len() {
			e.SetID(i, c.ids[e.ID(i)])
		}
		if len(h.taken) == 1 {
			return e
		}
		for i := range e.Len() {
			h.entries.Append(e, i)
		}
	}
	return &h.entries
}
