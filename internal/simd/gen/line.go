package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func lines() {
	kernel("bounds", "(v []int64) (lo, hi int64)", bounds)
	kernel("isSeries", "(v []int64, first, step int64) (ok bool)", isSeries)
	kernel("fillSeries", "(dst []int64, first, step int64)", fillSeries)
	kernel("subtractLine", "(dst, values []int64, slope int64)", subtractLine)
	kernel("addLine", "(v []int64, base, step, slope int64)", addLine)
}

func bounds() {
	lower := func(lo, x VecVirtual) { VBLENDVPD(op(VPCMPGTQ, x, lo), x, lo, lo) }
	raise := func(hi, x VecVirtual) { VBLENDVPD(op(VPCMPGTQ, hi, x), x, hi, hi) }
	v := address("v")
	// Four of each hide the wait for a comparison.
	var lo, hi [4]VecVirtual
	for k := range lo {
		lo[k], hi[k] = load(Mem{Base: v}), load(Mem{Base: v})
	}
	each("v", 16, func(i Register) {
		for k := range lo {
			x := load(words(v, i, k))
			lower(lo[k], x)
			raise(hi[k], x)
		}
	})
	for k := 1; k < len(lo); k++ {
		lower(lo[0], lo[k])
		raise(hi[0], hi[k])
	}
	reduce(lo[0], lower, "lo")
	reduce(hi[0], raise, "hi")
}

// series returns a function that gives the kth four terms of a series, and moves those on
// by a group of so many fours.
func series(first VecVirtual, step Register, fours int) func(k int, use func(VecVirtual)) {
	one, none := spread(step), constant(0)
	two, four := op(VPSLLQ, U8(1), one), op(VPSLLQ, U8(2), one)
	VPBLENDD(U8(0b00_11_00_11), none, one, one)
	VPBLENDD(U8(0b00_00_11_11), none, two, two)
	terms, stride := []VecVirtual{op(VPADDQ, first, op(VPADDQ, one, two))}, four
	for k := 1; k < fours; k++ {
		terms, stride = append(terms, op(VPADDQ, four, terms[k-1])), op(VPADDQ, four, stride)
	}
	return func(k int, use func(VecVirtual)) {
		use(terms[k])
		VPADDQ(stride, terms[k], terms[k])
	}
}

func isSeries() {
	v, next, differs := address("v"), series(spread(number("first")), number("step"), 4), constant(0)
	each("v", 16, func(i Register) {
		for k := range 4 {
			next(k, func(x VecVirtual) { VPOR(op(VPXOR, words(v, i, k), x), differs, differs) })
		}
	})
	ok := GP8()
	VPTEST(differs, differs)
	SETEQ(ok)
	Store(ok, Return("ok"))
}

func fillSeries() {
	dst, next := address("dst"), series(spread(number("first")), number("step"), 4)
	each("dst", 16, func(i Register) {
		for k := range 4 {
			next(k, func(x VecVirtual) { VMOVDQU(x, words(dst, i, k)) })
		}
	})
}

// AVX2 has no signed shift of words. A line that starts at 2^63 can be shifted without
// sign, which leaves it too high by lineBias.
const (
	slopeBits = 16
	lineBias  = 1 << (63 - slopeBits)
)

func subtractLine() {
	dst, values := address("dst"), address("values")
	next, bias := series(constant(1<<63), number("slope"), 2), constant(lineBias)
	each("dst", 8, func(i Register) {
		for k := range 2 {
			next(k, func(line VecVirtual) {
				x := op(VPADDQ, words(values, i, k), bias)
				VMOVDQU(op(VPSUBQ, op(VPSRLQ, U8(slopeBits), line), x), words(dst, i, k))
			})
		}
	})
}

func addLine() {
	v, step := address("v"), newFactor(spread(number("step")))
	base := op(VPSUBQ, step.times(constant(lineBias)), spread(number("base")))
	next := series(constant(1<<63), number("slope"), 2)
	each("v", 8, func(i Register) {
		for k := range 2 {
			next(k, func(line VecVirtual) {
				x := op(VPADDQ, words(v, i, k), op(VPSRLQ, U8(slopeBits), line))
				VMOVDQU(op(VPADDQ, base, step.times(x)), words(v, i, k))
			})
		}
	})
}
