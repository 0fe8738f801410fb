package datum

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
	"strconv"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

const (
	// maxNumericDigits and maxNumericScale limit the digits before and after the point.
	maxNumericDigits = 131072
	maxNumericScale  = 16383
	// groupDigits is the size of the digit groups in which PostgreSQL counts
	// when it chooses a result's scale.
	groupDigits = 4
)

var errNumericOverflow = pgerr.New(pgerr.NumericValueOutOfRange, "value overflows numeric format")

// numericClass sorts in SQL's order.
type numericClass int8

const (
	minusInf numericClass = iota - 1
	finite
	plusInf
	notANumber
)

// Numeric is an exact decimal with a display scale, an infinity or NaN. It is
// immutable, and its zero value is 0.
type Numeric struct {
	// The value times 10^scale is in coef if it fits, other than as
	// math.MinInt64, and otherwise in big.
	coef  int64
	big   *big.Int
	scale int32
	class numericClass
}

// NumericNaN returns NaN.
func NumericNaN() Numeric { return Numeric{class: notANumber} }

// NumericInf returns the infinity with the given sign.
func NumericInf(sign int) Numeric {
	if sign < 0 {
		return Numeric{class: minusInf}
	}
	return Numeric{class: plusInf}
}

// NumericFromInt returns x with scale 0.
func NumericFromInt(x int64) Numeric { return NumericFromScaled(x, 0) }

// NumericFromScaled returns coef / 10^scale, for a scale that is not negative.
func NumericFromScaled(coef int64, scale int) Numeric {
	if coef == math.MinInt64 {
		return Numeric{big: big.NewInt(coef), scale: int32(scale)}
	}
	return Numeric{coef: coef, scale: int32(scale)}
}

// NumericFromBig is like [NumericFromScaled]. It takes coef over.
func NumericFromBig(coef *big.Int, scale int) Numeric {
	if coef.BitLen() < 64 {
		return Numeric{coef: coef.Int64(), scale: int32(scale)}
	}
	return Numeric{big: coef, scale: int32(scale)}
}

// NumericFromFloat converts a float of 32 or 64 bits as a cast does, keeping
// only the digits that such a float always preserves.
func NumericFromFloat(f float64, size int) Numeric {
	switch {
	case math.IsNaN(f):
		return NumericNaN()
	case math.IsInf(f, 0):
		return NumericInf(cmp.Compare(f, 0))
	}
	digits := float8Digits
	if size == 32 {
		digits = float4Digits
	}
	var buf [32]byte
	mantissa, exponent, _ := bytes.Cut(strconv.AppendFloat(buf[:0], f, 'e', digits-1, 64), []byte("e"))
	coef, scale, _ := plainDecimal(trimFraction(mantissa))
	e, _ := strconv.Atoi(view(exponent))
	return Numeric{coef: coef}.shifted(e - scale)
}

// A numeric that does not fit a word is held as bytes, in vectors and on disk:
//
//	0       1              3
//	[ tag ] [ scale, BE ]  [ magnitude, big-endian, no leading zero byte ]
//
// The value is the magnitude over 10^scale. NaN and the infinities are the tag
// alone.
const (
	tagPlus = iota
	tagMinus
	tagNaN
	tagPlusInf
	tagMinusInf

	wideHeader = 3
)

// NumericAt returns row i of v.
func NumericAt(v *vector.Vector, i int) Numeric {
	if scale := v.ScaleAt(i); scale != vector.Wide {
		return Numeric{coef: v.Words[i], scale: int32(scale)}
	}
	return decodeWide(v.Bytes(i))
}

func decodeWide(b []byte) Numeric {
	if len(b) < wideHeader {
		switch at(view(b), 0) {
		case tagPlusInf:
			return NumericInf(1)
		case tagMinusInf:
			return NumericInf(-1)
		}
		return NumericNaN()
	}
	x := Numeric{scale: int32(binary.BigEndian.Uint16(b[1:]))}
	if size := b[wideHeader:]; len(size) < 8 || len(size) == 8 && size[0] < 0x80 {
		x.coef = int64(bigEndian(size))
	} else {
		x.big = new(big.Int).SetBytes(size)
	}
	if b[0] == tagMinus {
		return x.Neg()
	}
	return x
}

// Store puts x in row i of v, as a word if it fits one.
func (x Numeric) Store(v *vector.Vector, i int) {
	if x.isSmall() && x.scale <= vector.MaxScale {
		storeWord(v, i, x.coef, uint8(x.scale))
		return
	}
	start := len(v.Data)
	v.Data = x.appendWide(v.Data)
	v.SetTail(i, start)
	v.SetScale(i, vector.Wide)
}

func storeWord(v *vector.Vector, i int, coef int64, scale uint8) {
	v.Words[i] = coef
	if len(v.Words) == 1 {
		v.Scale, v.Scales = scale, v.Scales[:0]
	}
	v.SetScale(i, scale)
}

func (x Numeric) appendWide(dst []byte) []byte {
	tag := byte(tagPlus)
	switch {
	case x.class == notANumber:
		return append(dst, tagNaN)
	case x.class == plusInf:
		return append(dst, tagPlusInf)
	case x.class == minusInf:
		return append(dst, tagMinusInf)
	case x.Sign() < 0:
		tag = tagMinus
	}
	dst = binary.BigEndian.AppendUint16(append(dst, tag), uint16(x.scale))
	if x.big == nil {
		var buf [8]byte
		binary.BigEndian.PutUint64(buf[:], abs(x.coef))
		return append(dst, buf[bits.LeadingZeros64(abs(x.coef))/8:]...)
	}
	start := len(dst)
	dst = append(dst, make([]byte, (x.big.BitLen()+7)/8)...)
	x.big.FillBytes(dst[start:])
	return dst
}

