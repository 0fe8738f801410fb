package datum

import (
	"bytes"
	"math"
	"math/big"
	"math/bits"
	"strconv"

	"github.com/barge/barge/pgerr"
)

// ErrDivisionByZero is the error of every type's division.
var ErrDivisionByZero error = pgerr.New(pgerr.DivisionByZero, "division by zero")

const (
	// An inexact result has at least minSignificant digits, and at most
	// maxInexactScale after the point.
	minSignificant  = 16
	maxInexactScale = 1000
)

type rounding bool

const (
	towardZero rounding = false
	halfUp     rounding = true
)

// mulSmall multiplies two coefficients, if the product is one.
func mulSmall(a, b int64) (int64, bool) {
	hi, lo := bits.Mul64(abs(a), abs(b))
	return a * b, hi == 0 && lo <= math.MaxInt64
}

// padded returns x with a scale that is no smaller than its own.
func (x Numeric) padded(scale int) Numeric {
	n := scale - x.Scale()
	if x.big == nil && (n < len(pow10) || x.coef == 0) {
		if coef, ok := mulSmall(x.coef, pow10[min(n, len(pow10)-1)]); ok {
			return Numeric{coef: coef, scale: int32(scale)}
		}
	}
	if n == 0 {
		return x
	}
	return Numeric{big: new(big.Int).Mul(x.bigCoef(), bigPow10(n)), scale: int32(scale)}
}

// shifted returns x times 10^n.
func (x Numeric) shifted(n int) Numeric {
	x.scale -= int32(n)
	return x.padded(max(x.Scale(), 0))
}

func align(x, y Numeric) (Numeric, Numeric) {
	switch {
	case x.scale < y.scale:
		x = x.padded(y.Scale())
	case x.scale > y.scale:
		y = y.padded(x.Scale())
	}
	return x, y
}

// rescale returns a finite x with the given scale. A negative one clears digits
// before the point.
func (x Numeric) rescale(scale int, mode rounding) Numeric {
	switch drop := x.Scale() - scale; {
	case drop <= 0:
		return x.padded(scale)
	case x.big == nil && drop < len(pow10):
		unit := pow10[drop]
		q := x.coef / unit
		if mode == halfUp && 2*abs(x.coef-q*unit) >= uint64(unit) {
			q += int64(x.Sign())
		}
		return Numeric{coef: q}.shifted(-scale)
	default:
		return NumericFromBig(bigQuotient(x.bigCoef(), bigPow10(drop), mode), 0).shifted(-scale)
	}
}

func bigQuotient(a, b *big.Int, mode rounding) *big.Int {
	q, r := new(big.Int).QuoRem(a, b, new(big.Int))
	if mode == halfUp && r.Lsh(r, 1).CmpAbs(b) >= 0 {
		q.Add(q, r.SetInt64(int64(a.Sign()*b.Sign())))
	}
	return q
}

func clampScale(scale int) int { return min(max(scale, -maxNumericDigits-1), maxNumericScale) }

// Round rounds half away from zero, to a scale that may be negative.
func (x Numeric) Round(scale int) (Numeric, error) {
	if x.class != finite {
		return x, nil
	}
	return x.rescale(clampScale(scale), halfUp).checked()
}

// Trunc rounds toward zero, to a scale that may be negative.
func (x Numeric) Trunc(scale int) Numeric {
	if x.class != finite {
		return x
	}
	return x.rescale(clampScale(scale), towardZero)
}

// Floor returns the greatest integer that is not above x.
func (x Numeric) Floor() (Numeric, error) {
	whole := x.Trunc(0)
	if whole.Cmp(x) > 0 {
		return whole.Add(Numeric{coef: -1})
	}
	return whole, nil
}

// Ceil returns the least integer that is not below x.
func (x Numeric) Ceil() (Numeric, error) {
	floor, err := x.Neg().Floor()
	return floor.Neg(), err
}

// TrimScale drops the zeros at the end of the fraction.
func (x Numeric) TrimScale() Numeric {
	if x.big != nil {
		digits := x.appendDigits(nil)
		zeros := len(digits) - len(bytes.TrimRight(digits, "0"))
		return x.Trunc(max(x.Scale()-zeros, 0))
	}
	for x.scale > 0 && x.coef%10 == 0 {
		x.coef /= 10
		x.scale--
	}
	return x
}

// fit rounds x to numeric(precision, scale).
func (x Numeric) fit(precision, scale int) (Numeric, error) {
	if x.IsNaN() {
		return x, nil
	}
	reason := "cannot hold an infinite value"
	if !x.IsInf() {
		x = x.rescale(scale, halfUp)
		if x.Sign() == 0 || x.wholeDigits() <= precision-scale {
			return x, nil
		}
		if reason = "must round to an absolute value less than 1"; precision != scale {
			reason += "0^" + strconv.Itoa(precision-scale)
		}
	}
	return Numeric{}, pgerr.New(pgerr.NumericValueOutOfRange, "numeric field overflow").
		WithDetail("A field with precision %d, scale %d %s.", precision, scale, reason)
}

// Add returns x + y, with the larger of their scales.
func (x Numeric) Add(y Numeric) (Numeric, error) {
	switch {
	case x.class == finite && y.class == finite:
	case x.class == finite:
		return y, nil
	case y.class == finite || x.class == y.class:
		return x, nil
	default:
		return NumericNaN(), nil
	}
	x, y = align(x, y)
	if sum, ok := addInt64(x.coef, y.coef); ok && x.big == nil && y.big == nil {
		return NumericFromScaled(sum, x.Scale()), nil
	}
	return NumericFromBig(new(big.Int).Add(x.bigCoef(), y.bigCoef()), x.Scale()).checked()
}

