package simd

import (
	"math/bits"
	"unsafe"
)

const (
	// StripeBytes is the length of the pieces of text that are coded apart.
	StripeBytes = 1024
	// Lanes is how many stripes are coded at once. A step waits for the one before it, so it
	// takes several in turn to keep a core busy.
	Lanes = 8
	// LongSlots is the number of places for symbols of three or more bytes.
	LongSlots = 1 << longSlotBits

	longSlotBits = 11
	// slotMultiplier ends in a zero byte, and so drops the fourth of the text.
	slotMultiplier = 0x3779b100
)

// LongSlot returns the place for the symbols that start with some three bytes.
func LongSlot(text uint64) uint32 { return uint32(text) * slotMultiplier >> (32 - longSlotBits) }

// Matcher finds the longest symbol at a position. A match is a length, which is not zero,
// times 256 plus a code. Each table holds the bits in which its match differs from the
// next shorter one, so a lookup needs no branch.
type Matcher struct {
	// A longer symbol matches where the next eight bytes, under its mask, are its text.
	Texts, Masks [LongSlots]uint64
	Longer       [LongSlots]uint16
	Single       [1 << 8]uint16
	Pair         [1 << 16]uint16
}

// matchTables is Matcher as the assembly declares it.
type matchTables = struct {
	Texts, Masks [2048]uint64
	Longer       [2048]uint16
	Single       [256]uint16
	Pair         [65536]uint16
}

func (m *Matcher) match(text uint64) uint {
	slot := LongSlot(text)
	_, equal := bits.Sub64(text&m.Masks[slot]^m.Texts[slot], 1, 0)
	return uint(m.Single[uint8(text)] ^ m.Pair[uint16(text)] ^ m.Longer[slot]&-uint16(equal))
}

// withSlack returns the address of text, having checked the capacity behind it.
func withSlack(text []byte) unsafe.Pointer {
	return unsafe.Pointer(unsafe.SliceData(text[:len(text)+Slack]))
}

// AppendCodes appends the codes for text, which must have Slack bytes of capacity behind it.
// The last symbol may reach into those.
func (m *Matcher) AppendCodes(dst, text []byte) []byte { return m.codeFrom(dst, text, 0) }

func (m *Matcher) codeFrom(dst, text []byte, at uint) []byte {
	for in := withSlack(text); at < uint(len(text)); {
		x := m.match(load(in, at))
		dst, at = append(dst, byte(x)), at+x>>8
	}
	return dst
}

// CodeStripes is AppendCodes for each of the first Lanes stripes of text, or as many as it
// has. It returns the count of each one's codes.
func (m *Matcher) CodeStripes(out *[Lanes][StripeBytes]byte, text []byte) (counts [Lanes]int) {
	text = text[:min(len(text), Lanes*StripeBytes)]
	// Idle lanes take as long as busy ones.
	if withSlack(text); useAVX2 && len(text) > 2*StripeBytes {
		codeStripesAVX2((*matchTables)(m), out, &counts, text)
		return counts
	}
	lane := 0
	for ; len(text) >= 4*StripeBytes; lane, text = lane+4, text[4*StripeBytes:] {
		m.codeFour((*[4][StripeBytes]byte)(out[lane:]), counts[lane:], text)
	}
	for ; len(text) > 0; lane++ {
		n := min(len(text), StripeBytes)
		counts[lane], text = len(m.AppendCodes(out[lane][:0], text[:n])), text[n:]
	}
	return counts
}

// codeFour codes four whole stripes, which are as many as the compiler has registers for.
func (m *Matcher) codeFour(out *[4][StripeBytes]byte, counts []int, text []byte) {
	in := withSlack(text[:4*StripeBytes])
	var a, b, c, d, n uint
	for ; a|b|c|d < StripeBytes; n++ {
		i := n % StripeBytes
		x := m.match(load(in, a))
		out[0][i], a = byte(x), a+x>>8
		x = m.match(load(in, b+StripeBytes))
		out[1][i], b = byte(x), b+x>>8
		x = m.match(load(in, c+2*StripeBytes))
		out[2][i], c = byte(x), c+x>>8
		x = m.match(load(in, d+3*StripeBytes))
		out[3][i], d = byte(x), d+x>>8
	}
	for lane, at := range [4]uint{a, b, c, d} {
		counts[lane] = len(m.codeFrom(out[lane][:n], text[lane*StripeBytes:][:StripeBytes], at))
	}
}
