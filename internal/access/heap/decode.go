package heap

import (
	"math"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// decoder presents a list of rows as a batch of stored columns, and decodes a
// column when it is loaded. It belongs to one goroutine.
type decoder struct {
	layout  *layout
	storage tableam.Storage
	stats   *tableam.ScanStats
	rows    rowList // followed by slack bytes

	batch   vector.Batch
	vectors []vector.Vector
	stored  []storedColumn
	wanted  []bool // by column id

	surveyed bool
	survey   survey
	// places[i] says where field i is in each row, for i up to reached.
	places  []place
	reached int
	absent  []bool
}

// survey is what the headers of the rows say.
type survey struct {
	err                    error
	flags                  uint16
	minColumns, maxColumns int
	maxSize                int
	nulls                  []byte // the union of the bitmaps
}

// place is the positions at[i]+skip. A run of fixed-width fields without NULLs
// shares one array.
type place struct {
	at   []int32
	skip int
	own  []int32
}

// storedColumn is one column of a decoder's rows.
type storedColumn struct {
	decoder *decoder
	id      int
}

func (d *decoder) start(t *Table, l *layout, columns []int, stats *tableam.ScanStats) {
	d.layout, d.storage, d.stats = l, t.storage, stats
	n := len(columns)
	d.vectors, d.stored, d.batch.Columns = mem.Resize(d.vectors, n), mem.Resize(d.stored, n), mem.Resize(d.batch.Columns, n)
	d.places, d.wanted = mem.Resize(d.places, len(l.fields)+1), mem.Resize(d.wanted, len(l.fields))
	clear(d.wanted)
	for i, id := range columns {
		d.stored[i], d.wanted[id] = storedColumn{d, id}, true
	}
}

// present returns rows as a batch, which is valid until the next call.
func (d *decoder) present(rows rowList) *vector.Batch {
	d.rows, d.surveyed = rows, false
	for i := range d.stored {
		d.vectors[i].SetStored(d.layout.schema.Columns[d.stored[i].id].Type, &d.stored[i])
		d.batch.Columns[i] = &d.vectors[i]
	}
	d.batch.Rows, d.batch.Sel = len(rows.pos), nil
	return &d.batch
}

// fitting returns how many of rows make a batch, given the full size of the
// packed values that are wanted.
func (d *decoder) fitting(rows rowList) (int, error) {
	total := 0
	large := d.storage.Large()
	add := func(column int, packed []byte) error {
		if !d.wanted[column] {
			return nil
		}
		info, err := large.Describe(packed)
		total += info.Size
		return err
	}
	for i, pos := range rows.pos {
		if int(pos)+slack > len(rows.data) {
			return 0, errDamagedRow
		}
		header := le.Uint16(rows.data[pos:])
		size := int(header & rowSizeMask)
		if size < minRowSize || int(pos)+size+slack > len(rows.data) {
			return 0, errDamagedRow
		}
		if total += size; header&rowPacked != 0 {
			if err := d.layout.walk(rows.row(i), add); err != nil {
				return 0, err
			}
		}
		if total > vector.TargetBytes {
			return max(i, 1), nil
		}
	}
	return len(rows.pos), nil
}

// surveyRows reads and verifies the headers, once for each batch.
func (d *decoder) surveyRows() *survey {
	s := &d.survey
	if d.surveyed {
		return s
	}
	fields := len(d.layout.fields)
	*s = survey{minColumns: fields, nulls: mem.Resize(s.nulls, bitmapSize(fields))}
	clear(s.nulls)
	d.surveyed, d.reached = true, 0
	bodies := d.places[0].reset(len(d.rows.pos))
	data, limit := d.rows.data, len(d.rows.data)-slack
	// Most rows have the header of the one before, or differ only in size.
	shape, bodyAt := uint32(math.MaxUint32), 0
	shapeMask := uint32(1<<(8*d.layout.headerSize)-1) &^ rowSizeMask
	for i, pos := range d.rows.pos {
		at := int(pos)
		if at > limit {
			s.err = errDamagedRow
			break
		}
		header := le.Uint32(data[at : at+4])
		if header&shapeMask != shape || header&rowNulls != 0 {
			shape, bodyAt = header&shapeMask, s.add(data[at:], fields)
		}
		size := int(header & rowSizeMask)
		if size < bodyAt || size > maxRowSize || at+size > limit {
			s.err = errDamagedRow
			break
		}
		bodies[i], s.maxSize = int32(at+bodyAt), max(s.maxSize, size)
	}
	return s
}

// add takes in the header of a row, and returns where its values start: beyond
// any row's size if the header is damaged.
func (s *survey) add(row []byte, fields int) int {
	header := le.Uint16(row)
	columns, at := rowColumns(row)
	s.flags |= header
	s.minColumns, s.maxColumns = min(s.minColumns, columns), max(s.maxColumns, columns)
	end := at
	if header&rowNulls != 0 {
		end += bitmapSize(columns)
	}
	if columns > fields || end > len(row) {
		return math.MaxInt
	}
	for i, b := range row[at:end] {
		s.nulls[i] |= b
	}
	return end
}

func (s *survey) hasNulls(id int) bool { return s.nulls[id/8]>>(id%8)&1 != 0 }

func (p *place) reset(n int) []int32 {
	p.own = mem.Resize(p.own, n)
	p.at, p.skip = p.own, 0
	return p.own
}

// MayHaveNulls implements vector.Stored.
func (c *storedColumn) MayHaveNulls() bool {
	s := c.decoder.surveyRows()
	missing := c.decoder.layout.schema.Columns[c.id].Missing
	return s.err != nil || s.hasNulls(c.id) || c.id >= s.minColumns && (missing == nil || missing.IsNull(0))
}

// Decode implements vector.Stored.
func (c *storedColumn) Decode(dst *vector.Vector) error {
	d := c.decoder
	s := d.surveyRows()
	if s.err != nil {
		return s.err
	}
	n, column := len(d.rows.pos), &d.layout.schema.Columns[c.id]
	d.stats.Decoded.Add(int64(n))
	missing := column.Missing
	if c.id >= s.maxColumns && missing != nil {
		dst.Repeat(missing, 0, n)
		dst.Type = column.Type
		return nil
	}
	index := d.layout.place[c.id]
	for d.reached < index {
		if err := d.pass(d.reached, nil); err != nil {
			return err
		}
	}
	dst.Reset(column.Type, n)
	if err := d.pass(index, dst); err != nil {
		return err
	}
	if c.id >= s.minColumns && missing != nil && !missing.IsNull(0) {
		d.fillMissing(dst, c.id, missing)
	}
	return nil
}

func (d *decoder) fillMissing(dst *vector.Vector, id int, missing *vector.Vector) {
	first := -1
	for i, pos := range d.rows.pos {
		switch columns, _ := rowColumns(d.rows.data[pos:]); {
		case id < columns:
		case first < 0:
			first = i
			dst.Set(i, missing, 0)
		default:
			dst.Words[i], dst.Nulls[i] = dst.Words[first], false
			dst.SetScale(i, dst.ScaleAt(first))
		}
	}
}

// absentRows flags the rows with no bytes for a column, or returns nil if there
// are none.
func (d *decoder) absentRows(id int) []bool {
	if id < d.survey.minColumns && !d.survey.hasNulls(id) {
		return nil
	}
	d.absent = mem.Resize(d.absent, len(d.rows.pos))
	for i, pos := range d.rows.pos {
		row := d.rows.data[pos:]
		columns, bitmapAt := rowColumns(row)
		d.absent[i] = id >= columns || le.Uint16(row)&rowNulls != 0 && row[bitmapAt+id/8]>>(id%8)&1 != 0
	}
	return d.absent
}

// pass finds where the field after a located one starts, and decodes the
// located one into dst unless that is nil.
func (d *decoder) pass(index int, dst *vector.Vector) error {
	f, here, after := &d.layout.fields[index], &d.places[index], &d.places[index+1]
	if here.skip+slack > len(d.rows.data) {
		return errDamagedRow
	}
	r := run{data: d.rows.data[here.skip:], at: here.at, absent: d.absentRows(f.id)}
	if f.width != 0 && r.absent == nil {
		after.at = here.at
		after.skip = here.skip + f.width
	} else {
		r.next = after.reset(len(r.at))
		after.skip = here.skip
	}
	var ok bool
	switch {
	case dst == nil:
		ok = r.next == nil || r.skip(f)
	case f.kind == sqltype.Bytes:
		dst.Borrow(r.data)
		ok = r.strings(dst, d.storage)
	case f.kind == sqltype.Decimal:
		ok = r.decimals(dst, d.storage)
	default:
		ok = r.fixed(dst, f)
	}
	if !ok {
		d.survey.err = errDamagedRow
		return errDamagedRow
	}
	if dst != nil && r.absent != nil {
		dst.Nulls = append(dst.Nulls, r.absent...)
	}
	d.reached = max(d.reached, index+1)
	return nil
}

// storedRows returns the rows behind a batch, if a table with layout l can take
// their bytes as they are.
func storedRows(l *layout, b *vector.Batch) (rowList, bool) {
	var d *decoder
	for id, v := range b.Columns {
		if v == nil {
			return rowList{}, false
		}
		c, ok := v.Stored().(*storedColumn)
		if !ok || c.id != id || d != nil && c.decoder != d {
			return rowList{}, false
		}
		d = c.decoder
	}
	n := len(l.fields)
	if d == nil || len(b.Columns) != n || len(d.layout.fields) != n || len(d.rows.pos) != b.Rows {
		return rowList{}, false
	}
	s := d.surveyRows()
	if s.err != nil || s.minColumns != n || s.flags&rowOutOfLine != 0 {
		return rowList{}, false
	}
	// What was done to large values, or left undone, must suit the new table.
	large := s.flags&rowPacked != 0 || s.maxSize > tableam.LargeThreshold
	for id := range n {
		from, to := &d.layout.schema.Columns[id], &l.schema.Columns[id]
		if !from.Type.Is(to.Type) || large && from.Storage != to.Storage {
			return rowList{}, false
		}
	}
	return d.rows, !large || d.layout.settings.rowTarget == l.settings.rowTarget
}
