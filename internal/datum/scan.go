package datum

import (
	"unsafe"

	"github.com/barge/barge/internal/chars"
)

// This file has the steps that the parsers of text forms share.

// view returns b as a string that must not outlive the call that was given b.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// at returns s[i], or zero beyond the end.
func at(s string, i int) byte {
	if i < len(s) {
		return s[i]
	}
	return 0
}

// skip returns the first position from i on whose byte does not match.
func skip(s string, i int, match func(byte) bool) int {
	for i < len(s) && match(s[i]) {
		i++
	}
	return i
}

func trimSpace(s string) string {
	s = s[skip(s, 0, chars.IsSpace):]
	for s != "" && chars.IsSpace(s[len(s)-1]) {
		s = s[:len(s)-1]
	}
	return s
}

func cutSign(s string) (rest string, negative bool) {
	if c := at(s, 0); c == '-' || c == '+' {
		return s[1:], c == '-'
	}
	return s, false
}

// hasPrefixFold reports whether s starts with a lower-case ASCII word, in any case.
func hasPrefixFold(s, word string) bool {
	for i := range len(word) {
		if at(s, i)|0x20 != word[i] {
			return false
		}
	}
	return true
}

func equalFold(s, word string) bool { return len(s) == len(word) && hasPrefixFold(s, word) }
