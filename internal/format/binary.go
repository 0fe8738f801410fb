package format

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/barge/barge/vector"
)

// The binary format has big-endian numbers:
//
//	header   [ signature ] [ flags:4 ] [ extension length:4 ] [ extension ]
//	row      [ fields:2 ], then for each [ length:4, or -1 for NULL ] [ bytes ]
//	trailer  [ -1:2 ]
const (
	binarySignature = "PGCOPY\n\xff\r\n\x00"
	binaryTrailer   = "\xff\xff"
	withOIDsFlag    = 1 << 16
)

func readBinaryHeader(r io.Reader) error {
	var header [len(binarySignature) + 8]byte
	n, err := io.ReadFull(r, header[:])
	if err != nil && !isEOF(err) {
		return err
	}
	numbers := header[len(binarySignature):]
	flags, extension := binary.BigEndian.Uint32(numbers), int32At(numbers, 4)
	switch {
	case n < len(binarySignature) || string(header[:len(binarySignature)]) != binarySignature:
		return malformed("COPY file signature not recognized")
	case n < len(header)-4:
		return malformed("invalid COPY file header (missing flags)")
	case flags&withOIDsFlag != 0:
		return malformed("invalid COPY file header (WITH OIDS)")
	case flags>>16 != 0:
		return malformed("unrecognized critical flags in COPY file header")
	case n < len(header) || extension < 0:
		return malformed("invalid COPY file header (missing length)")
	}
	if _, err = io.CopyN(io.Discard, r, int64(extension)); isEOF(err) {
		return malformed("invalid COPY file header (wrong length)")
	}
	return err
}

func isEOF(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) }

func int16At(data []byte, pos int) int { return int(int16(binary.BigEndian.Uint16(data[pos:]))) }
func int32At(data []byte, pos int) int { return int(int32(binary.BigEndian.Uint32(data[pos:]))) }

// binaryRowsEnd returns the end of the last whole row. What follows a malformed
// row does not matter, so all of data then passes for rows.
func binaryRowsEnd(data []byte, columns int) (end int) {
	for pos := 0; pos+2 <= len(data); end = pos {
		if string(data[pos:]) == binaryTrailer {
			break
		}
		if int16At(data, pos) != columns {
			return len(data)
		}
		pos += 2
		for range columns {
			if pos+4 > len(data) {
				return end
			}
			length := int32At(data, pos)
			if length < -1 || length > maxRowSize {
				return len(data)
			}
			pos += 4 + max(length, 0)
		}
		if pos > len(data) {
			break
		}
	}
	return end
}

// splitBinary is split for the binary format. Of a bad row it counts the fields that are whole.
func (s *splitter) splitBinary(fields []int64) int {
	fail := func(column *Column, err error) { s.problem = &problem{err: err, fault: FileFault, column: column} }
	endsEarly := func(column *Column) {
		if fail(column, s.cutShort); s.cutShort == nil {
			fail(column, malformed("unexpected EOF in COPY data"))
		}
	}
	pos, count := s.pos+2, int16At(s.data, s.pos)
	switch {
	case pos > s.end, pos == s.end && count == -1 && s.cutShort != nil:
		endsEarly(nil)
	case count == -1 && pos == s.end:
		s.finished = true
	case count == -1:
		fail(nil, malformed("received copy data after EOF marker"))
	case count != len(fields):
		fail(nil, malformed("row field count is %d, expected %d", count, len(fields)))
	}
	if s.problem != nil || s.finished {
		return 0
	}
	for i := range fields {
		length := int32At(s.data, pos)
		fields[i] = vector.Span(pos+4, length)
		switch pos += 4; {
		case pos <= s.end && length == -1:
			fields[i] = literalBit
		case pos <= s.end && length < -1:
			fail(&s.Columns[i], malformed("invalid field size"))
			return i
		case pos <= s.end && length > maxRowSize:
			fail(&s.Columns[i], errRowTooLong(maxRowSize))
			return i
		case length > s.end-pos || pos > s.end:
			endsEarly(&s.Columns[i])
			return i
		default:
			pos += length
		}
	}
	s.pos = pos
	return count
}

func (w *Writer) appendBinaryRow(dst []byte, b *vector.Batch, row int) []byte {
	dst = binary.BigEndian.AppendUint16(dst, uint16(len(w.Columns)))
	for i, v := range b.Columns {
		if len(dst) > maxPrinted {
			break
		}
		dst = append(dst, 0xff, 0xff, 0xff, 0xff)
		if start := len(dst); !v.IsNull(row) {
			dst = w.Columns[i].Print(w.Style, dst, v, row)
			binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
		}
	}
	return dst
}
