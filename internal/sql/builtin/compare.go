package builtin

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/simd"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// ordering is the two tests from which all six comparisons follow. Each sets
// out to its answers, exclusive-ored with flip, or gives up once the statement is cancelled.
type ordering struct{ equal, less test }

type test func(c *ir.Context, a, b *vector.Vector, out []int64, flip int64)

// kernel compares argument left with the other one.
func (f test) kernel(left int, flip int64) ir.Kernel {
	return func(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
		f(c, args[left], args[1-left], out.Words, flip)
		return work.Err(c.Ctx)
	}
}

func addComparisons(t *table) {
	words := ordering{equalWords, lessWords}
	bytewise := ordering{equalBytes, lessBytes}
	for _, family := range []struct {
		types []sqltype.Type
		ordering
		traits
	}{
		{intTypes, words, total},
		{of(tBool), words, total},
		{of(tOid), words, total},
		{of(systype.Tid), words, total},
		{of(systype.LSN), words, total},
		{of(tDate), words, total},
		{of(tTimestamp), words, total},
		{of(tTimestamptz), words, total},
		{floatTypes, ordering{equalFloats, lessFloats}, total},
		{of(tText, tName), bytewise.collated(), total},
		{of(tBytea), bytewise, total},
		{of(systype.Char), bytewise, total},
		{of(tNumeric), ordering{numericTest(simd.Equal), numericTest(simd.Less)}, 0},
		{of(tBpchar), ordering{equalPadded, typeOrdering(tBpchar).less}.collated(), total},
		{of(tInterval), typeOrdering(tInterval), 0},
	} {
		for _, a := range family.types {
			for _, b := range family.types {
				t.comparisons(of(a, b), family.ordering, true, family.traits)
			}
		}
	}
	for _, pair := range []struct {
		a, b sqltype.Type
		traits
		ordering
	}{
		{tDate, tTimestamp, 0, dayOrdering()}, {tDate, tTimestamptz, stable, orderingOf(compareMoments)}, {tTimestamp, tTimestamptz, stable, orderingOf(compareMoments)},
	} {
		t.comparisons(of(pair.a, pair.b), pair.ordering, false, pair.traits)
		t.comparisons(of(pair.b, pair.a), pair.ordering, false, pair.traits)
	}
	sameXid := bools(func(r *row) (bool, error) { return uint32(r.int(0)) == uint32(r.int(1)), nil })
	for _, other := range of(systype.Xid, tInt4) {
		t.op("=", of(systype.Xid, other), tBool, sameXid)
		t.op("<>", of(systype.Xid, other), tBool, negated(sameXid))
	}
	addPatternOrder(t, tText, lessBytes)
	addPatternOrder(t, tBpchar, typeOrdering(tBpchar).less)
	t.greatest = newScalar("greatest", of(tAnyElement), tAnyElement, extremum(1), variadic, takesNulls)
	t.least = newScalar("least", of(tAnyElement), tAnyElement, extremum(-1), variadic, takesNulls)
}

func (t *table) comparisons(args []sqltype.Type, o ordering, sameForm bool, with traits) {
	add := func(name string, c ir.Comparison, k ir.Kernel) {
		if f := t.op(name, args, tBool, k, with); sameForm {
			f.Comparison = c
		}
	}
	add("=", ir.Equal, o.equal.kernel(0, 0))
	add("<>", ir.NotEqual, o.equal.kernel(0, 1))
	add("<", ir.Less, o.less.kernel(0, 0))
	add(">=", ir.GreaterOrEqual, o.less.kernel(0, 1))
	add(">", ir.Greater, o.less.kernel(1, 0))
	add("<=", ir.LessOrEqual, o.less.kernel(1, 1))
}

// addPatternOrder adds the operators that ignore the collation.
func addPatternOrder(t *table, typ sqltype.Type, less test) {
	t.op("~<~", of(typ, typ), tBool, less.kernel(0, 0), total)
	t.op("~>=~", of(typ, typ), tBool, less.kernel(0, 1), total)
	t.op("~>~", of(typ, typ), tBool, less.kernel(1, 0), total)
	t.op("~<=~", of(typ, typ), tBool, less.kernel(1, 1), total)
}

