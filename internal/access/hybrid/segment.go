package hybrid

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"sync"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// The id of a row in a segment is
//
//	 63  62                24 23          0
//	[ 1 |   segment number   |   offset    ]
//
// The heap leaves bit 63 clear.
const (
	segmentBit     = tableam.RowID(1) << 63
	offsetBits     = 24
	maxSegmentRows = 1 << offsetBits
	maxNumber      = 1<<(63-offsetBits) - 1
)

var le = binary.LittleEndian

func inSegment(id tableam.RowID) bool  { return id&segmentBit != 0 }
func numberOf(id tableam.RowID) uint64 { return uint64(id&^segmentBit) >> offsetBits }
func offsetOf(id tableam.RowID) int    { return int(id % maxSegmentRows) }

// segment is a directory row in memory. Its rows come in groups, and a group has
// one block for each column. Only the stamp pages change once it is listed.
type segment struct {
	number uint64
	ordinal
	begin tableam.WriteID
	// bytes is the size before compression, as Config counts it.
	bytes int
	// starts has the offset of each group's first row, then the count of rows.
	starts  []int32
	columns []column // by rising id

	// changing is held from reading rows' end stamps until writing new ones.
	changing sync.Mutex
	// pagesMu guards stampPages, and keeps readers from seeing half of a split.
	pagesMu    sync.RWMutex
	stampPages []stampPage
}

// ordinal is a segment's place in the order of a scan.
type ordinal struct {
	// after is the last row that the heap had when the write began.
	after tableam.RowID
	// write counts the table's writes, part is a part of that write, and serial
	// counts the segments that began with that part.
	write, part, serial uint64
}

func (a ordinal) compare(b ordinal) int {
	return cmp.Or(cmp.Compare(a.write, b.write), cmp.Compare(a.part, b.part), cmp.Compare(a.serial, b.serial))
}

// column locates one column of a segment.
type column struct {
	id   int
	kind sqltype.Kind
	zone
	chunks []chunk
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

func (s *segment) rows() int   { return int(s.starts[len(s.starts)-1]) }
func (s *segment) groups() int { return len(s.starts) - 1 }

func (s *segment) groupRows(g int) int { return int(s.starts[g+1] - s.starts[g]) }

// groupOf returns the group that holds a row.
func (s *segment) groupOf(offset int) int {
	g, _ := slices.BinarySearch(s.starts, int32(offset+1))
	return g - 1
}

func (s *segment) rowID(offset int) tableam.RowID {
	return segmentBit | tableam.RowID(s.number<<offsetBits|uint64(offset))
}

// appendRowIDs appends the ids of a group's rows.
func (s *segment) appendRowIDs(ids []tableam.RowID, g int) []tableam.RowID {
	first := s.rowID(int(s.starts[g]))
	for i := range s.groupRows(g) {
		ids = append(ids, first+tableam.RowID(i))
	}
	return ids
}

// column returns nil for a column that was added after the segment was written.
func (s *segment) column(id int) *column {
	if id < len(s.columns) && s.columns[id].id == id {
		return &s.columns[id]
	}
	if i, ok := slices.BinarySearchFunc(s.columns, id, func(c column, id int) int { return c.id - id }); ok {
		return &s.columns[i]
	}
	return nil
}

// A directory row is one bytea of uvarints:
//
//	format, which is 1
//	segment number
//	ordinal: after, write, part, serial
//	bytes before compression
//	count of groups, and for each: 2048 - its rows
//	count of columns, and for each:
//	    id
//	    kind * 4, plus 2 if a value is out of line, plus 1 if one is NULL
//	    for kind Int: minimum (zigzag), maximum - minimum
//	    chunks, until all groups are covered: count of groups, offset, length
const entryFormat = 1

func (s *segment) appendEntry(dst []byte) []byte {
	put := func(numbers ...uint64) {
		for _, x := range numbers {
			dst = binary.AppendUvarint(dst, x)
		}
	}
	put(entryFormat, s.number, uint64(s.after), s.write, s.part, s.serial, uint64(s.bytes), uint64(s.groups()))
	for g := range s.groups() {
		put(uint64(vector.MaxRows - s.groupRows(g)))
	}
	put(uint64(len(s.columns)))
	for i := range s.columns {
		c := &s.columns[i]
		put(uint64(c.id), uint64(c.kind)<<2|bit(c.outOfLine)<<1|bit(c.nulls))
		if c.kind == sqltype.Int {
			put(uint64(c.min<<1^c.min>>63), uint64(c.max-c.min))
		}
		start := int32(0)
		for _, k := range c.chunks {
			put(uint64(k.end-start), uint64(k.ref.Offset), uint64(k.ref.Len))
			start = k.end
		}
	}
	return dst
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

type entryReader struct {
	rest []byte
	bad  bool
}

// next reads a number between two bounds. After a failure it returns the lower.
func (r *entryReader) next(lo, hi uint64) uint64 {
	x, n := binary.Uvarint(r.rest)
	if r.bad = r.bad || n <= 0 || x < lo || x > hi; r.bad {
		return lo
	}
	r.rest = r.rest[n:]
	return x
}

func (r *entryReader) word() uint64 { return r.next(0, math.MaxUint64) }

func parseEntry(entry []byte) (*segment, error) {
	r := entryReader{rest: entry}
	r.next(entryFormat, entryFormat)
	s := &segment{number: r.next(0, maxNumber)}
	s.ordinal = ordinal{tableam.RowID(r.next(0, math.MaxInt64)), r.word(), r.word(), r.word()}
	s.bytes = int(r.next(0, math.MaxInt))
	s.starts = make([]int32, 1+r.next(1, uint64(len(entry))))
	for g := 0; g < s.groups() && !r.bad; g++ {
		s.starts[g+1] = s.starts[g] + int32(vector.MaxRows-r.next(0, vector.MaxRows-1))
		r.bad = r.bad || s.starts[g+1] >= maxSegmentRows
	}
	s.columns = make([]column, r.next(0, uint64(len(entry))))
	nextID := 0
	for i := 0; i < len(s.columns) && !r.bad; i++ {
		s.columns[i] = r.column(nextID, int32(s.groups()))
		nextID = s.columns[i].id + 1
	}
	if r.bad || len(r.rest) != 0 {
		return nil, pgerr.Corrupt("invalid entry in the segment directory")
	}
	return s, nil
}

func (r *entryReader) column(minID int, groups int32) column {
	c := column{id: int(r.next(uint64(minID), math.MaxInt32-1))}
	flags := r.next(uint64(sqltype.Int)<<2, uint64(sqltype.Bytes)<<2|3)
	c.kind, c.zone = sqltype.Kind(flags>>2), zone{min: 1, nulls: flags&1 != 0, outOfLine: flags&2 != 0}
	if c.kind == sqltype.Int {
		x := r.word()
		c.min = int64(x>>1) ^ -int64(x&1)
		c.max = c.min + int64(r.word())
	}
	for end := int32(0); end < groups && !r.bad; {
		end += int32(r.next(1, uint64(groups-end)))
		ref := tableam.BlockRef{Offset: int64(r.next(0, math.MaxInt64)), Len: uint32(r.next(0, math.MaxUint32))}
		c.chunks = append(c.chunks, chunk{ref, end})
	}
	return c
}
