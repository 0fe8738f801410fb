package datum

import (
	"encoding/binary"
	"slices"

	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// Arrays and rows are sequences of cells, which can be passed over without knowing
// their type. Numbers are varints unless a size is given.
//
//	array  [ dimensions : 1 ] ( [ length ] [ lower bound ] )... cell...
//	row    cell...
//	cell   [ cellNull ]
//	       [ cellInt ] [ value ]
//	       [ cellFloat ] [ bits : 8, little-endian ]
//	       [ cellDecimal ] [ scale : 1 ] [ value ]
//	       [ cellBytes ] [ length ] [ bytes ]
//
// An empty array has no dimensions. Fields beyond the end of a row are NULL.
const (
	cellNull = iota
	cellInt
	cellFloat
	cellDecimal
	cellBytes
)

// Dim is one dimension of an array.
type Dim struct{ Len, Lower int32 }

// Upper returns the last subscript.
func (d Dim) Upper() int32 { return d.Lower + d.Len - 1 }

// AppendArray appends an array whose elements begin at row first of a loaded vector,
// the last dimension varying fastest.
func AppendArray(dst []byte, dims []Dim, elements *vector.Vector, first int) []byte {
	dst = AppendDims(dst, dims)
	for i := range Cardinality(dims) {
		dst = AppendCell(dst, elements, first+i)
	}
	return dst
}

// AppendDims begins an array, which a cell for each element must follow.
func AppendDims(dst []byte, dims []Dim) []byte {
	if Cardinality(dims) == 0 {
		return append(dst, 0)
	}
	dst = append(dst, byte(len(dims)))
	for _, d := range dims {
		dst = binary.AppendVarint(binary.AppendVarint(dst, int64(d.Len)), int64(d.Lower))
	}
	return dst
}

// AppendTextList appends an array of strings in one dimension that counts from 1.
func AppendTextList(dst []byte, texts []string) []byte {
	dst = AppendDims(dst, []Dim{{int32(len(texts)), 1}})
	for _, s := range texts {
		dst = append(binary.AppendUvarint(append(dst, cellBytes), uint64(len(s))), s...)
	}
	return dst
}

// AppendIntList appends an array of any type of kind Int, in one dimension that counts
// from lower.
func AppendIntList[T ~int | ~int16 | ~int32 | ~int64 | ~uint32](dst []byte, lower int32, words []T) []byte {
	dst = AppendDims(dst, []Dim{{int32(len(words)), lower}})
	for _, x := range words {
		dst = binary.AppendVarint(append(dst, cellInt), int64(x))
	}
	return dst
}

// AppendList is AppendArray for n elements in one dimension that counts from 1.
func AppendList(dst []byte, elements *vector.Vector, first, n int) []byte {
	return AppendArray(dst, []Dim{{int32(n), 1}}, elements, first)
}

// Cardinality returns the number of elements of an array.
func Cardinality(dims []Dim) int {
	n := min(len(dims), 1)
	for _, d := range dims {
		n *= int(d.Len)
	}
	return n
}

// ReadArray appends the dimensions of an array to dims and, unless that is nil, its
// elements to elements.
func ReadArray(array []byte, dims []Dim, elements *vector.Vector) []Dim {
	first := len(dims)
	dims, cells := CutArray(array, dims)
	if elements != nil {
		elements.Words = slices.Grow(elements.Words, min(max(Cardinality(dims[first:]), 0), len(cells)))
	}
	for elements != nil && len(cells) > 0 {
		cells = ReadCell(cells, elements, elements.Extend(1))
	}
	return dims
}

// CutArray appends the dimensions of an array to dims, and returns its cells too.
func CutArray(array []byte, dims []Dim) (_ []Dim, cells []byte) {
	cells = array[1:]
	room := int64(len(array))
	for range array[0] {
		length, n := binary.Varint(cells)
		lower, m := binary.Varint(cells[n:])
		// Each element takes a byte at least. Missing ones would read as billions of NULLs.
		if length <= 0 || length > room {
			panic("an array has fewer elements than its dimensions say")
		}
		if array[0] > 1 {
			room /= length
		}
		dims, cells = append(dims, Dim{int32(length), int32(lower)}), cells[n+m:]
	}
	return dims, cells
}

// CutCells splits a sequence of cells after the first n.
func CutCells(cells []byte, n int) (head, rest []byte) {
	rest = cells
	for range n {
		rest = skipCell(rest)
	}
	return cells[:len(cells)-len(rest)], rest
}

// HasNullCell reports whether any of a sequence of cells is NULL.
func HasNullCell(cells []byte) bool {
	for ; len(cells) > 0; cells = skipCell(cells) {
		if cells[0] == cellNull {
			return true
		}
	}
	return false
}

// AppendRow appends the row whose fields are row i of some loaded vectors. The vector
// of a dropped field may be nil.
func AppendRow(dst []byte, fields []*vector.Vector, i int) []byte {
	for _, v := range fields {
		dst = AppendCell(dst, v, i)
	}
	return dst
}

// ReadRow appends each field of a row to its vector, unless that is nil.
func ReadRow(row []byte, fields []*vector.Vector) {
	for _, v := range fields {
		if v == nil {
			row = skipCell(row)
		} else {
			row = ReadCell(row, v, v.Extend(1))
		}
	}
}

// ReadField sets row i of v to one field of a row.
func ReadField(row []byte, field int, v *vector.Vector, i int) {
	for range field {
		row = skipCell(row)
	}
	ReadCell(row, v, i)
}

// AppendCell appends row i of a loaded vector, or NULL if that is nil.
func AppendCell(dst []byte, v *vector.Vector, i int) []byte {
	switch {
	case v == nil || v.IsNull(i):
		return append(dst, cellNull)
	case v.IsSpan(i):
		b := v.Bytes(i)
		return append(binary.AppendUvarint(append(dst, cellBytes), uint64(len(b))), b...)
	case v.Type.Kind == sqltype.Float:
		return binary.LittleEndian.AppendUint64(append(dst, cellFloat), uint64(v.Words[i]))
	case v.Type.Kind == sqltype.Decimal:
		return binary.AppendVarint(append(dst, cellDecimal, v.ScaleAt(i)), v.Words[i])
	}
	return binary.AppendVarint(append(dst, cellInt), v.Words[i])
}

// cell is a decoded cell.
type cell struct {
	tag, scale byte
	word       int64
	bytes      []byte
}

func cutCell(cells []byte) (c cell, rest []byte) {
	if len(cells) == 0 {
		return c, nil
	}
	n := 0
	switch c.tag, cells = cells[0], cells[1:]; c.tag {
	case cellInt:
		c.word, n = binary.Varint(cells)
	case cellFloat:
		c.word, n = int64(binary.LittleEndian.Uint64(cells)), 8
	case cellDecimal:
		c.scale, cells = cells[0], cells[1:]
		c.word, n = binary.Varint(cells)
	case cellBytes:
		length, m := binary.Uvarint(cells)
		n = m + int(length)
		c.scale, c.bytes = vector.Wide, cells[m:n]
	}
	return c, cells[n:]
}

func skipCell(cells []byte) []byte {
	_, rest := cutCell(cells)
	return rest
}

// ReadCell sets row i of v to the first of some cells, and returns the others.
func ReadCell(cells []byte, v *vector.Vector, i int) (rest []byte) {
	c, rest := cutCell(cells)
	switch c.tag {
	case cellNull:
		v.SetNull(i)
		return rest
	case cellBytes:
		v.SetBytes(i, c.bytes)
	default:
		v.Words[i] = c.word
	}
	if v.Type.Kind == sqltype.Decimal {
		v.SetScale(i, c.scale)
	}
	return rest
}
