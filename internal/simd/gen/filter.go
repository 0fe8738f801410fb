package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func filters() {
	const signature = "(dst, a, b []int64, flip int64)"
	kernel("equal", signature, comparison(func(a Mem, b VecVirtual) VecVirtual { return op(VPCMPEQQ, a, b) }))
	kernel("less", signature, comparison(func(a Mem, b VecVirtual) VecVirtual { return op(VPCMPGTQ, a, b) }))
	kernel("keep", "(dst, rows []int32, flags []int64, setBits *[256][8]uint8) (kept int)", keep)
}

func comparison(test func(a Mem, b VecVirtual) VecVirtual) func() {
	return func() {
		dst, a, b, flip := address("dst"), address("a"), address("b"), spread(number("flip"))
		each("dst", 8, func(i Register) {
			for k := range 2 {
				holds := op(VPSRLQ, U8(63), test(words(a, i, k), load(words(b, i, k))))
				VMOVDQU(op(VPXOR, flip, holds), words(dst, i, k))
			}
		})
	}
}

// keep moves the chosen ones of eight rows to the front, and stores all eight. The store
// never passes the rows that have been read, so it can work in place.
func keep() {
	dst, rows, flags, setBits, kept := address("dst"), address("rows"), address("flags"), number("setBits"), zero()
	each("rows", 8, func(i Register) {
		bits := signs(op(VPSLLQ, U8(63), load(words(flags, i, 0))), op(VPSLLQ, U8(63), load(words(flags, i, 1))))
		order := YMM()
		VPMOVZXBD(Mem{Base: setBits, Index: bits, Scale: 8}, order)
		VMOVDQU(op(VPERMD, Mem{Base: rows, Index: i, Scale: 4}, order), Mem{Base: dst, Index: kept, Scale: 4})
		POPCNTL(bits.As32(), bits.As32())
		ADDQ(bits, kept)
	})
	Store(kept, Return("kept"))
}
