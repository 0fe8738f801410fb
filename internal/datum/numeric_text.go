package datum

import (
	"math"
	"math/big"
	"strings"

	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

func parseNumeric(_ *Style, text []byte, v *vector.Vector, i int) error {
	if coef, scale, ok := plainDecimal(text); ok {
		storeWord(v, i, coef, uint8(scale))
		return nil
	}
	x, err := ParseNumeric(text)
	if err == nil {
		x.Store(v, i)
	}
	return err
}

// fixedNumericParser returns the parser of numeric(precision, scale).
func fixedNumericParser(t sqltype.Type) Parser {
	precision, scale := t.PrecisionScale()
	general := func(_ *Style, text []byte, v *vector.Vector, i int) error {
		x, err := readNumeric(text)
		if err == nil {
			x, err = x.fit(precision, scale)
		}
		if err == nil {
			x.Store(v, i)
		}
		return err
	}
	if scale < 0 || scale > vector.MaxScale {
		return general
	}
	digits := min(precision, vector.MaxScale)
	return func(s *Style, text []byte, v *vector.Vector, i int) error {
		coef, given, ok := plainDecimal(text)
		pad := scale - given
		if !ok || pad < 0 || pad > digits || abs(coef) >= uint64(pow10[digits-pad]) {
			return general(s, text, v, i)
		}
		storeWord(v, i, coef*pow10[pad], uint8(scale))
		return nil
	}
}

// ParseNumeric reads the text form of a numeric.
func ParseNumeric(text []byte) (Numeric, error) {
	x, err := readNumeric(text)
	if err != nil {
		return x, err
	}
	if x.scale > maxNumericScale {
		return Numeric{}, errNumericOverflow
	}
	return x.checked()
}

// readNumeric may return a number somewhat beyond the limits of the type, for a
// modifier to round.
func readNumeric(text []byte) (Numeric, error) {
	number := trimSpace(view(text))
	s, negative := cutSign(number)
	switch {
	case equalFold(number, "nan"):
		return NumericNaN(), nil
	case equalFold(s, "inf"), equalFold(s, "infinity"):
		return NumericInf(-int(boolWord(negative))), nil
	}
	s, base := cutBase(s)
	whole, s := cutDigits(s, base)
	var fraction string
	if base == 10 && at(s, 0) == '.' {
		fraction, s = cutDigits(s[1:], base)
	}
	exponent := 0
	if base == 10 && at(s, 0)|0x20 == 'e' {
		rest, down := cutSign(s[1:])
		if run, rest := cutDigits(rest, base); run != "" {
			e, fits := magnitude(run, base)
			if !fits || e > math.MaxInt32/2 {
				return Numeric{}, errNumericOverflow
			}
			if exponent, s = int(e), rest; down {
				exponent = -exponent
			}
		}
	}
	if s != "" || whole == "" && fraction == "" {
		return Numeric{}, syntaxError(sqltype.Numeric, text)
	}
	return scaledDigits(whole+fraction, base, negative, exponent-len(fraction))
}

// cutDigits splits off a digit run, without its underscores.
func cutDigits(s string, base int) (digits, rest string) {
	n := digitRun(s, base)
	return strings.ReplaceAll(s[:n], "_", ""), s[n:]
}

// scaledDigits returns digits times 10^exponent, with bounded work however long
// the input is.
func scaledDigits(digits string, base int, negative bool, exponent int) (Numeric, error) {
	digits = strings.TrimLeft(digits, "0")
	if excess := -exponent - maxNumericScale - 1; excess > 0 {
		digits, exponent = digits[:max(len(digits)-excess, 0)], exponent+excess
	}
	if digits == "" {
		return Numeric{scale: int32(max(-exponent, 0))}, nil
	}
	if float64(len(digits)-1)*math.Log10(float64(base))+float64(exponent) > maxNumericDigits {
		return Numeric{}, errNumericOverflow
	}
	return fromDigits(digits, base, negative).shifted(exponent), nil
}

func fromDigits(digits string, base int, negative bool) Numeric {
	var x Numeric
	if coef, fits := magnitude(digits, base); fits && coef <= math.MaxInt64 {
		x.coef = int64(coef)
	} else {
		x.big, _ = new(big.Int).SetString(strings.Clone(digits), base)
	}
	if negative {
		return x.Neg()
	}
	return x
}

func printNumeric(_ *Style, dst []byte, v *vector.Vector, i int) []byte {
	switch x, scale := v.Words[i], v.ScaleAt(i); {
	case scale == 0:
		return printInt(nil, dst, v, i)
	case scale <= wordDigits:
		return appendScaled(appendMinus(dst, x < 0), abs(x), int(scale))
	}
	return NumericAt(v, i).appendText(dst)
}

func (x Numeric) String() string { return string(x.appendText(nil)) }

func (x Numeric) appendText(dst []byte) []byte {
	if x.Sign() < 0 {
		dst = append(dst, '-')
	}
	switch {
	case x.IsNaN():
		return append(dst, "NaN"...)
	case x.IsInf():
		return append(dst, "Infinity"...)
	case x.scale == 0:
		return x.appendDigits(dst)
	}
	var buf [40]byte
	digits := x.appendDigits(buf[:0])
	point := len(digits) - x.Scale()
	if point > 0 {
		return append(append(append(dst, digits[:point]...), '.'), digits[point:]...)
	}
	dst = append(dst, "0."...)
	for range -point {
		dst = append(dst, '0')
	}
	return append(dst, digits...)
}