func addInt64(a, b int64) (int64, bool) {
	sum := a + b
	return sum, (sum^a)&(sum^b) >= 0
}

// Sub returns x - y, with the larger of their scales.
func (x Numeric) Sub(y Numeric) (Numeric, error) { return x.Add(y.Neg()) }

// Mul returns x * y, with the sum of their scales.
func (x Numeric) Mul(y Numeric) (Numeric, error) {
	if x.class != finite || y.class != finite {
		if sign := x.Sign() * y.Sign(); sign != 0 {
			return NumericInf(sign), nil
		}
		return NumericNaN(), nil
	}
	product := x.times(y)
	if product.scale > maxNumericScale {
		return product.Round(maxNumericScale)
	}
	return product.checked()
}

func (x Numeric) times(y Numeric) Numeric {
	if coef, ok := mulSmall(x.coef, y.coef); ok && x.big == nil && y.big == nil {
		return Numeric{coef: coef, scale: x.scale + y.scale}
	}
	return NumericFromBig(new(big.Int).Mul(x.bigCoef(), y.bigCoef()), x.Scale()+y.Scale())
}

// Div returns x / y, rounded to at least 16 significant digits.
func (x Numeric) Div(y Numeric) (Numeric, error) {
	if x.class != finite || y.class != finite || y.Sign() == 0 {
		return specialQuotient(x, y)
	}
	xWeight, xFirst := x.firstGroup()
	yWeight, yFirst := y.firstGroup()
	weight := xWeight - yWeight
	if xFirst <= yFirst {
		weight--
	}
	return x.DivScale(y, inexactScale(groupDigits*weight, x, y)).checked()
}

// inexactScale chooses the scale of a result of about 10^exponent.
func inexactScale(exponent int, x, y Numeric) int {
	return min(max(minSignificant-exponent, x.Scale(), y.Scale()), maxInexactScale)
}

// firstGroup returns the leading digit of |x| in base 10,000, and its power.
func (x Numeric) firstGroup() (weight int, group int64) {
	if x.Sign() == 0 {
		return 0, 0
	}
	weight = (x.wholeDigits() - 1) >> 2
	return weight, x.Abs().shifted(-groupDigits*weight).rescale(0, towardZero).coef
}

// DivScale returns x / y rounded to a scale. Both are finite, and y is not zero.
func (x Numeric) DivScale(y Numeric, scale int) Numeric { return x.quotient(y, scale, halfUp) }

// DivTrunc returns the whole part of x / y.
func (x Numeric) DivTrunc(y Numeric) (Numeric, error) {
	if x.class != finite || y.class != finite || y.Sign() == 0 {
		return specialQuotient(x, y)
	}
	return x.quotient(y, 0, towardZero).checked()
}

func specialQuotient(x, y Numeric) (Numeric, error) {
	switch {
	case x.IsNaN() || y.IsNaN() || x.IsInf() && y.IsInf():
		return NumericNaN(), nil
	case y.Sign() == 0:
		return Numeric{}, ErrDivisionByZero
	case x.IsInf():
		return NumericInf(x.Sign() * y.Sign()), nil
	}
	return Numeric{}, nil
}

func (x Numeric) quotient(y Numeric, scale int, mode rounding) Numeric {
	shift := scale + y.Scale() - x.Scale()
	if shift < 0 {
		y, shift = y.padded(y.Scale()-shift), 0
	}
	if x.big == nil && y.big == nil {
		if q, ok := smallQuotient(abs(x.coef), abs(y.coef), shift, mode); ok {
			return Numeric{coef: int64(x.Sign()*y.Sign()) * q, scale: int32(scale)}
		}
	}
	return NumericFromBig(bigQuotient(x.padded(x.Scale()+shift).bigCoef(), y.bigCoef(), mode), scale)
}

// smallQuotient computes a * 10^shift / b in 128 bits.
func smallQuotient(a, b uint64, shift int, mode rounding) (int64, bool) {
	if extra := shift - (len(pow10) - 1); extra > 0 {
		if extra+countDigits(a) > len(pow10) || extra >= len(pow10) {
			return 0, false
		}
		a, shift = a*uint64(pow10[extra]), shift-extra
	}
	hi, lo := bits.Mul64(a, uint64(pow10[shift]))
	if hi >= b {
		return 0, false
	}
	q, r := bits.Div64(hi, lo, b)
	fits := q < math.MaxInt64
	if mode == halfUp && 2*r >= b {
		q++
	}
	return int64(q), fits
}

// Mod returns the remainder of DivTrunc, which has the sign of x.
func (x Numeric) Mod(y Numeric) (Numeric, error) {
	switch {
	case x.IsNaN() || y.IsNaN():
		return NumericNaN(), nil
	case y.Sign() == 0:
		return Numeric{}, ErrDivisionByZero
	case x.IsInf():
		return NumericNaN(), nil
	case y.IsInf():
		return x, nil
	}
	x, y = align(x, y)
	if x.big == nil && y.big == nil {
		return Numeric{coef: x.coef % y.coef, scale: x.scale}, nil
	}
	return NumericFromBig(new(big.Int).Rem(x.bigCoef(), y.bigCoef()), x.Scale()), nil
}
