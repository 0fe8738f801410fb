package hybrid

import (
	"sync"

	"github.com/barge/barge/internal/access/colenc"
	"github.com/barge/barge/internal/invariant"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// columnReader finds the blocks of one column of a segment. It reads a chunk
// only when asked for a block in it, and keeps one chunk.
type columnReader struct {
	storage tableam.Storage
	layout  *layout
	column  *column

	buf []byte
	// buf holds the groups from first up to end, and rest those from next on.
	first, next, end int
	rest             []byte
	// block is that of the group before next, if parsed is set.
	block  colenc.Block
	parsed bool
}

func (r *columnReader) open(storage tableam.Storage, l *layout, c *column) {
	if r.column != c {
		*r = columnReader{buf: r.buf}
	}
	r.storage, r.layout, r.column = storage, l, c
}

// blockOf returns a group's block, which is valid until the next call.
func (r *columnReader) blockOf(g int) (*colenc.Block, error) {
	if r.parsed && g == r.next-1 {
		return &r.block, nil
	}
	r.parsed = false
	if g < r.first || g >= r.end {
		if err := r.readChunk(g); err != nil {
			return nil, err
		}
	}
	if g < r.next {
		r.next, r.rest = r.first, r.buf
	}
	var data []byte
	for ; r.next <= g; r.next++ {
		var ok bool
		if data, r.rest, ok = cutBlock(r.rest); !ok {
			return nil, r.corrupt(g)
		}
	}
	if !r.layout.parse(&r.block, data, r.column, g) {
		return nil, r.corrupt(g)
	}
	r.parsed = true
	return &r.block, nil
}

// cutBlock splits the first block off a chunk.
func cutBlock(chunk []byte) (block, rest []byte, ok bool) {
	if len(chunk) < lengthBytes || int64(le.Uint32(chunk)) > int64(len(chunk)-lengthBytes) {
		return nil, nil, false
	}
	end := lengthBytes + int(le.Uint32(chunk))
	return chunk[lengthBytes:end], chunk[end:], true
}

func (r *columnReader) readChunk(g int) error {
	k, first := r.column.chunkOf(g)
	r.first, r.end = 0, 0
	invariant.Poison(r.buf)
	if size := int(k.ref.Len) + tableam.BlockSlack; size > cap(r.buf) && size < 4*chunkBytes {
		// Chunks differ a little in size, which should not cost a buffer each.
		r.buf = make([]byte, 0, size+size/4)
	}
	buf, err := r.storage.Blocks().Read(k.ref, r.buf[:0])
	if err != nil {
		return err
	}
	r.buf, r.rest, r.first, r.next, r.end = buf, buf, first, first, int(k.end)
	return nil
}

func (r *columnReader) corrupt(g int) error { return r.layout.corrupt(r.column, g) }

func (l *layout) corrupt(c *column, g int) error {
	return pgerr.Corrupt("invalid block %d of column %d in segment %d", g, c.id+1, l.number)
}

// parse makes b the block of a group, and reports whether it is one.
func (l *layout) parse(b *colenc.Block, data []byte, c *column, g int) bool {
	return b.Parse(data) == nil && b.Rows == l.groupRows(g) && b.Kind == c.kind
}

func largeOf(b *colenc.Block, storage tableam.Storage) vector.LargeReader {
	if !b.HasPacked() {
		return nil
	}
	return storage.Large()
}

func (r *columnReader) decode(dst *vector.Vector, g int) error {
	b, err := r.blockOf(g)
	if err == nil && b.Decode(dst, largeOf(b, r.storage)) != nil {
		return r.corrupt(g)
	}
	return err
}

// storedColumn is the stored form of a column of a batch: one block, or the
// column's Missing value if the segment lacks the column.
type storedColumn struct {
	columnReader
	def   *tableam.Column
	group int
	stats *tableam.ScanStats
}

func (c *storedColumn) Decode(dst *vector.Vector) error {
	rows := c.layout.groupRows(c.group)
	if c.column == nil {
		fillMissing(dst, c.def, rows)
		return nil
	}
	c.stats.Decoded.Add(int64(rows))
	return c.decode(dst, c.group)
}

// fillMissing gives an empty vector the rows of a column that a segment lacks.
func fillMissing(dst *vector.Vector, def *tableam.Column, rows int) {
	switch typ := dst.Type; {
	case def.Missing != nil:
		dst.Repeat(def.Missing, 0, rows)
		dst.Type = typ
	default:
		dst.Extend(rows)
		for i := range dst.NullMask() {
			dst.Nulls[i] = true
		}
		dst.Const = true
	}
}

func (c *storedColumn) MayHaveNulls() bool {
	if c.column != nil {
		return c.column.nulls
	}
	return c.def.Missing == nil || c.def.Missing.IsNull(0)
}

// reader has the buffers for reading some columns of segments.
type reader struct {
	stored  []storedColumn
	vectors []vector.Vector
	batch   vector.Batch
	ids     []tableam.RowID
	sel     []int32
	stamps  probe
	unseen  bitset
}

var readers = sync.Pool{New: func() any { return new(reader) }}

// newReader prepares for the columns with the given ids.
func newReader(o *tableam.ScanOptions, ids []int) *reader {
	r := readers.Get().(*reader)
	r.stored, r.vectors = mem.Resize(r.stored, len(ids)), mem.Resize(r.vectors, len(ids))
	r.batch.Columns = mem.Resize(r.batch.Columns, len(o.Columns))
	for i, id := range ids {
		r.stored[i].def, r.stored[i].stats = &o.Schema.Columns[id], o.Stats
	}
	for i := range r.batch.Columns {
		r.batch.Columns[i] = &r.vectors[i]
	}
	return r
}

func (r *reader) open(storage tableam.Storage, l *layout, ids []int) {
	for i, id := range ids {
		r.stored[i].open(storage, l, l.column(id))
	}
}

func (r *reader) release() {
	for i := range r.stored {
		invariant.Poison(r.stored[i].buf)
		r.stored[i] = storedColumn{columnReader: columnReader{buf: r.stored[i].buf}}
		r.vectors[i].Reset(sqltype.Type{}, 0)
	}
	readers.Put(r)
}

// spanSize returns the length of a row's span, a large value at full size.
func spanSize(v *vector.Vector, row int) (int, error) {
	if v.IsPacked(row) {
		info, err := v.Large.Describe(v.Bytes(row))
		return info.Size, err
	}
	if v.IsSpan(row) {
		return vector.SpanLen(v.Words[row]), nil
	}
	return 0, nil
}
