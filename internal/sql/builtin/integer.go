package builtin

import (
	"math"
	"math/bits"
	"slices"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/simd"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// All widths are computed in 64 bits, and checked against the result's type.
func addIntegers(t *table) {
	for i, a := range intTypes {
		for j, b := range intTypes {
			wider := intTypes[max(i, j)]
			t.op("+", of(a, b), wider, addInts)
			t.op("-", of(a, b), wider, subtractInts)
			t.op("*", of(a, b), wider, multiplyInts)
			t.op("/", of(a, b), wider, divideInts)
		}
		t.op("%", of(a, a), a, moduloInts)
		t.fn("mod", of(a, a), a, moduloInts)
		t.op("+", of(a), a, identity)
		t.op("-", of(a), a, changeSign(func(x int64) int64 { return -x }))
		t.op("@", of(a), a, changeSign(abs))
		t.fn("abs", of(a), a, changeSign(abs))
		addBitOperators(t, a)
	}
	for _, a := range of(tInt4, tInt8) {
		t.fn("gcd", of(a, a), a, ints(func(r *row) (int64, error) {
			return fitUnsigned(r.out.Type, 0, gcd(r.int(0), r.int(1)))
		}))
		t.fn("lcm", of(a, a), a, ints(lcm))
	}
}

func addBitOperators(t *table, a sqltype.Type) {
	binary := func(f func(x, y int64) int64) ir.Kernel {
		return func(_ *ir.Context, args []*vector.Vector, out *vector.Vector) error {
			x, y, dst := operands(args, out)
			for i := range dst {
				dst[i] = f(x[i], y[i])
			}
			return nil
		}
	}
	// A smallint shifts as an integer does, and is cut afterwards.
	countMask, unused := int64(8*max(a.Size, 4)-1), 64-8*a.Size
	t.op("&", of(a, a), a, binary(func(x, y int64) int64 { return x & y }), total)
	t.op("|", of(a, a), a, binary(func(x, y int64) int64 { return x | y }), total)
	t.op("#", of(a, a), a, binary(func(x, y int64) int64 { return x ^ y }), total)
	t.op("<<", of(a, tInt4), a, binary(func(x, n int64) int64 { return x << (n & countMask) << unused >> unused }), total)
	t.op(">>", of(a, tInt4), a, binary(func(x, n int64) int64 { return x >> (n & countMask) }), total)
	t.op("~", of(a), a, mapInts(func(x int64) int64 { return ^x }), total)
}

func outOfRange(t sqltype.Type) error {
	return pgerr.New(pgerr.NumericValueOutOfRange, "%s out of range", t.SQLName)
}

func magnitude(x int64) uint64 { return simd.Magnitude(x) }

// checkMagnitude fails unless numbers of that magnitude fit an integer type.
func checkMagnitude(t sqltype.Type, m uint64) error {
	if m>>(8*t.Size-1) != 0 {
		return outOfRange(t)
	}
	return nil
}

func abs(x int64) int64 { return max(x, -x) }

// sumsFit reports whether a type has room for any sum or difference of numbers of magnitude m.
func sumsFit(t sqltype.Type, m uint64) bool { return m>>(8*t.Size-2) == 0 }

func addInts(_ *ir.Context, args []*vector.Vector, out *vector.Vector) error {
	a, b, dst := operands(args, out)
	if ma, mb := simd.Add(dst, a, b); sumsFit(out.Type, ma|mb) {
		return nil
	}
	var m uint64
	if out.Type.Size < 8 {
		for i := range dst {
			sum := a[i] + b[i]
			dst[i], m = sum, m|magnitude(sum)
		}
		return checkMagnitude(out.Type, m)
	}
	for i := range dst {
		sum := a[i] + b[i]
		m |= uint64((a[i] ^ sum) & (b[i] ^ sum))
		dst[i] = sum
	}
	return checkMagnitude(out.Type, m)
}

func subtractInts(_ *ir.Context, args []*vector.Vector, out *vector.Vector) error {
	a, b, dst := operands(args, out)
	if ma, mb := simd.Subtract(dst, a, b); sumsFit(out.Type, ma|mb) {
		return nil
	}
	var m uint64
	if out.Type.Size < 8 {
		for i := range dst {
			diff := a[i] - b[i]
			dst[i], m = diff, m|magnitude(diff)
		}
		return checkMagnitude(out.Type, m)
	}
	for i := range dst {
		diff := a[i] - b[i]
		m |= uint64((a[i] ^ b[i]) & (a[i] ^ diff))
		dst[i] = diff
	}
	return checkMagnitude(out.Type, m)
}

// multiplyWords sets dst to the wrapped products, and returns a number of bits
// such that none of the true ones is beyond ±2^width.
func multiplyWords(a, b, dst []int64) (width int) {
	ma, mb := simd.Multiply(dst, a, b)
	return bits.Len64(ma) + bits.Len64(mb)
}

func multiplyInts(_ *ir.Context, args []*vector.Vector, out *vector.Vector) error {
	a, b, dst := operands(args, out)
	if multiplyWords(a, b, dst) < 8*int(out.Type.Size)-1 {
		return nil
	}
	var m uint64
	for i := range dst {
		product, ok := multiplyExact(a[i], b[i])
		if !ok {
			return outOfRange(out.Type)
		}
		m |= magnitude(product)
	}
	return checkMagnitude(out.Type, m)
}

// multiply128 returns the signed 128-bit product.
func multiply128(x, y int64) (hi int64, lo uint64) {
	h, lo := bits.Mul64(uint64(x), uint64(y))
	return int64(h) - x>>63&y - y>>63&x, lo
}

func multiplyExact(x, y int64) (int64, bool) {
	hi, lo := multiply128(x, y)
	return int64(lo), hi == int64(lo)>>63
}

func addExact(x, y int64) (int64, bool) {
	sum := x + y
	return sum, (x^sum)&(y^sum) >= 0
}

func subtractExact(x, y int64) (int64, bool) {
	diff := x - y
	return diff, (x^y)&(x^diff) >= 0
}

// divisor divides by multiplying with a rounded-up reciprocal, which is exact
// for every dividend up to 2^63.
type divisor struct {
	reciprocal uint64
	shift      uint
}

// newDivisor needs d to be at least 2.
func newDivisor(d int64) divisor {
	shift := uint(bits.Len64(uint64(d-1))) - 1
	q, rest := bits.Div64(1<<shift, 0, uint64(d))
	return divisor{q + uint64(flag(rest != 0)), shift}
}

// divide truncates towards zero.
func (d divisor) divide(x int64) int64 {
	sign := x >> 63
	q, _ := bits.Mul64(d.reciprocal, uint64(x^sign-sign))
	return int64(q>>(d.shift&63)) ^ sign - sign
}

func divideInts(_ *ir.Context, args []*vector.Vector, out *vector.Vector) error {
	a, b, dst := operands(args, out)
	if y, ok := constant(args[1]); ok && y > 1 {
		d := newDivisor(y)
		for i := range dst {
			dst[i] = d.divide(a[i])
		}
		return nil
	}
	least := int64(-1) << (8*out.Type.Size - 1)
	for i := range dst {
		switch {
		case b[i] == 0:
			return datum.ErrDivisionByZero
		case b[i] == -1 && a[i] == least:
			return outOfRange(out.Type)
		}
		dst[i] = a[i] / b[i]
	}
	return nil
}

func moduloInts(_ *ir.Context, args []*vector.Vector, out *vector.Vector) error {
	a, b, dst := operands(args, out)
	if y, ok := constant(args[1]); ok && y > 1 {
		d := newDivisor(y)
		for i := range dst {
			dst[i] = a[i] - d.divide(a[i])*y
		}
		return nil
	}
	for i := range dst {
		if b[i] == 0 {
			return datum.ErrDivisionByZero
		}
		dst[i] = a[i] % b[i]
	}
	return nil
}

// changeSign adapts a function that overflows only for the least value.
func changeSign(f func(int64) int64) ir.Kernel {
	k := mapInts(f)
	return func(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
		if slices.Contains(args[0].Words, int64(-1)<<(8*out.Type.Size-1)) {
			return outOfRange(out.Type)
		}
		return k(c, args, out)
	}
}

func gcd(x, y int64) uint64 {
	a, b := uint64(abs(x)), uint64(abs(y))
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

func lcm(r *row) (int64, error) {
	x, y := r.int(0), r.int(1)
	if x == 0 || y == 0 {
		return 0, nil
	}
	hi, lo := bits.Mul64(uint64(abs(x))/gcd(x, y), uint64(abs(y)))
	return fitUnsigned(r.out.Type, hi, lo)
}

// fitUnsigned narrows a 128-bit natural number to an integer type.
func fitUnsigned(t sqltype.Type, hi, lo uint64) (int64, error) {
	if hi != 0 {
		lo = math.MaxUint64
	}
	return int64(lo), checkMagnitude(t, lo)
}

func fitsInt32(x int64) bool { return x == int64(int32(x)) }

// floorDiv divides by a positive number, rounding down.
func floorDiv(x, d int64) int64 {
	sign := x >> 63
	return int64(uint64(x^sign)/uint64(d)) ^ sign
}
