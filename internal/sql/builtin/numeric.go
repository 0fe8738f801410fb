package builtin

import (
	"math/big"
	"math/bits"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/simd"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

type numeric = datum.Numeric

var powersOfTen = func() (p [vector.MaxScale + 1]int64) {
	p[0] = 1
	for i := 1; i < len(p); i++ {
		p[i] = 10 * p[i-1]
	}
	return p
}()

func addNumerics(t *table) {
	one, two := of(tNumeric), of(tNumeric, tNumeric)
	t.op("+", two, tNumeric, additive(1, numeric2(numeric.Add)))
	t.op("-", two, tNumeric, additive(-1, numeric2(numeric.Sub)))
	t.op("*", two, tNumeric, multiplicative(numeric2(numeric.Mul)))
	t.op("/", two, tNumeric, numeric2(numeric.Div))
	t.op("%", two, tNumeric, numeric2(numeric.Mod))
	t.op("^", two, tNumeric, numeric2(numeric.Pow))
	t.op("+", one, tNumeric, identity)
	t.op("-", one, tNumeric, mapNumerics(numeric.Neg))
	t.op("@", one, tNumeric, mapNumerics(numeric.Abs))

	t.fn("abs", one, tNumeric, mapNumerics(numeric.Abs))
	t.fn("sign", one, tNumeric, mapNumerics(numericSign))
	t.fn("mod", two, tNumeric, numeric2(numeric.Mod))
	t.fn("div", two, tNumeric, numeric2(numeric.DivTrunc))
	t.fn("pow", two, tNumeric, numeric2(numeric.Pow))
	t.fn("power", two, tNumeric, numeric2(numeric.Pow))
	t.fn("gcd", two, tNumeric, numeric2(numericGCD))
	t.fn("lcm", two, tNumeric, numeric2(numericLCM))
	t.fn("floor", one, tNumeric, numeric1(numeric.Floor))
	t.fn("ceil", one, tNumeric, numeric1(numeric.Ceil))
	t.fn("ceiling", one, tNumeric, numeric1(numeric.Ceil))
	t.fn("sqrt", one, tNumeric, numeric1(numeric.Sqrt))
	t.fn("exp", one, tNumeric, numeric1(numeric.Exp))
	t.fn("ln", one, tNumeric, numeric1(numeric.Ln))
	t.fn("log", two, tNumeric, swapped(numeric2(numeric.Log)))
	common := numeric1(func(x numeric) (numeric, error) { return x.Log(datum.NumericFromInt(10)) })
	t.fn("log", one, tNumeric, common)
	t.fn("log10", one, tNumeric, common)
	t.optional("round", 1, of(tNumeric, tInt4), tNumeric, roundNumerics)
	t.optional("trunc", 1, of(tNumeric, tInt4), tNumeric, numerics(func(r *row) (numeric, error) {
		return r.numeric(0).Trunc(int(r.intOr(1, 0))), nil
	}))
	t.fn("trim_scale", one, tNumeric, mapNumerics(numeric.TrimScale))
	t.fn("scale", one, tInt4, scaleOf(func(x numeric) numeric { return x }))
	t.fn("min_scale", one, tInt4, scaleOf(numeric.TrimScale))
	t.fn("factorial", of(tInt8), tNumeric, numerics(factorial))
}

func mapNumerics(f func(numeric) numeric) ir.Kernel {
	return numerics(func(r *row) (numeric, error) { return f(r.numeric(0)), nil })
}

func numeric1(f func(numeric) (numeric, error)) ir.Kernel {
	return numerics(func(r *row) (numeric, error) { return f(r.numeric(0)) })
}

func numeric2(f func(x, y numeric) (numeric, error)) ir.Kernel {
	return numerics(func(r *row) (numeric, error) { return f(r.numeric(0), r.numeric(1)) })
}

// uniform reports whether all decimals of a vector are words of one scale.
func uniform(v *vector.Vector) bool { return len(v.Scales) == 0 }

func additive(sign int64, general ir.Kernel) ir.Kernel {
	return func(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
		if !addDecimals(args[0], args[1], sign, out.Words) {
			return general(c, args, out)
		}
		out.Scale = max(args[0].Scale, args[1].Scale)
		return nil
	}
}

// addDecimals sets dst to a + sign*b at the larger of their scales. It reports
// false unless both are uniform and it is sure that nothing overflowed.
func addDecimals(a, b *vector.Vector, sign int64, dst []int64) bool {
	if !uniform(a) || !uniform(b) {
		return false
	}
	scale := max(a.Scale, b.Scale)
	fa, fb := powersOfTen[scale-a.Scale], sign*powersOfTen[scale-b.Scale]
	x, y := a.Words[:len(dst)], b.Words[:len(dst)]
	var ma, mb uint64
	if w, ok := constant(b); ok {
		ma, mb = simd.MultiplyAdd(dst, x, fa, w*fb), magnitude(w)
	} else if v, ok := constant(a); ok {
		ma, mb = magnitude(v), simd.MultiplyAdd(dst, y, fb, v*fa)
	} else if fa == 1 && fb == 1 {
		ma, mb = simd.Add(dst, x, y)
	} else if fa == 1 && fb == -1 {
		ma, mb = simd.Subtract(dst, x, y)
	} else {
		for i, v := range x {
			w := y[i]
			dst[i], ma, mb = v*fa+w*fb, ma|magnitude(v), mb|magnitude(w)
		}
	}
	return staysSmall(ma, fa) && staysSmall(mb, abs(fb))
}

// staysSmall reports whether numbers of magnitude m, times factor, are within
// ±2^62 exclusive, so that two of them can be added.
func staysSmall(m uint64, factor int64) bool {
	hi, lo := bits.Mul64(m+1, uint64(factor))
	return hi == 0 && lo < 1<<62
}

func multiplicative(general ir.Kernel) ir.Kernel {
	return func(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
		a, b := args[0], args[1]
		if !uniform(a) || !uniform(b) || a.Scale+b.Scale > vector.MaxScale || multiplyWords(a.Words, b.Words, out.Words) > 62 {
			return general(c, args, out)
		}
		out.Scale = a.Scale + b.Scale
		return nil
	}
}

// rescale sets dst to the decimals of v rounded to a scale, half away from
// zero. It reports false unless v is uniform and nothing can have overflowed.
func rescale(v *vector.Vector, scale int, dst []int64) bool {
	if !uniform(v) || scale < 0 || scale > vector.MaxScale {
		return false
	}
	src := v.Words[:len(dst)]
	if scale >= int(v.Scale) {
		factor := powersOfTen[scale-int(v.Scale)]
		return staysSmall(simd.MultiplyAdd(dst, src, factor, 0), factor)
	}
	var m uint64
	unit := powersOfTen[int(v.Scale)-scale]
	d, half := newDivisor(unit), unit/2
	for i, x := range src {
		sign := x >> 63
		dst[i], m = d.divide(x+(half^sign-sign)), m|magnitude(x)
	}
	return staysSmall(m, 1)
}

func roundNumerics(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
	scale, fixed := int64(0), true
	if len(args) > 1 {
		scale, fixed = constant(args[1])
	}
	if fixed && rescale(args[0], int(scale), out.Words) {
		out.Scale = uint8(scale)
		return nil
	}
	return numerics(func(r *row) (numeric, error) { return r.numeric(0).Round(int(r.intOr(1, 0))) })(c, args, out)
}

func isSpecial(x numeric) bool { return x.IsNaN() || x.IsInf() }

func numericSign(x numeric) numeric {
	if x.IsNaN() {
		return x
	}
	return datum.NumericFromInt(int64(x.Sign()))
}

func scaleOf(prepare func(numeric) numeric) ir.Kernel {
	return ints(func(r *row) (int64, error) {
		x := r.numeric(0)
		if isSpecial(x) {
			r.setNull()
			return 0, nil
		}
		return int64(prepare(x).Scale()), nil
	})
}

// calculation chains numeric operations, and keeps the first error.
type calculation struct{ err error }

func (c *calculation) keep(x numeric, err error) numeric {
	if c.err == nil {
		c.err = err
	}
	return x
}

func (c *calculation) add(x, y numeric) numeric { return c.keep(x.Add(y)) }
func (c *calculation) sub(x, y numeric) numeric { return c.keep(x.Sub(y)) }
func (c *calculation) mul(x, y numeric) numeric { return c.keep(x.Mul(y)) }

func numericGCD(x, y numeric) (numeric, error) {
	if isSpecial(x) || isSpecial(y) {
		return datum.NumericNaN(), nil
	}
	scale := max(x.Scale(), y.Scale())
	var c calculation
	for y.Sign() != 0 && c.err == nil {
		x, y = y, c.keep(x.Mod(y))
	}
	x = c.keep(x.Abs().Round(scale))
	return x, c.err
}

func numericLCM(x, y numeric) (numeric, error) {
	divisor, err := numericGCD(x, y)
	if err != nil || divisor.Sign() == 0 {
		return divisor, err
	}
	var c calculation
	product := c.mul(c.keep(x.DivTrunc(divisor)), y)
	product = c.keep(product.Abs().Round(divisor.Scale()))
	return product, c.err
}

func factorial(r *row) (numeric, error) {
	const largest = 32177
	n := r.int(0)
	switch {
	case n < 0:
		return numeric{}, pgerr.New(pgerr.NumericValueOutOfRange, "factorial of a negative number is undefined")
	case n > largest:
		return numeric{}, pgerr.New(pgerr.NumericValueOutOfRange, "value overflows numeric format")
	}
	return datum.NumericFromBig(new(big.Int).MulRange(1, n), 0), nil
}
