package builtin

import (
	"math"
	"math/bits"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/vector"
)

func addSums(t *table) {
	t.aggregate("sum", of(tInt2), tInt8, foldWords(opSum))
	t.aggregate("sum", of(tInt4), tInt8, foldWords(opSum))
	for _, typ := range of(tInt8, tNumeric) {
		t.aggregate("sum", of(typ), tNumeric, func() ir.Accumulator { return new(exactSummer) })
	}
	for _, typ := range of(tInt2, tInt4, tInt8, tNumeric) {
		t.aggregate("avg", of(typ), tNumeric, func() ir.Accumulator { return &exactSummer{average: true} })
	}
	for _, typ := range floatTypes {
		t.aggregate("sum", of(typ), typ, func() ir.Accumulator { return &floatSummer{narrow: typ == tFloat4} })
		t.aggregate("avg", of(typ), tFloat8, func() ir.Accumulator { return &floatSummer{average: true} })
	}
	t.aggregate("sum", of(tInterval), tInterval, foldIntervals(false).new)
	t.aggregate("avg", of(tInterval), tInterval, foldIntervals(true).new)
}

// exactSum is a sum of decimals: a 128-bit integer at the largest scale seen.
// Adding a word of that scale needs no check, since hi is kept below 2^61 by
// every other operation and would take as many rows again to overflow.
type exactSum struct {
	lo    uint64
	hi    int64
	count int64
	// spill is 1 more than the position of what did not fit, or 0.
	spill int32
	scale uint8
}

func (s *exactSum) add(hi int64, lo uint64) {
	var carry uint64
	s.lo, carry = bits.Add64(s.lo, lo, 0)
	s.hi += hi + int64(carry)
}

// word returns the sum if it can be the word of a decimal.
func (s *exactSum) word() (int64, bool) {
	x := int64(s.lo)
	return x, s.hi == x>>63 && x != math.MinInt64
}

// numeric returns the 128-bit part of the sum.
func (s *exactSum) numeric(c *calculation) numeric {
	if x, ok := s.word(); ok {
		return datum.NumericFromScaled(x, int(s.scale))
	}
	x := datum.NumericFromScaled(s.hi, int(s.scale))
	for _, half := range [...]uint64{s.lo >> 32, s.lo & math.MaxUint32} {
		x = c.add(c.mul(x, datum.NumericFromInt(1<<32)), datum.NumericFromScaled(int64(half), int(s.scale)))
	}
	return x
}

// exactSummer sums integers and decimals. Its states hold no pointers, so the
// garbage collector has nothing to scan however many groups there are.
type exactSummer struct {
	average bool
	sums    []exactSum
	spills  []numeric
	calculation
}

func (a *exactSummer) Grow(n int) { a.sums = grow(a.sums, n, exactSum{}) }

func (a *exactSummer) Add(_ *ir.Context, groups []int32, args []*vector.Vector, n int) error {
	v, sums := args[0], a.sums
	words, scale := v.Words[:n], v.Scale
	switch {
	case !uniform(v):
		for i := range words {
			a.addRow(&sums[groupOf(groups, i)], v, i)
		}
	case groups == nil:
		// Summing the halves apart needs no carry from one row to the next.
		var upper, lower int64
		for _, x := range words {
			upper, lower = upper+x>>32, lower+x&math.MaxUint32
		}
		batch := exactSum{hi: upper >> 32, lo: uint64(upper) << 32, count: int64(n), scale: scale}
		batch.add(0, uint64(lower))
		a.addSum(&sums[0], &batch)
	default:
		for i, g := range groups[:n] {
			s, x := &sums[g], words[i]
			if s.scale == scale {
				s.add(x>>63, uint64(x))
			} else {
				a.addWord(s, x, scale)
			}
			s.count++
		}
	}
	return a.err
}

func (a *exactSummer) addRow(s *exactSum, v *vector.Vector, i int) {
	if scale := v.ScaleAt(i); scale != vector.Wide {
		a.addWord(s, v.Words[i], scale)
	} else {
		a.addSpill(s, datum.NumericAt(v, i))
	}
	s.count++
}

func (a *exactSummer) addWord(s *exactSum, x int64, scale uint8) {
	if scale > s.scale {
		if sum, ok := s.word(); ok {
			s.hi, s.lo = multiply128(sum, powersOfTen[scale-s.scale])
		} else {
			a.flush(s)
		}
		s.scale = scale
	}
	s.add(multiply128(x, powersOfTen[s.scale-scale]))
	a.keepSmall(s)
}

// addSum adds the count and the 128-bit part of another sum.
func (a *exactSummer) addSum(s, other *exactSum) {
	switch x, isWord := other.word(); {
	case other.count == 0:
	case s.scale == other.scale || s.count == 0:
		s.scale = other.scale
		s.add(other.hi, other.lo)
		a.keepSmall(s)
	case isWord:
		a.addWord(s, x, other.scale)
	default:
		a.addSpill(s, other.numeric(&a.calculation))
	}
	s.count += other.count
}

