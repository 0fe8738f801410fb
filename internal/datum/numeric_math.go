package datum

import (
	"math"
	"math/big"

	"github.com/barge/barge/pgerr"
)

// These functions choose their result's scale as PostgreSQL does, from a rough
// estimate of its size. They then work in binary, with guard digits.

const (
	guardDigits = 20
	// maxExpArgument is where exp overflows, or underflows to zero.
	maxExpArgument = 6000
	// log10E is rounded as in PostgreSQL's estimates, which decides the scale
	// of results that are a power of ten.
	log10E = 0.434294481903252
)

var one = Numeric{coef: 1}

// Sqrt returns the square root of x.
func (x Numeric) Sqrt() (Numeric, error) {
	switch {
	case x.Sign() < 0:
		return Numeric{}, pgerr.New(pgerr.InvalidArgumentForPowerFunction, "cannot take square root of a negative number")
	case x.class != finite:
		return x, nil
	}
	weight, _ := x.firstGroup()
	return x.SqrtScale(inexactScale(weight*groupDigits/2+1, x, x)), nil
}

// SqrtScale returns the square root, rounded to a scale, of a finite x that is
// not negative.
func (x Numeric) SqrtScale(scale int) Numeric {
	square := x.rescale(2*(scale+1), towardZero)
	return NumericFromBig(new(big.Int).Sqrt(square.bigCoef()), scale+1).rescale(scale, halfUp)
}

// Exp returns e to the power x.
func (x Numeric) Exp() (Numeric, error) {
	switch x.class {
	case minusInf:
		return Numeric{}, nil
	case plusInf, notANumber:
		return x, nil
	}
	estimate := x.approximate()
	exponent := int(min(max(estimate*log10E, -maxExpArgument), maxExpArgument))
	scale := inexactScale(exponent, x, x)
	return scaledExp(x.bigFloat(precisionFor(exponent+scale)), scale)
}

func scaledExp(x *big.Float, scale int) (Numeric, error) {
	switch f, _ := x.Float64(); {
	case f >= maxExpArgument:
		return Numeric{}, errNumericOverflow
	case f <= -maxExpArgument:
		return Numeric{scale: int32(scale)}, nil
	}
	return fromBigFloat(bigExp(x), scale), nil
}

func checkLogarithm(x Numeric) error {
	switch {
	case x.Sign() < 0:
		return pgerr.New(pgerr.InvalidArgumentForLogarithm, "cannot take logarithm of a negative number")
	case x.Sign() == 0 && !x.IsNaN():
		return pgerr.New(pgerr.InvalidArgumentForLogarithm, "cannot take logarithm of zero")
	}
	return nil
}

// Ln returns the natural logarithm of x.
func (x Numeric) Ln() (Numeric, error) {
	if err := checkLogarithm(x); err != nil || x.class != finite {
		return x, err
	}
	exponent := x.lnExponent()
	scale := inexactScale(exponent, x, x)
	return fromBigFloat(x.ln(exponent+scale), scale), nil
}

// Log returns the logarithm of x to a base.
func (x Numeric) Log(base Numeric) (Numeric, error) {
	if x.IsNaN() || base.IsNaN() {
		return NumericNaN(), nil
	}
	if (x.IsInf() || base.IsInf()) && x.Sign() < 0 {
		return Numeric{}, checkLogarithm(x)
	}
	for _, operand := range [...]Numeric{base, x} {
		if err := checkLogarithm(operand); err != nil {
			return Numeric{}, err
		}
	}
	switch {
	case x.IsInf() || base.IsInf():
		return specialQuotient(x, base)
	case base.Cmp(one) == 0:
		return Numeric{}, ErrDivisionByZero
	}
	exponent := x.lnExponent() - base.lnExponent()
	scale := inexactScale(exponent, x, base)
	ln := x.ln(exponent + scale)
	return fromBigFloat(ln.Quo(ln, base.ln(exponent+scale)), scale), nil
}

// Pow returns x to the power y.
func (x Numeric) Pow(y Numeric) (Numeric, error) {
	whole := y.Trunc(0)
	switch {
	case x.Sign() == 0 && !x.IsNaN() && y.Sign() < 0:
		return Numeric{}, pgerr.New(pgerr.InvalidArgumentForPowerFunction, "zero raised to a negative power is undefined")
	case x.Sign() < 0 && whole.Cmp(y) != 0:
		return Numeric{}, pgerr.New(pgerr.InvalidArgumentForPowerFunction,
			"a negative number raised to a non-integer power yields a complex result")
	case x.Sign() < 0 && !y.IsNaN():
		result, err := x.Neg().Pow(y)
		if whole.bigCoef().Bit(0) == 1 {
			result = result.Neg()
		}
		return result, err
	case x.class != finite || y.class != finite:
		return specialPower(x, y), nil
	case whole.Cmp(y) == 0 && whole.big == nil && whole.coef == int64(int32(whole.coef)):
		return x.powInt(whole.coef, y)
	case x.Sign() == 0:
		return Numeric{scale: minSignificant}, nil
	}
	return x.powReal(y)
}

func specialPower(x, y Numeric) Numeric {
	switch {
	case x.Cmp(one) == 0 || y.Cmp(Numeric{}) == 0:
		return one
	case x.IsNaN() || y.IsNaN():
		return NumericNaN()
	case x.Cmp(one) == y.Sign():
		return NumericInf(1)
	}
	return Numeric{}
}

