package datum

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"

	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// Comparer returns the SQL order of t: NaN is last and equals itself, -0 equals
// 0, 1.0 equals 1.00, character(n) ignores trailing blanks, and intervals
// compare by the time that they span. Strings follow the collation of t.
func Comparer(t sqltype.Type) func(a *vector.Vector, i int, b *vector.Vector, j int) int {
	if order := languageOf(t); order != nil {
		return collatedComparer(t, order)
	}
	if compare := codecOf(t).compare; compare != nil {
		return compare
	}
	switch {
	case t.Kind == sqltype.Int:
		return func(a *vector.Vector, i int, b *vector.Vector, j int) int {
			return cmp.Compare(a.Words[i], b.Words[j])
		}
	case t.Kind == sqltype.Float:
		return func(a *vector.Vector, i int, b *vector.Vector, j int) int {
			return cmp.Compare(floatKey(a.Words[i]), floatKey(b.Words[j]))
		}
	case t.Kind == sqltype.Decimal:
		return func(a *vector.Vector, i int, b *vector.Vector, j int) int {
			if scale := a.ScaleAt(i); scale == b.ScaleAt(j) && scale != vector.Wide {
				return cmp.Compare(a.Words[i], b.Words[j])
			}
			return NumericAt(a, i).Cmp(NumericAt(b, j))
		}
	case t.Is(sqltype.Interval):
		return func(a *vector.Vector, i int, b *vector.Vector, j int) int {
			return IntervalAt(a, i).Cmp(IntervalAt(b, j))
		}
	case t.Is(sqltype.Bpchar):
		return func(a *vector.Vector, i int, b *vector.Vector, j int) int {
			return bytes.Compare(trimBlanks(a.Bytes(i)), trimBlanks(b.Bytes(j)))
		}
	}
	return func(a *vector.Vector, i int, b *vector.Vector, j int) int {
		return bytes.Compare(a.Bytes(i), b.Bytes(j))
	}
}

// KeyAppender returns a function that appends a value's key. Keys order as
// [Comparer] does, are equal just when the values are, and are never a prefix
// of one another, so they can be joined, and inverted for a descending order.
func KeyAppender(t sqltype.Type) func(dst []byte, v *vector.Vector, i int) []byte {
	if order := languageOf(t); order != nil {
		return collatedKey(t, order)
	}
	if key := codecOf(t).key; key != nil {
		return key
	}
	switch {
	case t.Kind == sqltype.Int:
		return func(dst []byte, v *vector.Vector, i int) []byte { return appendIntKey(dst, v.Words[i]) }
	case t.Kind == sqltype.Float:
		return func(dst []byte, v *vector.Vector, i int) []byte { return appendIntKey(dst, floatKey(v.Words[i])) }
	case t.Kind == sqltype.Decimal:
		return func(dst []byte, v *vector.Vector, i int) []byte { return NumericAt(v, i).appendKey(dst) }
	case t.Is(sqltype.Interval):
		return func(dst []byte, v *vector.Vector, i int) []byte {
			days, micros := IntervalAt(v, i).span()
			return appendIntKey(appendIntKey(dst, days), micros)
		}
	case t.Is(sqltype.Bpchar):
		return func(dst []byte, v *vector.Vector, i int) []byte {
			return append(append(dst, trimBlanks(v.Bytes(i))...), 0)
		}
	case t.Is(sqltype.Bytea):
		return appendByteaKey
	}
	// Text holds no NUL.
	return func(dst []byte, v *vector.Vector, i int) []byte { return append(append(dst, v.Bytes(i)...), 0) }
}

func appendIntKey(dst []byte, x int64) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(x)^1<<63)
}

// floatKey maps the bits of a float to an integer with the same SQL order.
func floatKey(word int64) int64 {
	const infinity = 0x7ff << 52
	switch size := word & math.MaxInt64; {
	case size > infinity:
		return math.MaxInt64
	case word < 0:
		return -size
	}
	return word
}

// appendByteaKey writes a zero byte as 00 01, and the end as 00 00.
func appendByteaKey(dst []byte, v *vector.Vector, i int) []byte {
	for b := v.Bytes(i); ; {
		zero := bytes.IndexByte(b, 0)
		if zero < 0 {
			return append(append(dst, b...), 0, 0)
		}
		dst, b = append(append(dst, b[:zero]...), 0, 1), b[zero+1:]
	}
}

// The first byte of a numeric's key.
const (
	keyMinusInf = 0x00
	keyZero     = 0x80
	keyPositive = 0x81
	keyPlusInf  = 0xfe
	keyNaN      = 0xff
)

// appendKey writes a positive number as keyPositive, its biased exponent in
// three bytes, its first 19 digits as one integer, any further significant
// digits as text, and a zero. A negative number is the complement of that.
func (x Numeric) appendKey(dst []byte) []byte {
	const headDigits = 19
	switch {
	case x.class == minusInf:
		return append(dst, keyMinusInf)
	case x.class == plusInf:
		return append(dst, keyPlusInf)
	case x.class == notANumber:
		return append(dst, keyNaN)
	case x.Sign() == 0:
		return append(dst, keyZero)
	}
	var (
		head     uint64
		tail     []byte
		exponent int
	)
	if x.big == nil {
		n := countDigits(abs(x.coef))
		head, exponent = abs(x.coef)*uint64(pow10[headDigits-n]), n-1-x.Scale()
	} else {
		tail, exponent = x.significant(nil)
		n := min(len(tail), headDigits)
		head, _ = magnitude(view(tail[:n]), 10)
		head, tail = head*uint64(pow10[headDigits-n]), tail[n:]
	}
	flip := uint64(x.Sign() >> 1)
	dst = binary.BigEndian.AppendUint32(dst, (keyPositive<<24|uint32(exponent+maxNumericScale))^uint32(flip))
	dst = binary.BigEndian.AppendUint64(dst, head^flip)
	for _, c := range tail {
		dst = append(dst, c^byte(flip))
	}
	return append(dst, byte(flip))
}
