package simd

import (
	"encoding/binary"
	"unsafe"
)

// Packed numbers follow each other with no gaps, lowest bit first. Their width is 1 to
// MaxShiftedWidth, or 64.

const (
	// MaxShiftedWidth is the most bits that one load yields at any bit position.
	MaxShiftedWidth = 56
	// Slack is how many bytes must follow packed numbers, so that they can be moved as words.
	Slack = 8
)

// PackedSize returns the bytes that n packed numbers take.
func PackedSize(n int, width uint) int { return (n*int(width) + 7) / 8 }

// layout describes a group of eight numbers, which starts and ends at a byte.
type layout struct {
	// shuffles has the bytes of each number, counted from the first byte of its pair.
	shuffles [64]byte
	// shifts has the bit at which each starts in its first byte.
	shifts [8]uint64
}

var layouts = func() (all [65]layout) {
	for width := range all {
		for i := range 8 {
			at, pair := i*width, i&^1*width
			all[width].shifts[i] = uint64(at % 8)
			binary.LittleEndian.PutUint64(all[width].shuffles[8*i:], 0x0706050403020100+everyByte*uint64(at/8-pair/8))
		}
	}
	return all
}()

// packedHead is head for n numbers in some bytes. It panics unless they fit.
func packedHead(n int, packed []byte, width uint) int {
	if width-1 >= MaxShiftedWidth && width != 64 || len(packed) < PackedSize(n, width)+Slack {
		panic("simd: packed numbers do not fit")
	}
	// The assembly reaches less than this far beyond a group.
	const reach = 16
	return head(min(n, max(len(packed)-reach, 0)/int(width)*8), 8)
}

// Pack packs each value minus base, which must fit the width. It may overwrite all of dst,
// which must include the slack.
func Pack(dst []byte, values []int64, base int64, width uint) {
	n := packedHead(len(values), dst, width)
	switch {
	case n == 0:
	case width <= 16:
		packNarrowAVX2(dst, values[:n], base, width)
	case width <= MaxShiftedWidth/2:
		packPairsAVX2(dst, values[:n], base, width, &layouts[width].shifts)
	default:
		packWideAVX2(dst, values[:n], base, width, &layouts[width].shifts)
	}
	pack(dst[PackedSize(n, width):], values[n:], base, width)
}

// Unpack sets each element of dst to base plus the next number of src, which must include
// the slack.
func Unpack(dst []int64, src []byte, base int64, width uint) {
	n := packedHead(len(dst), src, width)
	if n > 0 {
		unpackAVX2(dst[:n], src, base, width, &layouts[width].shuffles, &layouts[width].shifts)
	}
	unpack(dst[n:], src[PackedSize(n, width):], base, width)
}

// The twins move whole words at any alignment, and rely on packedHead for their bounds.

func load(p unsafe.Pointer, at uint) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(p, at))[:])
}

func store(p unsafe.Pointer, at uint, x uint64) {
	binary.LittleEndian.PutUint64((*[8]byte)(unsafe.Add(p, at))[:], x)
}

func pack(dst []byte, values []int64, base int64, width uint) {
	w := bitWriter{out: unsafe.Pointer(unsafe.SliceData(dst))}
	switch {
	case width == 64:
		for i, x := range values {
			store(w.out, uint(i)*8, uint64(x-base))
		}
		values = nil
	case width <= MaxShiftedWidth/4:
		// Multiplying is cheaper than shifting by a variable on baseline amd64.
		for up := int64(1) << width; len(values) >= 4; values = values[4:] {
			w = w.put(uint64((((values[3]-base)*up+values[2]-base)*up+values[1]-base)*up+values[0]-base), 4*width)
		}
	case width <= MaxShiftedWidth/2:
		for up := int64(1) << width; len(values) >= 2; values = values[2:] {
			w = w.put(uint64((values[1]-base)*up+values[0]-base), 2*width)
		}
	}
	for _, x := range values {
		w = w.put(uint64(x-base), width)
	}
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

func unpack(dst []int64, src []byte, base int64, width uint) {
	in := unsafe.Pointer(unsafe.SliceData(src))
	mask, at := ^uint64(0)>>(64-width), uint(0)
	switch w := width & 63; {
	case width <= MaxShiftedWidth/4:
		for ; len(dst) >= 4; dst, at = dst[4:], at+4*w {
			x := load(in, at>>3) >> (at & 7)
			dst[0] = base + int64(x&mask)
			x >>= w
			dst[1] = base + int64(x&mask)
			x >>= w
			dst[2] = base + int64(x&mask)
			dst[3] = base + int64(x>>w&mask)
		}
	case width <= MaxShiftedWidth/2:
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
