package heap

import (
	"math/bits"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
)

// A row has no padding and no stamps, so its bytes mean the same anywhere:
//
//	[ size:13 nulls:1 packed:1 outOfLine:1 | columns | null bitmap | fixed | variable ]
//
// size covers the whole row. columns is a uvarint: those added to the table
// later are absent. The bitmap, with a set bit for each NULL by column id, is
// there only with the nulls flag. A NULL takes no other space.
//
// Integers and floats come first, in order of column id and at the size of their
// type, so that in rows without NULLs each has a constant offset. The others
// follow, in order of column id:
//
//	short string   [ 0:1 length:7 | bytes ]
//	other string   [ 1:1 packed:1 length:14 | bytes ]
//	decimal        [ scale:5 n-1:3 | n bytes of signed coefficient ]
//	wide decimal   [ 31 | string ]
//
// Bit fields are listed from the lowest bit.
const (
	rowSizeMask  = 1<<13 - 1
	rowNulls     = 1 << 13
	rowPacked    = 1 << 14
	rowOutOfLine = 1 << 15

	minRowSize = 3
	maxColumns = 1<<14 - 1

	maxShortString = 127
	stringLong     = 1
	stringPacked   = 2

	scaleBits = 5
	scaleMask = 1<<scaleBits - 1
	wideTag   = scaleMask

	// slack is the number of bytes that must follow the last row of a buffer, so
	// that values can be loaded as whole words. In a page, a slot provides them.
	slack = slotSize
)

var errDamagedRow error = pgerr.Corrupt("heap row is damaged")

// rowList is encoded rows, which start at the positions pos of data.
type rowList struct {
	data []byte
	pos  []int32
}

func (r rowList) from(i int) rowList { return rowList{r.data, r.pos[i:]} }

func (r rowList) row(i int) []byte {
	rest := r.data[r.pos[i]:]
	return rest[:rowSize(rest)]
}

func rowSize(row []byte) int { return int(le.Uint16(row) & rowSizeMask) }

// rowColumns returns a row's number of columns, and where its bitmap would be.
// It reads four bytes.
func rowColumns(row []byte) (columns, bitmapAt int) {
	h := le.Uint32(row)
	if h&(0x80<<16) == 0 {
		return int(h >> 16 & 0x7f), 3
	}
	return int(h>>16&0x7f | h>>24<<7), 4
}

func bitmapSize(columns int) int { return (columns + 7) / 8 }

// stringHeader decodes the header in the low bytes of word.
func stringHeader(word uint64) (headerLen, length int, packed bool) {
	if word&stringLong == 0 {
		return 1, int(uint8(word) >> 1), false
	}
	return 2, int(uint16(word) >> 2), word&stringPacked != 0
}

func stringSize(length int, packed bool) int {
	if length > maxShortString || packed {
		return 2 + length
	}
	return 1 + length
}

func coefficientSize(x int64) int { return bits.Len64(uint64(x^x>>63))/8 + 1 }

// field is a column as rows hold it.
type field struct {
	id    int
	kind  sqltype.Kind
	width int // zero if it varies
}

// extent returns the size of the value that starts with word, and where in it
// a packed string starts, or zero.
func (f *field) extent(word uint64) (size, packedAt int) {
	if f.width != 0 {
		return f.width, 0
	}
	if f.kind == sqltype.Decimal {
		if word&scaleMask != wideTag {
			return 2 + int(uint8(word)>>scaleBits), 0
		}
		size, word = 1, word>>8
	}
	header, length, packed := stringHeader(word)
	if packed {
		packedAt = size + header
	}
	return size + header + length, packedAt
}

// layout is what reading and writing rows need to know about a schema. It is
// immutable.
type layout struct {
	schema     *tableam.Schema
	settings   settings
	fields     []field // in the order of a row
	place      []int   // for each column id, its index in fields
	headerSize int     // without the bitmap
}

func newLayout(schema *tableam.Schema) (*layout, error) {
	n := len(schema.Columns)
	if n > maxColumns {
		return nil, pgerr.New(pgerr.TooManyColumns, "a heap row can have at most %d columns", maxColumns)
	}
	s, err := parseOptions(schema.Options)
	if err != nil {
		return nil, err
	}
	l := &layout{schema: schema, settings: s, fields: make([]field, 0, n), place: make([]int, n), headerSize: minRowSize}
	if n > 0x7f {
		l.headerSize++
	}
	for _, fixed := range []bool{true, false} {
		for id := range schema.Columns {
			t := schema.Columns[id].Type
			f := field{id: id, kind: t.Kind}
			if t.Kind == sqltype.Int || t.Kind == sqltype.Float {
				f.width = int(t.Size)
			}
			if fixed == (f.width != 0) {
				l.place[id] = len(l.fields)
				l.fields = append(l.fields, f)
			}
		}
	}
	return l, nil
}

// walk verifies that the values of a row fill it exactly, and calls visit with
// each packed one. The row must have slack bytes of spare capacity.
func (l *layout) walk(row []byte, visit func(column int, packed []byte) error) error {
	padded := row[:len(row)+slack]
	columns, at := rowColumns(padded)
	var bitmap []byte
	if le.Uint16(row)&rowNulls != 0 {
		bitmap, at = padded[at:], at+bitmapSize(columns)
	}
	if columns > len(l.fields) || at > len(row) {
		return errDamagedRow
	}
	for i := range l.fields {
		f := &l.fields[i]
		if f.id >= columns || bitmap != nil && bitmap[f.id/8]>>(f.id%8)&1 != 0 {
			continue
		}
		size, packedAt := f.extent(le.Uint64(padded[at:]))
		if at+size > len(row) {
			return errDamagedRow
		}
		if packedAt != 0 {
			if err := visit(f.id, row[at+packedAt:at+size]); err != nil {
				return err
			}
		}
		at += size
	}
	if at != len(row) {
		return errDamagedRow
	}
	return nil
}
