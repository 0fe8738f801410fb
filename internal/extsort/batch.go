package extsort

import (
	"encoding/binary"
	"math/bits"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// The rows of a batch are written and read a column at a time, in the form of AppendValues. That
// takes the choice of type out of the loops, and no value waits for the length of another.

// StripRows is how many rows stay in the processor's cache from the first column to the last.
const StripRows = 128

// Strip holds the values of some rows.
type Strip struct {
	data       []byte
	start, end [StripRows]int
}

// Row returns the values of the strip's row i.
func (s *Strip) Row(i int) []byte { return s.data[s.start[i]:s.end[i]] }

// Write fills the strip with n rows from first on, unless they are too large to gain by it.
func (s *Strip) Write(columns []*vector.Vector, first, n int) bool {
	ends := s.end[:n]
	clear(ends)
	for _, v := range columns {
		if v.Type.Kind != sqltype.Bytes && len(v.Scales) == 0 {
			continue
		}
		for i, word := range v.Words[first:][:n] {
			if v.IsSpan(first + i) {
				ends[i] += vector.SpanLen(word)
			}
		}
	}
	size := 0
	for i, spans := range ends {
		s.start[i], ends[i] = size, size
		size += spans + largestFixed*len(columns) + Slack
	}
	if size > vector.TargetBytes {
		return false
	}
	s.data = mem.Resize(s.data, size)
	for _, v := range columns {
		switch v.Type.Kind {
		case sqltype.Bytes:
			writeSpans(s.data, ends, v, first)
		case sqltype.Decimal:
			writeDecimals(s.data, ends, v, first)
		default:
			writeWords(s.data, ends, v, first)
		}
	}
	return true
}

func wordSize(word uint64) int { return (bits.Len64(word) + 7) >> 3 }

func writeWords(data []byte, ends []int, v *vector.Vector, first int) {
	for i, word := range v.Words[first:][:len(ends)] {
		field := (*[9]byte)(data[ends[i]:])
		size := wordSize(uint64(word))
		tag := byte(size)
		if v.IsNull(first + i) {
			tag, size = nullTag, 0
		}
		field[0] = tag
		binary.LittleEndian.PutUint64(field[1:], uint64(word))
		ends[i] += 1 + size
	}
}

func writeDecimals(data []byte, ends []int, v *vector.Vector, first int) {
	for i, word := range v.Words[first:][:len(ends)] {
		field, scale := (*[largestFixed]byte)(data[ends[i]:]), v.ScaleAt(first+i)
		if v.IsNull(first + i) {
			field[0] = nullTag
			ends[i]++
			continue
		}
		if scale == vector.Wide {
			word = int64(vector.SpanLen(word))
		}
		size := wordSize(uint64(word))
		field[0], field[1] = byte(size), scale
		binary.LittleEndian.PutUint64(field[2:], uint64(word))
		if ends[i] += 2 + size; scale == vector.Wide {
			ends[i] += copy(data[ends[i]:], v.Bytes(first+i))
		}
	}
}

func writeSpans(data []byte, ends []int, v *vector.Vector, first int) {
	for i, word := range v.Words[first:][:len(ends)] {
		at := ends[i]
		field := (*[9]byte)(data[at:])
		if v.IsNull(first + i) {
			field[0], ends[i] = nullTag, at+1
			continue
		}
		n, from := vector.SpanLen(word), v.Data[uint64(word)>>32:]
		size := wordSize(uint64(n))
		field[0] = byte(size)
		binary.LittleEndian.PutUint64(field[1:], uint64(n))
		if at += 1 + size; n <= Slack && len(from) >= Slack {
			*(*[Slack]byte)(data[at:]) = [Slack]byte(from)
		} else {
			copy(data[at:], from[:n])
		}
		ends[i] = at + n
	}
}

// Collector makes a batch of rows' values.
type Collector struct {
	data []byte
	// at has the position of each row's next value.
	at []uint32
}

// Len returns the number of rows that have been added.
func (c *Collector) Len() int { return len(c.at) }

// Add copies a row, unless it would make the batch too large. The first always fits.
func (c *Collector) Add(values []byte) bool {
	if len(c.at) == vector.MaxRows || len(c.at) > 0 && len(c.data)+len(values) > vector.TargetBytes {
		return false
	}
	c.at, c.data = append(c.at, uint32(len(c.data))), append(c.data, values...)
	return true
}

// Take sets columns to the rows that have been added. They last until the next Add.
func (c *Collector) Take(columns []*vector.Vector) {
	data := append(c.data, make([]byte, Slack)...)
	for _, v := range columns {
		if v.Reset(v.Type, len(c.at)); v.Type.Kind == sqltype.Bytes {
			v.Borrow(data)
		}
	}
	for first := 0; first < len(c.at); first += StripRows {
		at := c.at[first:min(first+StripRows, len(c.at))]
		for _, v := range columns {
			switch v.Type.Kind {
			case sqltype.Bytes:
				readSpans(data, at, v, first)
			case sqltype.Decimal:
				readDecimals(data, at, v, first)
			default:
				readWords(data, at, v, first)
			}
		}
	}
	Trim(columns, len(c.at))
	c.data, c.at = data[:0], c.at[:0]
}

// wordMasks is by size.
var wordMasks = [16]uint64{0, 1<<8 - 1, 1<<16 - 1, 1<<24 - 1, 1<<32 - 1, 1<<40 - 1, 1<<48 - 1, 1<<56 - 1, 1<<64 - 1}

func readWords(data []byte, at []uint32, v *vector.Vector, first int) {
	words := v.Words[first:][:len(at)]
	for i := range at {
		field := (*[9]byte)(data[at[i]:])
		size := uint32(field[0])
		words[i] = int64(binary.LittleEndian.Uint64(field[1:]) & wordMasks[size%16])
		if size == nullTag {
			size = 0
			v.NullMask()[first+i] = true
		}
		at[i] += 1 + size
	}
}

func readDecimals(data []byte, at []uint32, v *vector.Vector, first int) {
	for i := range at {
		field, row := (*[largestFixed]byte)(data[at[i]:]), first+i
		size, scale := uint32(field[0]), field[1]
		if size == nullTag {
			v.SetNull(row)
			at[i]++
			continue
		}
		v.SetScale(row, scale)
		v.Words[row] = int64(binary.LittleEndian.Uint64(field[2:]) & wordMasks[size%16])
		if at[i] += 2 + size; scale == vector.Wide {
			n := uint32(v.Words[row])
			v.SetBytes(row, data[at[i]:][:n])
			at[i] += n
		}
	}
}

func readSpans(data []byte, at []uint32, v *vector.Vector, first int) {
	words := v.Words[first:][:len(at)]
	for i := range at {
		field := (*[9]byte)(data[at[i]:])
		size := uint32(field[0])
		if size == nullTag {
			v.SetNull(first + i)
			at[i]++
			continue
		}
		start, n := at[i]+1+size, uint32(binary.LittleEndian.Uint64(field[1:])&wordMasks[size%16])
		words[i], at[i] = vector.Span(int(start), int(n)), start+n
	}
}
