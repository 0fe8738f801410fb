package extsort

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// The first byte of a column's key is one of these for a NULL, and between them
// for a value.
const (
	NullFirst = 0x00
	NullLast  = 0xff
	valueTag  = 0x01
)

// KeyColumn writes one column of a key. Keys order as their bytes do, are equal
// just when their values are, and are never a prefix of one another.
type KeyColumn struct {
	null      byte
	desc      bool
	appendKey func(dst []byte, v *vector.Vector, i int) []byte
}

// NewKeyColumn returns the encoder for a type and an order.
func NewKeyColumn(t sqltype.Type, desc, nullsFirst bool) KeyColumn {
	c := KeyColumn{null: NullLast, desc: desc, appendKey: datum.KeyAppender(t)}
	if nullsFirst {
		c.null = NullFirst
	}
	return c
}

// Append appends one byte and then, for a value, its datum key, which is inverted
// in a descending order.
func (c *KeyColumn) Append(dst []byte, v *vector.Vector, row int) []byte {
	if v.IsNull(row) {
		return append(dst, c.null)
	}
	start := len(dst) + 1
	if dst = c.appendKey(append(dst, valueTag), v, row); c.desc {
		for j := start; j < len(dst); j++ {
			dst[j] = ^dst[j]
		}
	}
	return dst
}

// A value is a tag and then a word of as many bytes as the tag says, or nothing
// if the tag is nullTag. A decimal has its scale after the tag. For a span the
// word is the length, and the bytes follow.
const nullTag = 9

// largestFixed is the most that a value takes, apart from the bytes of a span.
const largestFixed = 10

// AppendValues appends one row of loaded vectors that have no packed values.
func AppendValues(dst []byte, columns []*vector.Vector, row int) []byte {
	room := largestFixed*len(columns) + Slack
	dst = slices.Grow(dst, room)
	at := len(dst)
	dst = dst[:cap(dst)]
	for _, v := range columns {
		if v.IsNull(row) {
			dst[at] = nullTag
			at++
			continue
		}
		tag, word, span := at, uint64(v.Words[row]), v.Type.Kind == sqltype.Bytes
		at++
		if v.Type.Kind == sqltype.Decimal {
			dst[at] = v.ScaleAt(row)
			span = dst[at] == vector.Wide
			at++
		}
		if span {
			word = uint64(vector.SpanLen(int64(word)))
		}
		size := (bits.Len64(word) + 7) >> 3
		dst[tag] = byte(size)
		binary.LittleEndian.PutUint64(dst[at:], word)
		at += size
		if span {
			if len(dst)-at < int(word)+room {
				dst = slices.Grow(dst[:at], int(word)+room)
				dst = dst[:cap(dst)]
			}
			at += copy(dst[at:], v.Bytes(row))
		}
	}
	return dst[:at]
}

// ReadValues sets one row of columns from what AppendValues wrote, which must have
// Slack behind it.
func ReadValues(r []byte, columns []*vector.Vector, row int) {
	at := 0
	r = r[:len(r)+Slack]
	for _, v := range columns {
		size := int(r[at])
		at++
		if size == nullTag {
			v.SetNull(row)
			continue
		}
		span := v.Type.Kind == sqltype.Bytes
		if v.Type.Kind == sqltype.Decimal {
			v.SetScale(row, r[at])
			span = r[at] == vector.Wide
			at++
		}
		word := binary.LittleEndian.Uint64(r[at:]) & (1<<(8*size) - 1)
		at += size
		if span {
			v.SetBytes(row, r[at:at+int(word)])
			at += int(word)
		} else {
			v.Words[row] = int64(word)
		}
	}
}

// Trim ends a batch whose columns were reset to room for more rows than were read.
func Trim(columns []*vector.Vector, rows int) {
	for _, v := range columns {
		v.Words, v.Nulls, v.Scales = v.Words[:rows], v.Nulls[:min(rows, len(v.Nulls))], v.Scales[:min(rows, len(v.Scales))]
		v.UnifyScale()
	}
}
