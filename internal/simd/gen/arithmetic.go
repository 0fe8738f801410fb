package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func arithmetic() {
	const signature = "(dst, a, b []int64) (ma, mb uint64)"
	kernel("add", signature, binary(func(a, b VecVirtual) VecVirtual { return op(VPADDQ, b, a) }))
	kernel("subtract", signature, binary(func(a, b VecVirtual) VecVirtual { return op(VPSUBQ, b, a) }))
	kernel("multiply", signature, binary(func(a, b VecVirtual) VecVirtual { return newFactor(b).times(a) }))
	kernel("multiplyAdd", "(dst, a []int64, factor, term int64) (ma uint64)", func() {
		dst, a, factor, term := address("dst"), address("a"), newFactor(spread(number("factor"))), spread(number("term"))
		ma := newMagnitudes()
		each("dst", 4, func(i Register) {
			VMOVDQU(op(VPADDQ, term, factor.times(ma.load(words(a, i, 0)))), words(dst, i, 0))
		})
		ma.store("ma")
	})
}

func binary(compute func(a, b VecVirtual) VecVirtual) func() {
	return func() {
		dst, a, b, ma, mb := address("dst"), address("a"), address("b"), newMagnitudes(), newMagnitudes()
		each("dst", 4, func(i Register) {
			VMOVDQU(compute(ma.load(words(a, i, 0)), mb.load(words(b, i, 0))), words(dst, i, 0))
		})
		ma.store("ma")
		mb.store("mb")
	}
}

// magnitudes gathers those of the words that it loads.
type magnitudes struct{ all, zero VecVirtual }

func newMagnitudes() magnitudes { return magnitudes{constant(0), constant(0)} }

func (m magnitudes) load(from Mem) VecVirtual {
	x := load(from)
	VPOR(op(VPXOR, x, op(VPCMPGTQ, x, m.zero)), m.all, m.all)
	return x
}

func (m magnitudes) store(result string) {
	reduce(m.all, func(into, x VecVirtual) { VPOR(x, into, into) }, result)
}
