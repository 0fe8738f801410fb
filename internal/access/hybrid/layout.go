package hybrid

import (
	"slices"
	"sync/atomic"

	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
)

// layout is a segment's entry in memory, and is immutable once stored. Rows come
// in groups, and a group has one block for each column.
//
// A row has an offset, which is part of its id, and a position among the rows
// that the blocks hold. The two are equal until a rewrite leaves rows out.
type layout struct {
	number uint64
	ordinal
	// entry is where the layout itself is stored.
	entry tableam.BlockRef
	// span is the number of offsets that were given out.
	span int
	// bytes is the size before compression, as Config counts it.
	bytes int
	// starts has the position of each group's first row, then the count of rows.
	starts  []int32
	columns []column // by rising id

	// offsets has those of the rows in the blocks, or is nil if it would have all.
	offsets *rankedSet
	// gone has the positions of the rows that no snapshot sees, and may be nil.
	gone     bitset
	goneRows int
}

// column locates one column of a segment.
type column struct {
	id   int
	kind sqltype.Kind
	zone
	chunks []chunk
	// extents has, for each group, where its block begins in its chunk and, in the low half,
	// where it ends. It is zero until a fetch has read the whole chunk.
	extents []atomic.Uint64
}

// zone is what is known about some values without reading them.
type zone struct {
	// min and max bound values of kind Int. min > max if there are none.
	min, max         int64
	nulls, outOfLine bool
}

func (z zone) union(o zone) zone {
	if z.min > z.max {
		z.min, z.max = o.min, o.max
	} else if o.min <= o.max {
		z.min, z.max = min(z.min, o.min), max(z.max, o.max)
	}
	z.nulls, z.outOfLine = z.nulls || o.nulls, z.outOfLine || o.outOfLine
	return z
}

// chunk is the unit of reading: one block of the block file, which holds a
// column's blocks for consecutive groups, each behind its length as a u32.
type chunk struct {
	ref tableam.BlockRef
	end int32 // the group after its last
}

const lengthBytes = 4

func (l *layout) rows() int     { return int(l.starts[len(l.starts)-1]) }
func (l *layout) liveRows() int { return l.rows() - l.goneRows }
func (l *layout) groups() int   { return len(l.starts) - 1 }

func (l *layout) groupRows(g int) int { return int(l.starts[g+1] - l.starts[g]) }

// groupOf returns the group that holds a position.
func (l *layout) groupOf(position int) int {
	g, _ := slices.BinarySearch(l.starts, int32(position+1))
	return g - 1
}

// before counts the rows in the blocks that have lower offsets.
func (l *layout) before(offset int) int {
	if offset = min(offset, l.span); l.offsets == nil {
		return offset
	}
	return l.offsets.rank(offset)
}

// find returns the position of a row, and reports whether it still exists.
func (l *layout) find(offset int) (position int, exists bool) {
	if offset >= l.span || l.offsets != nil && !l.offsets.has(offset) {
		return 0, false
	}
	position = l.before(offset)
	return position, !l.gone.has(position)
}

// existing counts the rows of a run that are not gone.
func (l *layout) existing(r run) int {
	from, to := l.before(r.from), l.before(r.to)
	return to - from - l.gone.countRange(from, to)
}

// appendRowIDs appends the ids of a group's rows.
func (l *layout) appendRowIDs(ids []tableam.RowID, g int) []tableam.RowID {
	at, first := len(ids), rowID(l.number, 0)
	ids = slices.Grow(ids, l.groupRows(g))[:at+l.groupRows(g)]
	if l.offsets == nil {
		first += tableam.RowID(l.starts[g])
		for i := range ids[at:] {
			ids[at+i] = first + tableam.RowID(i)
		}
		return ids
	}
	for i, offset := at, l.offsets.nth(int(l.starts[g])); i < len(ids); i, offset = i+1, l.offsets.next(offset+1) {
		ids[i] = first + tableam.RowID(offset)
	}
	return ids
}

// withGone returns a layout of the same blocks, with no entry yet.
func (l *layout) withGone(gone bitset) *layout {
	next := *l
	next.entry, next.gone, next.goneRows = tableam.BlockRef{}, gone, gone.countRange(0, l.rows())
	return &next
}

// column returns nil for a column that was added after the segment was written.
func (l *layout) column(id int) *column {
	if id < len(l.columns) && l.columns[id].id == id {
		return &l.columns[id]
	}
	if i, ok := slices.BinarySearchFunc(l.columns, id, func(c column, id int) int { return c.id - id }); ok {
		return &l.columns[i]
	}
	return nil
}

// chunkOf returns the chunk that has a group's block, and that chunk's first group.
func (c *column) chunkOf(g int) (k chunk, first int) {
	lo, hi := 0, len(c.chunks)-1
	for lo < hi {
		if mid := (lo + hi) / 2; int(c.chunks[mid].end) <= g {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	if lo > 0 {
		first = int(c.chunks[lo-1].end)
	}
	return c.chunks[lo], first
}

// refs yields every block that the layout needs.
func (l *layout) refs(yield func(tableam.BlockRef) bool) {
	for i := range l.columns {
		for _, k := range l.columns[i].chunks {
			if !yield(k.ref) {
				return
			}
		}
	}
	yield(l.entry)
}

// storeLayouts appends chunks, which are in order those of the layouts that have
// no place yet, and then the layouts' entries. The write is nil for upkeep.
func storeLayouts(blocks tableam.BlockFile, w tableam.Write, layouts []*layout, chunks [][]byte) (err error) {
	var refs []tableam.BlockRef
	if len(chunks) != 0 {
		if refs, err = blocks.Append(w, chunks); err != nil {
			return err
		}
	}
	entries := make([][]byte, len(layouts))
	for i, l := range layouts {
		for _, c := range l.columns {
			for j := range c.chunks {
				if k := &c.chunks[j]; k.ref.Len == 0 {
					k.ref, refs = refs[0], refs[1:]
				}
			}
		}
		if entries[i], err = l.encode(); err != nil {
			return err
		}
	}
	refs, err = blocks.Append(w, entries)
	for i, ref := range refs {
		layouts[i].entry = ref
	}
	return err
}
