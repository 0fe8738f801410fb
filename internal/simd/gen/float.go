package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func floats() {
	kernel("numerators", "(dst, floats []int64, missed []byte, power uint64, narrow bool)", numerators)
	kernel("quotients", "(v []int64, power uint64, narrow bool)", quotients)
}

// divider returns a function that divides integers by the parameter power.
func divider() func(n VecVirtual, skip string) VecVirtual {
	power, narrow := spread(number("power")), Load(Param("narrow"), GP8())
	// AVX2 cannot convert words. Each half becomes the mantissa of a float with a fixed
	// exponent, and only the sum of the two is rounded.
	lowUnit := constant(math.Float64bits(1 << 52))
	highUnit := constant(math.Float64bits(1<<84 + 1<<63))
	bothUnits := constant(math.Float64bits(1<<84 + 1<<63 + 1<<52))
	return func(n VecVirtual, skip string) VecVirtual {
		low, high := YMM(), op(VPXOR, highUnit, op(VPSRLQ, U8(32), n))
		VPBLENDD(U8(0b01010101), n, lowUnit, low)
		x := op(VDIVPD, power, op(VADDPD, low, op(VSUBPD, bothUnits, high)))
		TESTB(narrow, narrow)
		JZ(LabelRef(skip))
		VCVTPD2PSY(x, x.AsX())
		VCVTPS2PD(x.AsX(), x)
		Label(skip)
		return x
	}
}

func numerators() {
	dst, floats, missed := address("dst"), address("floats"), address("missed")
	power, rounder, divide := spread(number("power")), constant(math.Float64bits(3<<51)), divider()
	each("dst", 8, func(i Register) {
		var exact [2]VecVirtual
		for k, label := range []string{"first", "second"} {
			x := load(words(floats, i, k))
			n := op(VPSUBQ, rounder, op(VADDPD, rounder, op(VMULPD, power, x)))
			VMOVDQU(n, words(dst, i, k))
			exact[k] = op(VPCMPEQQ, x, divide(n, label))
		}
		bits := signs(exact[0], exact[1])
		NOTL(bits.As32())
		MOVB(bits.As8(), Mem{Base: missed})
		INCQ(missed)
	})
}

func quotients() {
	v, divide := address("v"), divider()
	each("v", 4, func(i Register) { VMOVDQU(divide(load(words(v, i, 0)), "store"), words(v, i, 0)) })
}
