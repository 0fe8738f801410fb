package hybrid

import (
	"encoding/binary"
	"math"
	"sync/atomic"

	"github.com/barge/barge/internal/access/colenc"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// An entry is one block, mostly of uvarints:
//
//	format, which is 1
//	ordinal: after, write, part, serial
//	bytes before compression
//	count of groups, and for each: 2048 - its rows
//	count of columns, and for each:
//	    id
//	    kind * 4, plus 2 if a value is out of line, plus 1 if one is NULL
//	    for kind Int: minimum (zigzag), maximum - minimum
//	    chunks, until all groups are covered: count of groups, offset, length
//	the set of the rows' offsets, or an empty one if none was left out
//	the set of the positions of rows that are gone
//
// A set is the gaps before its members, in blocks of package colenc that each
// follow their length, and then a zero. Ranges and regular patterns thus take
// next to nothing.
const entryFormat = 1

func (l *layout) encode() ([]byte, error) {
	var dst []byte
	put := func(numbers ...uint64) {
		for _, x := range numbers {
			dst = binary.AppendUvarint(dst, x)
		}
	}
	put(entryFormat, uint64(l.after), l.write, l.part, l.serial, uint64(l.bytes), uint64(l.groups()))
	for g := range l.groups() {
		put(uint64(vector.MaxRows - l.groupRows(g)))
	}
	put(uint64(len(l.columns)))
	for i := range l.columns {
		c := &l.columns[i]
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
	var offsets bitset
	if l.offsets != nil {
		offsets = l.offsets.bitset
	}
	dst, err := appendSet(dst, offsets)
	if err != nil {
		return nil, err
	}
	return appendSet(dst, l.gone)
}

func appendSet(dst []byte, set bitset) (_ []byte, err error) {
	if len(set) == 0 {
		return append(dst, 0), nil
	}
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	var block []byte
	gaps, end := &e.packed, 0
	for member := set.next(0); member >= 0; {
		for gaps.Reset(sqltype.Int8, 0); member >= 0 && gaps.Len() < vector.MaxRows; member = set.next(end) {
			gaps.Words, end = append(gaps.Words, int64(member-end)), member+1
		}
		if block, _, err = e.blocks.Encode(block[:0], gaps, new(colenc.Model)); err != nil {
			return nil, err
		}
		dst = append(binary.AppendUvarint(dst, uint64(len(block))), block...)
	}
	return append(dst, 0), nil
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

// parseEntry reads the layout of a segment that has given out span offsets.
func parseEntry(entry []byte, number uint64, span int) (*layout, error) {
	r := entryReader{rest: entry}
	r.next(entryFormat, entryFormat)
	l := &layout{number: number, span: span}
	l.ordinal = ordinal{tableam.RowID(r.next(0, math.MaxInt64)), r.word(), r.word(), r.word()}
	l.bytes = int(r.next(0, math.MaxInt))
	l.starts = make([]int32, 1+r.next(1, uint64(len(entry))))
	for g := 0; g < l.groups() && !r.bad; g++ {
		l.starts[g+1] = l.starts[g] + int32(vector.MaxRows-r.next(0, vector.MaxRows-1))
		r.bad = r.bad || l.starts[g+1] >= maxSegmentRows
	}
	l.columns = make([]column, r.next(0, uint64(len(entry))))
	nextID := 0
	for i := 0; i < len(l.columns) && !r.bad; i++ {
		l.columns[i] = r.column(nextID, int32(l.groups()))
		nextID = l.columns[i].id + 1
	}
	if offsets := r.set(span); offsets != nil {
		l.offsets = ranked(offsets)
	}
	l.gone = r.set(l.rows())
	if r.bad || len(r.rest) != 0 || l.before(span) != l.rows() {
		return nil, pgerr.Corrupt("invalid entry for segment %d", number)
	}
	l.goneRows = l.gone.countRange(0, l.rows())
	return l, nil
}

func (r *entryReader) column(minID int, groups int32) column {
	c := column{id: int(r.next(uint64(minID), math.MaxInt32-1)), extents: make([]atomic.Uint64, groups)}
	flags := r.next(uint64(sqltype.Int)<<2, uint64(sqltype.Bytes)<<2|3)
	c.kind, c.zone = sqltype.Kind(flags>>2), zone{min: 1, nulls: flags&1 != 0, outOfLine: flags&2 != 0}
	if c.kind == sqltype.Int {
		x := r.word()
		c.min = int64(x>>1) ^ -int64(x&1)
		c.max = c.min + int64(r.word())
	}
	for end := int32(0); end < groups && !r.bad; {
		end += int32(r.next(1, uint64(groups-end)))
		ref := tableam.BlockRef{Offset: int64(r.next(0, math.MaxInt64)), Len: uint32(r.next(1, math.MaxUint32))}
		c.chunks = append(c.chunks, chunk{ref, end})
	}
	return c
}

// set reads a set of numbers below limit. An empty one is nil.
func (r *entryReader) set(limit int) (set bitset) {
	gaps, end := vector.Vector{Type: sqltype.Int8}, 0
	for size := r.next(0, math.MaxInt32); size != 0; size = r.next(0, math.MaxInt32) {
		var block colenc.Block
		if int(size) > len(r.rest) || block.Parse(r.rest[:size]) != nil || block.Decode(&gaps, nil) != nil {
			r.bad = true
			return nil
		}
		if r.rest = r.rest[size:]; set == nil {
			set = newBitset(limit)
		}
		for _, gap := range gaps.Words {
			if uint64(gap) >= uint64(limit-end) {
				r.bad = true
				return nil
			}
			end += int(gap) + 1
			set.add(end - 1)
		}
	}
	return set
}
