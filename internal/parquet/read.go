package parquet

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/format"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

const (
	// pieceRows is the size at which a piece takes no further row group.
	pieceRows = 64 << 10
	// maxRaw is about the longest text that is made of a bad row.
	maxRaw = 16 << 20
)

// source hands out the row groups of a file.
type source struct {
	*format.Reader
	*File
	// matched has the file's column for each of the layout, or nil.
	matched []*node
	// style is the session's, but that a minus before an interval never covers all its parts.
	style datum.Style
	next  int
}

// Open implements [format.Codec].
func (Codec) Open(r *format.Reader, f format.File) (format.Source, error) {
	data, err := f.Whole()
	if err != nil {
		return nil, err
	}
	file, err := ReadFooter(data)
	if err != nil {
		return nil, err
	}
	s := &source{Reader: r, File: file, matched: make([]*node, len(r.Columns))}
	s.style = *r.Style
	s.style.Intervals = datum.PostgresIntervals
	if err := s.match(); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *source) match() error {
	for _, n := range s.columns {
		i, err := s.Match(n.name)
		if err != nil {
			return err
		} else if i < 0 {
			continue
		}
		if other, exact := s.matched[i], s.Columns[i].Name; other != nil {
			if !s.Listed || (other.name == exact) == (n.name == exact) {
				return pgerr.New(pgerr.DuplicateColumn, `columns "%s" and "%s" of the file both match column "%s"`, other.name, n.name, exact)
			} else if other.name == exact {
				continue
			}
		}
		if err := n.check(n.name); err != nil {
			return err
		}
		s.matched[i] = n
	}
	// Nothing would bear out the number of rows that the footer claims.
	if !slices.ContainsFunc(s.matched, func(n *node) bool { return n != nil }) &&
		slices.ContainsFunc(s.footer.Groups, func(g rowGroup) bool { return g.Rows > 0 }) {
		return pgerr.New(pgerr.BadCopyFileFormat, "Parquet file has none of the columns to load")
	}
	return nil
}

// Next implements [format.Source].
func (s *source) Next(spent format.Piece) (format.Piece, bool) {
	first, groups := s.next, s.footer.Groups
	for rows, size := int64(0), int64(0); s.next < len(groups) && rows < pieceRows && size < int64(s.ChunkSize); s.next++ {
		rows, size = rows+groups[s.next].Rows, size+groups[s.next].Bytes
	}
	d, ok := spent.(*decoder)
	// Large buffers are not kept, since they would count against later row groups.
	if !ok || d.source != s || d.held > maxHeld/8 {
		d = &decoder{source: s}
	}
	d.groups = groups[first:s.next]
	return d, s.next == len(groups)
}

// A decoder is a piece of some row groups, with the buffers to read them.
type decoder struct {
	*source
	workspace
	groups []rowGroup

	// assemblers has one for each column of the layout that the file has, and targets says which.
	assemblers []*assembler
	targets    []int
	leaves     []*leafReader

	// line counts the rows before the batch.
	line          int64
	whole, culled []vector.Vector
	absent        []bool
	bad           []badValue
	// kept has the rows of the batch that are not bad.
	kept []int32
	rows format.Rows
}

type badValue struct {
	fault
	column int
}

func (d *decoder) prepare() error {
	columns := d.Columns
	d.file, d.whole, d.culled = d.pages, make([]vector.Vector, len(columns)), make([]vector.Vector, len(columns))
	d.limit = maxHeld + min(heldPerLeaf*int64(d.File.leaves), heldPerByte*d.file.Size())
	d.rows = format.Rows{Origin: func(row int) format.Origin { return d.origin(int(d.kept[row])) }}
	d.rows.Columns = make([]*vector.Vector, len(columns))
	for i, n := range d.matched {
		if n == nil {
			d.rows.Absent, d.absent = make([][]bool, len(columns)), slices.Repeat([]bool{true}, d.BatchRows)
			continue
		}
		a, err := d.newAssembler(n, columns[i].Type, columns[i].Parse, false)
		if err != nil {
			return err
		}
		d.assemblers, d.targets = append(d.assemblers, a), append(d.targets, i)
	}
	return nil
}

// Decode implements [format.Piece].
func (d *decoder) Decode(ctx context.Context, sink *format.Sink) (int64, error) {
	if d.line = 0; d.file == nil {
		if err := d.prepare(); err != nil {
			return 0, err
		}
	}
	for i := range d.groups {
		if g := &d.groups[i]; g.Rows > 0 {
			if err := d.decodeGroup(ctx, g, sink); err != nil {
				return 0, err
			}
		}
	}
	return d.line, nil
}

