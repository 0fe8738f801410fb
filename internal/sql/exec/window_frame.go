package exec

import (
	"context"
	"slices"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

// frameOffsets has the values of a frame's offsets, where it has them.
type frameOffsets [2]*vector.Vector

func (r *run) frameOffsets(ctx context.Context, f ir.Frame) (offsets frameOffsets, err error) {
	for i, bound := range [...]ir.FrameBound{f.Start, f.End} {
		if bound.Offset == nil {
			continue
		}
		v, err := r.newWorker(ctx).compiler(nil).evaluate(bound.Offset, unit())
		switch side := [...]string{"starting", "ending"}[i]; {
		case err != nil:
			return offsets, err
		case v.IsNull(0):
			return offsets, pgerr.New(pgerr.NullValueNotAllowed, "frame %s offset must not be null", side)
		case f.Unit != ir.Range && v.Words[0] < 0:
			return offsets, pgerr.New(pgerr.InvalidPrecedingOrFollowingSize, "frame %s offset must not be negative", side)
		}
		offsets[i] = v
	}
	return offsets, nil
}

// framer finds the frames of a page's rows.
type framer struct {
	ir.Frame
	start, end frameEdge
	// pieces has a span for each row, or with EXCLUDE several: those before the excluded
	// rows, the row itself if only its ties are, and those after. Within each list,
	// neither end of a span ever moves back. It is empty if no call looks at frames.
	pieces [][]span
}

func newFramer(s *windowStage, spec plan.WindowSpec, layout []ir.Column, offsets frameOffsets) *framer {
	f := &framer{Frame: spec.Frame}
	f.start = newFrameEdge(s, spec, layout, f.Start.Kind, offsets[0])
	f.end = newFrameEdge(s, spec, layout, f.End.Kind, offsets[1])
	f.end.past = 1
	if slices.ContainsFunc(spec.Calls, func(c plan.WindowCall) bool { return c.Func.Accumulator != nil || c.Func.Window >= ir.FirstValue }) {
		f.pieces = make([][]span, [...]int{ir.ExcludeNothing: 1, ir.ExcludeCurrentRow: 2, ir.ExcludeGroup: 2, ir.ExcludeTies: 3}[f.Exclude])
	}
	return f
}

func (f *framer) compute(p *windowPage) error {
	if len(f.pieces) == 0 {
		return nil
	}
	for i := range f.pieces {
		f.pieces[i] = mem.Resize(f.pieces[i], p.Rows)
	}
	for i := range p.places {
		from, err := f.start.find(p, i)
		if err != nil {
			return err
		}
		to, err := f.end.find(p, i)
		if err != nil {
			return err
		}
		frame := span{from, max(from, to)}
		if f.pieces[0][i] = frame; f.Exclude == ir.ExcludeNothing {
			continue
		}
		row, excluded := p.first+int64(i), p.places[i].peers
		if f.Exclude == ir.ExcludeCurrentRow {
			excluded = span{row, row + 1}
		}
		f.pieces[0][i].to = frame.clamp(excluded.from)
		f.pieces[1][i] = span{frame.clamp(row), frame.clamp(row + 1)}
		f.pieces[len(f.pieces)-1][i] = span{frame.clamp(excluded.to), frame.to}
	}
	return nil
}

// nth returns the row that is so far, from 0, into the frame of row i, or noRow.
func (f *framer) nth(i int, n int64) int64 {
	for _, piece := range f.pieces {
		if n < piece[i].len() {
			return piece[i].from + n
		}
		n -= piece[i].len()
	}
	return noRow
}

// last returns the last row in the frame of row i, or noRow.
func (f *framer) last(i int) int64 {
	for _, piece := range slices.Backward(f.pieces) {
		if piece[i].len() > 0 {
			return piece[i].to - 1
		}
	}
	return noRow
}

// frameEdge follows one end of the frame from row to row.
type frameEdge struct {
	stage *windowStage
	unit  ir.FrameUnit
	kind  ir.BoundKind
	// past is 1 for the end, which lies beyond the last row, and 0 for the start.
	past   int64
	offset *vector.Vector
	// direction is -1 for PRECEDING, and distance the signed number of rows or groups.
	direction int
	distance  int64
	// row is where the edge has come to, and peerGroup the number of the group there.
	row, peerGroup int64

	// The rest serves RANGE with an offset.
	key    plan.SortKey
	keyAt  int
	reach  builtin.Reach
	cursor *spoolCursor
}

func newFrameEdge(s *windowStage, spec plan.WindowSpec, layout []ir.Column, kind ir.BoundKind, offset *vector.Vector) frameEdge {
	// No partition is this long, and sums of it cannot overflow.
	const farthest = 1 << 60
	e := frameEdge{stage: s, unit: spec.Frame.Unit, kind: kind, offset: offset, direction: 1}
	if kind == ir.Preceding {
		e.direction = -1
	}
	switch {
	case offset == nil:
	case e.unit == ir.Range:
		e.key, e.keyAt, e.cursor = spec.OrderBy[0], position(layout, spec.OrderBy[0].Column.ID), s.newCursor()
	default:
		e.distance = int64(e.direction) * min(offset.Words[0], farthest)
	}
	return e
}

func (e *frameEdge) of(s span) int64 { return s.from + e.past*s.len() }

// find returns the edge for row i of a page. It must be asked about every row in turn.
func (e *frameEdge) find(p *windowPage, i int) (_ int64, err error) {
	row, at := p.first+int64(i), &p.places[i]
	switch {
	case e.kind == ir.Unbounded:
		return e.of(at.partition), nil
	case e.unit == ir.Rows:
		return at.partition.clamp(row + e.distance + e.past), nil
	case e.kind == ir.CurrentRow:
		return e.of(at.peers), nil
	case row == at.partition.from:
		e.row, e.peerGroup = row, 1
	case row != at.peers.from:
		return e.row, nil
	}
	switch {
	case e.unit == ir.Groups:
		for ; e.peerGroup < at.peerGroup+e.distance+e.past && e.row < at.partition.to; e.peerGroup++ {
			e.row = e.stage.peerGroups.after(e.row)
		}
	case p.Columns[e.keyAt].IsNull(i):
		e.row = e.of(at.peers)
	default:
		err = e.advance(p.Columns[e.keyAt], i, at.partition.to)
	}
	return e.row, err
}

// advance moves past the keys that come before the offset from row i of base.
func (e *frameEdge) advance(base *vector.Vector, i int, end int64) (err error) {
	order := 1
	if e.key.Desc {
		order = -1
	}
	if e.reach == nil {
		if e.reach, err = builtin.NewReach(&e.stage.w.context, e.key.Column.Type, e.offset, e.direction*order); err != nil {
			return err
		}
	}
	for ; e.row < end; e.row = e.stage.peerGroups.after(e.row) {
		j, err := e.cursor.seek(e.row)
		if err != nil {
			return err
		}
		keys := e.cursor.batch.Columns[e.keyAt]
		if keys.IsNull(j) {
			if e.key.NullsFirst {
				continue
			}
			return nil
		}
		if c, err := e.reach(keys, j, base, i); err != nil || int64(c*order) >= e.past {
			return err
		}
	}
	return nil
}
