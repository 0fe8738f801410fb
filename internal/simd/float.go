package simd

import "math"

// Scaling maps floats, given as their bits, to numerators over Power, and back.
type Scaling struct {
	// Power is finite and at least 1.
	Power float64
	// Narrow rounds quotients to 32 bits.
	Narrow bool
}

// Adding rounder leaves a number below 2^51 in the low bits, rounded.
const rounder = 3 << 51

// Numerator returns the nearest numerator for a float, if there is one below 2^51.
func (s Scaling) Numerator(float int64) int64 {
	// The conversion forbids a fused multiply-add, so every platform rounds alike.
	scaled := float64(math.Float64frombits(uint64(float)) * s.Power)
	return int64(math.Float64bits(scaled+rounder) - math.Float64bits(rounder))
}

// Quotient returns the float for a numerator.
func (s Scaling) Quotient(numerator int64) int64 {
	x := float64(numerator) / s.Power
	if s.Narrow {
		x = float64(float32(x))
	}
	return int64(math.Float64bits(x))
}

// Numerators sets dst to those of floats. missed gets a bit for each, lowest first, which
// is set if the quotient is not that float.
func (s Scaling) Numerators(dst, floats []int64, missed []byte) {
	floats, missed = first(floats, len(dst)), first(missed, (len(dst)+7)/8)
	n := head(len(dst), 8)
	if n > 0 {
		numeratorsAVX2(dst[:n], floats, missed, math.Float64bits(s.Power), s.Narrow)
	}
	clear(missed[n/8:])
	for i := n; i < len(dst); i++ {
		float := floats[i]
		if dst[i] = s.Numerator(float); s.Quotient(dst[i]) != float {
			missed[i/8] |= 1 << (i % 8)
		}
	}
}

// Quotients replaces numerators with their floats.
func (s Scaling) Quotients(v []int64) {
	if n := head(len(v), 4); n > 0 {
		quotientsAVX2(v[:n], math.Float64bits(s.Power), s.Narrow)
		v = v[n:]
	}
	for i, numerator := range v {
		v[i] = s.Quotient(numerator)
	}
}
