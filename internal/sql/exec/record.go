package exec

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// A sort turns each row into a record, so that reordering it is one copy:
//
//	| size u32 | key size u32 | key ... morsel u32 | value ... |
//
// Keys order as their bytes do, and none is a prefix of another. Ending them
// with the morsel keeps equal rows in input order across workers.
//
// A value is a tag and then a word of as many bytes as the tag says, or nothing
// if the tag is nullTag. A decimal has its scale after the tag. For a span the
// word is the length, and the bytes follow.
type record []byte

const (
	recordHeader = 8
	nullTag      = 9
	// recordSlack is the spare capacity behind a buffer of records, which lets
	// words be read whole.
	recordSlack = 16
)

// recordAt returns the record at the start of buf.
func recordAt(buf []byte) record { return buf[:binary.LittleEndian.Uint32(buf)] }

func (r record) key() []byte {
	return r[recordHeader : recordHeader+binary.LittleEndian.Uint32(r[4:])]
}

// keyPrefix is the start of a key, padded with zeros.
type keyPrefix struct{ hi, lo uint64 }

const prefixSize = 16

// prefixOf reads up to recordSlack bytes beyond the key.
func prefixOf(key []byte) keyPrefix {
	padded := key[:prefixSize]
	p := keyPrefix{binary.BigEndian.Uint64(padded), binary.BigEndian.Uint64(padded[8:])}
	if len(key) < prefixSize {
		p.hi &^= ^uint64(0) >> (8 * len(key))
		p.lo &^= ^uint64(0) >> (8 * max(len(key)-8, 0))
	}
	return p
}

// compareKeys orders two records, given their prefixes.
func compareKeys(p keyPrefix, a record, q keyPrefix, b record) int {
	switch {
	case p == q:
		return bytes.Compare(a.key(), b.key())
	case p.hi < q.hi || p.hi == q.hi && p.lo < q.lo:
		return -1
	}
	return 1
}

// keyEncoder writes sort keys.
type keyEncoder []keyPart

type keyPart struct {
	plan.SortKey
	appendKey func(dst []byte, v *vector.Vector, i int) []byte
}

func newKeyEncoder(keys []plan.SortKey) keyEncoder {
	e := make(keyEncoder, len(keys))
	for i, k := range keys {
		e[i] = keyPart{k, datum.KeyAppender(k.Column.Type)}
	}
	return e
}

func (e keyEncoder) append(dst []byte, keys []*vector.Vector, row int) []byte {
	for i := range e {
		part, null := &e[i], keys[i].IsNull(row)
		if dst = append(dst, byte(bit(null != part.NullsFirst))); null {
			continue
		}
		start := len(dst)
		if dst = part.appendKey(dst, keys[i], row); part.Desc {
			for j := start; j < len(dst); j++ {
				dst[j] = ^dst[j]
			}
		}
	}
	return dst
}

// appendValues appends one row of flat vectors to a record, leaving recordSlack
// behind it.
func appendValues(dst []byte, columns []*vector.Vector, row int) []byte {
	const largestFixed = 10
	room := largestFixed*len(columns) + recordSlack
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

// readValues sets one row of columns from a record.
func (r record) readValues(columns []*vector.Vector, row int) {
	at := recordHeader + len(r.key())
	r = r[:len(r)+recordSlack]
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