func (d *decoder) decodeGroup(ctx context.Context, g *rowGroup, sink *format.Sink) error {
	for _, l := range d.leaves {
		if err := l.open(&g.Chunks[l.node.leaf]); err != nil {
			return err
		}
	}
	for left := g.Rows; left > 0; {
		n, err := d.fill(int(min(left, int64(d.BatchRows))))
		if err != nil {
			return err
		}
		if err := d.assemble(n); err != nil {
			return err
		}
		if err := d.deliver(ctx, n, sink); err != nil {
			return err
		}
		for _, l := range d.leaves {
			l.used += n
		}
		left, d.line = left-int64(n), d.line+int64(n)
	}
	if slices.ContainsFunc(d.leaves, func(l *leafReader) bool { return l.left > 0 || l.unread != 0 }) {
		return errRowCount
	}
	return nil
}

// fill returns how many rows, up to n, all leaves have ready. Those that need a block read
// no further than the others have, so that the blocks come back into step.
func (d *decoder) fill(n int) (int, error) {
	for _, l := range d.leaves {
		if l.used < l.rows {
			n = min(n, l.rows-l.used)
		}
	}
	ready := n
	for _, l := range d.leaves {
		if l.used == l.rows {
			if err := l.fill(n); err != nil {
				return 0, err
			}
			ready = min(ready, l.rows)
		}
	}
	return ready, nil
}

// assemble makes the vectors for n rows, and lists their bad values.
func (d *decoder) assemble(n int) error {
	d.bad = d.bad[:0]
	for k, a := range d.assemblers {
		column := d.targets[k]
		v := &d.whole[column]
		if l := a.leaves[0]; a.shape == scalarShape {
			v.Slice(l.final, l.used, l.used+n)
			for _, f := range l.faultsFrom(l.used) {
				if f.at -= l.used; f.at >= n {
					break
				}
				d.bad = append(d.bad, badValue{f, column})
			}
			continue
		}
		v.Reset(a.to, n)
		for row := range n {
			if err := a.assemble(v, row); errors.Is(err, errLevels) {
				return err
			} else if err != nil {
				d.bad = append(d.bad, badValue{fault{at: row, err: err}, column})
			}
		}
		v.UnifyScale()
	}
	slices.SortStableFunc(d.bad, func(a, b badValue) int { return cmp.Compare(a.at, b.at) })
	d.bad = slices.CompactFunc(d.bad, func(a, b badValue) bool { return a.at == b.at })
	return nil
}

// deliver refuses the bad rows among n, and appends the others.
func (d *decoder) deliver(ctx context.Context, n int, sink *format.Sink) (refusal error) {
	if d.kept = vector.Range(0, n); len(d.bad) > 0 {
		d.kept = make([]int32, 0, n)
		next := 0
		for _, bad := range d.bad {
			d.kept, next = append(d.kept, vector.Range(next, bad.at)...), bad.at+1
			refusal = sink.Refuse(format.BadRow{
				Origin: d.origin(bad.at), Fault: format.ValueFault, Err: bad.err, Column: &d.Columns[bad.column], Value: bad.value,
			})
			if refusal != nil {
				next = n
				break
			}
		}
		d.kept = append(d.kept, vector.Range(next, n)...)
	}
	d.rows.Rows = len(d.kept)
	for i := range d.whole {
		v := &d.whole[i]
		if d.matched[i] == nil {
			v.Reset(d.Columns[i].Type, 0)
			v.Extend(len(d.kept))
			fill(v.NullMask(), true)
			d.rows.Absent[i] = d.absent[:len(d.kept)]
		} else if len(d.kept) < n {
			v = &d.culled[i]
			v.Gather(&d.whole[i], d.kept)
		}
		d.rows.Columns[i] = v
	}
	return cmp.Or(sink.Append(ctx, &d.rows), refusal)
}

// origin shows a row of the batch as a JSON object.
func (d *decoder) origin(row int) format.Origin {
	for _, l := range d.leaves {
		l.seek(row)
	}
	w := jsonWriter{limit: maxRaw}
	if w.object(d.assemblers); len(w.text) > maxRaw {
		w.text = nil
	}
	return format.Origin{Line: d.line + int64(row) + 1, Raw: w.text}
}
