package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// The scan makes a bitmap of 32 bytes, and turns each byte of that into positions through a
// table. So no branch depends on the text.
func scanning() {
	kernel("marks", "(dst []uint16, text []byte, as, bs uint64, setBits *[256][8]uint8) (found int)", func() {
		dst, text, setBits, found := address("dst"), address("text"), number("setBits"), zero()
		as, bs, controls := spread(number("as")), spread(number("bs")), constant(0x0101010101010101*'\r')
		at, eight := constant(0), constant(0x0001000100010001*8)
		each("text", 32, func(i Register) {
			x, bitmap := load(Mem{Base: text, Index: i, Scale: 1}), GP32()
			either := op(VPOR, op(VPCMPEQB, as, x), op(VPCMPEQB, bs, x))
			VPMOVMSKB(op(VPOR, either, op(VPCMPEQB, op(VPMINUB, controls, x), x)), bitmap)
			for k := range 4 {
				bits, positions := GP64(), XMM()
				if k > 0 {
					SHRL(U8(8), bitmap)
				}
				MOVBLZX(bitmap.As8(), bits.As32())
				VPMOVZXBW(Mem{Base: setBits, Index: bits, Scale: 8}, positions)
				VPADDW(at.AsX(), positions, positions)
				VMOVDQU(positions, Mem{Base: dst, Index: found, Scale: 2})
				VPADDW(eight.AsX(), at.AsX(), at.AsX())
				POPCNTL(bits.As32(), bits.As32())
				ADDQ(bits, found)
			}
		})
		Store(found, Return("found"))
	})
}
