package exec

import (
	"slices"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

func newVectors(columns []ir.Column) []*vector.Vector {
	backing := make([]vector.Vector, len(columns))
	vectors := make([]*vector.Vector, len(columns))
	for i, c := range columns {
		backing[i].Type = c.Type
		vectors[i] = &backing[i]
	}
	return vectors
}

func emptyAll(vectors []*vector.Vector) {
	for _, v := range vectors {
		v.Reset(v.Type, 0)
	}
}

func sizeOf(vectors []*vector.Vector) int {
	size := 0
	for _, v := range vectors {
		size += v.Size()
	}
	return size
}

func cloneBatch(b *vector.Batch) *vector.Batch {
	c := &vector.Batch{Columns: make([]*vector.Vector, len(b.Columns)), Rows: b.Rows}
	for i, v := range b.Columns {
		c.Columns[i] = &vector.Vector{Type: v.Type, Data: make([]byte, 0, spanBytes(b.Columns[i:i+1], 0, v.Len()))}
		c.Columns[i].Append(v, nil)
	}
	return c
}

// copySize returns the memory that a copy of a flat batch takes.
func copySize(b *vector.Batch) int {
	const header = 200
	size := header + spanBytes(b.Columns, 0, b.Rows)
	for _, v := range b.Columns {
		size += header + 8*b.Rows + len(v.Nulls) + len(v.Scales)
	}
	return size
}

func position(layout []ir.Column, id ir.ColumnID) int {
	return slices.IndexFunc(layout, func(c ir.Column) bool { return c.ID == id })
}

func positions(layout, columns []ir.Column) []int {
	at := make([]int, len(columns))
	for i, c := range columns {
		at[i] = position(layout, c.ID)
	}
	return at
}

// pickVectors appends the vectors at some positions to dst.
func pickVectors(dst, vectors []*vector.Vector, at []int) []*vector.Vector {
	for _, i := range at {
		dst = append(dst, vectors[i])
	}
	return dst
}

func setAllNull(v *vector.Vector, t sqltype.Type, n int) {
	v.Reset(t, n)
	clear(v.Words)
	nulls := v.NullMask()
	for i := range nulls {
		nulls[i] = true
	}
}

// flatten makes batches flat: without a selection, stored columns or packed
// values, and small enough to copy. Rows can share their bytes, so a small batch
// may stand for a huge one.
func flatten(_ *worker, out consumer) (consumer, error) { return (&flattener{out: out}).push, nil }

type flattener struct {
	out             consumer
	flat, piece     vector.Batch
	scratch, sliced []vector.Vector
}

func (f *flattener) push(b *vector.Batch) error {
	flat, piece := &f.flat, &f.piece
	flat.Columns, flat.Rows = slices.Grow(flat.Columns[:0], len(b.Columns)), b.Len()
	for i, column := range b.Columns {
		err := column.Load()
		if err == nil && (b.Sel != nil || column.Large != nil) {
			if f.scratch == nil {
				f.scratch = make([]vector.Vector, len(b.Columns))
			}
			column, err = vector.Values(column, b.Sel, &f.scratch[i])
		}
		if err != nil {
			return err
		}
		flat.Columns = append(flat.Columns, column)
	}
	if flat.Rows == 1 || spanBytes(flat.Columns, 0, flat.Rows) <= mem.MaxArena {
		return f.out(flat)
	}
	if f.sliced == nil {
		f.sliced = make([]vector.Vector, len(b.Columns))
	}
	for from, to := 0, 0; from < flat.Rows; from = to {
		for bytes := 0; to < flat.Rows && bytes < vector.TargetBytes; to++ {
			bytes += spanBytes(flat.Columns, to, to+1)
		}
		piece.Columns, piece.Rows = piece.Columns[:0], to-from
		for i, v := range flat.Columns {
			f.sliced[i].Slice(v, from, to)
			piece.Columns = append(piece.Columns, &f.sliced[i])
		}
		if err := f.out(piece); err != nil {
			return err
		}
	}
	return nil
}

// spanBytes adds up the lengths of the byte strings in a range of rows.
func spanBytes(columns []*vector.Vector, from, to int) int {
	bytes := 0
	for _, v := range columns {
		switch {
		case v.Type.Kind == sqltype.Bytes:
			for _, w := range v.Words[from:to] {
				bytes += vector.SpanLen(w)
			}
		case len(v.Scales) != 0 && len(v.Data) != 0:
			for i := from; i < to; i++ {
				if v.IsSpan(i) {
					bytes += vector.SpanLen(v.Words[i])
				}
			}
		}
	}
	return bytes
}

// Limits of a vector that collects rows: spans have 32-bit offsets, with room
// left for one more value, and rows are numbered in 31 bits.
const (
	maxCollectedBytes = 3 << 30
	maxCollectedRows  = 1 << 30
)

var errTooMuchData = pgerr.New(pgerr.ProgramLimitExceeded, "too much data to hold in memory for a join, an aggregate or a subquery").
	WithDetail("The limits are 3 GB and a billion rows for each column.")

// nextGrowth returns the room that a vector needs before it collects another batch. Doubling
// copies less than append's gentler growth does.
func nextGrowth(v *vector.Vector) (words, data int) {
	if need := v.Len() + vector.MaxRows; need > cap(v.Words) && v.Len() > vector.MaxRows {
		words = need
	}
	if len(v.Data) > cap(v.Data)-cap(v.Data)/16 {
		data = len(v.Data)
	}
	return words, data
}

// peakOf returns the size of vectors that collect rows, with the buffers that the next batch
// would allocate beside the present ones.
func peakOf(vectors []*vector.Vector) int {
	size := sizeOf(vectors)
	for _, v := range vectors {
		words, data := nextGrowth(v)
		size += 2 * (8*words + data)
	}
	return size
}

// collect appends the given rows of flat vectors, or all if rows is nil, to dst.
func collect(dst, src []*vector.Vector, rows []int32) error {
	for i, v := range dst {
		if int64(len(v.Data)) >= maxCollectedBytes || v.Len() >= maxCollectedRows {
			return errTooMuchData
		}
		words, data := nextGrowth(v)
		v.Words, v.Data = slices.Grow(v.Words, words), slices.Grow(v.Data, data)
		v.Append(src[i], rows)
	}
	return nil
}

// rowBuffer gathers single rows into batches.
type rowBuffer struct {
	batch vector.Batch
	out   consumer
}

func newRowBuffer(columns []ir.Column, out consumer) *rowBuffer {
	return &rowBuffer{vector.Batch{Columns: newVectors(columns)}, out}
}

// endRow counts a row that has been appended to each column.
func (r *rowBuffer) endRow() error {
	r.batch.Rows++
	bytes := 0
	for _, v := range r.batch.Columns {
		bytes += len(v.Data)
	}
	if r.batch.Rows < vector.MaxRows && bytes < vector.TargetBytes {
		return nil
	}
	return r.flush()
}

func (r *rowBuffer) flush() error {
	if r.batch.Rows == 0 {
		return nil
	}
	for _, v := range r.batch.Columns {
		v.UnifyScale()
	}
	err := r.out(&r.batch)
	emptyAll(r.batch.Columns)
	r.batch.Rows = 0
	return err
}

// gatherRows makes dst the given rows of the columns of b at some positions.
func gatherRows(dst []*vector.Vector, b *vector.Batch, at []int, rows []int32) error {
	for i, j := range at {
		if err := b.Columns[j].Load(); err != nil {
			return err
		}
		dst[i].Gather(b.Columns[j], rows)
	}
	return nil
}

// pushBounded pushes a batch that may repeat packed values, in pieces that are
// safe to unpack.
func pushBounded(b *vector.Batch, out consumer) error {
	if !slices.ContainsFunc(b.Columns, func(v *vector.Vector) bool { return v.Large != nil }) {
		return out(b)
	}
	from, bytes := 0, 0
	for row := range b.Rows {
		for _, v := range b.Columns {
			if v.IsPacked(row) {
				info, err := v.Large.Describe(v.Bytes(row))
				if err != nil {
					return err
				}
				bytes += info.Size
			}
		}
		if bytes >= vector.TargetBytes || row == b.Rows-1 {
			if err := out(&vector.Batch{Columns: b.Columns, Rows: b.Rows, Sel: vector.Range(from, row+1)}); err != nil {
				return err
			}
			from, bytes = row+1, 0
		}
	}
	return nil
}

// chop cuts batches into pieces of at most so many rows.
func chop(most int) operator {
	return func(_ *worker, out consumer) (consumer, error) {
		var piece vector.Batch
		return func(b *vector.Batch) error {
			if b.Len() <= most {
				return out(b)
			}
			for rows := range slices.Chunk(b.Selection(), most) {
				for i, v := range b.Columns {
					if i == len(piece.Columns) {
						piece.Columns = append(piece.Columns, new(vector.Vector))
					}
					if _, err := vector.Select(v, rows, piece.Columns[i]); err != nil {
						return err
					}
				}
				piece.Rows = len(rows)
				if err := out(&piece); err != nil {
					return err
				}
			}
			return nil
		}, nil
	}
}
