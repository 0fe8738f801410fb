package builtin

import (
	"math"
	"sync"
)

// Package math is often off by a unit in the last place, which shows when a
// double is printed in full: its Log10(1000) is 2.9999999999999996. The C
// libraries under PostgreSQL nearly always round correctly, so the functions
// here carry extra bits and round once. Special arguments go to package math.

// double2 is the unevaluated sum of two doubles, good for about 100 bits.
type double2 struct{ hi, lo float64 }

var (
	ln2 = split(math.Ln2, math.Ln2-0x1.62e42fefa39efp-1)
	// halfPi has three parts, since reducing an angle cancels the leading bits.
	halfPi = [...]float64{0x1.921fb54442d18p0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110}
)

// split adds two doubles exactly.
func split(x, y float64) double2 {
	sum := x + y
	part := sum - x
	return double2{sum, (x - (sum - part)) + (y - part)}
}

// product multiplies two doubles exactly.
func product(x, y float64) double2 {
	p := float64(x * y)
	return double2{p, math.FMA(x, y, -p)}
}

func (x double2) neg() double2 { return double2{-x.hi, -x.lo} }

func (x double2) add(y double2) double2 {
	s := split(x.hi, y.hi)
	return split(s.hi, s.lo+(x.lo+y.lo))
}

func (x double2) mul(y double2) double2 {
	p := product(x.hi, y.hi)
	return split(p.hi, p.lo+(x.hi*y.lo+x.lo*y.hi))
}

func (x double2) div(y double2) double2 {
	q := x.hi / y.hi
	return split(q, x.add(y.mul(double2{hi: -q})).hi/y.hi)
}

func (x double2) sqrt() double2 {
	root := math.Sqrt(x.hi)
	if root == 0 {
		return double2{}
	}
	return split(root, x.add(product(-root, root)).hi/(2*root))
}

const expSteps = 64

type preciseTables struct {
	// inverseFactorials[n] is 1/n!, and roots[j] is 2^(j/expSteps).
	inverseFactorials [28]double2
	roots             [expSteps]double2
}

var tables = sync.OnceValue(func() *preciseTables {
	t := new(preciseTables)
	t.inverseFactorials[0].hi = 1
	for n := 1; n < len(t.inverseFactorials); n++ {
		t.inverseFactorials[n] = t.inverseFactorials[n-1].div(double2{hi: float64(n)})
	}
	for j := range t.roots {
		x := ln2.mul(double2{hi: float64(j) / expSteps})
		for n := len(t.inverseFactorials) - 1; n >= 0; n-- {
			t.roots[j] = t.roots[j].mul(x).add(t.inverseFactorials[n])
		}
	}
	return t
})

// exp returns e^x as m * 2^shift, for x within about ±1000.
func (x double2) exp() (m double2, shift int) {
	k := math.RoundToEven(x.hi * (expSteps / math.Ln2))
	r := x.add(ln2.mul(double2{hi: -k / expSteps}))
	h := r.hi
	square := product(h, h/2)
	square.lo += h*r.lo + h*h*h*(1.0/6+h*(1.0/24+h*(1.0/120+h*(1.0/720+h*(1.0/5040+h/40320)))))
	root := tables().roots[int(k)&(expSteps-1)]
	return root.add(root.mul(r.add(square))), int(k) >> 6
}

// logarithm improves package math's by one step of Newton's method. x is
// positive and finite.
func logarithm(x float64) double2 {
	fraction, exponent := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction, exponent = 2*fraction, exponent-1
	}
	guess := math.Log(fraction)
	m, shift := double2{hi: -guess}.exp()
	rest := m.mul(double2{hi: math.Ldexp(fraction, shift)}).add(double2{hi: -1})
	return split(guess, rest.hi).add(ln2.mul(double2{hi: float64(exponent)}))
}

func preciseExp(x float64) float64 {
	if inRange := math.Abs(x) < 800; !inRange {
		return math.Exp(x)
	}
	m, shift := double2{hi: x}.exp()
	return math.Ldexp(m.hi, shift)
}

func preciseLn(x float64) float64 {
	if !isFinite(x) {
		return x
	}
	return logarithm(x).hi
}

// log10 is not correctly rounded in C libraries. Treating the binary exponent
// apart, as they do, gives their last digit, and is exact for powers of ten.
func log10(x float64) float64 {
	const (
		ofTwo       = math.Ln2 / math.Ln10
		ofTwoCoarse = 0x1.34413509f6p-2 // its product with any exponent is exact
	)
	fraction, exponent := math.Frexp(x)
	if exponent > 0 {
		fraction, exponent = 2*fraction, exponent-1
	}
	k := float64(exponent)
	return float64(k*(ofTwo-ofTwoCoarse)) + float64(math.Log10E*preciseLn(fraction)) + k*ofTwoCoarse
}

