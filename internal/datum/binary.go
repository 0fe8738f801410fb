package datum

import (
	"encoding/binary"
	"math"
	"strconv"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

var (
	errShortBinary = pgerr.New(pgerr.ProtocolViolation, "insufficient data left in message")
	errLongBinary  = pgerr.New(pgerr.InvalidBinaryRepresentation, "incorrect binary data format")
)

func checkLength(b []byte, n int) error {
	switch {
	case len(b) < n:
		return errShortBinary
	case len(b) > n:
		return errLongBinary
	}
	return nil
}

// fixedReceiver returns the parser of a form that is one big-endian number.
func fixedReceiver(size int, word func(uint64) int64) Parser {
	return func(_ *Style, b []byte, v *vector.Vector, i int) error {
		if err := checkLength(b, size); err != nil {
			return err
		}
		v.Words[i] = word(bigEndian(b))
		return nil
	}
}

func bigEndian(b []byte) (x uint64) {
	for _, c := range b {
		x = x<<8 | uint64(c)
	}
	return x
}

var (
	receiveBool   = fixedReceiver(1, func(x uint64) int64 { return boolWord(x != 0) })
	receiveInt2   = fixedReceiver(2, func(x uint64) int64 { return int64(int16(x)) })
	receiveInt4   = fixedReceiver(4, func(x uint64) int64 { return int64(int32(x)) })
	receiveOid    = fixedReceiver(4, func(x uint64) int64 { return int64(x) })
	receiveWord   = fixedReceiver(8, func(x uint64) int64 { return int64(x) })
	receiveFloat4 = fixedReceiver(4, func(x uint64) int64 {
		return int64(math.Float64bits(float64(math.Float32frombits(uint32(x)))))
	})
)

func receiveDate(s *Style, b []byte, v *vector.Vector, i int) error {
	err := receiveInt4(s, b, v, i)
	if err == nil && DateIsFinite(v.Words[i]) && !DateInRange(v.Words[i]) {
		return ErrDateRange
	}
	return err
}

func receiveTimestamp(s *Style, b []byte, v *vector.Vector, i int) error {
	err := receiveWord(s, b, v, i)
	if err == nil && TimestampIsFinite(v.Words[i]) && !TimestampInRange(v.Words[i]) {
		return ErrTimestampRange
	}
	return err
}

func receiveInterval(s *Style, b []byte, v *vector.Vector, i int) error {
	if err := checkLength(b, intervalSize); err != nil {
		return err
	}
	return parseText(s, b, v, i)
}

func receiveText(s *Style, b []byte, v *vector.Vector, i int) error {
	if err := CheckUTF8(b); err != nil {
		return err
	}
	return parseText(s, b, v, i)
}

func receiveName(s *Style, b []byte, v *vector.Vector, i int) error {
	if len(b) > maxNameLength {
		return pgerr.New(pgerr.NameTooLong, "identifier too long").
			WithDetail("Identifier must be less than %d characters.", maxNameLength+1)
	}
	return receiveText(s, b, v, i)
}

func sendBool(_ *Style, dst []byte, v *vector.Vector, i int) []byte {
	return append(dst, byte(v.Words[i]))
}

func sendInt2(_ *Style, dst []byte, v *vector.Vector, i int) []byte {
	return binary.BigEndian.AppendUint16(dst, uint16(v.Words[i]))
}

func sendInt4(_ *Style, dst []byte, v *vector.Vector, i int) []byte {
	return binary.BigEndian.AppendUint32(dst, uint32(v.Words[i]))
}

func sendWord(_ *Style, dst []byte, v *vector.Vector, i int) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(v.Words[i]))
}

func sendFloat4(_ *Style, dst []byte, v *vector.Vector, i int) []byte {
	return binary.BigEndian.AppendUint32(dst, math.Float32bits(float32(v.Floats()[i])))
}

// A numeric travels as 16-bit fields: the number of groups, the power of 10,000
// of the first, a sign, the scale, and then the groups of four digits.
const (
	wireHeader   = 8
	wirePlus     = 0x0000
	wireMinus    = 0x4000
	wireNaN      = 0xc000
	wireInf      = 0xd000
	wireMinusInf = 0xf000
	// wireInfScale is what PostgreSQL puts in an infinity's unused scale.
	wireInfScale = 0x20
)

func appendWireHeader(dst []byte, groups, weight, sign, scale int) []byte {
	for _, field := range [...]int{groups, weight, sign, scale} {
		dst = binary.BigEndian.AppendUint16(dst, uint16(field))
	}
	return dst
}

func sendNumeric(_ *Style, dst []byte, v *vector.Vector, i int) []byte {
	x, sign := NumericAt(v, i), wirePlus
	switch {
	case x.class == notANumber:
		return appendWireHeader(dst, 0, 0, wireNaN, 0)
	case x.class == plusInf:
		return appendWireHeader(dst, 0, 0, wireInf, wireInfScale)
	case x.class == minusInf:
		return appendWireHeader(dst, 0, 0, wireMinusInf, wireInfScale)
	case x.Sign() == 0:
		return appendWireHeader(dst, 0, 0, wirePlus, x.Scale())
	case x.Sign() < 0:
		sign = wireMinus
	}
	var buf [40]byte
	digits, exponent := x.significant(buf[:0])
	lead := groupDigits - 1 - exponent&(groupDigits-1)
	groups := (lead + len(digits) + groupDigits - 1) / groupDigits
	dst = appendWireHeader(dst, groups, exponent>>2, sign, x.Scale())
	for first := -lead; first < len(digits); first += groupDigits {
		group := uint16(0)
		for k := first; k < first+groupDigits; k++ {
			if group *= 10; k >= 0 && k < len(digits) {
				group += uint16(digits[k] - '0')
			}
		}
		dst = binary.BigEndian.AppendUint16(dst, group)
	}
	return dst
}

func receiveNumeric(_ *Style, b []byte, v *vector.Vector, i int) error {
	if len(b) < wireHeader {
		return errShortBinary
	}
	field := func(n int) int { return int(binary.BigEndian.Uint16(b[2*n:])) }
	groups, weight, sign, scale := field(0), int(int16(field(1))), field(2), field(3)
	x := Numeric{}
	switch sign {
	case wirePlus, wireMinus:
	case wireNaN:
		x.class = notANumber
	case wireInf:
		x.class = plusInf
	case wireMinusInf:
		x.class = minusInf
	default:
		return wireNumericError("sign")
	}
	if scale > maxNumericScale {
		return wireNumericError("scale")
	}
	if err := checkLength(b, wireHeader+2*groups); err != nil {
		return err
	}
	digits := make([]byte, 0, 40)
	for n := range groups {
		group := field(wireHeader/2 + n)
		if group > 9999 {
			return wireNumericError("digit")
		}
		digits = appendPadded(digits, group, groupDigits)
	}
	if x.class == finite {
		x = fromDigits(view(digits), 10, sign == wireMinus).shifted(groupDigits * (weight + 1 - groups)).Trunc(scale)
	}
	x.Store(v, i)
	return nil
}

func wireNumericError(part string) error {
	return pgerr.New(pgerr.InvalidBinaryRepresentation, `invalid %s in external "numeric" value`, part)
}

// appendPadded appends a number that is not negative, with at least width digits.
func appendPadded(dst []byte, x, width int) []byte {
	for ; width > 1 && int64(x) < pow10[width-1]; width-- {
		dst = append(dst, '0')
	}
	return strconv.AppendInt(dst, int64(x), 10)
}
