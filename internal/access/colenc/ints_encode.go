package colenc

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/barge/barge/internal/simd"
	"github.com/barge/barge/vector"
)

const (
	sampleSize = 32
	golden     = 0x9e3779b97f4a7c15
	// outlierBits is what an outlier costs beyond its high part: its position,
	// and a charge for the time that patching takes.
	outlierBits = 24
)

// samplePos returns the ith row of a sample of n. The golden ratio spreads the
// rows evenly, yet keeps them out of step with periodic data.
func samplePos(i, n int) int { return int(uint64(i) * golden >> 32 * uint64(n) >> 32) }

type intEncoder struct {
	codes, highs, dictCodes words
	outliers                [vector.MaxRows]uint16
	dict                    [maxIntDict]int64
	slots                   [4 * maxIntDict]uint16
}

// intShape is what one pass over some numbers finds.
type intShape struct {
	lo, hi int64
	// series is set if each number is step more than the one before.
	series bool
	step   int64
}

func shapeOf(values []int64, constant bool) intShape {
	first, last := values[0], values[len(values)-1]
	if constant || len(values) == 1 {
		return intShape{lo: first, hi: first, series: true}
	}
	// A small step wraps at most once, which the order of the ends shows.
	step := values[1] - first
	if step > -1<<50 && step < 1<<50 && (step >= 0) == (last >= first) &&
		last == first+step*int64(len(values)-1) && simd.IsSeries(values, first, step) {
		return intShape{lo: min(first, last), hi: max(first, last), series: true, step: step}
	}
	lo, hi := simd.Bounds(values)
	return intShape{lo: lo, hi: hi}
}

// append adds the stream for values, of which there is at least one.
func (e *intEncoder) append(dst []byte, values []int64) []byte {
	return e.appendShaped(dst, values, shapeOf(values, false))
}

func (e *intEncoder) appendShaped(dst []byte, values []int64, s intShape) []byte {
	start := len(dst)
	dst = e.appendFrame(append(dst, 0), values, s)
	plain := len(dst) - start
	if plain < len(values)/2 || len(values) < 2*sampleSize || !repeats(values) {
		return dst
	}
	// Give up on a dictionary once its codes alone would save too little.
	size := e.buildDict(values, min(maxIntDict, 1<<min(6*plain/len(values), 8)))
	if size == 0 {
		return dst
	}
	dict, codes := e.dict[:size], e.dictCodes[:len(values)]
	dst = binary.AppendUvarint(dst, uint64(size))
	dst = e.appendFrame(dst, dict, shapeOf(dict, false))
	dst = e.appendFrame(dst, codes, intShape{hi: int64(size - 1)})
	if len(dst)-start-plain >= plain {
		return dst[:start+plain]
	}
	return append(dst[:start], dst[start+plain:]...)
}

// repeats reports whether a sample has enough equal values to suggest that few
// are distinct.
func repeats(values []int64) bool {
	var seen [256]int64
	equal := 0
	for i := range sampleSize {
		x := values[samplePos(i, len(values))]
		slot := &seen[uint64(x)*golden>>56]
		equal += bit(*slot == x)
		*slot = x
	}
	return equal >= 3
}

// buildDict fills dict and dictCodes, and returns the number of distinct
// values, or 0 if there are more than limit.
func (e *intEncoder) buildDict(values []int64, limit int) int {
	clear(e.slots[:])
	size, codes := 0, e.dictCodes[:len(values)]
	for i, x := range values {
		h := uint64(x) * golden >> 54
		for e.slots[h] != 0 && e.dict[uint8(e.slots[h]-1)] != x {
			h = (h + 1) % uint64(len(e.slots))
		}
		if e.slots[h] == 0 {
			if size == limit {
				return 0
			}
			e.dict[size] = x
			size++
			e.slots[h] = uint16(size)
		}
		codes[i] = int64(e.slots[h] - 1)
	}
	return size
}

func appendFrameHeader(dst []byte, first uint, base, step, slope int64) []byte {
	dst = binary.AppendVarint(append(dst, byte(first)), base)
	return binary.AppendVarint(binary.AppendVarint(dst, step), slope)
}

// appendFrame takes out a common divisor, then a line, then outliers, each only
// if a sample says that it will pay.
func (e *intEncoder) appendFrame(dst []byte, values []int64, s intShape) []byte {
	if s.series {
		return appendFrameHeader(dst, 0, values[0], s.step, 1<<slopeBits)
	}
	lo, hi, origin, step := s.lo, s.hi, int64(0), int64(1)
	codes := e.codes[:len(values)]
	if d := sampleDivisor(values, lo, hi); d > 1 && divide(codes, values, lo, d) {
		values, origin, step, lo, hi = codes, lo, int64(d), 0, int64(uint64(hi-lo)/d)
	}
	coreLo, coreHi := sampleCore(values, 0)
	slope := slopeOf(values)
	if l, h := sampleCore(values, slope); uint64(h-l) < uint64(coreHi-coreLo)/2 {
		simd.SubtractLine(codes, values, slope)
		values, coreLo, coreHi = codes, l, h
		lo, hi = simd.Bounds(values)
	} else {
		slope = 0
	}
	width := widthOf(uint64(hi - lo))
	if core := uint64(coreHi - coreLo); widthOf(core)+4 <= width && len(values) >= 2*sampleSize {
		floor := lo
		if uint64(coreLo-lo) > core {
			floor = coreLo - int64(core/2)
		}
		if narrow, high := bestWidth(values, floor, width); narrow < width {
			dst = appendFrameHeader(dst, narrow|hasOutliers, origin+step*floor, step, slope)
			return e.appendPatched(dst, values, floor, narrow, high)
		}
	}
	dst = appendFrameHeader(dst, width, origin+step*lo, step, slope)
	return appendBits(dst, values, lo, width)
}

