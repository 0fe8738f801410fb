package index

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/barge/barge/internal/access/btree"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/internal/extsort"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// column is one column of an index. Its key is that of an extsort.KeyColumn, except
// that an integer takes only the bytes that it needs, whatever its type:
//
//	| 0x80 + n | the low n bytes, big-endian |    if it is not negative
//	| 0x7f - n | the low n bytes, big-endian |    if it is
//
// A descending column has the key of the integer's complement.
type column struct {
	typ  sqltype.Type
	form form
	// flip is 0xff in a descending column, whose bytes are inverted.
	flip byte
	// whole is set if the value is stored after the row id.
	whole bool
	key   extsort.KeyColumn
}

// form tells apart the kinds of key that datum.KeyAppender writes.
type form uint8

const (
	intForm form = iota
	floatForm
	numericForm
	intervalForm
	paddedForm
	byteaForm
	textForm
	uuidForm
	// opaqueForm is any other key. Only its type knows where it ends, so after any
	// inversion it is escaped and ended as a bytea is. Its value is stored whole.
	opaqueForm
)

func formOf(t sqltype.Type) form {
	switch {
	case collation.OrderOf(t.Collation) != nil:
		return opaqueForm
	case t.Kind == sqltype.Int:
		return intForm
	case t.Kind == sqltype.Float:
		return floatForm
	case t.Kind == sqltype.Decimal:
		return numericForm
	case t.Is(sqltype.Interval):
		return intervalForm
	case t.Is(sqltype.Bpchar):
		return paddedForm
	case t.Is(sqltype.Bytea):
		return byteaForm
	case t.Is(sqltype.UUID):
		return uuidForm
	case t.Bytewise:
		return textForm
	}
	return opaqueForm
}

func newColumn(t sqltype.Type, c catalog.IndexColumn) column {
	sorted := c.SortsAs(t)
	col := column{typ: t, form: formOf(sorted), key: extsort.NewKeyColumn(sorted, c.Desc, c.NullsFirst)}
	if c.Desc {
		col.flip = 0xff
	}
	return col
}

func isNull(key []byte) bool { return key[0] == extsort.NullFirst || key[0] == extsort.NullLast }

func (c *column) append(dst []byte, v *vector.Vector, row int) []byte {
	if c.form == opaqueForm && !v.IsNull(row) {
		return escape(c.key.Append(dst, v, row), len(dst)+1)
	}
	if c.form != intForm || v.IsNull(row) {
		return c.key.Append(dst, v, row)
	}
	x := v.Words[row] ^ int64(int8(c.flip))
	sign := x >> 63
	size := (bits.Len64(uint64(x^sign)) + 7) >> 3
	end := len(dst) + 1 + size
	return binary.BigEndian.AppendUint64(append(dst, byte(0x80+size)^byte(sign)), uint64(x)<<(64-8*size))[:end]
}

// escape rewrites b from a position on, with 00 01 for a zero byte and 00 00 at the end.
func escape(b []byte, from int) []byte {
	end, zeros := len(b), bytes.Count(b[from:], []byte{0})
	b = append(b, make([]byte, zeros+2)...)
	for i := end - 1; zeros > 0; i-- {
		if b[i] == 0 {
			b[i+zeros] = 1
			zeros--
		}
		b[i+zeros] = b[i]
	}
	return b
}

// size returns the length of the column's key at the start of b, which is not
// empty. It is at least len(b) if the key has no end.
func (c *column) size(b []byte) int {
	if isNull(b) {
		return 1
	}
	switch c.form {
	case intForm:
		return 1 + int((b[0]^^byte(int8(b[0])>>7))&0x7f)
	case floatForm:
		return 1 + 8
	case intervalForm, uuidForm:
		return 1 + 16
	case numericForm:
		return c.numericSize(b)
	case byteaForm:
		return escapedSize(b, c.flip)
	case opaqueForm:
		return escapedSize(b, 0)
	default:
		return through(b, 1, c.flip)
	}
}

func escapedSize(b []byte, zero byte) int {
	at := through(b, 1, zero)
	for at < len(b) && b[at] != zero {
		at = through(b, at+1, zero)
	}
	return at + 1
}

// through returns the position after the first end in b from a position on.
func through(b []byte, from int, end byte) int {
	if from < len(b) {
		if i := bytes.IndexByte(b[from:], end); i >= 0 {
			return from + i + 1
		}
	}
	return len(b)
}

