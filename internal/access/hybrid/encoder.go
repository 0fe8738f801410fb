package hybrid

import (
	"slices"
	"sync"

	"github.com/barge/barge/internal/access/colenc"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// mainLimit is the size up to which a value of mode Main stays in its block:
// about what a heap page could hold.
const mainLimit = tableam.PageSize - 192

// encoder adds batches to piles, for one goroutine at a time. It goes from part
// to part, and what it has learnt about each column goes with it.
type encoder struct {
	w      *writer
	stats  tableam.WriteStats
	models []colenc.Model
	packer tableam.Packer // nil until there is a large value

	// copies has, for each column, the block to copy instead of encoding, or nil.
	copies []*colenc.Block
	sizes  [vector.MaxRows]int
	packed vector.Vector
	blocks colenc.Encoder
}

var encoders = sync.Pool{New: func() any { return new(encoder) }}

func newEncoder(w *writer) *encoder {
	e, n := encoders.Get().(*encoder), len(w.Schema.Columns)
	e.w, e.models, e.copies = w, mem.Resize(e.models, n), mem.Resize(e.copies, n)
	if w.updating {
		if models := w.table.updateModels.Swap(nil); models != nil {
			copy(e.models, *models)
		}
	}
	return e
}

func (e *encoder) release() {
	if e.w.updating {
		models := slices.Clone(e.models)
		e.w.table.updateModels.Store(&models)
	}
	clear(e.models)
	clear(e.copies)
	e.w, e.stats, e.packer, e.packed.Large = nil, tableam.WriteStats{}, nil, nil
	encoders.Put(e)
}

// add appends the selected rows of b to p. A whole batch becomes a group as it
// is, if that saves decoding or makes a group of a good size.
func (e *encoder) add(p *pile, b *vector.Batch) error {
	limit := e.w.table.config.BlockRows
	if b.Len() != b.Rows || b.Rows > limit {
		return e.stage(p, b)
	}
	copied, bytes, err := e.inspect(b)
	if err != nil {
		return err
	}
	sizable := b.Rows == limit || p.stage.Rows == 0 && (2*b.Rows >= limit || 2*bytes >= vector.TargetBytes)
	if !copied && !sizable || bytes > vector.TargetBytes && b.Rows > 1 {
		return e.stage(p, b)
	}
	if err := e.seal(p); err != nil {
		return err
	}
	return e.addGroup(p, b, e.copies, bytes)
}

// inspect finds the blocks of an unselected batch that can be copied, loads the
// other columns, and returns the full size of all spans.
func (e *encoder) inspect(b *vector.Batch) (copied bool, bytes int, err error) {
	for id := range e.w.Schema.Columns {
		def, v := &e.w.Schema.Columns[id], b.Columns[id]
		if def.Dropped {
			continue
		}
		if e.copies[id], err = copyable(v, def, b.Rows); err != nil {
			return false, 0, err
		}
		if block := e.copies[id]; block != nil {
			copied, bytes = true, bytes+block.Size
			continue
		}
		if err := v.Load(); err != nil {
			return false, 0, err
		}
		n, err := measure(v, vector.Range(0, b.Rows), e.sizes[:b.Rows])
		if err != nil {
			return false, 0, err
		}
		bytes += n
	}
	return copied, bytes, nil
}

// copyable returns the block that v came from, if a column can hold it as it
// is: it refers to nothing outside itself, and its large values are in the form
// that the column's storage mode would give them.
func copyable(v *vector.Vector, def *tableam.Column, rows int) (*colenc.Block, error) {
	c, ok := v.Stored().(*storedColumn)
	if !ok || c.column == nil || c.def.Type != def.Type {
		return nil, nil
	}
	b, err := c.blockOf(c.group)
	if err != nil || b.Rows != rows || b.HasOutOfLine() {
		return nil, err
	}
	if plain := def.Storage == sqltype.Plain; plain && b.HasPacked() || !plain && b.Longest > tableam.LargeThreshold {
		return nil, nil
	}
	return b, nil
}

func hasSpans(v *vector.Vector) bool { return v.Type.Kind == sqltype.Bytes || len(v.Scales) != 0 }

// measure adds the full size of each row's span to sizes, and returns the sum.
func measure(v *vector.Vector, rows []int32, sizes []int) (sum int, err error) {
	sizes = sizes[:len(rows)]
	if v.Type.Kind == sqltype.Bytes && v.Large == nil {
		for i, row := range rows {
			n := vector.SpanLen(v.Words[row])
			sizes[i] += n
			sum += n
		}
	} else if hasSpans(v) {
		for i, row := range rows {
			n, err := spanSize(v, int(row))
			if err != nil {
				return 0, err
			}
			sizes[i] += n
			sum += n
		}
	}
	return sum, nil
}

// stage copies rows to the stage, and seals it whenever it is full.
func (e *encoder) stage(p *pile, b *vector.Batch) error {
	rows, limit := b.Selection(), e.w.table.config.BlockRows
	sizes, err := e.prepare(p, b)
	for len(rows) > 0 && err == nil {
		n := 0
		for room := min(len(rows), limit-p.stage.Rows); n < room; n++ {
			if p.stagedBytes+sizes[n] > vector.TargetBytes && p.stage.Rows+n > 0 {
				break
			}
			p.stagedBytes += sizes[n]
		}
		for id, v := range p.stage.Columns {
			if v != nil {
				v.Append(b.Columns[id], rows[:n])
			}
		}
		p.stage.Rows += n
		if rows, sizes = rows[n:], sizes[n:]; len(rows) > 0 || p.stage.Rows == limit {
			err = e.seal(p)
		}
	}
	return err
}

// prepare loads b for staging, and returns the size of each selected row's spans.
func (e *encoder) prepare(p *pile, b *vector.Batch) ([]int, error) {
	sizes, foreign := e.sizes[:b.Len()], false
	clear(sizes)
	for id, staged := range p.stage.Columns {
		if staged == nil {
			continue
		}
		v := b.Columns[id]
		if err := v.Load(); err != nil {
			return nil, err
		}
		if _, err := measure(v, b.Selection(), sizes); err != nil {
			return nil, err
		}
		// One vector cannot hold values packed by two tables.
		foreign = foreign || v.Large != nil && staged.Large != nil && v.Large != staged.Large
	}
	if foreign {
		return sizes, e.seal(p)
	}
	return sizes, nil
}

// seal makes a group of the staged rows, if there are any.
func (e *encoder) seal(p *pile) error {
	if p.stage.Rows == 0 {
		return nil
	}
	err := e.addGroup(p, &p.stage, nil, p.stagedBytes)
	p.clearStage()
	return err
}

// addGroup makes a group of all the rows of b, taking blocks from copies, which
// may be nil, where it has them.
func (e *encoder) addGroup(p *pile, b *vector.Batch, copies []*colenc.Block, spanBytes int) error {
	for id, staged := range p.stage.Columns {
		switch c := &p.columns[id]; {
		case staged == nil:
		case copies != nil && copies[id] != nil:
			start := c.begin()
			c.data = append(c.data, copies[id].Bytes()...)
			c.end(start, &copies[id].Info)
			e.stats.Copied += int64(b.Rows)
		default:
			if err := e.encodeColumn(p, b, id); err != nil {
				return err
			}
			e.stats.Encoded += int64(b.Rows)
		}
	}
	group := amount{b.Rows, spanBytes + b.Rows*e.w.fixedBytes}
	p.groups, p.encoded = append(p.groups, group), p.encoded.plus(group)
	return nil
}

func (e *encoder) encodeColumn(p *pile, b *vector.Batch, id int) error {
	c, v := &p.columns[id], b.Columns[id]
	if id > 0 && b.Columns[id-1] == v && p.stage.Columns[id-1] != nil && !hasSpans(v) {
		twin := &p.columns[id-1]
		block := twin.blocks[len(twin.blocks)-1]
		c.data, c.blocks = append(c.data, twin.data[len(twin.data)-block.size:]...), append(c.blocks, block)
		return nil
	}
	v, err := e.pack(v, &e.w.Schema.Columns[id])
	if err != nil {
		return err
	}
	start := c.begin()
	var info colenc.Info
	c.data, info, err = e.blocks.Encode(c.data, v, &e.models[id])
	c.end(start, &info)
	return err
}

// pack returns v with its large values as this table's column stores them.
func (e *encoder) pack(v *vector.Vector, def *tableam.Column) (*vector.Vector, error) {
	long := func(w int64) bool { return vector.SpanLen(w) > tableam.LargeThreshold }
	if !hasSpans(v) || e.w.rewriting || v.Large == nil && (def.Storage == sqltype.Plain || !slices.ContainsFunc(v.Words, long)) {
		return v, nil
	}
	out := &e.packed
	out.Reset(v.Type, v.Len())
	copy(out.Words, v.Words)
	out.Nulls, out.Scales, out.Scale = append(out.Nulls, v.Nulls...), append(out.Scales, v.Scales...), v.Scale
	for row, w := range v.Words {
		switch {
		case w == 0 || !v.IsSpan(row):
		case v.IsPacked(row) || long(w):
			if err := e.packValue(out, v, row, def); err != nil {
				return nil, err
			}
		default:
			out.SetBytes(row, v.Bytes(row))
		}
	}
	return out, nil
}

func (e *encoder) packValue(out, v *vector.Vector, row int, def *tableam.Column) error {
	large := e.w.table.storage.Large()
	if e.packer == nil {
		e.packer = large.Packer(e.w.WriteOptions)
	}
	size, err := spanSize(v, row)
	if err != nil {
		return err
	}
	limit, lastResort := tableam.LargeThreshold, def.Storage == sqltype.Main && size > mainLimit
	if lastResort {
		limit = mainLimit
	}
	data, packed, err := e.packer.Pack(out.Data, v, row, def, limit, lastResort)
	if err != nil {
		return err
	}
	out.Words[row], out.Data = vector.Span(len(out.Data), len(data)-len(out.Data)), data
	if packed {
		out.MarkPacked(row, large)
	}
	return nil
}

// flush stores the large values that the groups made so far refer to.
func (e *encoder) flush() error {
	if e.packer == nil {
		return nil
	}
	return e.packer.Flush()
}
