package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// The compiler checks matcher against simd.Matcher, and these are its fields' offsets.
const (
	matcher = "struct{ Texts, Masks [2048]uint64; Longer [2048]uint16; Single [256]uint16; Pair [65536]uint16 }"
	texts   = 0
	masks   = texts + 8*2048
	longer  = masks + 8*2048
	single  = longer + 2*2048
	pair    = single + 2*256

	lanes, stripeBytes       = 8, 1024
	slotMultiplier, slotBits = 0x3779b100, 11
)

func symbols() {
	kernel("codeStripes", "(m *"+matcher+", out *[8][1024]byte, counts *[8]int, text []byte)", codeStripes)
}

// codeStripes has ordinary registers for lanes, since its work is all table lookups, and
// gathers are slower than loads on many processors.
func codeStripes() {
	m, out := number("m"), number("out")
	ends, counts, outStart, outEnd := AllocLocal(8*lanes), AllocLocal(8*lanes), AllocLocal(8), AllocLocal(8)
	var at [lanes]GPVirtual
	next, textEnd := address("text"), length("text")
	ADDQ(next, textEnd)
	for lane := range at {
		at[lane] = GP64()
		MOVQ(next, at[lane])
		ADDQ(U32(stripeBytes), next)
		CMPQ(next, textEnd)
		CMOVQHI(textEnd, next)
		MOVQ(next, ends.Offset(8*lane))
	}
	MOVQ(out, outStart)
	MOVQ(out, outEnd)
	ADDQ(U32(stripeBytes), outEnd)

	step := func(lane int) {
		x, slot, match, long := GP64(), GP64(), GP64(), GP64()
		MOVQ(Mem{Base: at[lane]}, x)
		IMUL3L(U32(slotMultiplier), x.As32(), slot.As32())
		SHRL(U8(32-slotBits), slot.As32())
		MOVWLZX(x.As16(), match.As32())
		MOVWLZX(Mem{Base: m, Disp: pair, Index: match, Scale: 2}, match.As32())
		MOVBLZX(x.As8(), long.As32())
		XORW(Mem{Base: m, Disp: single, Index: long, Scale: 2}, match.As16())
		MOVWLZX(Mem{Base: m, Disp: longer, Index: slot, Scale: 2}, long.As32())
		XORL(match.As32(), long.As32())
		ANDQ(Mem{Base: m, Disp: masks, Index: slot, Scale: 8}, x)
		XORQ(Mem{Base: m, Disp: texts, Index: slot, Scale: 8}, x)
		CMOVLEQ(long.As32(), match.As32())
		MOVB(match.As8(), Mem{Base: out, Disp: lane * stripeBytes})
		SHRL(U8(8), match.As32())
		ADDQ(match, at[lane])
	}
	repeat := func(label string) {
		INCQ(out)
		CMPQ(out, outEnd)
		JB(LabelRef(label))
	}

	Label("together")
	for lane := range at {
		CMPQ(at[lane], ends.Offset(8*lane))
		JAE(LabelRef("count"))
	}
	for lane := range at {
		step(lane)
	}
	repeat("together")

	Label("count")
	n := GP64()
	MOVQ(out, n)
	SUBQ(outStart, n)
	for lane := range at {
		MOVQ(n, counts.Offset(8*lane))
	}
	CMPQ(out, outEnd)
	JAE(LabelRef("done"))

	// A lane that has finished stays at its end, and its codes no longer count.
	Label("rest")
	busy := zero()
	for lane := range at {
		active := GP64()
		CMPQ(at[lane], ends.Offset(8*lane))
		CMOVQHI(ends.Offset(8*lane), at[lane])
		SBBQ(active, active)
		SUBQ(active, counts.Offset(8*lane))
		ORQ(active, busy)
	}
	JZ(LabelRef("done"))
	for lane := range at {
		step(lane)
	}
	repeat("rest")

	Label("done")
	result := Mem{Base: number("counts")}
	for half := range 2 {
		VMOVDQU(load(counts.Offset(32*half)), result.Offset(32*half))
	}
}