func (c *column) numericSize(b []byte) int {
	const positive, head = 0x81, 1 + 12
	if len(b) > 1 {
		switch b[1] {
		case positive:
			return through(b, head, 0)
		case ^byte(positive):
			return through(b, head, 0xff)
		}
	}
	return 2
}

// read sets a row from the column's key. Any residue is still to be applied.
func (c *column) read(key []byte, v *vector.Vector, row int) {
	switch {
	case isNull(key):
		v.SetNull(row)
	case c.form == intForm:
		x := int64(^int8(key[0]) >> 7)
		for _, b := range key[1:] {
			x = x<<8 | int64(b)
		}
		v.Words[row] = x ^ int64(int8(c.flip))
	case c.form == floatForm:
		x := int64(binary.BigEndian.Uint64(key[1:])^1<<63) ^ int64(int8(c.flip))
		if x < 0 {
			x = -x | math.MinInt64
		} else if x == math.MaxInt64 {
			x = 0x7ff8 << 48
		}
		v.Words[row] = x
	case c.form == uuidForm:
		start := len(v.Data)
		for _, b := range key[1:] {
			v.Data = append(v.Data, b^c.flip)
		}
		v.SetTail(row, start)
	default:
		c.readBytes(key[1:len(key)-1], v, row)
	}
}

func (c *column) readBytes(b []byte, v *vector.Vector, row int) {
	start := len(v.Data)
	if c.form != byteaForm && c.flip == 0 {
		v.SetBytes(row, b)
		return
	}
	if c.form == byteaForm {
		b = b[:len(b)-1]
	}
	for i := 0; i < len(b); i++ {
		if v.Data = append(v.Data, b[i]^c.flip); b[i] == c.flip {
			i++
		}
	}
	v.SetTail(row, start)
}

// residue returns what the key of a value loses: the sign of a float's zero, or the
// number of trailing blanks.
func (c *column) residue(v *vector.Vector, row int) uint64 {
	switch {
	case v.IsNull(row):
		return 0
	case c.form == paddedForm:
		s := v.Bytes(row)
		return uint64(len(s) - len(bytes.TrimRight(s, " ")))
	case v.Words[row] == math.MinInt64:
		return 1
	}
	return 0
}

// restore applies a residue to the row that was read last.
func (c *column) restore(v *vector.Vector, row int, residue uint64) {
	if c.form == floatForm {
		v.Words[row] = math.MinInt64
		return
	}
	for range residue {
		v.Data = append(v.Data, ' ')
	}
	v.Words[row] += int64(residue)
}

// AppendKey appends one column of a key. v is loaded and unpacked, and may be of
// any type with the column's physical form and order.
func (x *Index) AppendKey(dst []byte, column int, v *vector.Vector, row int) []byte {
	return x.keys[column].append(dst, v, row)
}

// Range is the keys from Low up to, not including, High. A nil High is the end.
type Range struct{ Low, High []byte }

// Bound is one end of a range of values.
type Bound struct {
	// Value has one row, which is not NULL. Nil means no bound.
	Value     *vector.Vector
	Inclusive bool
}

// Prefix returns the keys that begin with some whole columns. It copies prefix.
func (x *Index) Prefix(prefix []byte) Range {
	n, both := len(prefix), slices.Concat(prefix, prefix)
	return Range{both[:n:n], btree.Successor(both[n:])}
}

// Between returns the keys that begin with prefix, and whose next column is not
// NULL and lies between two bounds, in SQL's order whatever the column's direction.
func (x *Index) Between(prefix []byte, column int, low, high Bound) Range {
	c := &x.keys[column]
	if c.flip != 0 {
		low, high = high, low
	}
	return Range{c.edge(prefix, low, !low.Inclusive, extsort.NullFirst+1), c.edge(prefix, high, high.Inclusive, extsort.NullLast)}
}

// edge returns the string just before or after the keys with a bound's value, or
// one that ends with open if there is no bound.
func (c *column) edge(prefix []byte, b Bound, after bool, open byte) []byte {
	const usualKey = 16
	s := append(make([]byte, 0, len(prefix)+usualKey), prefix...)
	if b.Value == nil {
		return append(s, open)
	}
	if s = c.append(s, b.Value, 0); after {
		return btree.Successor(s)
	}
	return s
}
