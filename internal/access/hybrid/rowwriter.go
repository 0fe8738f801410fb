package hybrid

import (
	"context"

	"github.com/barge/barge/internal/access/colenc"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// rowWriter is a write's insert into the heap. Its part 0 takes the rows that
// were buffered, and its parts from 1 on are the write's from first on.
type rowWriter struct {
	tableam.Writer
	first int
}

func (r *rowWriter) part(n int) tableam.Part { return r.Part(n - r.first + 1) }

// turnToHeap writes a pile, which may be nil, to the heap, and sends the parts
// from first on there too.
func (w *writer) turnToHeap(ctx context.Context, p *pile, first int) error {
	o := w.WriteOptions
	if o.Placed != nil {
		o.Placed = func(part int, ids []tableam.RowID) error {
			if part == 0 {
				return p.origins.report(ids, w.Placed)
			}
			return w.Placed(part-1+first, ids)
		}
	}
	rows, err := w.table.rows.Insert(ctx, o)
	if err != nil {
		return err
	}
	w.inline.rows, w.rows = rowWriter{rows, first}, &w.inline.rows
	part := rows.Part(0)
	if p != nil {
		if err := w.replay(ctx, p, part); err != nil {
			return err
		}
	}
	return part.Close(ctx)
}

// replay appends the rows of a pile to a part.
func (w *writer) replay(ctx context.Context, p *pile, to tableam.Part) error {
	for len(p.groups) > 0 {
		b, err := w.decodeFirst(p)
		if err != nil {
			return err
		}
		if err := to.Append(ctx, b); err != nil {
			return err
		}
		p.drop(1)
	}
	if p.stage.Rows == 0 {
		return nil
	}
	return to.Append(ctx, &p.stage)
}

func (w *writer) decodeFirst(p *pile) (*vector.Batch, error) {
	b := &vector.Batch{Columns: make([]*vector.Vector, len(p.columns)), Rows: p.groups[0].rows}
	for id, staged := range p.stage.Columns {
		if staged == nil {
			continue
		}
		var block colenc.Block
		data, _, _ := cutBlock(p.columns[id].data)
		if err := block.Parse(data); err != nil {
			return nil, err
		}
		b.Columns[id] = vector.New(staged.Type)
		if err := block.Decode(b.Columns[id], w.table.storage.Large()); err != nil {
			return nil, err
		}
	}
	return b, nil
}