// precisePow needs y to be whole if x is negative.
func precisePow(x, y float64) float64 {
	switch {
	case y == 2:
		return x * x
	case x == 0 || !isFinite(x) || !isFinite(y):
		return math.Pow(x, y)
	}
	log := logarithm(math.Abs(x))
	if math.Abs(log.hi*y) > 800 {
		return math.Pow(x, y)
	}
	m, shift := log.mul(double2{hi: y}).exp()
	if x < 0 && math.Mod(y, 2) != 0 {
		m = m.neg()
	}
	return math.Ldexp(m.hi, shift)
}

// sincos sums Taylor series after taking off whole quarter turns.
func sincos(x float64) (sin, cos double2) {
	if reducible := math.Abs(x) < 1<<45 && x != 0; !reducible {
		sin.hi, cos.hi = math.Sincos(x)
		return sin, cos
	}
	k, r := math.RoundToEven(x/halfPi[0]), double2{hi: x}
	for _, part := range halfPi {
		p := product(-k, part)
		r = r.add(double2{hi: p.hi}).add(double2{hi: p.lo})
	}
	step, terms := r.mul(r).neg(), &tables().inverseFactorials
	for n := 20; n > 6; n -= 2 {
		sin.hi, cos.hi = sin.hi*step.hi+terms[n+1].hi, cos.hi*step.hi+terms[n].hi
	}
	for n := 6; n >= 0; n -= 2 {
		sin, cos = sin.mul(step).add(terms[n+1]), cos.mul(step).add(terms[n])
	}
	sin = sin.mul(r)
	for range int64(k) & 3 {
		sin, cos = cos, sin.neg()
	}
	return sin, cos
}

func preciseSin(x float64) float64 {
	sin, _ := sincos(x)
	return sin.hi
}

func preciseCos(x float64) float64 {
	_, cos := sincos(x)
	return cos.hi
}

func preciseTan(x float64) float64 {
	if x == 0 {
		return x
	}
	sin, cos := sincos(x)
	return sin.div(cos).hi
}

// angle returns that of the point (x, y), by one step of Newton's method.
func angle(y, x double2) float64 {
	guess := math.Atan2(y.hi, x.hi)
	size := max(math.Abs(x.hi), math.Abs(y.hi))
	if guess == 0 || !isFinite(size) || size < 0x1p-1000 {
		return guess
	}
	scale := double2{hi: math.Ldexp(1, -math.Ilogb(size))}
	x, y = x.mul(scale), y.mul(scale)
	sin, cos := sincos(guess)
	return guess + y.mul(cos).add(x.mul(sin).neg()).hi/(x.hi*cos.hi+y.hi*sin.hi)
}

// otherLeg returns the square root of 1 - x².
func otherLeg(x float64) double2 { return split(1, x).mul(split(1, -x)).sqrt() }

func preciseAtan2(y, x float64) float64 { return angle(double2{hi: y}, double2{hi: x}) }
func preciseAtan(x float64) float64     { return preciseAtan2(x, 1) }
func preciseAsin(x float64) float64     { return angle(double2{hi: x}, otherLeg(x)) }
func preciseAcos(x float64) float64     { return angle(otherLeg(x), double2{hi: x}) }

// hyperbolic returns sinh and cosh of an x between 2^-20 and 700 in size.
func hyperbolic(x float64) (sinh, cosh double2, ok bool) {
	if inRange := math.Abs(x) > 0x1p-20 && math.Abs(x) < 700; !inRange {
		return sinh, cosh, false
	}
	m, shift := double2{hi: x}.exp()
	up := m.mul(double2{hi: math.Ldexp(0.5, shift)})
	down := double2{hi: 0.25}.div(up)
	return up.add(down.neg()), up.add(down), true
}

func preciseSinh(x float64) float64 {
	if sinh, _, ok := hyperbolic(x); ok {
		return sinh.hi
	}
	return math.Sinh(x)
}

func preciseCosh(x float64) float64 {
	if _, cosh, ok := hyperbolic(x); ok {
		return cosh.hi
	}
	return math.Cosh(x)
}

func preciseTanh(x float64) float64 {
	if sinh, cosh, ok := hyperbolic(x); ok {
		return sinh.div(cosh).hi
	}
	return math.Tanh(x)
}
