package colenc

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/barge/barge/internal/simd"
	"github.com/barge/barge/vector"
)

// Most floats began as short decimals, and are kept as those:
//
//	u8       255
//	ints     the IEEE 754 bits
//
// or
//
//	u8       exponent e, plus 128 if the result is rounded to 32 bits
//	ints     numerators: a value is its numerator over 10^e
//	uvarint  count of exceptions: values that this does not give, bit for bit
//	u16...   their positions, rising
//	u64...   their bits
//
// Division is correctly rounded on every platform, so it gives what parsing the
// decimal gave.

const (
	rawFloats   = 255
	narrowFloat = 128
)

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18}

// chooseExponent returns the exponent at which a sample takes the least space,
// or rawFloats.
func chooseExponent(values []int64, narrow bool) int {
	rawBits := 56
	if narrow {
		rawBits = 28
	}
	const samples = sampleSize / 2
	best, bestCost := rawFloats, samples*rawBits
	for exponent, power := range powersOfTen {
		s, misses := simd.Scaling{Power: power, Narrow: narrow}, 0
		lo, hi := int64(math.MaxInt64), int64(math.MinInt64)
		for i := range samples {
			w := values[samplePos(i, len(values))]
			if n := s.Numerator(w); s.Quotient(n) == w {
				lo, hi = min(lo, n), max(hi, n)
			} else {
				misses++
			}
		}
		if cost := samples*int(widthOf(uint64(hi-lo))) + misses*(64+outlierBits); cost < bestCost {
			best, bestCost = exponent, cost
		}
		if misses == 0 {
			break
		}
	}
	return best
}

func (e *Encoder) appendFloats(dst []byte, values []int64, narrow bool) []byte {
	if exponent := chooseExponent(values, narrow); exponent != rawFloats {
		if missed := e.scale(values, simd.Scaling{Power: powersOfTen[exponent], Narrow: narrow}); len(missed) <= len(values)/3 {
			dst = append(dst, byte(exponent|bit(narrow)*narrowFloat))
			dst = e.ints.append(dst, e.derived[:len(values)])
			dst = appendPositions(binary.AppendUvarint(dst, uint64(len(missed))), missed)
			for _, row := range missed {
				dst = le.AppendUint64(dst, uint64(values[row]))
			}
			return dst
		}
	}
	return e.ints.append(append(dst, rawFloats), values)
}

// scale puts the numerators in derived, and returns the exceptions. Those get
// a neighbour's numerator, which does not widen the stream.
func (e *Encoder) scale(values []int64, s simd.Scaling) []uint16 {
	numerators, missed := e.derived[:len(values)], e.positions[:0]
	var marks [vector.MaxRows / 8]byte
	s.Numerators(numerators, values, marks[:])
	for row := 0; row < len(values); row += 64 {
		for word := le.Uint64(marks[row/8:]); word != 0; word &= word - 1 {
			missed = append(missed, uint16(row+bits.TrailingZeros64(word)))
		}
	}
	firstGood := 0
	for firstGood < len(missed) && int(missed[firstGood]) == firstGood {
		firstGood++
	}
	if firstGood < len(values) {
		for _, row := range missed {
			numerators[row] = numerators[max(int(row)-1, firstGood)]
		}
	}
	return missed
}

// scaling reads the first byte of a body, and reports whether it is scaled.
func (r *reader) scaling() (simd.Scaling, bool) {
	first := r.byte()
	if first == rawFloats {
		return simd.Scaling{}, false
	}
	if int(first&^narrowFloat) >= len(powersOfTen) {
		r.bad = true
		return simd.Scaling{}, false
	}
	return simd.Scaling{Power: powersOfTen[first&^narrowFloat], Narrow: first&narrowFloat != 0}, true
}

func (r *reader) exceptions(n int) (positions, []byte) {
	count := r.count(n)
	return r.positions(count, n), r.take(8 * count)
}

func (r *reader) decodeFloats(dst []int64) {
	s, scaled := r.scaling()
	r.decodeInts(dst)
	if !scaled {
		return
	}
	rows, raw := r.exceptions(len(dst))
	if r.bad {
		return
	}
	s.Quotients(dst)
	for i := range rows.len() {
		dst[rows.at(i)] = int64(le.Uint64(raw[8*i:]))
	}
}

func (r *reader) floatAt(n, i int) int64 {
	s, scaled := r.scaling()
	x := r.intAt(n, i)
	if !scaled {
		return x
	}
	rows, raw := r.exceptions(n)
	if j, ok := rows.find(i); ok && !r.bad {
		return int64(le.Uint64(raw[8*j:]))
	}
	return s.Quotient(x)
}
