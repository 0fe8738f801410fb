package datum

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// Numbers are printed eight digits at a time, as one word with no branch on their length.
// That writes to spare capacity, as append may.

const (
	wordDigits = 8
	wordLimit  = 1e8
)

// splitDigits is the inverse of joinDigits, for x below wordLimit. It halves the number
// into fours, pairs and then digits, dividing all the parts with one multiplication.
func splitDigits(x uint64) uint64 {
	word := x/10000 | x%10000<<32
	high := word * 10486 >> 20 & 0x0000007f0000007f
	word = high | (word-100*high)<<16
	high = word * 103 >> 10 & 0x000f000f000f000f
	return high | (word-10*high)<<8
}

// appendWord appends the first n digits of a word.
func appendWord(dst []byte, word uint64, n int) []byte {
	return binary.LittleEndian.AppendUint64(dst, word|everyByte*'0')[:len(dst)+n]
}

// appendUint is strconv.AppendUint in base 10.
func appendUint(dst []byte, x uint64) []byte {
	if x >= wordLimit {
		return appendWord(appendUint(dst, x/wordLimit), splitDigits(x%wordLimit), wordDigits)
	}
	word := splitDigits(x)
	zeros := bits.TrailingZeros64(word|1<<56) & 56
	return appendWord(dst, word>>zeros, wordDigits-zeros/8)
}

func appendMinus(dst []byte, negative bool) []byte {
	return append(dst, '-')[:len(dst)+int(boolWord(negative))]
}

// appendScaled appends x / 10^scale with that many decimals, from one to wordDigits.
func appendScaled(dst []byte, x uint64, scale int) []byte {
	if x >= wordLimit || scale == wordDigits {
		unit := uint64(pow10[scale])
		return appendWord(append(appendUint(dst, x/unit), '.'), splitDigits(x%unit)>>(8*(wordDigits-scale)), scale)
	}
	word, whole := splitDigits(x), wordDigits-scale
	zeros := min(bits.TrailingZeros64(word)/8, whole-1)
	return appendWord(append(appendWord(dst, word>>(8*zeros), whole-zeros), '.'), word>>(8*whole), scale)
}

// appendFraction appends x / wordLimit from its point on, without zeros at the end.
func appendFraction(dst []byte, x uint64) []byte {
	if x == 0 {
		return dst
	}
	word := splitDigits(x)
	return appendWord(append(dst, '.'), word, wordDigits-bits.LeadingZeros64(word)/8)
}

// appendShortFloat prints a float8 from 1e-4 to 1e13 if it has few decimals, as one that
// was typed or measured does. No two numbers of 15 digits are the same float, so one that
// reads back as f is the shortest.
func appendShortFloat(dst []byte, f float64) (out []byte, ok bool) {
	a := math.Abs(f)
	var whole, fraction uint64
	switch {
	case a < 1e-4:
	case a < 1e7:
		n := int64(a*1e8 + 0.5)
		whole, fraction, ok = uint64(n)/1e8, uint64(n)%1e8, float64(n)/1e8 == a
	case a < 1e13:
		n := int64(a*100 + 0.5)
		whole, fraction, ok = uint64(n)/100, uint64(n)%100*1e6, float64(n)/100 == a
	}
	if !ok {
		return dst, false
	}
	return appendFraction(appendUint(appendMinus(dst, f < 0), whole), fraction), true
}
