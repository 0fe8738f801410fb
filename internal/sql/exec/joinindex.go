package exec

import (
	"context"
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/simd"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// joinIndex finds the rows of a join's table by key. A key with a NULL is never
// found. It is read-only once built.
type joinIndex struct {
	// One of these numbers the keys. Without keys, every row has key 0.
	dense  *denseKeys
	hashed *keyTable
	// The rows with key k are rows[starts[k]:starts[k+1]], in input order. If no key
	// has two rows, starts is nil and the row is rows[k], or k if that is nil too.
	starts, rows []int32
}

// indexBytesPerRow bounds the size of a joinIndex with what building it takes.
const indexBytesPerRow = 40

// newJoinIndex indexes n rows. It may take spare bytes beyond indexBytesPerRow.
func newJoinIndex(ctx context.Context, columns []ir.Column, keys []*vector.Vector, n, workers, spare int) (x joinIndex, err error) {
	var numbers []int32
	count := 1
	if len(keys) == 0 {
		numbers = make([]int32, n)
	} else if x.dense = newDenseKeys(ctx, keys, 24*n+spare); x.dense != nil {
		numbers, count = make([]int32, n), x.dense.count
		for from, to := range stretches(ctx, n) {
			part := vector.Vector{Words: keys[0].Words[from:to]}
			if len(keys[0].Nulls) != 0 {
				part.Nulls = keys[0].Nulls[from:to]
			}
			x.dense.find(numbers[from:to], &part)
		}
	} else if err := work.Err(ctx); err != nil {
		return x, err
	} else if x.hashed, numbers, err = indexRows(ctx, columns, keys, n, workers); err != nil {
		return x, err
	} else {
		count = n
	}
	found, inPlace := 0, true
	for from, to := range stretches(ctx, n) {
		for i, k := range numbers[from:to] {
			found += int(bit(k >= 0))
			inPlace = inPlace && (k < 0 || int(k) == from+i)
		}
	}
	switch {
	case inPlace:
	case x.dense != nil && found == count:
		x.rows = make([]int32, count)
		for from, to := range stretches(ctx, n) {
			for i, k := range numbers[from:to] {
				if k >= 0 {
					x.rows[k] = int32(from + i)
				}
			}
		}
	default:
		x.starts, x.rows = listByKey(ctx, numbers, count)
	}
	return x, work.Err(ctx)
}

// stretches cuts a pass over n rows of a table into ranges, and ends early once ctx is
// done. What the pass has made is then of no use, which the caller learns from ctx.
func stretches(ctx context.Context, n int) iter.Seq2[int, int] {
	const rows = 1 << 16
	return func(yield func(from, to int) bool) {
		for from := 0; from < n && ctx.Err() == nil && yield(from, min(from+rows, n)); {
			from += rows
		}
	}
}

// find returns the number of the key in each of n rows, or -1. The table must
// have a row.
func (x *joinIndex) find(p *keyProbe, keys []*vector.Vector, n int) []int32 {
	if x.hashed != nil {
		return x.hashed.find(p, keys, n)
	}
	if p.numbers = mem.Resize(p.numbers, n); x.dense != nil {
		x.dense.find(p.numbers, keys[0])
	} else {
		clear(p.numbers)
	}
	return p.numbers
}

// listByKey sorts the positions in keys by their values, which are below n, and
// leaves out the negative ones. Those with value k are rows[starts[k]:starts[k+1]].
// It gives up once ctx is done.
func listByKey(ctx context.Context, keys []int32, n int) (starts, rows []int32) {
	starts = make([]int32, n+2)
	for from, to := range stretches(ctx, len(keys)) {
		for _, k := range keys[from:to] {
			if k >= 0 {
				starts[k+2]++
			}
		}
	}
	if ctx.Err() != nil {
		return nil, nil
	}
	for k := 2; k < len(starts); k++ {
		starts[k] += starts[k-1]
	}
	rows = make([]int32, starts[n+1])
	for from, to := range stretches(ctx, len(keys)) {
		for i, k := range keys[from:to] {
			if k >= 0 {
				rows[starts[k+1]] = int32(from + i)
				starts[k+1]++
			}
		}
	}
	return starts[:n+1], rows
}

// denseKeys numbers integers by their rank, without hashing or comparing. It takes
// two bits for each integer in their range, so it stays in the cache where a hash
// table would not, and rows that come in key order read it from end to end.
type denseKeys struct {
	least int64
	// Each cell covers 32 integers: the number of keys before them, shifted left by
	// 32, and a bit for each that is a key.
	cells []uint64
	count int
}

// newDenseKeys returns nil unless there is one integer key that fits in maxBytes.
// It gives up once ctx is done.
func newDenseKeys(ctx context.Context, keys []*vector.Vector, maxBytes int) *denseKeys {
	v := keys[0]
	if len(keys) != 1 || v.Type.Kind != sqltype.Int {
		return nil
	}
	least, most := boundsOf(v)
	span := uint64(most - least)
	if span/4 > uint64(maxBytes) {
		return nil
	}
	d := &denseKeys{least: least, cells: make([]uint64, span/32+1)}
	for from, to := range stretches(ctx, v.Len()) {
		for i, w := range v.Words[from:to] {
			if at := uint64(w - least); !v.IsNull(from + i) {
				d.cells[at/32] |= 1 << (at % 32)
			}
		}
	}
	if ctx.Err() != nil {
		return nil
	}
	for i, cell := range d.cells {
		d.cells[i] |= uint64(d.count) << 32
		d.count += bits.OnesCount64(cell)
	}
	return d
}

func (d *denseKeys) find(numbers []int32, v *vector.Vector) {
	cells, least := d.cells, d.least
	for i, w := range v.Words[:len(numbers)] {
		at, cell := uint64(w-least), uint64(0)
		if at/32 < uint64(len(cells)) {
			cell = cells[at/32]
		}
		// The key's own bit comes out on top, and those below it stay.
		upTo := uint32(cell) << (31 - at%32)
		numbers[i] = (int32(cell>>32)+int32(bits.OnesCount32(upTo)))&(int32(upTo)>>31) - 1
	}
	for i, null := range v.Nulls {
		numbers[i] |= -int32(bit(null))
	}
}

// boundsOf returns the least and greatest of some integers. If all are NULL, the
// first is the greater.
func boundsOf(v *vector.Vector) (least, most int64) {
	least, most = math.MaxInt64, math.MinInt64
	if len(v.Nulls) == 0 {
		for words := range slices.Chunk(v.Words, simd.MaxRun) {
			lo, hi := simd.Bounds(words)
			least, most = min(least, lo), max(most, hi)
		}
		return least, most
	}
	for i, w := range v.Words {
		if !v.IsNull(i) {
			least, most = min(least, w), max(most, w)
		}
	}
	return least, most
}
