package builtin

import (
	"math"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/vector"
)

// spread names a variance or a standard deviation.
type spread struct {
	// lost is 1 for a sample, and 0 for a population.
	lost int64
	root bool
}

func addStatistics(t *table) {
	for name, kind := range map[string]spread{
		"var_pop": {0, false}, "var_samp": {1, false}, "variance": {1, false},
		"stddev_pop": {0, true}, "stddev_samp": {1, true}, "stddev": {1, true},
	} {
		for _, typ := range of(tInt2, tInt4, tInt8, tNumeric) {
			t.aggregate(name, of(typ), tNumeric, func() ir.Accumulator { return &exactSpread{spread: kind} })
		}
		for _, typ := range floatTypes {
			t.aggregate(name, of(typ), tFloat8, foldMoments(kind.ofFloats).new)
		}
	}
	for name, result := range map[string]func(*moments) (float64, bool){
		"regr_sxx":       func(m *moments) (float64, bool) { return m.xx, true },
		"regr_syy":       func(m *moments) (float64, bool) { return m.yy, true },
		"regr_sxy":       func(m *moments) (float64, bool) { return m.xy, true },
		"regr_avgx":      func(m *moments) (float64, bool) { return m.x / m.n, true },
		"regr_avgy":      func(m *moments) (float64, bool) { return m.y / m.n, true },
		"regr_slope":     func(m *moments) (float64, bool) { return m.xy / m.xx, m.xx != 0 },
		"regr_intercept": func(m *moments) (float64, bool) { return (m.y - m.x*m.xy/m.xx) / m.n, m.xx != 0 },
		"regr_r2":        (*moments).determination,
		"covar_pop":      func(m *moments) (float64, bool) { return m.xy / m.n, true },
		"covar_samp":     func(m *moments) (float64, bool) { return m.xy / (m.n - 1), m.n > 1 },
		"corr":           func(m *moments) (float64, bool) { return m.xy / math.Sqrt(m.xx*m.yy), m.xx != 0 && m.yy != 0 },
	} {
		t.aggregate(name, of(tFloat8, tFloat8), tFloat8, foldMoments(result).new)
	}
	t.aggregate("regr_count", of(tFloat8, tFloat8), tInt8, func() ir.Accumulator { return new(counter) })
}

// moments holds the count and sums of pairs (y, x), and the sums of products of
// their distances from the means. Updating those by the method of Youngs and
// Cramer avoids the cancellation that plain sums of squares suffer.
type moments struct{ n, x, y, xx, yy, xy float64 }

// foldMoments takes a lone argument as x. result returns false for
// NULL, and is not called for an empty group.
func foldMoments(result func(*moments) (float64, bool)) fold[moments] {
	return fold[moments]{
		add: func(m *moments, args []*vector.Vector, i int) error {
			if len(args) == 1 {
				return m.add(args[0].Floats()[i])
			}
			return m.addPair(args[1].Floats()[i], args[0].Floats()[i])
		},
		merge: (*moments).merge,
		result: func(m *moments, out *vector.Vector, i int) error {
			ok := m.n > 0
			if ok {
				out.Floats()[i], ok = result(m)
			}
			if !ok {
				out.SetNull(i)
			}
			return nil
		},
	}
}

func (m *moments) add(x float64) error {
	n, sum := m.n, m.x
	if m.n, m.x = n+1, sum+x; n > 0 {
		dx := float64(x*m.n) - m.x
		m.xx += dx * dx / (m.n * n)
	}
	return m.settle(isFinite(sum) && isFinite(x), true)
}

func (m *moments) addPair(x, y float64) error {
	old := *m
	m.n, m.x, m.y = m.n+1, m.x+x, m.y+y
	if old.n > 0 {
		dx, dy, weight := float64(x*m.n)-m.x, float64(y*m.n)-m.y, 1/(m.n*old.n)
		m.xx, m.yy, m.xy = m.xx+float64(dx*dx*weight), m.yy+float64(dy*dy*weight), m.xy+float64(dx*dy*weight)
	}
	return m.settle(isFinite(old.x) && isFinite(x), isFinite(old.y) && isFinite(y))
}

