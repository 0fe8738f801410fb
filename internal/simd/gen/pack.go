package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// Eight numbers fill as many bytes as each has bits, so every group of eight starts at a
// byte and is laid out alike.
func packing() {
	kernel("unpack", "(dst []int64, src []byte, base int64, width uint, shuffles *[64]byte, shifts *[8]uint64)", unpack)
	const signature = "(dst []byte, values []int64, base int64, width uint"
	kernel("packNarrow", signature+")", packNarrow)
	kernel("packPairs", signature+", shifts *[8]uint64)", packPairs)
	kernel("packWide", signature+", shifts *[8]uint64)", packWide)
}

// places returns the bytes at which every stride-th number of a group starts.
func places(group, width Register, stride int) []Mem {
	at := []Mem{{Base: group}}
	for i := stride; i < 8; i += stride {
		offset := GP64()
		IMUL3Q(U8(i), width, offset)
		SHRQ(U8(3), offset)
		at = append(at, Mem{Base: group, Index: offset, Scale: 1})
	}
	return at
}

// unpack loads 16 bytes for each pair, and gives each number the eight that it starts in.
func unpack() {
	dst, src, base, width := address("dst"), address("src"), spread(number("base")), number("width")
	shuffles, shifts := Mem{Base: number("shuffles")}, Mem{Base: number("shifts")}
	shuffle := []VecVirtual{load(shuffles), load(shuffles.Offset(32))}
	shift := []VecVirtual{load(shifts), load(shifts.Offset(32))}
	ones := constant(1<<64 - 1)
	mask := op(VPXOR, ones, op(VPSLLVQ, spread(width), ones))
	pairs := places(src, width, 2)
	each("dst", 8, func(i Register) {
		for k := range 2 {
			x := YMM()
			VMOVDQU(pairs[2*k], x.AsX())
			VINSERTI128(U8(1), pairs[2*k+1], x, x)
			x = op(VPAND, mask, op(VPSRLVQ, shift[k], op(VPSHUFB, shuffle[k], x)))
			VMOVDQU(op(VPADDQ, base, x), words(dst, i, k))
		}
		ADDQ(width, src)
	})
}

// joinPairs returns the pairs of a group in the order 0, 2, 1, 3.
func joinPairs(values, i Register, base, width VecVirtual) VecVirtual {
	a, b := op(VPSUBQ, base, load(words(values, i, 0))), op(VPSUBQ, base, load(words(values, i, 1)))
	return op(VPOR, op(VPUNPCKLQDQ, b, a), op(VPSLLVQ, width, op(VPUNPCKHQDQ, b, a)))
}

// packNarrow joins a group of up to 16 bits each into two words.
func packNarrow() {
	dst, values, base, width := address("dst"), address("values"), spread(number("base")), number("width")
	once := spread(width)
	twice, fourfold, all := op(VPSLLQ, U8(1), once), op(VPSLLQ, U8(2), once), constant(64)
	// The second four straddle the words. A shift by 64 leaves nothing.
	up, down := op(VPUNPCKLQDQ, all, fourfold), op(VPUNPCKLQDQ, op(VPSUBQ, fourfold, all), all)
	each("values", 8, func(i Register) {
		pairs := joinPairs(values, i, base, once)
		fours, first, second, spill := upperHalf(pairs), XMM(), XMM(), XMM()
		VPSLLVQ(twice.AsX(), fours, fours)
		VPOR(pairs.AsX(), fours, fours)
		VMOVQ(fours, first)
		VPUNPCKHQDQ(fours, fours, second)
		VPSRLVQ(down.AsX(), second, spill)
		VPSLLVQ(up.AsX(), second, second)
		VPOR(spill, first, first)
		VPOR(second, first, first)
		VMOVDQU(first, Mem{Base: dst})
		ADDQ(width, dst)
	})
}

// aligned returns the words to store at the bytes where some items start: each item moved up
// to its bit, above the last bits of the one before. Stored in order, each word overwrites
// the unfinished end of the last, and none waits for another.
func aligned(items, before, up, down VecVirtual) VecVirtual {
	return op(VPOR, op(VPSLLVQ, up, items), op(VPSRLVQ, down, before))
}

// packPairs serves widths at which two numbers and a shift fit a word.
func packPairs() {
	dst, values, base, width := address("dst"), address("values"), spread(number("base")), number("width")
	once, shifts := spread(width), Mem{Base: number("shifts")}
	up := op(VPUNPCKLQDQ, shifts.Offset(32), load(shifts))
	down := op(VPSUBQ, up, op(VPADDQ, once, once))
	at := places(dst, width, 2)
	each("values", 8, func(i Register) {
		pairs := joinPairs(values, i, base, once)
		x := aligned(pairs, op(VPERMQ, U8(0b01_00_10_00), pairs), up, down)
		high := upperHalf(x)
		VMOVQ(x.AsX(), at[0])
		VMOVQ(high, at[1])
		VMOVHPS(x.AsX(), at[2])
		VMOVHPS(high, at[3])
		ADDQ(width, dst)
	})
}

func packWide() {
	dst, values, base, width := address("dst"), address("values"), spread(number("base")), number("width")
	once, shifts := spread(width), Mem{Base: number("shifts")}
	up := []VecVirtual{load(shifts), load(shifts.Offset(32))}
	down := []VecVirtual{op(VPSUBQ, up[0], once), op(VPSUBQ, up[1], once)}
	at := places(dst, width, 1)
	each("values", 8, func(i Register) {
		for k := range 2 {
			items := op(VPSUBQ, base, load(words(values, i, k)))
			var before VecVirtual
			if k == 0 {
				before = op(VPERMQ, U8(0b10_01_00_00), items)
			} else {
				before = op(VPSUBQ, base, load(words(values, i, k).Offset(-8)))
			}
			x := aligned(items, before, up[k], down[k])
			high := upperHalf(x)
			VMOVQ(x.AsX(), at[4*k])
			VMOVHPS(x.AsX(), at[4*k+1])
			VMOVQ(high, at[4*k+2])
			VMOVHPS(high, at[4*k+3])
		}
		ADDQ(width, dst)
	})
}
