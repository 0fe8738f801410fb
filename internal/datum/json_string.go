package datum

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// The letters that may follow a backslash, and what they stand for.
const (
	jsonEscapeLetters = `"\bfnrt/`
	jsonEscapeValues  = "\"\\\b\f\n\r\t/"
	jsonHexDigits     = "0123456789abcdef"
)

// plainJSONRun returns the position of the first quote, backslash or control
// character from i on, looking at eight bytes at a time.
func plainJSONRun(s []byte, i int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; i+8 <= len(s); i += 8 {
		x := binary.LittleEndian.Uint64(s[i:])
		if found := ((x - ' '*ones) | ((x ^ '"'*ones) - ones) | ((x ^ '\\'*ones) - ones)) &^ x & highs; found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(s) && s[i] >= ' ' && s[i] != '"' && s[i] != '\\' {
		i++
	}
	return i
}

// AppendJSONString appends s in quotes, with the escapes that JSON requires.
func AppendJSONString(dst, s []byte) []byte {
	dst = append(dst, '"')
	for {
		n := plainJSONRun(s, 0)
		if dst = append(dst, s[:n]...); n == len(s) {
			return append(dst, '"')
		}
		if i := strings.IndexByte(jsonEscapeValues, s[n]); i >= 0 {
			dst = append(dst, '\\', jsonEscapeLetters[i])
		} else {
			dst = append(dst, '\\', 'u', '0', '0', jsonHexDigits[s[n]>>4], jsonHexDigits[s[n]&15])
		}
		s = s[n+1:]
	}
}

// What readJSONEscape returns in place of a character.
const (
	escapeCutShort = -1 - iota
	escapeUnknown
	escapeNotHex
)

func isHighSurrogate(r rune) bool { return r&^0x3ff == 0xd800 }

func endOfRune(s []byte, i int) int {
	_, n := utf8.DecodeRune(s[i:])
	return i + n
}

// readJSONEscape reads the escape at i, joining a surrogate to its partner if it has one.
func readJSONEscape(s []byte, i int) (r rune, end int) {
	r, end = readOneJSONEscape(s, i)
	if isHighSurrogate(r) {
		low, after := readOneJSONEscape(s, end)
		if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
			return pair, after
		}
	}
	return r, end
}

func readOneJSONEscape(s []byte, i int) (r rune, end int) {
	if i+1 >= len(s) || s[i] != '\\' {
		return escapeCutShort, len(s)
	}
	if s[i+1] != 'u' {
		if letter := strings.IndexByte(jsonEscapeLetters, s[i+1]); letter >= 0 {
			return rune(jsonEscapeValues[letter]), i + 2
		}
		return escapeUnknown, endOfRune(s, i+1)
	}
	for end = i + 2; end < i+6; end++ {
		if end == len(s) {
			return escapeCutShort, end
		}
		digit := strings.IndexByte(jsonHexDigits, s[end]|0x20)
		if digit < 0 || s[end] < '0' {
			return escapeNotHex, endOfRune(s, end)
		}
		r = r<<4 | rune(digit)
	}
	return r, end
}

// appendJSONUnescaped appends what stands between the quotes of a valid string.
func appendJSONUnescaped(dst, s []byte) []byte {
	for {
		i := bytes.IndexByte(s, '\\')
		if i < 0 {
			return append(dst, s...)
		}
		r, end := readJSONEscape(s, i)
		dst, s = utf8.AppendRune(append(dst, s[:i]...), r), s[end:]
	}
}