func (m *moments) merge(other *moments) error {
	if other.n == 0 {
		return nil
	}
	if m.n == 0 {
		*m = *other
		return nil
	}
	old, n := *m, m.n+other.n
	dx, dy, weight := m.x/m.n-other.x/other.n, m.y/m.n-other.y/other.n, m.n*other.n
	*m = moments{
		n, m.x + other.x, m.y + other.y,
		m.xx + other.xx + weight*dx*dx/n, m.yy + other.yy + weight*dy*dy/n, m.xy + other.xy + weight*dx*dy/n,
	}
	return m.settle(isFinite(old.x) && isFinite(other.x), isFinite(old.y) && isFinite(other.y))
}

// settle reports an overflow if finite inputs gave an infinity. Other inputs
// leave the distances undefined.
func (m *moments) settle(finiteX, finiteY bool) error {
	if finiteX && (isInf(m.x) || isInf(m.xx)) || finiteY && (isInf(m.y) || isInf(m.yy)) {
		return errOverflow
	}
	if !finiteX {
		m.xx, m.xy = math.NaN(), math.NaN()
	}
	if !finiteY {
		m.yy, m.xy = math.NaN(), math.NaN()
	}
	return nil
}

func (m *moments) determination() (float64, bool) {
	if m.yy == 0 {
		return 1, m.xx != 0
	}
	return m.xy * m.xy / (m.xx * m.yy), m.xx != 0
}

func (s spread) ofFloats(m *moments) (float64, bool) {
	variance := m.xx / (m.n - float64(s.lost))
	if s.root {
		variance = math.Sqrt(variance)
	}
	return variance, m.n > float64(s.lost)
}

// exactSpread works from exact sums of the values and of their squares.
type exactSpread struct {
	spread
	values, squares exactSummer
	scratch         vector.Vector
}

func (a *exactSpread) Grow(n int) {
	a.values.Grow(n)
	a.squares.Grow(n)
}

func (a *exactSpread) Add(c *ir.Context, groups []int32, args []*vector.Vector, n int) error {
	if err := a.values.Add(c, groups, args, n); err != nil {
		return err
	}
	v := args[0]
	a.scratch.Reset(tNumeric, n)
	if uniform(v) && 2*v.Scale <= vector.MaxScale && multiplyWords(v.Words, v.Words, a.scratch.Words) <= 62 {
		a.scratch.Scale = 2 * v.Scale
		return a.squares.Add(c, groups, []*vector.Vector{&a.scratch}, n)
	}
	for i := range n {
		x := datum.NumericFromInt(v.Words[i])
		if v.Type.Is(tNumeric) {
			x = datum.NumericAt(v, i)
		}
		a.scratch.Reset(tNumeric, 1)
		a.squares.mul(x, x).Store(&a.scratch, 0)
		a.squares.addRow(&a.squares.sums[groupOf(groups, i)], &a.scratch, 0)
	}
	return a.squares.err
}

func (a *exactSpread) Merge(other ir.Accumulator, from, into []int32) error {
	b := other.(*exactSpread)
	if err := a.values.Merge(&b.values, from, into); err != nil {
		return err
	}
	return a.squares.Merge(&b.squares, from, into)
}

func (a *exactSpread) Result(first int, out *vector.Vector) error {
	var c calculation
	for i := range out.Words {
		values := &a.values.sums[first+i]
		if values.count <= a.lost {
			out.SetNull(i)
			continue
		}
		sum, squares := a.values.total(&c, values), a.squares.total(&c, &a.squares.sums[first+i])
		a.of(&c, values.count, sum, squares).Store(out, i)
	}
	out.UnifyScale()
	return c.err
}

func (s spread) of(c *calculation, count int64, sum, squares numeric) numeric {
	if isSpecial(squares) {
		return datum.NumericNaN()
	}
	n := datum.NumericFromInt(count)
	excess := c.sub(c.mul(n, squares), c.mul(sum, sum))
	if excess.Sign() <= 0 {
		return numeric{}
	}
	variance := c.keep(excess.Div(c.mul(n, datum.NumericFromInt(count-s.lost))))
	if s.root {
		return variance.SqrtScale(variance.Scale())
	}
	return variance
}
