package colenc

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"
)

var le = binary.LittleEndian

// The inner loops move whole words at any alignment and without bounds checks.
// Each function that uses load or store first slices its buffers to the full
// extent that it will touch, so a wrong size fails there.

func load(p unsafe.Pointer, at uint) uint64 { return le.Uint64((*[8]byte)(unsafe.Add(p, at))[:]) }

func store(p unsafe.Pointer, at uint, x uint64) { le.PutUint64((*[8]byte)(unsafe.Add(p, at))[:], x) }

// extent returns the address of b, having checked that n bytes are there.
func extent(b []byte, n int) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(b[:n])) }

// maxShiftedWidth is the most bits that one load yields at any bit position.
const maxShiftedWidth = 56

// widthOf returns the width in which numbers up to x are packed.
func widthOf(x uint64) uint {
	if w := uint(bits.Len64(x)); w <= maxShiftedWidth {
		return w
	}
	return 64
}

func packedSize(n int, width uint) int { return (n*int(width) + 7) / 8 }

// appendBits packs each value minus base, which must fit width bits.
func appendBits(dst []byte, values []int64, base int64, width uint) []byte {
	if width == 0 {
		return dst
	}
	size := packedSize(len(values), width)
	dst = slices.Grow(dst, size+slack)
	w := bitWriter{out: extent(dst[len(dst):], size+slack)}
	switch {
	case width == 64:
		for i, x := range values {
			store(w.out, uint(i)*8, uint64(x-base))
		}
		values = nil
	case width <= maxShiftedWidth/4:
		// Multiplying is cheaper than shifting by a variable on baseline amd64.
		for up := int64(1) << width; len(values) >= 4; values = values[4:] {
			w = w.put(uint64((((values[3]-base)*up+values[2]-base)*up+values[1]-base)*up+values[0]-base), 4*width)
		}
	case width <= maxShiftedWidth/2:
		for up := int64(1) << width; len(values) >= 2; values = values[2:] {
			w = w.put(uint64((values[1]-base)*up+values[0]-base), 2*width)
		}
	}
	for _, x := range values {
		w = w.put(uint64(x-base), width)
	}
	return dst[:len(dst)+size]
}

// bitWriter is passed by value so that it lives in registers.
type bitWriter struct {
	out      unsafe.Pointer
	at, used uint
	pending  uint64
}

func (w bitWriter) put(x uint64, width uint) bitWriter {
	pending, used := w.pending|x<<(w.used&7), w.used+width
	store(w.out, w.at, pending)
	return bitWriter{w.out, w.at + used>>3, used & 7, pending >> (used & 56)}
}

// unpackBits sets each element of dst to base plus the next width bits of src.
func unpackBits(dst []int64, src []byte, base int64, width uint) {
	if width == 0 {
		fill(dst, base)
		return
	}
	in := extent(src, packedSize(len(dst), width)+slack)
	mask, at := ^uint64(0)>>(64-width), uint(0)
	switch w := width & 63; {
	case width <= maxShiftedWidth/4:
		for ; len(dst) >= 4; dst, at = dst[4:], at+4*w {
			x := load(in, at>>3) >> (at & 7)
			dst[0] = base + int64(x&mask)
			x >>= w
			dst[1] = base + int64(x&mask)
			x >>= w
			dst[2] = base + int64(x&mask)
			dst[3] = base + int64(x>>w&mask)
		}
	case width <= maxShiftedWidth/2:
		for ; len(dst) >= 2; dst, at = dst[2:], at+2*w {
			x := load(in, at>>3) >> (at & 7)
			dst[0] = base + int64(x&mask)
			dst[1] = base + int64(x>>w&mask)
		}
	}
	for i := range dst {
		dst[i] = base + int64(load(in, at>>3)>>(at&7)&mask)
		at += width
	}
}

// bitsAt returns the ith number of src.
func bitsAt(src []byte, i int, width uint) int64 {
	at := uint(i) * width
	return int64(le.Uint64(src[at>>3:at>>3+8]) >> (at & 7) & (^uint64(0) >> (64 - width)))
}
