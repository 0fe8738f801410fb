package simd

import (
	"encoding/binary"
	"math/bits"
)

const everyByte = 0x0101010101010101

// Marks returns the positions of the bytes that are a or b, which must be ASCII, or are
// no greater than CR. It puts them in dst, which must have room for one for every byte.
// The text must be no longer than MaxRun.
func Marks(dst []uint16, text []byte, a, b byte) []uint16 {
	if len(text) > MaxRun || a|b >= 0x80 {
		panic("simd: cannot mark this text")
	}
	dst = first(dst, len(text))
	as, bs := everyByte*uint64(a), everyByte*uint64(b)
	at, found := head(len(text), 32), 0
	if at > 0 {
		found = marksAVX2(dst, text[:at], as, bs, &setBits)
	}
	for ; at+64 <= len(text); at += 64 {
		for marks := markBlock((*[64]byte)(text[at:]), as, bs); marks != 0; marks &= marks - 1 {
			dst[found] = uint16(at + bits.TrailingZeros64(marks))
			found++
		}
	}
	for ; at < len(text); at++ {
		c := text[at]
		dst[found] = uint16(at)
		found += int(bit(c == a) | bit(c == b) | bit(c <= '\r'))
	}
	return dst[:found]
}

// markBlock returns a bit for each byte.
func markBlock(block *[64]byte, as, bs uint64) uint64 {
	const low, top = everyByte * 0x7f, everyByte * 0x80
	word := func(i int) uint64 {
		w := binary.LittleEndian.Uint64(block[i:])
		// Each sum carries into the top bit of the bytes that it does not look for.
		ascii := w & low
		others := (ascii^as+low)&(ascii^bs+low)&(ascii+everyByte*(0x7f-'\r')) | w
		return top &^ others * 0x0002040810204081 >> 56 << i
	}
	return word(0) | word(8) | word(16) | word(24) | word(32) | word(40) | word(48) | word(56)
}