func equalWords(_ *ir.Context, a, b *vector.Vector, out []int64, flip int64) {
	simd.Equal(out, a.Words, b.Words, flip)
}

func lessWords(_ *ir.Context, a, b *vector.Vector, out []int64, flip int64) {
	simd.Less(out, a.Words, b.Words, flip)
}

// floatLess puts NaN after every other value, as SQL does.
func floatLess(x, y float64) int64 { return flag(x == x) &^ flag(x >= y) }

func equalFloats(_ *ir.Context, a, b *vector.Vector, out []int64, flip int64) {
	x, y := a.Floats()[:len(out)], b.Floats()[:len(out)]
	for i := range out {
		out[i] = (floatLess(x[i], y[i]) | floatLess(y[i], x[i])) ^ 1 ^ flip
	}
}

func lessFloats(_ *ir.Context, a, b *vector.Vector, out []int64, flip int64) {
	x, y := a.Floats()[:len(out)], b.Floats()[:len(out)]
	for i := range out {
		out[i] = floatLess(x[i], y[i]) ^ flip
	}
}

func equalBytes(_ *ir.Context, a, b *vector.Vector, out []int64, flip int64) {
	x, y := a.Words[:len(out)], b.Words[:len(out)]
	for i := range out {
		out[i] = flag(uint32(x[i]) == uint32(y[i]) && bytes.Equal(a.Bytes(i), b.Bytes(i))) ^ flip
	}
}

func lessBytes(_ *ir.Context, a, b *vector.Vector, out []int64, flip int64) {
	for i := range out {
		out[i] = flag(bytes.Compare(a.Bytes(i), b.Bytes(i)) < 0) ^ flip
	}
}

// numericTest makes a test of numerics from one of words.
func numericTest(compare func(out, a, b []int64, flip int64)) test {
	return func(_ *ir.Context, a, b *vector.Vector, out []int64, flip int64) {
		x, y := a.Words, b.Words
		switch {
		case uniform(a) && uniform(b) && a.Scale == b.Scale:
		case spreadAtScale(out, b, a):
			y = out
		case spreadAtScale(out, a, b):
			x = out
		default:
			differences(a, b, out)
			for signs := range slices.Chunk(out, len(zeros)) {
				compare(signs, signs, zeros[:], flip)
			}
			return
		}
		compare(out, x, y, flip)
	}
}

var zeros [vector.MaxRows]int64

// spreadAtScale fills out with a constant at the scale of another vector, if that is exact.
func spreadAtScale(out []int64, k, other *vector.Vector) bool {
	w, ok := constant(k)
	if !ok || !uniform(k) || !uniform(other) || k.Scale > other.Scale {
		return false
	}
	if w, ok = multiplyExact(w, powersOfTen[other.Scale-k.Scale]); ok {
		simd.Fill(out, w)
	}
	return ok
}

// differences sets out to numbers with the signs of a - b.
func differences(a, b *vector.Vector, out []int64) {
	if addDecimals(a, b, -1, out) {
		return
	}
	for i := range out {
		out[i] = int64(datum.NumericAt(a, i).Cmp(datum.NumericAt(b, i)))
	}
}

// orderingOf derives both tests from a comparison of one row.
func orderingOf(compare func(c *ir.Context, a, b *vector.Vector, i int) int) ordering {
	return ordering{
		equal: func(c *ir.Context, a, b *vector.Vector, out []int64, flip int64) {
			mask := checkMask([]*vector.Vector{a, b})
			for i := range out {
				if i&mask == mask && c.Ctx.Err() != nil {
					return
				}
				out[i] = flag(compare(c, a, b, i) == 0) ^ flip
			}
		},
		less: func(c *ir.Context, a, b *vector.Vector, out []int64, flip int64) {
			mask := checkMask([]*vector.Vector{a, b})
			for i := range out {
				if i&mask == mask && c.Ctx.Err() != nil {
					return
				}
				out[i] = flag(compare(c, a, b, i) < 0) ^ flip
			}
		},
	}
}

func typeOrdering(t sqltype.Type) ordering {
	compare := datum.Comparer(t)
	return orderingOf(func(_ *ir.Context, a, b *vector.Vector, i int) int { return compare(a, i, b, i) })
}