// sampleDivisor returns the greatest common divisor of a sample's distances
// from lo.
func sampleDivisor(values []int64, lo, hi int64) uint64 {
	d := uint64(hi - lo)
	for i := 0; i < sampleSize && d > 1; i++ {
		for x := uint64(values[samplePos(i, len(values))] - lo); x != 0; {
			d, x = x, d%x
		}
	}
	return d
}

// divide sets dst to the distances from lo over d, and reports whether all
// were multiples of d. It multiplies by the inverse of d modulo 2^64, which maps
// the multiples, and only those, to the numbers up to MaxUint64/d.
func divide(dst, values []int64, lo int64, d uint64) bool {
	twos := bits.TrailingZeros64(d)
	odd := d >> twos
	inverse := odd
	for range 5 {
		inverse *= 2 - odd*inverse
	}
	limit := math.MaxUint64 / d
	for i, x := range values[:len(dst)] {
		q := bits.RotateLeft64(uint64(x-lo)*inverse, -twos)
		if q > limit {
			return false
		}
		dst[i] = int64(q)
	}
	return true
}

// slopeOf returns the slope between the medians of the first and the last three
// values, so that one outlier does not tilt it.
func slopeOf(v []int64) int64 {
	n := len(v)
	if n < 8 {
		return 0
	}
	median := func(a, b, c int64) int64 { return max(min(a, b), min(max(a, b), c)) }
	rise := median(v[n-3], v[n-2], v[n-1]) - median(v[0], v[1], v[2])
	if rise <= -1<<46 || rise >= 1<<46 {
		return 0
	}
	return rise << slopeBits / int64(n-3)
}

// sampleCore returns the range of a sample's distances from a line, leaving
// out the two lowest and the two highest.
func sampleCore(values []int64, slope int64) (lo, hi int64) {
	lo, hi = math.MaxInt64, math.MinInt64
	lo1, lo2, hi1, hi2 := lo, lo, hi, hi
	for i := range sampleSize {
		at := samplePos(i, len(values))
		x := values[at] - slope*int64(at)>>slopeBits
		lo, lo2, lo1 = min(lo, max(lo2, x)), min(lo2, max(lo1, x)), min(lo1, x)
		hi, hi2, hi1 = max(hi, min(hi2, x)), max(hi2, min(hi1, x)), max(hi1, x)
	}
	return lo, hi
}

// bestWidth returns the width at which distances from floor take the least
// space, if that is less than at the plain width, and the width of the high
// parts that then remain.
func bestWidth(values []int64, floor int64, plain uint) (width, high uint) {
	// Two tables halve the wait for the previous increment of one counter.
	var counts [2][65]uint16
	for i, x := range values {
		counts[i&1][bits.Len64(uint64(x-floor))]++
	}
	widest := uint(64)
	for counts[0][widest]+counts[1][widest] == 0 {
		widest--
	}
	width = plain
	best, outliers := len(values)*int(plain-1), 0
	for w := widest; w > 0; {
		outliers += int(counts[0][w] + counts[1][w])
		w--
		h := widthOf(math.MaxUint64 >> (64 - (widest - w)))
		if cost := len(values)*int(w) + outliers*int(h+outlierBits); cost < best && w <= simd.MaxShiftedWidth {
			best, width, high = cost, w, h
		}
	}
	return width, high
}

func (e *intEncoder) appendPatched(dst []byte, values []int64, floor int64, width, high uint) []byte {
	codes, n := e.codes[:len(values)], 0
	for i, x := range values {
		code := uint64(x - floor)
		over := code >> (width & 63)
		e.outliers[n], e.highs[n] = uint16(i), int64(over)
		n += bit(over != 0)
		codes[i] = int64(code & (1<<(width&63) - 1))
	}
	dst = append(binary.AppendUvarint(dst, uint64(n)), byte(high))
	dst = appendPositions(dst, e.outliers[:n])
	dst = appendBits(dst, e.highs[:n], 0, high)
	return appendBits(dst, codes, 0, width)
}

func appendPositions(dst []byte, rows []uint16) []byte {
	for _, row := range rows {
		dst = le.AppendUint16(dst, row)
	}
	return dst
}
