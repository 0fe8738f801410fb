// Package chars has the small operations on text that many layers need: the classes of ASCII
// bytes, which in SQL's syntax depend on no locale, and positions in UTF-8. It has no state.
package chars

import "strings"

// Spaces has the bytes of which [IsSpace] is true.
const Spaces = " \t\n\r\f\v"

// IsSpace reports whether c is white space.
func IsSpace(c byte) bool { return c == ' ' || c-'\t' <= '\r'-'\t' }

// IsDigit reports whether c is 0 to 9.
func IsDigit(c byte) bool { return c-'0' < 10 }

// IsLower reports whether c is a to z.
func IsLower(c byte) bool { return c-'a' < 26 }

// IsUpper reports whether c is A to Z.
func IsUpper(c byte) bool { return c-'A' < 26 }

// IsAlpha reports whether c is a letter of either case.
func IsAlpha(c byte) bool { return IsLower(c | 0x20) }

// IsAlnum reports whether c is a letter or a digit.
func IsAlnum(c byte) bool { return IsDigit(c) || IsAlpha(c) }

// DigitValue returns the value of a digit in a base up to 36, or 36 for any other byte.
func DigitValue(c byte) int {
	switch {
	case IsDigit(c):
		return int(c - '0')
	case IsAlpha(c):
		return int(c|0x20-'a') + 10
	}
	return 36
}

// HasWord reports whether a list separated by white space has a word.
func HasWord(list, word string) bool {
	for listed := range strings.FieldsSeq(list) {
		if listed == word {
			return true
		}
	}
	return false
}

// QuoteName writes an identifier in double quotes, whether or not it needs them.
func QuoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// QuoteText writes a string constant. It leaves backslashes alone, as
// standard_conforming_strings wants.
func QuoteText(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
