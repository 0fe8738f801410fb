package heap

import (
	"cmp"
	"slices"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// minPackable is the size up to which packing a value cannot shorten it.
const minPackable = 24

// shrinker packs the values of one row at a time, until the row is small.
type shrinker struct {
	storage tableam.Storage
	options *tableam.WriteOptions
	packer  tableam.Packer // made for the first large row

	// The result: one-row vectors, their size and the flags of the row.
	columns  []*vector.Vector
	measured measures
	flags    uint16

	cells      []vector.Vector
	arena      []byte
	candidates []candidate
	size       int64
	step       tableam.Column
}

// candidate is a value that may be packed.
type candidate struct {
	cell   *vector.Vector
	column *tableam.Column
	// offered means that the packer has had its chance to compress the value.
	offered, outOfLine bool
}

func (c *candidate) size() int64 { return measureString(c.cell, 0) % needsPacker }

func (s *shrinker) start(storage tableam.Storage, o *tableam.WriteOptions) {
	s.storage, s.options, s.packer = storage, o, nil
}

// flush stores the values that rows encoded so far refer to.
func (s *shrinker) flush() error {
	if s.packer == nil {
		return nil
	}
	return s.packer.Flush()
}

// release drops what would keep a statement's memory alive from a pool.
func (s *shrinker) release() {
	if s.packer != nil {
		*s = shrinker{}
	}
	s.start(nil, nil)
}

// shrink takes the steps of PostgreSQL, each on the largest values first and
// only while the row is too long: compress EXTENDED values, move those and
// EXTERNAL ones out of line, compress MAIN values, and move those.
func (s *shrinker) shrink(l *layout, columns []*vector.Vector, row int) error {
	if s.packer == nil {
		s.packer = s.storage.Large().Packer(*s.options)
	}
	s.isolate(l, columns, row)
	target := l.settings.rowTarget
	for i := range s.candidates {
		c := &s.candidates[i]
		if c.cell.IsPacked(0) || len(c.cell.Bytes(0)) > tableam.LargeThreshold {
			if err := s.pack(c, c.column.Storage, target); err != nil {
				return err
			}
		}
	}
	for _, step := range [...]struct {
		main  bool
		as    sqltype.Storage
		until int
	}{
		{false, sqltype.Main, target},
		{false, sqltype.External, target},
		{true, sqltype.Main, target},
		{true, sqltype.External, maxRowSize},
	} {
		if err := s.reduce(step.main, step.as, int64(step.until)); err != nil {
			return err
		}
	}
	if s.size > maxRowSize {
		return pgerr.New(pgerr.ProgramLimitExceeded, "row is too big: size %d, maximum size %d", s.size, maxRowSize)
	}
	s.measured.sizes[0], s.flags = s.size, 0
	for _, c := range s.candidates {
		if c.cell.IsPacked(0) {
			s.flags |= rowPacked
		}
		if c.outOfLine {
			s.flags |= rowOutOfLine
		}
	}
	return nil
}

// isolate makes s.columns one row of columns, and lists its candidates.
func (s *shrinker) isolate(l *layout, columns []*vector.Vector, row int) {
	s.cells, s.columns = mem.Resize(s.cells, len(columns)), mem.Resize(s.columns, len(columns))
	s.arena, s.candidates = s.arena[:0], s.candidates[:0]
	for id, v := range columns {
		s.columns[id] = nil
		if v == nil {
			continue
		}
		cell := &s.cells[id]
		cell.Slice(v, row, row+1)
		s.columns[id] = cell
		if !cell.IsNull(0) && cell.IsSpan(0) && (cell.IsPacked(0) || len(cell.Bytes(0)) > minPackable) {
			s.candidates = append(s.candidates, candidate{cell: cell, column: &l.schema.Columns[id]})
		}
	}
	s.measured.measure(l, s.columns, vector.Range(0, 1))
	s.size = s.measured.sizes[0]
	for _, c := range s.candidates {
		if c.cell.IsPacked(0) {
			s.size -= needsPacker
		}
	}
}

// reduce works on either the MAIN values or the EXTENDED and EXTERNAL ones. It
// packs them as if their mode were Main, which only compresses, or External,
// which only moves.
func (s *shrinker) reduce(main bool, as sqltype.Storage, until int64) error {
	if s.size <= until {
		return nil
	}
	slices.SortStableFunc(s.candidates, func(a, b candidate) int { return cmp.Compare(b.size(), a.size()) })
	for i := 0; i < len(s.candidates) && s.size > until; i++ {
		c := &s.candidates[i]
		mode := c.column.Storage
		if mode == sqltype.Plain || main != (mode == sqltype.Main) || c.outOfLine {
			continue
		}
		if as == sqltype.Main && (c.offered || mode == sqltype.External) {
			continue
		}
		if err := s.pack(c, as, 0); err != nil {
			return err
		}
	}
	return nil
}

func (s *shrinker) pack(c *candidate, as sqltype.Storage, limit int) error {
	s.step = *c.column
	s.step.Storage = as
	start, before := len(s.arena), c.size()
	c.offered = c.cell.IsPacked(0) || len(c.cell.Bytes(0)) > limit
	arena, packed, err := s.packer.Pack(s.arena, c.cell, 0, &s.step, limit, false)
	if err != nil {
		return err
	}
	s.arena = arena
	c.cell.Borrow(arena[start:])
	c.cell.Words[0], c.cell.Large = vector.Span(0, len(arena)-start), nil
	if packed {
		large := s.storage.Large()
		c.cell.MarkPacked(0, large)
		info, err := large.Describe(arena[start:])
		if err != nil {
			return err
		}
		c.outOfLine = info.OutOfLine
	}
	s.size += c.size() - before
	return nil
}
