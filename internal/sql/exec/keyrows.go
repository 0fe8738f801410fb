package exec

import (
	"context"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/vector"
)

// indexRows builds, in parallel, a keyTable over n rows that are all there, for
// finding alone. The number of a key is that of one of its rows, so nothing is
// copied. It also returns each row's number, which is -1 if its key has a NULL.
func indexRows(ctx context.Context, columns []ir.Column, keys []*vector.Vector, n, workers int) (*keyTable, []int32, error) {
	t := &keyTable{slots: make([]uint64, 1<<bits.Len(uint(n+n/2))), keys: slices.Clone(keys)}
	for c, v := range keys {
		if !isCanonical(v.Type) {
			t.keys[c] = new(vector.Vector)
			canonicalize(t.keys[c], v)
		}
	}
	numbers := make([]int32, n)
	return t, numbers, work.Together(ctx, min(workers, morselsFor(int64(n))), func(ctx context.Context, crew *work.Crew, me int) error {
		var p keyProbe
		var nulls []bool
		piece := newVectors(columns)
		for {
			from := crew.Next(me) * vector.MaxRows
			if err := work.Err(ctx); err != nil || from >= n {
				return err
			}
			to := min(n, from+vector.MaxRows)
			for c, v := range t.keys {
				piece[c].Slice(v, from, to)
			}
			p.hash(piece, to-from)
			t.prefetch(&p)
			nulls = anyNull(nulls, piece)
			for i, hash := range p.hashes {
				if numbers[from+i] = -1; len(nulls) == 0 || !nulls[i] {
					numbers[from+i] = t.enter(uint32(hash>>32), from+i)
				}
			}
		}
	})
}

// enter returns the row that stands for the key of a row, which is that row itself
// if it is the first to come. It is safe for concurrent use.
func (t *keyTable) enter(hash uint32, row int) int32 {
	mask := uint32(len(t.slots) - 1)
	for at := hash & mask; ; {
		slot := atomic.LoadUint64(&t.slots[at])
		switch {
		case slot == 0:
			if atomic.CompareAndSwapUint64(&t.slots[at], 0, uint64(hash)<<32|uint64(row+1)) {
				return int32(row)
			}
		case uint32(slot>>32) == hash && t.holds(int32(slot)-1, t.keys, row):
			return int32(slot) - 1
		default:
			at = (at + 1) & mask
		}
	}
}
