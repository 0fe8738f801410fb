package datum

import (
	"encoding/binary"
	"math/bits"
)

// Numbers of up to eight characters are read as one word, with no branch on
// their length. That needs capacity beyond the text, which the fields of a file
// have; other text is read a byte at a time.

const (
	everyByte = 0x0101010101010101
	// maxPlainDigits always fit an int64.
	maxPlainDigits = 18
)

// loadDigits returns text of one to eight bytes, padded on the left with zeros.
// Digits become their values, and the first is in the lowest byte.
func loadDigits(text []byte) (word uint64, ok bool) {
	if uint(len(text)-1) >= 8 || cap(text) < 8 {
		return 0, false
	}
	return (binary.LittleEndian.Uint64(text[:8]) ^ everyByte*'0') << ((64 - 8*len(text)) & 63), true
}

// nonDigits returns the top bit of each byte that is above 9. Beyond the first
// such byte, it may return more.
func nonDigits(word uint64) uint64 { return (word + everyByte*(0x7f-9) | word) & (everyByte * 0x80) }

// joinDigits combines neighbours into pairs, fours and then all eight.
func joinDigits(word uint64) int64 {
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return int64(word * (10000<<32 + 1) >> 32)
}

func cutMinus(text []byte) (rest []byte, sign int64) {
	n := boolWord(len(text) > 0 && text[0] == '-')
	return text[n:], 1 - 2*n
}

// plainInt reads an optional minus sign and up to maxPlainDigits digits.
func plainInt(text []byte) (x int64, ok bool) {
	text, sign := cutMinus(text)
	if word, ok := loadDigits(text); ok {
		return sign * joinDigits(word), nonDigits(word) == 0
	}
	for _, c := range text {
		if c -= '0'; c > 9 {
			return 0, false
		}
		x = x*10 + int64(c)
	}
	return sign * x, uint(len(text)-1) < maxPlainDigits
}

// plainDecimal is like plainInt, but there may be a point among the digits.
func plainDecimal(text []byte) (coef int64, scale int, ok bool) {
	text, sign := cutMinus(text)
	if word, ok := loadDigits(text); ok {
		if others := nonDigits(word); others != 0 {
			// The digits before the point move up over it.
			point := bits.TrailingZeros64(others) & 56
			ok = byte(word>>point) == '.'^'0' && len(text) > 1
			word, scale = word&(1<<point-1)<<8|word&^(1<<point<<8-1), 7-point/8
		}
		return sign * joinDigits(word), scale, ok && nonDigits(word) == 0
	}
	digits := len(text)
	for i, c := range text {
		switch {
		case c-'0' <= 9:
			coef = coef*10 + int64(c-'0')
		case c == '.' && digits == len(text):
			digits--
			scale = digits - i
		default:
			return 0, 0, false
		}
	}
	return sign * coef, scale, uint(digits-1) < maxPlainDigits
}
