package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func hashing() {
	kernel("mix", "(hashes []uint64, keys []int64, odd1, odd2 uint64)", func() {
		hashes, keys := address("hashes"), address("keys")
		odd1, odd2 := newFactor(spread(number("odd1"))), newFactor(spread(number("odd2")))
		each("hashes", 8, func(i Register) {
			for k := range 2 {
				x := odd1.times(op(VPXOR, words(keys, i, k), load(words(hashes, i, k))))
				high := op(VPSRLQ, U8(32), x)
				VMOVDQU(odd2.timesHalves(op(VPXOR, high, x), high), words(hashes, i, k))
			}
		})
	})
}
