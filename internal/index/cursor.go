package index

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/barge/barge/internal/access/btree"
	"github.com/barge/barge/internal/extsort"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// Cursor reads ranges of an index in order, for one goroutine. It holds no latch
// between calls, and neither misses nor repeats an entry that stays in the index.
type Cursor struct {
	index *Index
	*buffers
}

// buffers is what a closed cursor leaves to the next.
type buffers struct {
	entries btree.Cursor
	ids     []tableam.RowID
	batch   vector.Batch
	// vectors has one for each column of the index, and decoded those of them that are
	// read, with nil for the others. whole is empty unless one of its kind is wanted.
	vectors        []vector.Vector
	decoded, whole []*vector.Vector
}

var cursorBuffers = sync.Pool{New: func() any { return new(buffers) }}

// Cursor returns a cursor that gives the values of some columns of the index.
func (x *Index) Cursor(columns []int) *Cursor {
	b := cursorBuffers.Get().(*buffers)
	n := len(x.columns)
	if len(b.vectors) < n {
		b.vectors, b.decoded = make([]vector.Vector, n), make([]*vector.Vector, n)
	}
	b.decoded, b.whole, b.batch.Columns = b.decoded[:n], b.whole[:0], b.batch.Columns[:0]
	clear(b.decoded)
	for _, i := range columns {
		b.decoded[i] = &b.vectors[i]
		b.batch.Columns = append(b.batch.Columns, b.decoded[i])
	}
	if slices.ContainsFunc(columns, func(i int) bool { return x.columns[i].whole }) {
		for _, i := range x.whole {
			b.decoded[i] = &b.vectors[i]
			b.whole = append(b.whole, b.decoded[i])
		}
	}
	return &Cursor{x, b}
}

// Seek moves to the start of a range, or to its end to read backward. It copies
// the range.
func (c *Cursor) Seek(r Range, backward bool) { c.entries.Seek(c.index.tree, r.Low, r.High, backward) }

// Next returns the ids and values of up to limit entries, and none at the end. They
// are valid until the next call.
func (c *Cursor) Next(limit int) (ids []tableam.RowID, values *vector.Batch, err error) {
	x := c.index
	n, err := c.entries.Next(min(limit, vector.MaxRows))
	if err != nil {
		return nil, nil, err
	}
	for i, v := range c.decoded {
		if v != nil {
			v.Reset(x.columns[i].typ, n)
		}
	}
	c.ids, c.batch.Rows, c.batch.Sel = slices.Grow(c.ids[:0], n)[:n], n, nil
	for row := range n {
		entry := c.entries.Entry(row)
		key, id, end := x.parse(entry)
		if end == 0 {
			return nil, nil, x.malformed()
		}
		if c.ids[row] = id; len(c.batch.Columns) > 0 {
			c.decode(entry[:key], entry[end:], row)
		}
	}
	extsort.Trim(c.whole, n)
	return c.ids, &c.batch, nil
}

func (c *Cursor) decode(key, payload []byte, row int) {
	x := c.index
	for i := range x.keys {
		col, size := &x.keys[i], x.keys[i].size(key)
		if v := c.decoded[i]; v != nil && !col.whole {
			col.read(key[:size], v, row)
		}
		key = key[size:]
	}
	for _, i := range x.residues {
		residue, size := binary.Uvarint(payload)
		if v := c.decoded[i]; v != nil && residue != 0 {
			x.keys[i].restore(v, row, residue)
		}
		payload = payload[size:]
	}
	if len(c.whole) > 0 {
		extsort.ReadValues(payload, c.whole, row)
	}
}

// Close gives back the cursor's buffers. A second call does nothing.
func (c *Cursor) Close() {
	if c.buffers != nil {
		c.entries.Release()
		cursorBuffers.Put(c.buffers)
		c.buffers = nil
	}
}
