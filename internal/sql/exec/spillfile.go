package exec

import (
	"encoding/binary"
	"hash/crc32"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// spillFile holds flat batches in a temporary file, which it makes on the first
// write. It is safe for concurrent use. A batch is its columns one after another:
//
//	| flags u8 | scale u8 | width u8 | words | nulls | scales | size u64 | bytes |
//
// Each word takes width bytes, little-endian. That of a span is its length alone,
// since the bytes are in the order of the rows. Nulls and scales take a byte for
// each row, if flags says that they are there.
type spillFile struct {
	create  func() (vfs.File, error)
	spilled *atomic.Int64

	mu   sync.Mutex
	file vfs.File
	size int64
}

const (
	hasNulls = 1 << iota
	hasScales
)

// wordSlack is the room behind a buffer that lets every word be moved whole.
const wordSlack = 8

// extent locates a batch in a spillFile.
type extent struct {
	offset     int64
	size, rows int
	checksum   uint32
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// newSpillFile returns a file that must be closed. What is written to it counts
// as spilled by n.
func (r *run) newSpillFile(n plan.Node) *spillFile {
	return &spillFile{create: r.env.TempFile, spilled: &r.env.Profile.Of(n).SpilledBytes}
}

// write stores a flat batch, using *buf.
func (f *spillFile) write(b *vector.Batch, buf *[]byte) (_ extent, err error) {
	data := (*buf)[:0]
	for _, v := range b.Columns {
		data = appendColumn(data, v)
	}
	*buf = data
	e := extent{size: len(data), rows: b.Rows, checksum: crc32.Checksum(data, castagnoli)}
	f.mu.Lock()
	if f.file == nil {
		f.file, err = f.create()
	}
	file := f.file
	e.offset = f.size
	f.size += int64(e.size)
	f.mu.Unlock()
	if err != nil {
		return e, err
	}
	f.spilled.Add(int64(e.size))
	_, err = file.WriteAt(data, e.offset)
	return e, err
}

// read fills b, whose vectors have their types, and lends it *buf.
func (f *spillFile) read(e extent, b *vector.Batch, buf *[]byte) error {
	if b.Rows = e.rows; len(b.Columns) == 0 {
		return nil
	}
	*buf = mem.Resize(*buf, e.size+wordSlack)
	data := *buf
	if _, err := f.file.ReadAt(data[:e.size], e.offset); err != nil {
		return err
	}
	if crc32.Checksum(data[:e.size], castagnoli) != e.checksum {
		return pgerr.Corrupt("checksum mismatch in the temporary file of a query")
	}
	for _, v := range b.Columns {
		data = readColumn(data, v, e.rows)
	}
	return nil
}

// close deletes the file. A second call does nothing.
func (f *spillFile) close() {
	if f.file != nil {
		// Nothing in the file is needed any more, and opening the database removes it.
		_ = f.file.Close()
	}
	f.file, f.size = nil, 0
}

func mayHaveSpans(v *vector.Vector) bool { return v.Type.Kind == sqltype.Bytes || len(v.Scales) != 0 }

func appendColumn(dst []byte, v *vector.Vector) []byte {
	spans := mayHaveSpans(v)
	var all uint64
	for i, w := range v.Words {
		if spans && v.IsSpan(i) {
			w = int64(vector.SpanLen(w))
		}
		all |= uint64(w)
	}
	width := (bits.Len64(all) + 7) / 8
	dst = append(dst, byte(hasNulls*bit(len(v.Nulls) != 0)|hasScales*bit(len(v.Scales) != 0)), v.Scale, byte(width))
	at := len(dst)
	dst = slices.Grow(dst, width*v.Len()+wordSlack)
	for i, w := range v.Words {
		if spans && v.IsSpan(i) {
			w = int64(vector.SpanLen(w))
		}
		binary.LittleEndian.PutUint64(dst[at:at+8], uint64(w))
		at += width
	}
	dst = dst[:at]
	for _, null := range v.Nulls {
		dst = append(dst, byte(bit(null)))
	}
	dst = binary.LittleEndian.AppendUint64(append(dst, v.Scales...), 0)
	start := len(dst)
	for i := 0; spans && i < v.Len(); i++ {
		if v.IsSpan(i) {
			dst = append(dst, v.Bytes(i)...)
		}
	}
	binary.LittleEndian.PutUint64(dst[start-8:], uint64(len(dst)-start))
	return dst
}

// readColumn makes v the column at the start of data, and returns what follows.
func readColumn(data []byte, v *vector.Vector, rows int) []byte {
	flags, width := data[0], int(data[2])
	v.Reset(v.Type, rows)
	v.Scale, data = data[1], data[3:]
	mask := uint64(1)<<(8*width) - 1
	for i := range v.Words {
		v.Words[i] = int64(binary.LittleEndian.Uint64(data[i*width:]) & mask)
	}
	if data = data[rows*width:]; flags&hasNulls != 0 {
		for i := range v.NullMask() {
			v.Nulls[i] = data[i] != 0
		}
		data = data[rows:]
	}
	if flags&hasScales != 0 {
		v.Scales, data = append(v.Scales, data[:rows]...), data[rows:]
	}
	size, data := binary.LittleEndian.Uint64(data), data[8:]
	v.Borrow(data[:size])
	for i, at := 0, 0; size != 0 && i < rows; i++ {
		if n := int(v.Words[i]); n != 0 && v.IsSpan(i) {
			v.Words[i] = vector.Span(at, n)
			at += n
		}
	}
	return data[size:]
}
