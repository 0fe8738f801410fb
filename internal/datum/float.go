package datum

import (
	"bytes"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// The decimal digits that survive a round trip through each type.
const (
	float4Digits = 6
	float8Digits = 15
)

func parseFloat8(_ *Style, text []byte, v *vector.Vector, i int) (err error) {
	var f float64
	switch coef, scale, ok := plainDecimal(text); {
	case !ok || coef == 0 && bytes.IndexByte(text, '-') >= 0:
		f, err = parseFloat(sqltype.Float8, text)
	case abs(coef) <= 1<<53:
		// Both operands are exact, so the quotient is correctly rounded.
		f = float64(coef) / float64(pow10[scale])
	default:
		f, err = strconv.ParseFloat(view(text), 64)
	}
	v.Words[i] = int64(math.Float64bits(f))
	return err
}

func parseFloat4(_ *Style, text []byte, v *vector.Vector, i int) (err error) {
	var f float64
	if coef, scale, ok := plainDecimal(text); ok && (coef != 0 || bytes.IndexByte(text, '-') < 0) && abs(coef) <= 1<<24 && scale <= 10 {
		f = float64(float32(coef) / float32(pow10[scale]))
	} else {
		f, err = parseFloat(sqltype.Float4, text)
	}
	v.Words[i] = int64(math.Float64bits(f))
	return err
}

// parseFloat accepts what C's strtod does.
func parseFloat(t sqltype.Type, text []byte) (float64, error) {
	number := trimSpace(view(text))
	s, negative := cutSign(number)
	sign := 1 - 2*float64(boolWord(negative))
	switch {
	case equalFold(s, "nan"):
		return math.Copysign(math.Float64frombits(0x7ff8<<48), sign), nil
	case equalFold(s, "inf"), equalFold(s, "infinity"):
		return math.Inf(int(sign)), nil
	}
	mantissa, end, hex := scanFloat(s)
	if end == 0 {
		return 0, syntaxError(t, text)
	}
	literal := s[:end]
	if hex && end == mantissa {
		literal += "p0"
	}
	f, err := strconv.ParseFloat(literal, 8*int(t.Size))
	if err != nil || f == 0 && strings.Trim(s[:mantissa], "0.xX") != "" {
		return 0, floatRangeError(t, number[:len(number)-len(s)+end])
	}
	if end < len(s) {
		return 0, syntaxError(t, text)
	}
	return sign * f, nil
}

func floatRangeError(t sqltype.Type, number string) error {
	return pgerr.New(pgerr.NumericValueOutOfRange, `"%s" is out of range for type %s`, number, t.SQLName)
}

// scanFloat returns where the mantissa and the whole of an unsigned number at
// the start of s end, or zeros if there is none.
func scanFloat(s string) (mantissa, end int, hex bool) {
	start, digit, exponent := 0, chars.IsDigit, byte('e')
	if hex = hasPrefixFold(s, "0x"); hex {
		start, digit, exponent = 2, func(c byte) bool { return chars.DigitValue(c) < 16 }, 'p'
	}
	mantissa = skip(s, start, digit)
	if at(s, mantissa) == '.' {
		mantissa = skip(s, mantissa+1, digit)
		start++
	}
	if mantissa == start {
		return 0, 0, false
	}
	if at(s, mantissa)|0x20 == exponent {
		rest, _ := cutSign(s[mantissa+1:])
		if n := skip(rest, 0, chars.IsDigit); n > 0 {
			return mantissa, len(s) - len(rest) + n, hex
		}
	}
	return mantissa, mantissa, hex
}

func printFloat4(s *Style, dst []byte, v *vector.Vector, i int) []byte {
	return appendFloat(dst, v.Floats()[i], 32, float4Digits, s.FloatDigits)
}

func printFloat8(s *Style, dst []byte, v *vector.Vector, i int) []byte {
	if s.FloatDigits > 0 {
		if out, ok := appendShortFloat(dst, v.Floats()[i]); ok {
			return out
		}
	}
	return appendFloat(dst, v.Floats()[i], 64, float8Digits, s.FloatDigits)
}

func appendFloat(dst []byte, f float64, size, digits, extra int) []byte {
	switch a := math.Abs(f); {
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case extra <= 0:
		return appendRounded(dst, f, max(digits+extra, 1))
	case a >= float64(pow10[digits]):
		return appendLargeFloat(dst, f, size)
	case a == 0 || a >= 1e-4 || size == 32 && float32(a) == 1e-4:
		return strconv.AppendFloat(dst, f, 'f', -1, size)
	}
	return strconv.AppendFloat(dst, f, 'e', -1, size)
}

// appendRounded is C's %g.
func appendRounded(dst []byte, f float64, digits int) []byte {
	var buf [32]byte
	text := strconv.AppendFloat(buf[:0], f, 'e', digits-1, 64)
	e := bytes.IndexByte(text, 'e')
	exponent, _ := strconv.Atoi(view(text[e+1:]))
	if exponent < -4 || exponent >= digits {
		return append(append(dst, trimFraction(text[:e])...), text[e:]...)
	}
	return append(dst, trimFraction(strconv.AppendFloat(buf[:0], f, 'f', digits-1-exponent, 64))...)
}

func trimFraction(number []byte) []byte {
	if bytes.IndexByte(number, '.') < 0 {
		return number
	}
	return bytes.TrimSuffix(bytes.TrimRight(number, "0"), []byte("."))
}

// appendLargeFloat prints the shortest decimal that is nearer to f than to any
// other float. Go also allows one that is exactly halfway, such as 1e23;
// PostgreSQL does not.
func appendLargeFloat(dst []byte, f float64, size int) []byte {
	_, halfStep := math.Frexp(f)
	if halfStep -= 54; size == 32 {
		halfStep += 53 - 24
	}
	for precision := -1; ; {
		out := strconv.AppendFloat(dst, f, 'e', precision, size)
		mantissa, exponent, _ := bytes.Cut(out[len(dst):], []byte("e"))
		var coef uint64
		digits := 0
		for _, c := range mantissa {
			if chars.IsDigit(c) {
				coef = coef*10 + uint64(c-'0')
				digits++
			}
		}
		// The halfway points are the odd multiples of 2^halfStep.
		e, _ := strconv.Atoi(view(exponent))
		if e -= digits - 1; e < 0 || bits.TrailingZeros64(coef)+e != halfStep {
			return out
		}
		precision = digits
	}
}
