package datum

import (
	"math"
	"math/bits"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// ParseBool reads the spellings of a boolean, including unique prefixes.
func ParseBool(text string) (value, ok bool) {
	abbreviates := func(word string, shortest int) bool {
		return len(text) >= shortest && len(text) <= len(word) && hasPrefixFold(text, word[:len(text)])
	}
	switch at(text, 0) {
	case 't', 'T':
		return true, abbreviates("true", 1)
	case 'f', 'F':
		return false, abbreviates("false", 1)
	case 'y', 'Y':
		return true, abbreviates("yes", 1)
	case 'n', 'N':
		return false, abbreviates("no", 1)
	case 'o', 'O':
		on := abbreviates("on", 2)
		return on, on || abbreviates("off", 2)
	}
	return text == "1", text == "1" || text == "0"
}

func parseBool(_ *Style, text []byte, v *vector.Vector, i int) error {
	s := view(text)
	value := s == "t" || s == "true"
	if !value && s != "f" && s != "false" {
		var ok bool
		if value, ok = ParseBool(trimSpace(s)); !ok {
			return syntaxError(sqltype.Bool, text)
		}
	}
	v.Words[i] = boolWord(value)
	return nil
}

func boolWord(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

func printBool(_ *Style, dst []byte, v *vector.Vector, i int) []byte {
	return append(dst, "ft"[boolWord(v.Words[i] != 0)])
}

func maxOfInt(t sqltype.Type) int64 { return math.MaxInt64 >> (64 - 8*t.Size) }

func intParser(t sqltype.Type) Parser {
	limit := maxOfInt(t)
	return func(_ *Style, text []byte, v *vector.Vector, i int) (err error) {
		if x, ok := plainInt(text); ok && x <= limit && x >= -limit {
			v.Words[i] = x
			return nil
		}
		v.Words[i], err = parseInt(t, text)
		return err
	}
}

func parseInt(t sqltype.Type, text []byte) (int64, error) {
	s, negative := cutSign(trimSpace(view(text)))
	s, base := cutBase(s)
	n := digitRun(s, base)
	limit := uint64(maxOfInt(t)) + uint64(boolWord(negative))
	x, fits := magnitude(s[:n], base)
	switch {
	case !fits || x > limit:
		return 0, rangeError(t, text)
	case n == 0 || n < len(s):
		return 0, syntaxError(t, text)
	case negative:
		return -int64(x), nil
	}
	return int64(x), nil
}

func rangeError(t sqltype.Type, text []byte) error {
	return pgerr.New(pgerr.NumericValueOutOfRange, `value "%s" is out of range for type %s`, string(text), t.SQLName)
}

// cutBase removes a prefix 0x, 0o or 0b, with the underscore that may follow it.
func cutBase(s string) (rest string, base int) {
	if len(s) < 2 || s[0] != '0' {
		return s, 10
	}
	switch s[1] | 0x20 {
	case 'x':
		base = 16
	case 'o':
		base = 8
	case 'b':
		base = 2
	default:
		return s, 10
	}
	if at(s, 2) == '_' {
		return s[3:], base
	}
	return s[2:], base
}

// digitRun returns the length of the digits that start s, with single
// underscores allowed between them.
func digitRun(s string, base int) int {
	n := 0
	for chars.DigitValue(at(s, n)) < base || n > 0 && at(s, n) == '_' && chars.DigitValue(at(s, n+1)) < base {
		n++
	}
	return n
}

// magnitude returns the value of a digit run.
func magnitude(run string, base int) (x uint64, fits bool) {
	for i := range len(run) {
		if run[i] == '_' {
			continue
		}
		hi, lo := bits.Mul64(x, uint64(base))
		sum, carry := bits.Add64(lo, uint64(chars.DigitValue(run[i])), 0)
		if hi|carry != 0 {
			return 0, false
		}
		x = sum
	}
	return x, true
}

// parseOid follows C's conventions: a leading zero means octal, and negative
// numbers wrap around.
func parseOid(_ *Style, text []byte, v *vector.Vector, i int) error {
	s, negative := cutSign(trimSpace(view(text)))
	base := 10
	if hasPrefixFold(s, "0x") {
		s, base = s[2:], 16
	} else if at(s, 0) == '0' {
		base = 8
	}
	n := skip(s, 0, func(c byte) bool { return chars.DigitValue(c) < base })
	x, fits := magnitude(s[:n], base)
	if fits && (n == 0 || n < len(s)) {
		return syntaxError(systype.Oid, text)
	}
	if negative {
		x = -x
	}
	if !fits || int64(x) > math.MaxUint32 || int64(x) < math.MinInt32 {
		return rangeError(systype.Oid, text)
	}
	v.Words[i] = int64(uint32(x))
	return nil
}

func printInt(_ *Style, dst []byte, v *vector.Vector, i int) []byte {
	return appendUint(appendMinus(dst, v.Words[i] < 0), abs(v.Words[i]))
}
