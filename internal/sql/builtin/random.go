package builtin

import (
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/vector"
)

var errEmptyRange = invalidParameter("lower bound must be less than or equal to upper bound")

// Workers share no generator, so these functions can run in parallel.
func addRandom(t *table) {
	t.fn("random", nil, tFloat8, randomFloats, volatile)
	for _, n := range of(tInt4, tInt8) {
		t.fn("random", of(n, n), n, ints(func(r *row) (int64, error) {
			if r.int(0) > r.int(1) {
				return 0, errEmptyRange
			}
			return r.int(0) + int64(randomUpTo(uint64(r.int(1)-r.int(0)))), nil
		}), volatile)
	}
	t.fn("random", of(tNumeric, tNumeric), tNumeric, numerics(randomNumeric), volatile)
	t.optional("random_normal", 0, of(tFloat8, tFloat8), tFloat8, floats(func(r *row) (float64, error) {
		x := rand.NormFloat64()
		if r.has(1) {
			x *= r.float(1)
		}
		if r.has(0) {
			x += r.float(0)
		}
		return x, nil
	}), volatile)
}

func randomFloats(_ *ir.Context, _ []*vector.Vector, out *vector.Vector) error {
	source, dst := rand.NewPCG(rand.Uint64(), rand.Uint64()), out.Floats()
	for i := range dst {
		dst[i] = float64(int64(source.Uint64()>>12)) * 0x1p-52
	}
	return nil
}

func randomUpTo(most uint64) uint64 {
	if most == math.MaxUint64 {
		return rand.Uint64()
	}
	return rand.Uint64N(most + 1)
}

// randomNumeric draws evenly from the numbers that have the larger scale of the
// two bounds.
func randomNumeric(r *row) (numeric, error) {
	low, high := r.numeric(0), r.numeric(1)
	for arg, which := range [...]string{"lower", "upper"} {
		switch bound := r.numeric(arg); {
		case bound.IsNaN():
			return low, invalidParameter("%s bound cannot be NaN", which)
		case bound.IsInf():
			return low, invalidParameter("%s bound cannot be infinity", which)
		}
	}
	if low.Cmp(high) > 0 {
		return low, errEmptyRange
	}
	var c calculation
	r.scratch = strconv.AppendInt(append(r.scratch[:0], "1e"...), -int64(max(low.Scale(), high.Scale())), 10)
	step := c.keep(datum.ParseNumeric(r.scratch))
	steps := c.keep(c.sub(high, low).DivTrunc(step))
	x := c.add(low, c.mul(randomWholeNumeric(&c, steps), step))
	return x, c.err
}

// randomWholeNumeric draws the last 18 digits apart from the others, and tries
// again if that goes beyond most.
func randomWholeNumeric(c *calculation, most numeric) numeric {
	const unit = 1e18
	if n, err := most.Int64(); err == nil {
		return datum.NumericFromInt(int64(randomUpTo(uint64(n))))
	}
	factor := datum.NumericFromInt(unit)
	upper := c.keep(most.DivTrunc(factor))
	for {
		x := c.add(c.mul(randomWholeNumeric(c, upper), factor), datum.NumericFromInt(rand.Int64N(unit)))
		if c.err != nil || x.Cmp(most) <= 0 {
			return x
		}
	}
}