func (x Numeric) isSmall() bool { return x.big == nil && x.class == finite }

// IsNaN reports whether x is NaN.
func (x Numeric) IsNaN() bool { return x.class == notANumber }

// IsInf reports whether x is one of the infinities.
func (x Numeric) IsInf() bool { return x.class == plusInf || x.class == minusInf }

// Scale returns the number of digits that x shows after the point.
func (x Numeric) Scale() int { return int(x.scale) }

// Sign returns -1, 0 or 1. NaN has sign 0.
func (x Numeric) Sign() int {
	switch {
	case x.IsInf():
		return int(x.class)
	case x.big != nil:
		return x.big.Sign()
	}
	return cmp.Compare(x.coef, 0)
}

// Neg returns -x.
func (x Numeric) Neg() Numeric {
	switch {
	case x.IsInf():
		x.class = -x.class
	case x.big != nil:
		x.big = new(big.Int).Neg(x.big)
	default:
		x.coef = -x.coef
	}
	return x
}

// Abs returns x without its sign.
func (x Numeric) Abs() Numeric {
	if x.Sign() < 0 {
		return x.Neg()
	}
	return x
}

// Cmp orders by value, with NaN last.
func (x Numeric) Cmp(y Numeric) int {
	if x.class != finite || y.class != finite {
		return cmp.Compare(x.class, y.class)
	}
	x, y = align(x, y)
	if x.big == nil && y.big == nil {
		return cmp.Compare(x.coef, y.coef)
	}
	return x.bigCoef().Cmp(y.bigCoef())
}

// Int64 rounds x to a bigint.
func (x Numeric) Int64() (int64, error) { return x.Int(sqltype.Int8) }

// Int rounds x to the integer type t.
func (x Numeric) Int(t sqltype.Type) (int64, error) {
	switch {
	case x.IsNaN():
		return 0, pgerr.New(pgerr.FeatureNotSupported, "cannot convert NaN to %s", t.SQLName)
	case x.IsInf():
		return 0, pgerr.New(pgerr.FeatureNotSupported, "cannot convert infinity to %s", t.SQLName)
	}
	x = x.rescale(0, halfUp)
	n, fits := x.coef, true
	if x.big != nil {
		n, fits = x.big.Int64(), x.big.IsInt64()
	}
	if limit := maxOfInt(t); !fits || n > limit || n < -limit-1 {
		return 0, pgerr.New(pgerr.NumericValueOutOfRange, "%s out of range", t.SQLName)
	}
	return n, nil
}

// Float64 returns the nearest double precision number.
func (x Numeric) Float64() (float64, error) {
	if x.isSmall() && abs(x.coef) <= 1<<53 && x.scale <= vector.MaxScale {
		return float64(x.coef) / float64(pow10[x.scale]), nil
	}
	return parseFloat(sqltype.Float8, x.appendText(nil))
}

// Float32 returns the nearest real, widened.
func (x Numeric) Float32() (float64, error) {
	var buf [32]byte
	return parseFloat(sqltype.Float4, x.appendText(buf[:0]))
}

var pow10 = func() (p [vector.MaxScale + 1]int64) {
	p[0] = 1
	for i := 1; i < len(p); i++ {
		p[i] = 10 * p[i-1]
	}
	return p
}()

var bigPowers = func() (p [80]*big.Int) {
	p[0] = big.NewInt(1)
	for i := 1; i < len(p); i++ {
		p[i] = new(big.Int).Mul(p[i-1], big.NewInt(10))
	}
	return p
}()

// bigPow10 returns 10^n, which is read-only.
func bigPow10(n int) *big.Int {
	if n < len(bigPowers) {
		return bigPowers[n]
	}
	return new(big.Int).Exp(bigPowers[1], big.NewInt(int64(n)), nil)
}

func abs(x int64) uint64 {
	if x < 0 {
		return -uint64(x)
	}
	return uint64(x)
}

// countDigits returns the decimal length of an x below 2^63; zero has none.
func countDigits(x uint64) int {
	n := bits.Len64(x) * 1233 >> 12
	if x >= uint64(pow10[n]) {
		n++
	}
	return n
}

// bigCoef returns the coefficient, which is read-only.
func (x Numeric) bigCoef() *big.Int {
	if x.big != nil {
		return x.big
	}
	return big.NewInt(x.coef)
}

// wholeDigits returns the n for which 10^(n-1) <= |x| < 10^n. x is not zero.
func (x Numeric) wholeDigits() int {
	if x.big == nil {
		return countDigits(abs(x.coef)) - x.Scale()
	}
	n := int(float64(x.big.BitLen()) * (math.Ln2 / math.Ln10))
	if x.big.CmpAbs(bigPow10(n)) >= 0 {
		n++
	}
	return n - x.Scale()
}

// significant returns the digits of |x| without trailing zeros, in buf if they
// fit, and the power of ten of the first. x is not zero.
func (x Numeric) significant(buf []byte) (digits []byte, exponent int) {
	digits = x.appendDigits(buf)
	return bytes.TrimRight(digits, "0"), len(digits) - 1 - x.Scale()
}

func (x Numeric) appendDigits(dst []byte) []byte {
	if x.big == nil {
		return strconv.AppendUint(dst, abs(x.coef), 10)
	}
	return x.Abs().big.Append(dst, 10)
}

// checked returns x if it is within the limits of the type.
func (x Numeric) checked() (Numeric, error) {
	if x.big != nil && x.big.BitLen() > 3*maxNumericDigits && x.wholeDigits() > maxNumericDigits {
		return Numeric{}, errNumericOverflow
	}
	return x, nil
}
