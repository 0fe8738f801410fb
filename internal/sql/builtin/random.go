package builtin

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"strconv"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/vector"
)

var errEmptyRange = invalidParameter("lower bound must be less than or equal to upper bound")

// Until a session sets a seed, workers share no generator, so these functions can
// run in parallel.
func addRandom(t *table) {
	t.fn("setseed", of(tFloat8), tVoid, ints(func(r *row) (int64, error) {
		if seed := r.float(0); math.IsNaN(seed) || math.Abs(seed) > 1 {
			return 0, invalidParameter("setseed parameter %g is out of allowed range [-1,1]", seed)
		}
		r.Session.Random().Seed(r.float(0))
		return 0, nil
	}), volatile, serial)
	t.fn("random", nil, tFloat8, randomFloats, volatile)
	for _, n := range of(tInt4, tInt8) {
		t.fn("random", of(n, n), n, ints(func(r *row) (int64, error) {
			if r.int(0) > r.int(1) {
				return 0, errEmptyRange
			}
			return r.int(0) + int64(randomUpTo(randomSource(r.Context), uint64(r.int(1)-r.int(0)))), nil
		}), volatile)
	}
	t.fn("random", of(tNumeric, tNumeric), tNumeric, numerics(randomNumeric), volatile)
	t.nameParams("random", "min", "max")
	t.fn("random_normal", of(tFloat8, tFloat8), tFloat8, floats(func(r *row) (float64, error) {
		source := randomSource(r.Context)
		radius := math.Sqrt(-2 * math.Log(1-randomFraction(source)))
		return r.float(0) + r.float(1)*(radius*math.Sin(2*math.Pi*(1-randomFraction(source)))), nil
	}), volatile)
	t.params("random_normal", "mean=0", "stddev=1")
}

// unseeded is the runtime's generator.
type unseeded struct{}

func (unseeded) Uint64() uint64 { return rand.Uint64() }

func randomSource(c *ir.Context) rand.Source {
	if c.Seeded() {
		return c.Session.Random()
	}
	return unseeded{}
}

func toFraction(x uint64) float64               { return float64(int64(x>>12)) * 0x1p-52 }
func randomFraction(source rand.Source) float64 { return toFraction(source.Uint64()) }

func randomFloats(c *ir.Context, _ []*vector.Vector, out *vector.Vector) error {
	dst := out.Floats()
	if c.Seeded() {
		for i := range dst {
			dst[i] = randomFraction(c.Session.Random())
		}
		return nil
	}
	source := rand.NewPCG(rand.Uint64(), rand.Uint64())
	for i := range dst {
		dst[i] = toFraction(source.Uint64())
	}
	return nil
}

func randomUpTo(source rand.Source, most uint64) uint64 {
	for most != 0 {
		if x := source.Uint64() >> bits.LeadingZeros64(most); x <= most {
			return x
		}
	}
	return 0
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
	x := c.add(low, c.mul(randomWholeNumeric(&c, randomSource(r.Context), steps), step))
	return x, c.err
}

// randomWholeNumeric draws the last 18 digits apart from the others, and tries
// again if that goes beyond most.
func randomWholeNumeric(c *calculation, source rand.Source, most numeric) numeric {
	const unit = 1e18
	if n, err := most.Int64(); err == nil {
		return datum.NumericFromInt(int64(randomUpTo(source, uint64(n))))
	}
	factor := datum.NumericFromInt(unit)
	upper := c.keep(most.DivTrunc(factor))
	for {
		x := c.add(c.mul(randomWholeNumeric(c, source, upper), factor), datum.NumericFromInt(int64(randomUpTo(source, unit-1))))
		if c.err != nil || x.Cmp(most) <= 0 {
			return x
		}
	}
}
