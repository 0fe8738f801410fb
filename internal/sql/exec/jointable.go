package exec

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/vector"
)

// joinTable is the build side of a join, or as much of it as fits in memory.
type joinTable struct {
	keys, columns []*vector.Vector
	rows          int
	index         joinIndex
	// spare is the memory that is worth clearing to make probes cheaper.
	spare int
	// matched has a bit for each row, if the join marks them.
	matched []atomic.Uint32
}

// maxTableBytes keeps a table within what a vector can collect.
const maxTableBytes = maxCollectedBytes / 2

// keysFirst returns the keys of one side of a join, followed by its other columns.
func keysFirst(keys, columns []ir.Column) []ir.Column {
	layout := slices.Clone(keys)
	for _, c := range columns {
		if position(layout, c.ID) < 0 {
			layout = append(layout, c)
		}
	}
	return layout
}

// tableBytes returns what the rows of a flat batch add to a table.
func tableBytes(b *vector.Batch) int { return copySize(b) + indexBytesPerRow*b.Rows }

// tablePiece is a copy of one batch of the build side.
type tablePiece struct {
	*vector.Batch
	morsel int
}

// buildJoinTable reads the build side of a join. It returns a table if that fits in
// memory, and otherwise partitions. Either lasts until the run ends.
func (r *run) buildJoinTable(ctx context.Context, n *plan.Join) (*joinTable, *partitions, error) {
	side, layout := n.Inputs()[1], keysFirst(n.BuildKeys, n.Build)
	in, err := r.build(ctx, side)
	if err != nil {
		return nil, nil, err
	}
	in = in.through(rearrange(positions(side.Output(), layout))).through(flatten)
	memory := r.newAllowance(1)
	memory.limit = min(memory.limit, maxTableBytes)
	r.cleanups = append(r.cleanups, memory.release)
	var (
		mu      sync.Mutex
		pieces  []tablePiece
		spilled *partitions
	)
	// overflow returns a writer for a worker that has found memory full.
	overflow := func() *partitionWriter {
		mu.Lock()
		defer mu.Unlock()
		if spilled == nil {
			spilled = r.newJoinPartitions(n, layout)
		}
		return spilled.writer()
	}
	err = r.drain(ctx, in, r.workersFor(in), func(*worker) (sink, error) {
		var morsel int
		var writer *partitionWriter
		return sink{begin: func(m int) { morsel = m }, push: func(b *vector.Batch) error {
			if writer == nil && !memory.grow(tableBytes(b)) {
				writer = overflow()
			}
			if writer != nil {
				return writer.add(b)
			}
			piece := tablePiece{cloneBatch(b), morsel}
			mu.Lock()
			defer mu.Unlock()
			pieces = append(pieces, piece)
			return nil
		}}, nil
	})
	if err != nil {
		return nil, nil, err
	}
	if spilled == nil {
		slices.SortStableFunc(pieces, func(a, b tablePiece) int { return cmp.Compare(a.morsel, b.morsel) })
		t, err := newJoinTable(ctx, n, pieces, r.workers, memory.limit)
		return t, nil, err
	}
	defer memory.release()
	writer := spilled.writer()
	for _, piece := range pieces {
		if err := cmp.Or(writer.add(piece.Batch), work.Err(ctx)); err != nil {
			return nil, nil, err
		}
	}
	return nil, spilled, spilled.finish()
}

// newJoinTable makes a table of pieces, which it uses up.
func newJoinTable(ctx context.Context, n *plan.Join, pieces []tablePiece, workers int, memory int64) (*joinTable, error) {
	t := &joinTable{spare: int(min(n.Inputs()[0].Rows(), float64(memory/16)))}
	if n.Lookup {
		t.spare = min(t.spare, vector.MaxRows)
	}
	for _, piece := range pieces {
		t.rows += piece.Rows
	}
	layout := keysFirst(n.BuildKeys, n.Build)
	all := newVectors(layout)
	if len(pieces) == 1 {
		all = pieces[0].Columns
	} else {
		err := work.Each(ctx, min(workers, morselsFor(int64(t.rows))), len(all), func(ctx context.Context, _, c int) error {
			return joinPieces(ctx, all[c], pieces, c, t.rows)
		})
		if err != nil {
			return nil, err
		}
	}
	t.keys, t.columns = all[:len(n.BuildKeys)], pickVectors(nil, all, positions(layout, n.Build))
	if marksTable(n) {
		t.matched = make([]atomic.Uint32, t.rows/32+1)
	}
	var err error
	t.index, err = newJoinIndex(ctx, n.BuildKeys, t.keys, t.rows, workers, t.spare)
	return t, err
}

// joinPieces moves one column of all the pieces to v.
func joinPieces(ctx context.Context, v *vector.Vector, pieces []tablePiece, column, rows int) error {
	bytes := 0
	for _, piece := range pieces {
		bytes += len(piece.Columns[column].Data)
	}
	v.Words, v.Data = make([]int64, 0, rows), make([]byte, 0, bytes)
	for _, piece := range pieces {
		if err := work.Err(ctx); err != nil {
			return err
		}
		v.Append(piece.Columns[column], nil)
		piece.Columns[column] = nil
	}
	v.UnifyScale()
	return nil
}

func (t *joinTable) isMarked(row int32) bool { return t.matched[row>>5].Load()>>(row&31)&1 != 0 }

func (t *joinTable) mark(row int32) {
	if !t.isMarked(row) {
		t.matched[row>>5].Or(1 << (row & 31))
	}
}

// pushMarked outputs those in a range of rows that the join wants for having found
// a match, or none.
func (t *joinTable) pushMarked(w *worker, n *plan.Join, from, to int, out consumer) error {
	b := vector.Batch{Columns: newVectors(n.Output())}
	padding := len(b.Columns) - len(t.columns)
	var rows []int32
	for row := from; row < to; {
		for rows = rows[:0]; row < to && len(rows) < vector.MaxRows; row++ {
			if t.isMarked(int32(row)) == (n.Match == plan.BuildSemi) {
				rows = append(rows, int32(row))
			}
		}
		if err := w.cancelled(); err != nil || len(rows) == 0 {
			return err
		}
		b.Rows = len(rows)
		for _, v := range b.Columns[:padding] {
			setAllNull(v, v.Type, b.Rows)
		}
		for i, v := range t.columns {
			b.Columns[padding+i].Gather(v, rows)
		}
		if err := out(&b); err != nil {
			return err
		}
	}
	return nil
}