// compareMoments compares values of two different types among date, timestamp
// and timestamptz. It never fails: a date too late for a timestamp comes after
// all finite ones.
func compareMoments(c *ir.Context, a, b *vector.Vector, i int) int {
	zoned := a.Type.Is(tTimestamptz) || b.Type.Is(tTimestamptz)
	moment := func(v *vector.Vector) int64 {
		x := v.Words[i]
		if v.Type.Is(tDate) {
			var err error
			if x, err = dateToTimestamp(x); err != nil {
				return datum.TimestampInfinity - 1
			}
		}
		if zoned && !v.Type.Is(tTimestamptz) {
			return datum.FromLocal(c.Style.Zone, x)
		}
		return x
	}
	return cmp.Compare(moment(a), moment(b))
}

// checkedComparisons adds the operators for the types that a polymorphic one stands for,
// not all of which can be compared. compare sets out to numbers with the signs of a - b.
func (t *table) checkedComparisons(typ sqltype.Type, compare func(c *ir.Context, a, b *vector.Vector, out []int64, needsOrder bool) error) {
	for _, op := range []struct {
		name string
		ir.Comparison
		// results are those for less, equal and greater.
		results [3]int64
	}{
		{"=", ir.Equal, [3]int64{0, 1, 0}}, {"<>", ir.NotEqual, [3]int64{1, 0, 1}},
		{"<", ir.Less, [3]int64{1, 0, 0}}, {">=", ir.GreaterOrEqual, [3]int64{0, 1, 1}},
		{">", ir.Greater, [3]int64{0, 0, 1}}, {"<=", ir.LessOrEqual, [3]int64{1, 1, 0}},
	} {
		t.op(op.name, of(typ, typ), tBool, func(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
			err := compare(c, args[0], args[1], out.Words, op.results[0] != op.results[2])
			for i, sign := range out.Words {
				out.Words[i] = op.results[1+cmp.Compare(sign, 0)]
			}
			return err
		}).Comparison = op.Comparison
	}
}

// compareValues serves checkedComparisons for any one type of kind Bytes.
func compareValues(c *ir.Context, a, b *vector.Vector, out []int64, needsOrder bool) error {
	if err := checkComparable(a.Type, needsOrder); err != nil {
		return err
	}
	t := a.Type
	if !needsOrder {
		t = datum.Uncollated(t)
	}
	compare := datum.Comparer(t)
	mask := checkMask([]*vector.Vector{a, b})
	for i := range out {
		if i&mask == mask && c.Ctx.Err() != nil {
			return work.Err(c.Ctx)
		}
		if out[i] = 0; !bytes.Equal(a.Bytes(i), b.Bytes(i)) {
			out[i] = int64(compare(a, i, b, i))
		}
	}
	return nil
}

// checkComparable names the element or field that keeps a type from being compared.
func checkComparable(t sqltype.Type, needsOrder bool) (err error) {
	can, what := systype.HasEquality, "an equality operator"
	if needsOrder {
		can, what = systype.HasOrder, "a comparison function"
	}
	t.Contains(func(part sqltype.Type) bool {
		if part.Category != sqltype.Array && !part.IsRow() && !can(part) {
			err = pgerr.New(pgerr.UndefinedFunction, "could not identify %s for type %s", what, part.SQLName)
		}
		return err != nil
	})
	return err
}

// Extremum returns the variadic function behind GREATEST or LEAST, or nil for a
// type that has no order.
func Extremum(greatest bool, t sqltype.Type) *ir.Func {
	switch {
	case !systype.HasOrder(t):
		return nil
	case greatest:
		return builtins().greatest
	}
	return builtins().least
}

func extremum(sign int) ir.Kernel {
	return func(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
		compare := datum.Comparer(out.Type)
		return each(func(r *row) error {
			best := r.args[0]
			for _, v := range r.args[1:] {
				if !v.IsNull(r.i) && (best.IsNull(r.i) || sign*compare(v, r.i, best, r.i) > 0) {
					best = v
				}
			}
			r.out.Set(r.i, best, r.i)
			return nil
		})(c, args, out)
	}
}
