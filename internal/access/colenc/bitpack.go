package colenc

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/barge/barge/internal/simd"
)

var le = binary.LittleEndian

// The inner loops move whole words at any alignment and without bounds checks.
// Each function that uses load or store first slices its buffers to the full
// extent that it will touch, so a wrong size fails there.

func load(p unsafe.Pointer, at uint) uint64 { return le.Uint64((*[8]byte)(unsafe.Add(p, at))[:]) }

func store(p unsafe.Pointer, at uint, x uint64) { le.PutUint64((*[8]byte)(unsafe.Add(p, at))[:], x) }

// extent returns the address of b, having checked that n bytes are there.
func extent(b []byte, n int) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(b[:n])) }

// widthOf returns the width in which numbers up to x are packed.
func widthOf(x uint64) uint {
	if w := uint(bits.Len64(x)); w <= simd.MaxShiftedWidth {
		return w
	}
	return 64
}

// appendBits packs each value minus base, which must fit width bits.
func appendBits(dst []byte, values []int64, base int64, width uint) []byte {
	if width == 0 {
		return dst
	}
	size := simd.PackedSize(len(values), width)
	dst = slices.Grow(dst, size+slack)
	simd.Pack(dst[len(dst):][:size+slack], values, base, width)
	return dst[:len(dst)+size]
}

// unpackBits sets each element of dst to base plus the next width bits of src.
func unpackBits(dst []int64, src []byte, base int64, width uint) {
	if width == 0 {
		simd.Fill(dst, base)
		return
	}
	simd.Unpack(dst, src[:simd.PackedSize(len(dst), width)+slack], base, width)
}

// bitsAt returns the ith number of src.
func bitsAt(src []byte, i int, width uint) int64 {
	at := uint(i) * width
	return int64(le.Uint64(src[at>>3:at>>3+8]) >> (at & 7) & (^uint64(0) >> (64 - width)))
}
