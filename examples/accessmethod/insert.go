package ledger

import (
	"context"
	"sync"

	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// insert stores the selected rows of b. Nothing is stored before what it refers to:
// large values come first, then blocks, then entries.
func (t *table) insert(o tableam.WriteOptions, packer tableam.Packer, b *vector.Batch) ([]tableam.RowID, error) {
	if b.Len() == 0 {
		return nil, nil
	}
	blocks, err := encodeRows(o.Schema, b, packer)
	if err != nil {
		return nil, err
	}
	refs, err := t.store.Blocks().Append(o.Write, blocks)
	if err != nil {
		return nil, err
	}
	begin := o.Write.ID()
	if o.Frozen {
		begin = tableam.FrozenID
	}
	return t.place(o.Write, begin, refs)
}

// place gives each block the first free entry. The entry is in the log before any
// index learns its id, so no crash can keep the index entry and lose this one.
func (t *table) place(w tableam.Write, begin tableam.WriteID, refs []tableam.BlockRef) ([]tableam.RowID, error) {
	t.placing.Lock()
	defer t.placing.Unlock()
	ids := make([]tableam.RowID, 0, len(refs))
	for ; ; t.room++ {
		if count := t.pages.Count(); t.room >= count {
			if _, err := t.pages.Extend(int(t.room + 1 - count)); err != nil {
				return nil, err
			}
		}
		err := t.edit(w, t.room, func(entries []entry) {
			for slot, e := range entries {
				if e.free() && len(ids) < len(refs) {
					entries[slot] = entry{begin: begin, values: refs[len(ids)]}
					ids = append(ids, idOf(t.room, slot))
				}
			}
		})
		if err != nil || len(ids) == len(refs) {
			return ids, err
		}
	}
}

// writer keeps rows in order by letting its parts take turns. The part whose turn
// it is has the packer and the count to itself.
type writer struct {
	table   *table
	options tableam.WriteOptions
	packer  tableam.Packer
	rows    int64

	mu sync.Mutex
	// turns[n] is closed once every part before n is.
	turns []chan struct{}
}

func (t *table) Insert(_ context.Context, o tableam.WriteOptions) (tableam.Writer, error) {
	first := make(chan struct{})
	close(first)
	return &writer{table: t, options: o, packer: t.store.Large().Packer(o), turns: []chan struct{}{first}}, nil
}

func (w *writer) Part(n int) tableam.Part {
	w.mu.Lock()
	defer w.mu.Unlock()
	for len(w.turns) <= n+1 {
		w.turns = append(w.turns, make(chan struct{}))
	}
	return &part{writer: w, number: n, turn: w.turns[n], next: w.turns[n+1]}
}

// Flush and Abort have nothing to do, since no row is buffered.
func (w *writer) Flush(context.Context) error { return nil }
func (w *writer) Abort()                      {}

func (w *writer) Finish(context.Context) (tableam.WriteStats, error) {
	values := w.rows * int64(len(w.options.Schema.Columns))
	return tableam.WriteStats{Path: "ledger entries", Rows: w.rows, Encoded: values, Large: w.packer.Stats()}, nil
}

type part struct {
	writer     *writer
	number     int
	turn, next chan struct{}
}

func (p *part) awaitTurn(ctx context.Context) error {
	select {
	case <-p.turn:
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (p *part) Append(ctx context.Context, b *vector.Batch) error {
	if err := p.awaitTurn(ctx); err != nil {
		return err
	}
	w := p.writer
	ids, err := w.table.insert(w.options, w.packer, b)
	w.rows += int64(len(ids))
	if err != nil || len(ids) == 0 || w.options.Placed == nil {
		return err
	}
	return w.options.Placed(p.number, ids)
}

func (p *part) Close(ctx context.Context) error {
	if err := p.awaitTurn(ctx); err != nil {
		return err
	}
	close(p.next)
	return nil
}
