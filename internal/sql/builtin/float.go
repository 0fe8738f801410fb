package builtin

import (
	"math"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

var (
	errOverflow  = pgerr.New(pgerr.NumericValueOutOfRange, "value out of range: overflow")
	errUnderflow = pgerr.New(pgerr.NumericValueOutOfRange, "value out of range: underflow")
)

func addFloats(t *table) {
	plus, minus := floatOperator(sumFloats, checkSum), floatOperator(subtractFloats, checkSum)
	times, over := floatOperator(multiplyFloats, checkProduct), floatOperator(divideFloats, checkQuotient)
	absolute := mapInts(func(w int64) int64 { return w & math.MaxInt64 })
	for i, a := range floatTypes {
		for j, b := range floatTypes {
			wider := floatTypes[max(i, j)]
			t.op("+", of(a, b), wider, plus)
			t.op("-", of(a, b), wider, minus)
			t.op("*", of(a, b), wider, times)
			t.op("/", of(a, b), wider, over)
		}
		t.op("+", of(a), a, identity)
		t.op("-", of(a), a, mapInts(func(w int64) int64 { return w ^ math.MinInt64 }), total)
		t.op("@", of(a), a, absolute, total)
		t.fn("abs", of(a), a, absolute, total)
	}
}

// floatOperator computes a whole batch, and then has check look at the results
// that are zero or not finite. Rounding a double result to a real gives the
// same as computing in reals, for these four operations.
func floatOperator(compute func(a, b, dst []float64), check func(x, y, result float64) error) ir.Kernel {
	return func(_ *ir.Context, args []*vector.Vector, out *vector.Vector) error {
		dst := out.Floats()
		a, b := args[0].Floats()[:len(dst)], args[1].Floats()[:len(dst)]
		compute(a, b, dst)
		if out.Type.Size == 4 {
			for i, x := range dst {
				dst[i] = float64(float32(x))
			}
		}
		const infinity = 0x7ff << 53
		for i, x := range dst {
			if math.Float64bits(x)<<1-1 >= infinity-1 {
				if err := check(a[i], b[i], x); err != nil {
					return err
				}
			}
		}
		return nil
	}
}

func sumFloats(a, b, dst []float64) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = a[i] + b[i]
	}
}

func subtractFloats(a, b, dst []float64) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = a[i] - b[i]
	}
}

func multiplyFloats(a, b, dst []float64) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = a[i] * b[i]
	}
}

func divideFloats(a, b, dst []float64) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = a[i] / b[i]
	}
}

func isInf(x float64) bool    { return math.Abs(x) > math.MaxFloat64 }
func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func checkSum(x, y, result float64) error {
	if isInf(result) && !isInf(x) && !isInf(y) {
		return errOverflow
	}
	return nil
}

func checkProduct(x, y, result float64) error {
	if result == 0 && x != 0 && y != 0 {
		return errUnderflow
	}
	return checkSum(x, y, result)
}

func checkQuotient(x, y, result float64) error {
	switch {
	case y == 0 && !math.IsNaN(x):
		return datum.ErrDivisionByZero
	case result == 0 && x != 0 && !isInf(y):
		return errUnderflow
	}
	return checkSum(x, y, result)
}
