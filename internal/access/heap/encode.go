package heap

import (
	"math"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// encoder turns vectors into rows, a column at a time. It belongs to one
// goroutine.
type encoder struct {
	layout   *layout
	out      rowList
	measured measures
	next     []int32 // where each row's next value goes
	shrinker shrinker
}

// measures describes rows before they are encoded.
type measures struct {
	sizes []int64
	nulls []bool
}

// needsPacker is added to the size of a row for each packed value in it.
const needsPacker = 1 << 40

// pick returns the rows sel of a list, or all if sel is nil. They are valid until
// the next call.
func (e *encoder) pick(rows rowList, sel []int32) rowList {
	if sel == nil {
		return rows
	}
	e.next = mem.Resize(e.next, len(sel))
	for i, r := range sel {
		e.next[i] = rows.pos[r]
	}
	return rowList{rows.data, e.next}
}

func loadColumns(l *layout, b *vector.Batch) error {
	if len(b.Columns) != len(l.fields) {
		return pgerr.Internal("batch has %d columns for a table of %d", len(b.Columns), len(l.fields))
	}
	for _, v := range b.Columns {
		if v == nil {
			continue
		}
		if err := v.Load(); err != nil {
			return err
		}
	}
	return nil
}

// encode returns the rows sel of loaded columns. They are valid until the next
// call.
func (e *encoder) encode(columns []*vector.Vector, sel []int32) (rowList, error) {
	e.out = rowList{e.out.data[:0], e.out.pos[:0]}
	m := &e.measured
	m.measure(e.layout, columns, sel)
	from := 0
	for i, size := range m.sizes {
		if size <= tableam.LargeThreshold {
			continue
		}
		e.write(columns, sel[from:i], measures{m.sizes[from:i], m.nulls[from:i]}, 0)
		from = i + 1
		s := &e.shrinker
		if err := s.shrink(e.layout, columns, int(sel[i])); err != nil {
			return rowList{}, err
		}
		e.write(s.columns, vector.Range(0, 1), s.measured, s.flags)
	}
	e.write(columns, sel[from:], measures{m.sizes[from:], m.nulls[from:]}, 0)
	return e.out, nil
}

func (m *measures) measure(l *layout, columns []*vector.Vector, sel []int32) {
	m.sizes, m.nulls = mem.Resize(m.sizes, len(sel)), mem.Resize(m.nulls, len(sel))
	clear(m.sizes)
	clear(m.nulls)
	common, dropped := int64(l.headerSize), false
	for i := range l.fields {
		f := &l.fields[i]
		v := columns[f.id]
		if v == nil {
			dropped = true
			continue
		}
		// Every value is counted as present, then NULLs are taken off again.
		nullSize := int64(f.width)
		switch f.kind {
		case sqltype.Bytes:
			nullSize = 1
			measureStrings(m.sizes, v, sel)
		case sqltype.Decimal:
			nullSize = 2
			measureDecimals(m.sizes, v, sel)
		default:
			common += nullSize
		}
		if len(v.Nulls) != 0 {
			m.deductNulls(v.Nulls, sel, nullSize)
		}
	}
	bitmap := int64(bitmapSize(len(l.fields)))
	for i := range m.sizes {
		m.sizes[i] += common
		if dropped || m.nulls[i] {
			m.sizes[i], m.nulls[i] = m.sizes[i]+bitmap, true
		}
	}
}

func (m *measures) deductNulls(nulls []bool, sel []int32, size int64) {
	for i, r := range sel {
		if nulls[r] {
			m.sizes[i], m.nulls[i] = m.sizes[i]-size, true
		}
	}
}

func measureString(v *vector.Vector, r int32) int64 {
	if v.IsPacked(int(r)) {
		return int64(stringSize(vector.SpanLen(v.Words[r]), true)) + needsPacker
	}
	return int64(stringSize(vector.SpanLen(v.Words[r]), false))
}

func measureStrings(sizes []int64, v *vector.Vector, sel []int32) {
	sizes, words := sizes[:len(sel)], v.Words
	if v.Large == nil && len(v.Nulls) == 0 {
		for i, r := range sel {
			sizes[i] += int64(stringSize(vector.SpanLen(words[r]), false))
		}
		return
	}
	for i, r := range sel {
		if v.IsNull(int(r)) {
			sizes[i]++
		} else {
			sizes[i] += measureString(v, r)
		}
	}
}

func measureDecimals(sizes []int64, v *vector.Vector, sel []int32) {
	sizes, words := sizes[:len(sel)], v.Words
	if len(v.Scales) == 0 && len(v.Nulls) == 0 {
		for i, r := range sel {
			sizes[i] += int64(1 + coefficientSize(words[r]))
		}
		return
	}
	for i, r := range sel {
		switch {
		case v.IsNull(int(r)):
			sizes[i] += 2
		case v.ScaleAt(int(r)) == vector.Wide:
			sizes[i] += 1 + measureString(v, r)
		default:
			sizes[i] += int64(1 + coefficientSize(words[r]))
		}
	}
}

// write appends measured rows to e.out.
func (e *encoder) write(columns []*vector.Vector, sel []int32, m measures, flags uint16) {
	if len(sel) == 0 {
		return
	}
	starts := e.writeHeaders(m, flags)
	data, next := e.out.data[:len(e.out.data)+slack], e.next
	skip := int32(0) // bytes that every row has gained since next was updated
	for i := range e.layout.fields {
		f := &e.layout.fields[i]
		v := columns[f.id]
		if v == nil || len(v.Nulls) != 0 {
			markNulls(data[e.layout.headerSize+f.id/8:], starts, v, sel, 1<<(f.id%8))
		}
		switch {
		case v == nil:
		case f.kind == sqltype.Bytes:
			writeStrings(data[skip:], next, v, sel)
		case f.kind == sqltype.Decimal:
			writeDecimals(data[skip:], next, v, sel)
		case len(v.Nulls) != 0:
			writeNullable(data[skip:], next, v, sel, f)
		default:
			writeFixed(data[skip:], next, v.Words, sel, f)
			skip += int32(f.width)
		}
	}
}

// writeHeaders makes room for rows, sets e.next and returns their positions.
func (e *encoder) writeHeaders(m measures, flags uint16) []int32 {
	at, first := len(e.out.data), len(e.out.pos)
	end := at
	for _, size := range m.sizes {
		end += int(size)
	}
	data := mem.Resize(e.out.data, end+slack)
	e.out = rowList{data[:end], mem.Resize(e.out.pos, first+len(m.sizes))}
	e.next = mem.Resize(e.next, len(m.sizes))

	columns, headerSize := uint32(len(e.layout.fields)), e.layout.headerSize
	bitmap := bitmapSize(int(columns))
	if columns > 0x7f {
		columns = columns&0x7f | 0x80 | columns>>7<<8
	}
	common := columns<<16 | uint32(flags)
	starts, next, nulls := e.out.pos[first:][:len(m.sizes)], e.next[:len(m.sizes)], m.nulls[:len(m.sizes)]
	for i, size := range m.sizes {
		header, body := common|uint32(size), at+headerSize
		if nulls[i] {
			header, body = header|rowNulls, body+bitmap
			clear(data[at+headerSize : body])
		}
		le.PutUint32(data[at:], header)
		starts[i], next[i] = int32(at), int32(body)
		at += int(size)
	}
	return starts
}

// markNulls sets a bit in the rows where v is NULL, which is all if it is nil.
func markNulls(data []byte, starts []int32, v *vector.Vector, sel []int32, bit byte) {
	for i, r := range sel {
		if v == nil || v.Nulls[r] {
			data[starts[i]] |= bit
		}
	}
}

func narrowFloat(word int64) uint32 {
	return math.Float32bits(float32(math.Float64frombits(uint64(word))))
}

// writeFixed leaves next as it is.
func writeFixed(data []byte, next []int32, words []int64, sel []int32, f *field) {
	next = next[:len(sel)]
	switch {
	case f.width == 8:
		for i, r := range sel {
			le.PutUint64(data[next[i]:], uint64(words[r]))
		}
	case f.kind == sqltype.Float:
		for i, r := range sel {
			le.PutUint32(data[next[i]:], narrowFloat(words[r]))
		}
	case f.width == 4:
		for i, r := range sel {
			at := int(next[i])
			le.PutUint32(data[at:at+4], uint32(words[r]))
		}
	default:
		for i, r := range sel {
			putLow(data[next[i]:], uint64(words[r]), f.width)
		}
	}
}

// putLow stores the n low bytes of x, without a branch on n.
func putLow(dst []byte, x uint64, n int) {
	mask := uint64(math.MaxUint64) >> ((64 - 8*uint(n)) & 63)
	le.PutUint64(dst, le.Uint64(dst)&^mask|x&mask)
}

func writeNullable(data []byte, next []int32, v *vector.Vector, sel []int32, f *field) {
	narrow := f.kind == sqltype.Float && f.width == 4
	for i, r := range sel {
		if v.Nulls[r] {
			continue
		}
		x := uint64(v.Words[r])
		if narrow {
			x = uint64(narrowFloat(v.Words[r]))
		}
		putLow(data[next[i]:], x, f.width)
		next[i] += int32(f.width)
	}
}

func putString(dst []byte, v *vector.Vector, r int) int {
	s := v.Bytes(r)
	header := uint16(len(s))<<2 | stringLong
	switch {
	case v.IsPacked(r):
		header |= stringPacked
	case len(s) <= maxShortString:
		dst[0] = byte(len(s)) << 1
		return 1 + copy(dst[1:], s)
	}
	le.PutUint16(dst, header)
	return 2 + copy(dst[2:], s)
}

func writeStrings(data []byte, next []int32, v *vector.Vector, sel []int32) {
	for i, r := range sel {
		if !v.IsNull(int(r)) {
			next[i] += int32(putString(data[next[i]:], v, int(r)))
		}
	}
}

func putDecimal(dst []byte, x int64, scale uint8) int {
	n := coefficientSize(x)
	dst[0] = byte(n-1)<<scaleBits | scale
	putLow(dst[1:9], uint64(x), n)
	return 1 + n
}

func writeDecimals(data []byte, next []int32, v *vector.Vector, sel []int32) {
	next, words := next[:len(sel)], v.Words
	if len(v.Scales) == 0 && len(v.Nulls) == 0 {
		for i, r := range sel {
			at, x := int(next[i]), words[r]
			dst, n := data[at:at+9], coefficientSize(x)
			dst[0] = byte(n-1)<<scaleBits | v.Scale
			putLow(dst[1:], uint64(x), n)
			next[i] = int32(at + 1 + n)
		}
		return
	}
	for i, r := range sel {
		dst := data[next[i]:]
		switch scale := v.ScaleAt(int(r)); {
		case v.IsNull(int(r)):
		case scale == vector.Wide:
			dst[0] = wideTag
			next[i] += int32(1 + putString(dst[1:], v, int(r)))
		default:
			next[i] += int32(putDecimal(dst, words[r], scale))
		}
	}
}
