package builtin

import (
	"math"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

const radiansPerDegree = math.Pi / 180

var errInputRange = pgerr.New(pgerr.NumericValueOutOfRange, "input is out of range")

// floatFunction is a function of one double, with optional checks of its
// argument and of its result.
type floatFunction struct {
	name   string
	f      func(float64) float64
	domain func(x float64) error
	check  func(x, result float64) error
}

func addMath(t *table) {
	const largest = math.MaxFloat64
	finite, unit := within(-largest, largest), within(-1, 1)
	root := floatFunction{"sqrt", math.Sqrt, checkRoot, nil}
	cubeRoot := floatFunction{"cbrt", math.Cbrt, nil, nil}
	for _, f := range []floatFunction{
		root, cubeRoot,
		{"round", math.RoundToEven, nil, nil},
		{"trunc", math.Trunc, nil, nil},
		{"floor", math.Floor, nil, nil},
		{"ceil", math.Ceil, nil, nil},
		{"ceiling", math.Ceil, nil, nil},
		{"sign", floatSign, nil, nil},
		{"exp", preciseExp, nil, checkNonzero},
		{"ln", preciseLn, checkLogarithm, nil},
		{"log", log10, checkLogarithm, nil},
		{"log10", log10, checkLogarithm, nil},
		{"degrees", func(x float64) float64 { return x / radiansPerDegree }, nil, checkScaled},
		{"radians", func(x float64) float64 { return x * radiansPerDegree }, nil, checkScaled},
		{"sin", preciseSin, finite, nil},
		{"cos", preciseCos, finite, nil},
		{"tan", preciseTan, finite, nil},
		{"cot", func(x float64) float64 { return 1 / preciseTan(x) }, finite, nil},
		{"asin", preciseAsin, unit, nil},
		{"acos", preciseAcos, unit, nil},
		{"atan", preciseAtan, nil, nil},
		{"sind", sind, finite, nil},
		{"cosd", cosd, finite, nil},
		{"tand", func(x float64) float64 { return unsignedZero(sind(x) / cosd(x)) }, finite, nil},
		{"cotd", func(x float64) float64 { return unsignedZero(cosd(x) / sind(x)) }, finite, nil},
		{"asind", asind, unit, nil},
		{"acosd", acosd, unit, nil},
		{"atand", func(x float64) float64 { return atan2d(x, 1) }, nil, nil},
		{"sinh", preciseSinh, nil, nil},
		{"cosh", preciseCosh, nil, nil},
		{"tanh", preciseTanh, nil, nil},
		{"asinh", math.Asinh, nil, nil},
		{"acosh", math.Acosh, within(1, math.Inf(1)), nil},
		{"atanh", math.Atanh, unit, nil},
		{"erf", math.Erf, nil, nil},
		{"erfc", math.Erfc, nil, nil},
		{"gamma", math.Gamma, nil, checkGamma},
		{"lgamma", logGamma, nil, checkOverflow},
	} {
		t.fn(f.name, of(tFloat8), tFloat8, f.kernel)
	}
	t.op("|/", of(tFloat8), tFloat8, root.kernel)
	t.op("||/", of(tFloat8), tFloat8, cubeRoot.kernel)

	two := of(tFloat8, tFloat8)
	t.op("^", two, tFloat8, floats(power))
	t.fn("pow", two, tFloat8, floats(power))
	t.fn("power", two, tFloat8, floats(power))
	t.fn("atan2", two, tFloat8, floats(func(r *row) (float64, error) { return preciseAtan2(r.float(0), r.float(1)), nil }))
	t.fn("atan2d", two, tFloat8, floats(func(r *row) (float64, error) { return atan2d(r.float(0), r.float(1)), nil }))
	t.fn("pi", nil, tFloat8, floats(func(*row) (float64, error) { return math.Pi, nil }))
	t.fn("width_bucket", of(tFloat8, tFloat8, tFloat8, tInt4), tInt4, ints(floatBucket))
	t.fn("width_bucket", of(tNumeric, tNumeric, tNumeric, tInt4), tInt4, ints(numericBucket))
}

func (f floatFunction) kernel(_ *ir.Context, args []*vector.Vector, out *vector.Vector) error {
	dst := out.Floats()
	for i, x := range args[0].Floats() {
		if f.domain != nil {
			if err := f.domain(x); err != nil {
				return err
			}
		}
		if dst[i] = f.f(x); f.check != nil {
			if err := f.check(x, dst[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

// within lets NaN through.
func within(low, high float64) func(float64) error {
	return func(x float64) error {
		if x < low || x > high {
			return errInputRange
		}
		return nil
	}
}

func checkRoot(x float64) error {
	if x < 0 {
		return pgerr.New(pgerr.InvalidArgumentForPowerFunction, "cannot take square root of a negative number")
	}
	return nil
}

func checkLogarithm(x float64) error {
	switch {
	case x == 0:
		return pgerr.New(pgerr.InvalidArgumentForLogarithm, "cannot take logarithm of zero")
	case x < 0:
		return pgerr.New(pgerr.InvalidArgumentForLogarithm, "cannot take logarithm of a negative number")
	}
	return nil
}

func checkOverflow(x, result float64) error { return checkSum(x, 0, result) }
func checkScaled(x, result float64) error   { return checkProduct(x, 1, result) }

// checkNonzero is for a function that is zero only at an infinity.
func checkNonzero(x, result float64) error {
	if result == 0 && !isInf(x) {
		return errUnderflow
	}
	return checkOverflow(x, result)
}

func checkGamma(x, result float64) error {
	if math.IsNaN(result) && !math.IsNaN(x) {
		return errOverflow
	}
	return checkNonzero(x, result)
}

func logGamma(x float64) float64 {
	if isInf(x) {
		return math.Inf(1)
	}
	y, _ := math.Lgamma(x)
	return y
}

func power(r *row) (float64, error) {
	x, y := r.float(0), r.float(1)
	switch {
	case x == 0 && y < 0:
		return 0, pgerr.New(pgerr.InvalidArgumentForPowerFunction, "zero raised to a negative power is undefined")
	case x < 0 && math.Floor(y) < y:
		return 0, pgerr.New(pgerr.InvalidArgumentForPowerFunction, "a negative number raised to a non-integer power yields a complex result")
	}
	result := precisePow(x, y)
	if x == 0 || isInf(y) {
		return result, nil
	}
	return result, checkNonzero(x, result)
}

func unsignedZero(x float64) float64 {
	if x == 0 {
		return 0
	}
	return x
}

// The functions in degrees are scaled by their own value at 30, 45 or 60
// degrees, which makes them exact there.
const (
	sin30    = 0.49999999999999994
	versin60 = 0.4999999999999999
)

// firstQuadrant reflects an angle into 0 to 90 degrees, and gives the signs of
// its sine and cosine.
func firstQuadrant(x float64) (degrees, sinSign, cosSign float64) {
	degrees, sinSign, cosSign = math.Mod(x, 360), 1, 1
	if degrees < 0 {
		degrees, sinSign = -degrees, -1
	}
	if degrees > 180 {
		degrees, sinSign = 360-degrees, -sinSign
	}
	if degrees > 90 {
		degrees, cosSign = 180-degrees, -1
	}
	return degrees, sinSign, cosSign
}

func sinUpTo30(degrees float64) float64 { return preciseSin(degrees*radiansPerDegree) / sin30 / 2 }

func cosUpTo60(degrees float64) float64 {
	return 1 - (1-preciseCos(degrees*radiansPerDegree))/versin60/2
}

func sind(x float64) float64 {
	degrees, sign, _ := firstQuadrant(x)
	if degrees <= 30 {
		return sign * sinUpTo30(degrees)
	}
	return sign * cosUpTo60(90-degrees)
}

func cosd(x float64) float64 {
	degrees, _, sign := firstQuadrant(x)
	if degrees <= 60 {
		return sign * cosUpTo60(degrees)
	}
	return sign * sinUpTo30(90-degrees)
}

func asind(x float64) float64 {
	if math.Abs(x) <= 0.5 {
		return preciseAsin(x) / (math.Pi / 6) * 30
	}
	return math.Copysign(90-acosd(math.Abs(x)), x)
}

func acosd(x float64) float64 {
	if x > 0.5 || math.IsNaN(x) {
		return preciseAcos(x) / (math.Pi / 3) * 60
	}
	return 90 - asind(x)
}

func atan2d(y, x float64) float64 { return preciseAtan2(y, x) / (math.Pi / 4) * 45 }

// checkBuckets tests the arguments of width_bucket.
func checkBuckets(count int64, hasNaN, infiniteBound, equalBounds bool) error {
	var why string
	switch {
	case count <= 0:
		why = "count must be greater than zero"
	case hasNaN:
		why = "operand, lower bound, and upper bound cannot be NaN"
	case infiniteBound:
		why = "lower and upper bounds must be finite"
	case equalBounds:
		why = "lower bound cannot equal upper bound"
	default:
		return nil
	}
	return pgerr.New(pgerr.InvalidArgumentForWidthBucket, "%s", why)
}

func floatBucket(r *row) (int64, error) {
	x, first, last, count := r.float(0), r.float(1), r.float(2), r.int(3)
	hasNaN := math.IsNaN(x) || math.IsNaN(first) || math.IsNaN(last)
	if err := checkBuckets(count, hasNaN, isInf(first) || isInf(last), first == last); err != nil {
		return 0, err
	}
	if first > last {
		x, first, last = -x, -first, -last
	}
	switch {
	case x < first:
		return 0, nil
	case x >= last:
		return fitUnsigned(tInt4, 0, uint64(count+1))
	case isInf(last - first):
		x, first, last = x/2, first/2, last/2
	}
	return min(int64(float64(count)*((x-first)/(last-first)))+1, count), nil
}

func numericBucket(r *row) (int64, error) {
	x, first, last, count := r.numeric(0), r.numeric(1), r.numeric(2), r.int(3)
	direction := last.Cmp(first)
	hasNaN := x.IsNaN() || first.IsNaN() || last.IsNaN()
	switch err := checkBuckets(count, hasNaN, first.IsInf() || last.IsInf(), direction == 0); {
	case err != nil || direction*x.Cmp(first) < 0:
		return 0, err
	case direction*x.Cmp(last) >= 0:
		return fitUnsigned(tInt4, 0, uint64(count+1))
	}
	var c calculation
	bucket := c.keep(c.mul(c.sub(x, first), datum.NumericFromInt(count)).DivTrunc(c.sub(last, first)))
	if c.err != nil {
		return 0, c.err
	}
	n, err := bucket.Int64()
	return n + 1, err
}
