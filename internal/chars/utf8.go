package chars

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

// Clip cuts UTF-8 to at most n bytes, between characters.
func Clip[T ~string | ~[]byte](s T, n int) T {
	if len(s) <= n {
		return s
	}
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:n]
}

// continuations counts the bytes of a word that do not begin a character.
func continuations(w uint64) int { return bits.OnesCount64(w &^ (w << 1) & 0x8080808080808080) }

// starts is 1 for a byte that begins a character, and otherwise 0. It compiles to no branch.
func starts(c byte) int64 {
	if utf8.RuneStart(c) {
		return 1
	}
	return 0
}

// Count returns the number of characters in UTF-8.
func Count(s []byte) (n int64) {
	for ; len(s) >= 8; s = s[8:] {
		n += int64(8 - continuations(binary.LittleEndian.Uint64(s)))
	}
	for _, c := range s {
		n += starts(c)
	}
	return n
}

// Skip returns the bytes in the first n characters of s, or in all of s.
func Skip(s []byte, n int64) (i int) {
	for ; n >= 8 && i+8 <= len(s); i += 8 {
		n -= int64(8 - continuations(binary.LittleEndian.Uint64(s[i:])))
	}
	for ; i < len(s); i++ {
		if utf8.RuneStart(s[i]) {
			if n <= 0 {
				break
			}
			n--
		}
	}
	return i
}

// Last returns where the last n characters of s begin.
func Last(s []byte, n int64) int {
	i := len(s)
	for i > 0 && n > 0 {
		i--
		n -= starts(s[i])
	}
	return i
}
