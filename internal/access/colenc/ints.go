package colenc

import (
	"sort"

	"github.com/barge/barge/internal/simd"
)

// An integer stream holds a known count of numbers:
//
//	uvarint  size of the dictionary, or 0
//	frame    the dictionary, if there is one
//	frame    the numbers, or their positions in the dictionary
//
// A frame holds distances from a line. With arithmetic that wraps, number i is
// base + step * (code[i] + (slope*i >> 16)):
//
//	u8       width of a code: 0 to 56, or 64; plus 128 if there are outliers
//	varint   base
//	varint   step
//	varint   slope
//	uvarint  count of outliers              \
//	u8       width of their high parts       | if there are outliers: codes too
//	u16...   their positions, rising         | large for the width
//	bits     their high parts               /
//	bits     the codes, or their low parts
//
// So a constant or a series is a frame of width 0.

const (
	slopeBits   = simd.SlopeBits
	hasOutliers = 128
	maxIntDict  = 256
)

type frame struct {
	base, step, slope int64
	width, highWidth  uint
	outliers          positions
	highs, codes      []byte
}

// positions is a rising list of 16-bit row numbers.
type positions []byte

func (p positions) len() int     { return len(p) / 2 }
func (p positions) at(i int) int { return int(le.Uint16(p[2*i:])) }

func (p positions) find(row int) (int, bool) {
	return sort.Find(p.len(), func(i int) int { return row - p.at(i) })
}

// positions reads count row numbers below n.
func (r *reader) positions(count, n int) positions {
	p, last := positions(r.take(2*count)), -1
	for i := range p.len() {
		if p.at(i) <= last || p.at(i) >= n {
			r.bad = true
		}
		last = p.at(i)
	}
	return p
}

func (r *reader) width(w byte) uint {
	if w > simd.MaxShiftedWidth && w != 64 {
		r.bad = true
	}
	return uint(w)
}

func (r *reader) frame(f *frame, n int) {
	first := r.byte()
	f.width, f.base, f.step, f.slope = r.width(first&^hasOutliers), r.varint(), r.varint(), r.varint()
	if first&hasOutliers != 0 {
		count := r.count(n)
		f.highWidth = r.width(r.byte())
		f.outliers = r.positions(count, n)
		f.highs = r.take(simd.PackedSize(count, f.highWidth))
	}
	f.codes = r.take(simd.PackedSize(n, f.width))
}

func (f *frame) decode(dst []int64) {
	switch {
	case f.width == 0 && f.slope == 1<<slopeBits:
		simd.FillSeries(dst, f.base, f.step)
	case f.slope == 0 && f.step == 1:
		unpackBits(dst, f.codes, f.base, f.width)
	default:
		unpackBits(dst, f.codes, 0, f.width)
		simd.AddLine(dst, f.base, f.step, f.slope)
	}
	for i := range f.outliers.len() {
		dst[f.outliers.at(i)] += f.step * (bitsAt(f.highs, i, f.highWidth) << f.width)
	}
}

func (f *frame) at(i int) int64 {
	code := bitsAt(f.codes, i, f.width)
	if len(f.outliers) != 0 {
		if j, ok := f.outliers.find(i); ok {
			code += bitsAt(f.highs, j, f.highWidth) << f.width
		}
	}
	return f.base + f.step*(code+f.slope*int64(i)>>slopeBits)
}

// stream is an integer stream whose headers have been read.
type stream struct {
	dict, numbers frame
	dictSize      int
}

// ints reads a stream of n numbers.
func (r *reader) ints(s *stream, n int) {
	if s.dictSize = r.count(maxIntDict); s.dictSize != 0 {
		r.frame(&s.dict, s.dictSize)
	}
	r.frame(&s.numbers, n)
}

func (r *reader) decodeInts(dst []int64) {
	var s stream
	if r.ints(&s, len(dst)); r.bad {
		return
	}
	s.numbers.decode(dst)
	if s.dictSize != 0 {
		var values [maxIntDict]int64
		s.dict.decode(values[:s.dictSize])
		r.lookUp(dst, values[:s.dictSize])
	}
}

// lookUp replaces positions in a dictionary with its values.
func (r *reader) lookUp(codes, dict []int64) {
	for i, code := range codes {
		if uint64(code) >= uint64(len(dict)) {
			r.bad = true
			return
		}
		codes[i] = dict[code]
	}
}

// intAt reads a stream of n numbers, and returns the ith.
func (r *reader) intAt(n, i int) int64 {
	var s stream
	r.ints(&s, n)
	return r.numberAt(&s, i)
}

func (r *reader) numberAt(s *stream, i int) int64 {
	if r.bad {
		return 0
	}
	x := s.numbers.at(i)
	if s.dictSize == 0 {
		return x
	}
	if uint64(x) >= uint64(s.dictSize) {
		r.bad = true
		return 0
	}
	return s.dict.at(int(x))
}
