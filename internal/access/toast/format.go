package toast

import (
	"encoding/binary"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// A packed value is a byte, then uvarints and chunks:
//
//	in line       [ form        | size | length, chunk | length, chunk | ... ]
//	out of line   [ form + 0x80 | size | stored size | entry | write id ]
//
// Every chunk but the last stands for chunkSize bytes. One that is as long as
// what it stands for is not compressed; a shorter one is an LZ4 block or a
// Zstandard frame, as the form says.
//
// Out of line, each chunk is a block. The entry locates the only chunk, or else
// an index block with this for each chunk, in little-endian:
//
//	0        8        12
//	[ offset | length ]
const (
	chunkSize    = 64 << 10
	outOfLineBit = 0x80
	refSize      = 12
	// minPackable is the size up to which packing a value would gain nothing.
	minPackable = 24
)

var le = binary.LittleEndian

var errDamaged error = pgerr.Corrupt("large value is damaged")

// form is the letter of a compression method, or says why there is none.
type form byte

const (
	// untried is the form of a value that has not been offered for compression.
	untried form = '-'
	// incompressible saves every copy of the value from trying again.
	incompressible form = '='
)

func (f form) method() tableam.Compression { return tableam.Compression(f) }

func (f form) compressed() bool {
	return f.method() == tableam.LZ4 || f.method() == tableam.PGLZ || f.method() == tableam.Zstd
}

type valueID struct {
	entry uint64
	write tableam.WriteID
}

// value is a parsed packed value.
type value struct {
	form      form
	size      int
	outOfLine bool
	chunks    []byte  // in line
	stored    int     // out of line
	id        valueID // out of line
}

func chunkCount(size int) int { return (size + chunkSize - 1) / chunkSize }

// chunkLen returns the number of bytes that chunk i stands for.
func (v *value) chunkLen(i int) int { return min(chunkSize, v.size-i*chunkSize) }

// fits reports whether chunk i can take n bytes as stored.
func (v *value) fits(i, n int) bool {
	return n == v.chunkLen(i) || v.form.compressed() && 0 < n && n < v.chunkLen(i)
}

func parse(packed []byte) (value, error) {
	if len(packed) == 0 {
		return value{}, errDamaged
	}
	v := value{form: form(packed[0] &^ outOfLineBit), outOfLine: packed[0]&outOfLineBit != 0}
	var numbers [4]uint64
	rest, count := packed[1:], 1
	if v.outOfLine {
		count = len(numbers)
	}
	for i := range count {
		x, n := binary.Uvarint(rest)
		if n <= 0 {
			return value{}, errDamaged
		}
		numbers[i], rest = x, rest[n:]
	}
	known := v.form.compressed() || v.outOfLine && (v.form == untried || v.form == incompressible)
	if !known || numbers[0] == 0 || numbers[0] > vector.MaxValue || numbers[1] > numbers[0] || v.outOfLine != (len(rest) == 0) {
		return value{}, errDamaged
	}
	v.size, v.stored, v.chunks = int(numbers[0]), int(numbers[1]), rest
	v.id = valueID{numbers[2], tableam.WriteID(numbers[3])}
	return v, nil
}

// appendHeader appends all of the packed form but the chunks.
func (v *value) appendHeader(dst []byte) []byte {
	if !v.outOfLine {
		return binary.AppendUvarint(append(dst, byte(v.form)), uint64(v.size))
	}
	dst = append(dst, byte(v.form)|outOfLineBit)
	for _, x := range [...]uint64{uint64(v.size), uint64(v.stored), v.id.entry, uint64(v.id.write)} {
		dst = binary.AppendUvarint(dst, x)
	}
	return dst
}

func appendChunk(dst, chunk []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(chunk))), chunk...)
}

// cutChunk returns the first of some in-line chunks, or nil if it is damaged.
func cutChunk(chunks []byte) (chunk, rest []byte) {
	length, n := binary.Uvarint(chunks)
	if n <= 0 || length > uint64(len(chunks)-n) {
		return nil, nil
	}
	return chunks[n : n+int(length)], chunks[n+int(length):]
}

func getRef(b []byte) tableam.BlockRef {
	return tableam.BlockRef{Offset: int64(le.Uint64(b)), Len: le.Uint32(b[8:])}
}

func appendRef(dst []byte, ref tableam.BlockRef) []byte {
	return le.AppendUint32(le.AppendUint64(dst, uint64(ref.Offset)), ref.Len)
}
