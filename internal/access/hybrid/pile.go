package hybrid

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/barge/barge/internal/access/colenc"
	"github.com/barge/barge/internal/invariant"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// chunkBytes ends a chunk. The first fetch from it reads and verifies all of it,
// while a scan pays one read for each.
const chunkBytes = 32 << 10

// amount measures rows as Config does.
type amount struct{ rows, bytes int }

func (a amount) plus(b amount) amount  { return amount{a.rows + b.rows, a.bytes + b.bytes} }
func (a amount) minus(b amount) amount { return amount{a.rows - b.rows, a.bytes - b.bytes} }

// pile holds consecutive rows that are not stored yet: encoded groups, then the
// rows that are staged for the next group. Columns are indexed by id.
type pile struct {
	groups  []amount
	encoded amount
	columns []encodedColumn

	stage vector.Batch
	// stagedBytes is the full size of the staged spans.
	stagedBytes int
	vectors     []vector.Vector

	// origins says which parts the rows came from, if ids are to be reported.
	origins origins
}

type encodedColumn struct {
	// data has a block for each group, as chunks hold them.
	data   []byte
	blocks []encodedBlock
}

type encodedBlock struct {
	zone
	size int // in data
}

// begin makes room for the length of a block, which the caller appends to data
// before calling end.
func (c *encodedColumn) begin() (start int) {
	c.data = le.AppendUint32(c.data, 0)
	return len(c.data) - lengthBytes
}

func (c *encodedColumn) end(start int, info *colenc.Info) {
	size := len(c.data) - start
	le.PutUint32(c.data[start:], uint32(size-lengthBytes))
	c.blocks = append(c.blocks, encodedBlock{zoneOf(info), size})
}

func zoneOf(info *colenc.Info) zone {
	return zone{info.Min, info.Max, info.HasNulls(), info.HasOutOfLine()}
}

var piles = sync.Pool{New: func() any { return new(pile) }}

func newPile(schema *tableam.Schema) *pile {
	p, n := piles.Get().(*pile), len(schema.Columns)
	p.columns, p.vectors, p.stage.Columns = mem.Resize(p.columns, n), mem.Resize(p.vectors, n), mem.Resize(p.stage.Columns, n)
	for id := range schema.Columns {
		p.stage.Columns[id] = nil
		if c := &schema.Columns[id]; !c.Dropped {
			p.vectors[id].Reset(c.Type, 0)
			p.stage.Columns[id] = &p.vectors[id]
		}
	}
	return p
}

func (p *pile) release() {
	p.clearStage()
	for id := range p.columns {
		c := &p.columns[id]
		invariant.Poison(c.data)
		c.data, c.blocks = c.data[:0], c.blocks[:0]
	}
	p.groups, p.encoded, p.origins = p.groups[:0], amount{}, p.origins[:0]
	piles.Put(p)
}

func (p *pile) clearStage() {
	p.stage.Rows, p.stagedBytes = 0, 0
	for _, v := range p.stage.Columns {
		if v != nil {
			v.Reset(v.Type, 0)
		}
	}
}

// memory returns the size of the buffers.
func (p *pile) memory() int {
	const perColumn = 256
	n := perColumn
	for id := range p.columns {
		n += perColumn + cap(p.columns[id].data) + p.vectors[id].Size()
	}
	return n
}

// hasOutOfLine reports whether a group refers to values that have been stored.
func (p *pile) hasOutOfLine() bool {
	return slices.ContainsFunc(p.columns, func(c encodedColumn) bool {
		return slices.ContainsFunc(c.blocks, func(b encodedBlock) bool { return b.outOfLine })
	})
}

// takeGroups appends copies of another pile's groups. Nothing may be staged.
func (p *pile) takeGroups(from *pile) {
	p.groups, p.encoded = append(p.groups, from.groups...), p.encoded.plus(from.encoded)
	for id := range p.columns {
		c := &p.columns[id]
		c.data = append(c.data, from.columns[id].data...)
		c.blocks = append(c.blocks, from.columns[id].blocks...)
	}
}

// layout describes the first n groups as a segment that has no place yet. It
// also returns the bytes of its chunks, which are valid until drop.
func (p *pile) layout(n int) (*layout, [][]byte) {
	l := &layout{starts: make([]int32, n+1), columns: make([]column, 0, len(p.columns))}
	for g, group := range p.groups[:n] {
		l.starts[g+1] = l.starts[g] + int32(group.rows)
		l.bytes += group.bytes
	}
	data := make([][]byte, 0, len(p.columns))
	chunks := make([]chunk, 0, len(p.columns))
	for id, v := range p.stage.Columns {
		if v == nil {
			continue
		}
		c := column{id: id, kind: v.Type.Kind, zone: zone{min: 1}, extents: make([]atomic.Uint64, n)}
		rest, size, first := p.columns[id].data, 0, len(chunks)
		for g, b := range p.columns[id].blocks[:n] {
			c.zone = c.union(b.zone)
			if size += b.size; size >= chunkBytes || g == n-1 {
				chunks, data = append(chunks, chunk{end: int32(g + 1)}), append(data, rest[:size])
				rest, size = rest[size:], 0
			}
		}
		c.chunks = chunks[first:]
		l.columns = append(l.columns, c)
	}
	// Growing has left earlier columns in earlier arrays.
	for i := range l.columns {
		c := &l.columns[i]
		c.chunks, chunks = chunks[:len(c.chunks)], chunks[len(c.chunks):]
	}
	l.span = l.rows()
	return l, data
}

// drop removes the first n groups.
func (p *pile) drop(n int) {
	for _, group := range p.groups[:n] {
		p.encoded = p.encoded.minus(group)
	}
	p.groups = slices.Delete(p.groups, 0, n)
	for id := range p.columns {
		c, size := &p.columns[id], 0
		if len(c.blocks) == 0 {
			continue
		}
		for _, b := range c.blocks[:n] {
			size += b.size
		}
		c.data, c.blocks = c.data[:copy(c.data, c.data[size:])], slices.Delete(c.blocks, 0, n)
	}
}

// fixedBytes returns the size of a row without its spans.
func fixedBytes(schema *tableam.Schema) (n int) {
	for i := range schema.Columns {
		switch c := &schema.Columns[i]; {
		case c.Dropped:
		case c.Type.Kind == sqltype.Decimal:
			n += 8
		case c.Type.Kind == sqltype.Bytes:
			n += 4
		default:
			n += int(c.Type.Size)
		}
	}
	return n
}

// origins lists, in order, how many rows came from which part.
type origins []origin

type origin struct{ part, rows int }

func (o *origins) add(part, rows int) {
	if n := len(*o); n > 0 && (*o)[n-1].part == part {
		(*o)[n-1].rows += rows
	} else {
		*o = append(*o, origin{part, rows})
	}
}

// report tells placed the ids of the first rows, and removes those.
func (o *origins) report(ids []tableam.RowID, placed func(int, []tableam.RowID) error) error {
	for len(ids) > 0 {
		first := &(*o)[0]
		n := min(len(ids), first.rows)
		if err := placed(first.part, ids[:n]); err != nil {
			return err
		}
		if first.rows -= n; first.rows == 0 {
			*o = (*o)[1:]
		}
		ids = ids[n:]
	}
	return nil
}