func (a *exactSummer) keepSmall(s *exactSum) {
	if magnitude(s.hi) >= 1<<61 {
		a.flush(s)
	}
}

func (a *exactSummer) flush(s *exactSum) {
	a.addSpill(s, s.numeric(&a.calculation))
	s.hi, s.lo = 0, 0
}

func (a *exactSummer) addSpill(s *exactSum, x numeric) {
	if s.spill == 0 {
		a.spills = append(a.spills, numeric{})
		s.spill = int32(len(a.spills))
	}
	a.spills[s.spill-1] = a.add(a.spills[s.spill-1], x)
}

func (a *exactSummer) Merge(other ir.Accumulator, from, into []int32) error {
	b := other.(*exactSummer)
	for i, g := range into {
		s := &b.sums[from[i]]
		a.addSum(&a.sums[g], s)
		if s.spill != 0 {
			a.addSpill(&a.sums[g], b.spills[s.spill-1])
		}
	}
	return a.err
}

// total returns the whole sum of a group.
func (a *exactSummer) total(c *calculation, s *exactSum) numeric {
	if s.spill == 0 {
		return s.numeric(c)
	}
	return c.add(s.numeric(c), a.spills[s.spill-1])
}

func (a *exactSummer) Result(first int, out *vector.Vector) error {
	var c calculation
	for i := range out.Words {
		s := &a.sums[first+i]
		switch x, isWord := s.word(); {
		case s.count == 0:
			out.SetNull(i)
		case a.average:
			c.keep(a.total(&c, s).Div(datum.NumericFromInt(s.count))).Store(out, i)
		case isWord && s.spill == 0:
			if i == 0 {
				out.Scale = s.scale
			}
			out.Words[i] = x
			out.SetScale(i, s.scale)
		default:
			a.total(&c, s).Store(out, i)
		}
	}
	out.UnifyScale()
	return c.err
}

type floatSum struct {
	sum   float64
	count int64
}

type floatSummer struct {
	// narrow rounds every partial sum to a real.
	narrow, average bool
	sums            []floatSum
}

func (a *floatSummer) Grow(n int) {
	// Minus zero leaves the first value as it is, even if that is minus zero.
	initial := floatSum{sum: math.Copysign(0, -1)}
	if a.average {
		initial.sum = 0
	}
	a.sums = grow(a.sums, n, initial)
}

// add reports false on overflow. Only a finite number minus itself is zero.
func (s *floatSum) add(x float64, count int64, narrow bool) bool {
	old := s.sum
	if s.sum += x; narrow {
		s.sum = float64(float32(s.sum))
	}
	s.count += count
	return s.sum-s.sum == 0 || old-old != 0 || x-x != 0
}

func (a *floatSummer) Add(_ *ir.Context, groups []int32, args []*vector.Vector, n int) error {
	values, sums, narrow := args[0].Floats()[:n], a.sums, a.narrow
	if groups == nil && !narrow {
		sum := sums[0].sum
		for _, x := range values {
			sum += x
		}
		if isFinite(sum) {
			sums[0] = floatSum{sum, sums[0].count + int64(n)}
			return nil
		}
	}
	for i, x := range values {
		if !sums[groupOf(groups, i)].add(x, 1, narrow) {
			return errOverflow
		}
	}
	return nil
}

func (a *floatSummer) Merge(other ir.Accumulator, from, into []int32) error {
	sums := other.(*floatSummer).sums
	for i, g := range into {
		if s := sums[from[i]]; !a.sums[g].add(s.sum, s.count, a.narrow) {
			return errOverflow
		}
	}
	return nil
}

func (a *floatSummer) Result(first int, out *vector.Vector) error {
	dst := out.Floats()
	for i, s := range a.sums[first : first+len(dst)] {
		switch {
		case s.count == 0:
			out.SetNull(i)
		case a.average:
			dst[i] = s.sum / float64(s.count)
		default:
			dst[i] = s.sum
		}
	}
	return nil
}

type intervalSum struct {
	sum   datum.Interval
	count int64
}

func foldIntervals(average bool) fold[intervalSum] {
	merge := func(s, other *intervalSum) (err error) {
		s.count += other.count
		s.sum, err = combineIntervals(s.sum, other.sum, 1)
		return err
	}
	return fold[intervalSum]{
		add: func(s *intervalSum, args []*vector.Vector, i int) error {
			return merge(s, &intervalSum{datum.IntervalAt(args[0], i), 1})
		},
		merge: merge,
		result: func(s *intervalSum, out *vector.Vector, i int) (err error) {
			x := s.sum
			if s.count == 0 {
				out.SetNull(i)
				return nil
			}
			if average {
				x, err = divideInterval(x, float64(s.count))
			}
			x.Store(out, i)
			return err
		},
	}
}