// powInt raises an x that is not negative to the power n, whose value y also has.
func (x Numeric) powInt(n int64, y Numeric) (Numeric, error) {
	const exactBits = 1 << 14
	exponent := 0.0
	if x.Sign() != 0 {
		exponent = float64(n) * x.log10(minSignificant/groupDigits)
	}
	switch {
	case exponent > maxNumericDigits:
		return Numeric{}, errNumericOverflow
	case exponent+1 < -maxInexactScale:
		return Numeric{scale: maxInexactScale}, nil
	}
	scale, count := inexactScale(int(exponent), x, y), abs(n)
	if count*uint64(x.bigCoef().BitLen()+x.Scale()) <= exactBits {
		power := NumericFromBig(new(big.Int).Exp(x.bigCoef(), new(big.Int).SetUint64(count), nil), x.Scale()*int(count))
		if n < 0 {
			return one.DivScale(power, scale).checked()
		}
		return power.Round(scale)
	}
	precision := precisionFor(int(exponent) + scale + countDigits(count))
	power, square := one.bigFloat(precision), x.bigFloat(precision)
	if n < 0 {
		square.Quo(power, square)
	}
	for ; count > 0; count >>= 1 {
		if count&1 != 0 {
			power.Mul(power, square)
		}
		square.Mul(square, square)
	}
	return fromBigFloat(power, scale).checked()
}

func (x Numeric) powReal(y Numeric) (Numeric, error) {
	const roughDigits = 8
	rough := max(roughDigits-x.lnExponent(), 0)
	estimate := fromBigFloat(x.ln(roughDigits), rough).times(y).rescale(rough, halfUp).approximate()
	switch limit := maxExpArgument + 20.0; {
	case estimate > limit:
		return Numeric{}, errNumericOverflow
	case estimate < -limit:
		return Numeric{scale: maxInexactScale}, nil
	}
	exponent := int(estimate * log10E)
	scale := inexactScale(exponent, x, y)
	ln := x.ln(exponent + scale)
	return scaledExp(ln.Mul(ln, y.bigFloat(ln.Prec())), scale)
}

// log10 estimates the logarithm of a positive x from its leading digit groups.
func (x Numeric) log10(groups int) float64 {
	weight, _ := x.firstGroup()
	exponent := groupDigits * (weight + 1 - groups)
	lead := x.shifted(-exponent).rescale(0, towardZero).coef
	for ; lead%10 == 0; lead /= 10 {
		exponent++
	}
	// Taking out the nearest power of ten keeps the result from falling short of a whole
	// number that it should round to.
	near := int(math.Round(math.Log10(float64(lead))))
	return math.Log10(float64(lead)/math.Pow10(near)) + float64(near) + float64(exponent)
}

// lnExponent estimates the power of ten of ln x, for a positive x.
func (x Numeric) lnExponent() int {
	distance, _ := x.Sub(one)
	switch {
	case distance.Sign() == 0:
		return 0
	case distance.Abs().Cmp(Numeric{coef: 1, scale: 1}) <= 0:
		return distance.wholeDigits() - 1
	}
	return int(math.Log10(math.Abs(x.log10(2) * math.Ln10)))
}

// approximate is like Float64, but goes to zero or infinity rather than fail.
func (x Numeric) approximate() float64 {
	f, _ := x.bigFloat(64).Float64()
	return f
}

func precisionFor(digits int) uint { return uint(max(digits, 0)+guardDigits) * 10 / 3 }

func (x Numeric) bigFloat(precision uint) *big.Float {
	return new(big.Float).SetPrec(precision).Quo(new(big.Float).SetInt(x.bigCoef()), new(big.Float).SetInt(bigPow10(x.Scale())))
}

func fromBigFloat(f *big.Float, scale int) Numeric {
	coef, _ := new(big.Float).SetPrec(f.Prec()).Mul(f, new(big.Float).SetInt(bigPow10(scale+1))).Int(nil)
	return NumericFromBig(coef, scale+1).rescale(scale, halfUp)
}

// ln returns ln x to the given significant digits. Square roots bring x near 1,
// where the series of 2 atanh((x-1)/(x+1)) converges quickly.
func (x Numeric) ln(digits int) *big.Float {
	const nearBits = 4
	precision := precisionFor(max(digits, 0) + max(-x.lnExponent(), 0))
	f, unit, z := x.bigFloat(precision), big.NewFloat(1), new(big.Float).SetPrec(precision)
	doublings := 1
	for ; z.Sub(f, unit).Sign() != 0 && z.MantExp(nil) > -nearBits; doublings++ {
		f.Sqrt(f)
	}
	z.Quo(z, f.Add(f, unit))
	sum, square, term := new(big.Float).Set(z), new(big.Float).Mul(z, z), new(big.Float).Set(z)
	for k := int64(3); matters(term, sum); k += 2 {
		sum.Add(sum, term.Quo(z.Mul(z, square), unit.SetInt64(k)))
	}
	return sum.SetMantExp(sum, doublings)
}

// bigExp sums the Taylor series for a small fraction of x, and squares it back.
func bigExp(x *big.Float) *big.Float {
	halvings := max(x.MantExp(nil)+8, 0)
	x = new(big.Float).SetMantExp(x, -halvings)
	sum := big.NewFloat(1).SetPrec(x.Prec() + uint(halvings))
	term, divisor := new(big.Float).Set(sum), new(big.Float)
	for k := int64(1); matters(term, sum); k++ {
		sum.Add(sum, term.Quo(term.Mul(term, x), divisor.SetInt64(k)))
	}
	for range halvings {
		sum.Mul(sum, sum)
	}
	return sum
}

// matters reports whether a term is large enough to change a sum.
func matters(term, sum *big.Float) bool {
	return term.Sign() != 0 && sum.MantExp(nil)-term.MantExp(nil) <= int(sum.Prec())
}
