package exec

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/barge/barge/internal/simd"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

// systemSampleBits is how many low bits of a row id SYSTEM ignores. Rows that differ only
// in those are stored together.
const systemSampleBits = 7

// sample keeps the rows whose id hashes below a threshold, so the choice depends neither on
// batches nor on workers. The columns of a batch with no such row are never decoded.
func (r *run) sample(ctx context.Context, n *plan.Sample, in stream) (stream, error) {
	threshold, seed, err := r.sampleArguments(ctx, n.Method)
	at, shift := position(n.Output(), n.Method.Scan.RowID.ID), 0
	if n.Method.System {
		shift = systemSampleBits
	}
	return in.through(func(_ *worker, out consumer) (consumer, error) {
		var kept []int32
		return func(b *vector.Batch) error {
			kept = kept[:0]
			for _, row := range b.Selection() {
				if simd.Mix(simd.Mix(seed, uint64(b.Columns[at].Words[row])>>shift), seed)>>1 < threshold {
					kept = append(kept, row)
				}
			}
			if len(kept) == 0 {
				return nil
			}
			return out(&vector.Batch{Columns: b.Columns, Rows: b.Rows, Sel: kept})
		}, nil
	}), err
}

// sampleArguments returns the share of rows to keep, in 63 bits, and the seed.
func (r *run) sampleArguments(ctx context.Context, s *ir.Sample) (threshold, seed uint64, err error) {
	c := r.newWorker(ctx).compiler(nil)
	v, err := c.evaluate(s.Percent, unit())
	if err != nil {
		return 0, 0, err
	}
	percent := v.Floats()[0]
	switch {
	case v.IsNull(0):
		return 0, 0, pgerr.New(pgerr.InvalidTablesampleArgument, "TABLESAMPLE parameter cannot be null")
	case percent < 0 || percent > 100 || math.IsNaN(percent):
		return 0, 0, pgerr.New(pgerr.InvalidTablesampleArgument, "sample percentage must be between 0 and 100")
	}
	threshold = uint64(percent / 100 * 0x1p63)
	if s.Seed == nil {
		return threshold, rand.Uint64(), nil
	}
	if v, err = c.evaluate(s.Seed, unit()); err != nil {
		return 0, 0, err
	}
	if v.IsNull(0) {
		return 0, 0, pgerr.New(pgerr.InvalidTablesampleRepeat, "TABLESAMPLE REPEATABLE parameter cannot be null")
	}
	return threshold, simd.Mix(1, uint64(v.Words[0])), nil
}
