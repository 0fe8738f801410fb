// Package colenc compresses one vector into a self-contained block, and back.
//
// A block needs nothing outside itself, so it can be copied between tables as
// it is, and any one of its values can be read without decoding the rest.
// Encoding is exact: every bit of a float, every decimal's scale and every
// packed flag comes back. Decoders answer bad bytes with XX001.
//
//	u8       kind, as in sqltype
//	u8       flags
//	u16      rows
//	varint   minimum            \ kind Int, unless all rows are NULL
//	uvarint  maximum - minimum  /
//	uvarint  full size of all spans, large values expanded  \ kinds Decimal
//	uvarint  length of the longest span                     / and Bytes
//	bits     1 for each NULL row, if some are and some are not
//	body     the values of the other rows
//
// Fixed-width numbers are little-endian. The body of an Int block is an integer
// stream; ints.go draws that, and floats.go, decimals.go and text.go draw the
// bodies that they build from it.
//
// The package has no locks and no shared state.
package colenc

import (
	"encoding/binary"

	"github.com/barge/barge/internal/simd"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// slack is how far decoders may load beyond the end of a block, and encoders
// store beyond what they have written.
const slack = simd.Slack

const (
	flagSomeNull = 1 << iota
	flagAllNull
	flagConst
	flagPacked
	flagOutOfLine
	knownFlags = 1<<iota - 1
)

var errCorrupt error = pgerr.Corrupt("invalid column block")

// Info is what a block's header says about its values.
type Info struct {
	Kind sqltype.Kind
	Rows int
	// Min and Max bound the values of kind Int. Min > Max if all are NULL.
	Min, Max int64
	// Size is the total length of the spans, with large values at full size.
	// Longest is the length of the longest span as it is stored.
	Size, Longest int

	flags byte
}

// HasNulls reports whether any row is NULL.
func (i *Info) HasNulls() bool { return i.flags&(flagSomeNull|flagAllNull) != 0 }

// HasPacked reports whether any value is packed.
func (i *Info) HasPacked() bool { return i.flags&flagPacked != 0 }

// HasOutOfLine reports whether any value refers to storage outside the block.
func (i *Info) HasOutOfLine() bool { return i.flags&flagOutOfLine != 0 }

func (i *Info) appendTo(dst []byte) []byte {
	dst = append(dst, byte(i.Kind), i.flags, byte(i.Rows), byte(i.Rows>>8))
	switch {
	case i.flags&flagAllNull != 0:
	case i.Kind == sqltype.Int:
		dst = binary.AppendVarint(dst, i.Min)
		dst = binary.AppendUvarint(dst, uint64(i.Max-i.Min))
	case i.Kind != sqltype.Float:
		dst = binary.AppendUvarint(dst, uint64(i.Size))
		dst = binary.AppendUvarint(dst, uint64(i.Longest))
	}
	return dst
}

// Block is a block whose header has been read. It refers to the bytes that it
// was parsed from, and may be read by many goroutines.
type Block struct {
	Info
	data []byte
	body int // where the header ends
}

// Parse makes b the block in data. It copies data only if fewer than 8 bytes of
// capacity follow it.
func (b *Block) Parse(data []byte) error {
	if len(data) < 4 {
		return errCorrupt
	}
	if cap(data)-len(data) < slack {
		data = append(make([]byte, 0, len(data)+slack), data...)
	}
	b.Info = Info{Kind: sqltype.Kind(data[0]), flags: data[1], Rows: int(binary.LittleEndian.Uint16(data[2:])), Min: 1}
	r := reader{data: data, at: 4}
	switch {
	case b.flags&flagAllNull != 0:
	case b.Kind == sqltype.Int:
		b.Min = r.varint()
		b.Max = b.Min + int64(r.uvarint())
	case b.Kind != sqltype.Float:
		b.Size, b.Longest = r.count(maxSize), r.count(vector.MaxValue)
	}
	b.data, b.body = data, r.at
	if r.bad || b.Rows == 0 || b.Rows > vector.MaxRows || b.flags&^knownFlags != 0 ||
		b.Kind < sqltype.Int || b.Kind > sqltype.Bytes {
		return errCorrupt
	}
	return nil
}

// Bytes returns the encoded block.
func (b *Block) Bytes() []byte { return b.data }

// open returns the NULL mask, which may be empty, and a reader at the body.
func (b *Block) open() (nullBits, reader) {
	r := reader{data: b.data, at: b.body}
	if b.flags&(flagSomeNull|flagAllNull) != flagSomeNull {
		return nil, r
	}
	return r.take((b.Rows + 7) / 8), r
}

// Decode makes dst, which has a type of the block's kind, all the rows. Packed
// values stay packed, to be read by large. dst may borrow the block's bytes.
func (b *Block) Decode(dst *vector.Vector, large vector.LargeReader) error {
	if dst.Type.Kind != b.Kind {
		return errCorrupt
	}
	dst.Reset(dst.Type, b.Rows)
	if b.flags&flagAllNull != 0 {
		clear(dst.Words)
		fill(dst.NullMask(), true)
		dst.Const = true
		return nil
	}
	nulls, r := b.open()
	if r.bad {
		return errCorrupt
	}
	n := b.Rows - nulls.before(b.Rows)
	if n == 0 {
		return errCorrupt
	}
	words := dst.Words[:n]
	switch b.Kind {
	case sqltype.Int:
		r.decodeInts(words)
	case sqltype.Float:
		r.decodeFloats(words)
	case sqltype.Decimal:
		r.decodeDecimals(dst, words, b.HasPacked())
	case sqltype.Bytes:
		r.decodeText(dst, words, b.HasPacked())
	}
	if r.bad || r.at != len(r.data) {
		return errCorrupt
	}
	if len(nulls) != 0 {
		nulls.spread(dst, n)
	}
	if b.HasPacked() {
		dst.Large = large
	}
	dst.Const = b.flags&flagConst != 0
	return nil
}

// AppendRow adds a copy of one row to dst, decoding no other.
func (b *Block) AppendRow(dst *vector.Vector, row int, large vector.LargeReader) error {
	nulls, r := b.open()
	if r.bad || dst.Type.Kind != b.Kind || row >= b.Rows {
		return errCorrupt
	}
	if b.flags&flagAllNull != 0 || nulls.has(row) {
		dst.AppendNull()
		return nil
	}
	n, i := b.Rows-nulls.before(b.Rows), row-nulls.before(row)
	at := dst.Extend(1)
	switch b.Kind {
	case sqltype.Int:
		dst.Words[at] = r.intAt(n, i)
	case sqltype.Float:
		dst.Words[at] = r.floatAt(n, i)
	case sqltype.Decimal:
		r.decimalAt(dst, at, n, i, b.HasPacked())
	case sqltype.Bytes:
		dst.Words[at] = r.textAt(dst, n, i, b.HasPacked())
	}
	if r.bad {
		dst.Words[at] = 0
		return errCorrupt
	}
	if dst.IsSpan(at) && dst.Words[at]&packedBit != 0 {
		dst.Large = large
	}
	return nil
}

// reader walks over a block. After a failure it sets bad and returns zeros, so
// callers check once, before they rely on what they have read.
type reader struct {
	data []byte
	at   int
	bad  bool
}

// take returns the next n bytes, with slack bytes of capacity behind them.
func (r *reader) take(n int) []byte {
	if r.bad || n > len(r.data)-r.at {
		r.bad = true
		return nil
	}
	r.at += n
	return r.data[r.at-n : r.at]
}

func (r *reader) byte() byte {
	if b := r.take(1); b != nil {
		return b[0]
	}
	return 0
}

func (r *reader) uvarint() uint64 {
	x, n := binary.Uvarint(r.data[r.at:])
	if n <= 0 {
		r.bad = true
		return 0
	}
	r.at += n
	return x
}

func (r *reader) varint() int64 {
	x := r.uvarint()
	return int64(x>>1) ^ -int64(x&1)
}

// count reads a number that may be at most limit.
func (r *reader) count(limit int) int {
	x := r.uvarint()
	if x > uint64(limit) {
		r.bad = true
		return 0
	}
	return int(x)
}

func fill[T any](s []T, x T) {
	if len(s) == 0 {
		return
	}
	s[0] = x
	for n := 1; n < len(s); n *= 2 {
		copy(s[n:], s[:n])
	}
}
