package exec

import (
	"slices"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// frameAggregate computes an aggregate over frames, with the aggregate's ordinary
// accumulator: a frame is a group. Most aggregates merge the states of shared parts of
// frames, in constant time for each row. Those whose result depends on the order of their
// rows, as rounding makes that of floats do, take a frame's rows one after another.
type frameAggregate struct {
	meter mem.Meter
	plan.WindowCall
	framer *framer
	feed   frameFeed
	types  []sqltype.Type
	merger frameMerger

	// running has taken the rows of fed, for frames that start with their partition.
	running ir.Accumulator
	fed     span

	// frames has those of the page, once for a run of rows that share one, and index has
	// the frame of each row. values has the result for each frame.
	frames           [][]span
	index            []int32
	values, one, out vector.Vector
}

// maxRepeatedRows is the widest frame, on average, whose floats are added up afresh for each
// row as PostgreSQL does. Beyond it, the last digit may differ.
const maxRepeatedRows = 256

func newFrameAggregate(s *windowStage, call plan.WindowCall, layout []ir.Column) *frameAggregate {
	a := &frameAggregate{WindowCall: call, framer: s.framer, frames: make([][]span, len(s.framer.pieces))}
	at, _ := plainColumns(call.Args, layout)
	for _, arg := range call.Args {
		a.types = append(a.types, arg.Type())
	}
	a.feed = frameFeed{
		w: s.w, cursor: s.newCursor(), at: at, filterAt: position(layout, call.Filter.ID), strict: !call.Func.TakesNulls,
		args: newVectors(make([]ir.Column, len(at))),
	}
	a.merger = frameMerger{feed: &a.feed, rows: s.rows, newState: a.newState}
	return a
}

func (a *frameAggregate) newState(groups int) ir.Accumulator {
	state := a.Func.Accumulator(a.types)
	state.Grow(groups)
	return state
}

func (a *frameAggregate) compute(p *windowPage) (_ *vector.Vector, err error) {
	if p.first == 0 {
		a.running, a.merger.summaries = nil, nil
	}
	rows := a.listFrames(p.Rows)
	frames := len(a.frames[0])
	a.values.Reset(a.Type, frames)
	rounds := slices.ContainsFunc(a.types, func(t sqltype.Type) bool { return t.Kind == sqltype.Float })
	switch {
	case (a.Func.Ordered || rounds) && a.framer.Start.Kind == ir.Unbounded && len(a.frames) == 1:
		err = a.extend()
	case a.Func.Ordered || rounds && rows <= maxRepeatedRows*int64(frames):
		err = a.repeat()
	default:
		err = a.merger.compute(a.frames, &a.values)
	}
	if err != nil {
		return nil, err
	}
	a.out.Gather(&a.values, a.index)
	a.out.UnifyScale()
	return &a.out, nil
}

// listFrames sets frames and index, and returns the sum of the frames' lengths.
func (a *frameAggregate) listFrames(n int) (rows int64) {
	pieces := a.framer.pieces
	for k := range a.frames {
		a.frames[k] = a.frames[k][:0]
	}
	a.index = mem.Resize(a.index, n)
	for i := range a.index {
		same := i > 0
		for k := 0; same && k < len(pieces); k++ {
			same = pieces[k][i] == pieces[k][i-1]
		}
		for k := 0; !same && k < len(pieces); k++ {
			a.frames[k], rows = append(a.frames[k], pieces[k][i]), rows+pieces[k][i].len()
		}
		a.index[i] = int32(len(a.frames[0]) - 1)
	}
	return rows
}

// extend computes frames that only grow, from one state for each partition.
func (a *frameAggregate) extend() error {
	for i, frame := range a.frames[0] {
		if a.running == nil || frame.from != a.fed.from {
			a.running, a.fed = a.newState(1), span{frame.from, frame.from}
		}
		if err := a.feed.addNow(a.running, 0, span{a.fed.to, frame.to}); err != nil {
			return err
		}
		a.fed = frame
		a.one.Reset(a.Type, 1)
		if err := a.running.Result(0, &a.one); err != nil {
			return err
		}
		if a.values.Set(i, &a.one, 0); int64(len(a.values.Data)) > maxCollectedBytes {
			return errTooMuchData
		}
		if err := a.meter.Cover(a.feed.w.context.Memory, a.values.OwnSize()); err != nil {
			return err
		}
	}
	return nil
}

// repeat gives each frame all of its rows.
func (a *frameAggregate) repeat() error {
	state := a.newState(a.values.Len())
	for i := range a.values.Len() {
		for _, piece := range a.frames {
			if err := a.feed.add(state, int32(i), piece[i]); err != nil {
				return err
			}
		}
	}
	if err := a.feed.flush(); err != nil {
		return err
	}
	if err := state.Result(0, &a.values); err != nil {
		return err
	}
	return a.meter.Cover(a.feed.w.context.Memory, a.values.OwnSize())
}

// frameFeed brings spooled rows to the groups of an accumulator, many at a time.
type frameFeed struct {
	w        *worker
	cursor   *spoolCursor
	at       []int
	filterAt int
	strict   bool

	// rows of the cursor's batch wait to be added to groups of state.
	state        ir.Accumulator
	rows, groups []int32
	args         []*vector.Vector
}

// add gives some rows to a group, at the latest on the next flush.
func (f *frameFeed) add(state ir.Accumulator, group int32, rows span) error {
	for rows.len() > 0 {
		if !f.cursor.has(rows.from) || len(f.rows) == vector.MaxRows || state != f.state {
			if err := f.flush(); err != nil {
				return err
			}
			if err := f.w.cancelled(); err != nil {
				return err
			}
		}
		first, err := f.cursor.seek(rows.from)
		if err != nil {
			return err
		}
		n := int(min(rows.len(), f.cursor.to-rows.from, int64(vector.MaxRows-len(f.rows))))
		for row := first; row < first+n; row++ {
			f.rows, f.groups = append(f.rows, int32(row)), append(f.groups, group)
		}
		f.state, rows.from = state, rows.from+int64(n)
	}
	return nil
}

func (f *frameFeed) addNow(state ir.Accumulator, group int32, rows span) error {
	if err := f.add(state, group, rows); err != nil {
		return err
	}
	return f.flush()
}

func (f *frameFeed) flush() error {
	if len(f.rows) == 0 {
		return nil
	}
	defer func() { f.rows, f.groups = f.rows[:0], f.groups[:0] }()
	columns := f.cursor.batch.Columns
	if f.filterAt >= 0 {
		f.keep(func(row int32) bool { return columns[f.filterAt].Words[row] != 0 })
	}
	for _, at := range f.at {
		if nulls := columns[at].Nulls; f.strict && len(nulls) != 0 {
			f.keep(func(row int32) bool { return !nulls[row] })
		}
	}
	if len(f.rows) == 0 {
		return nil
	}
	for i, at := range f.at {
		f.args[i].Gather(columns[at], f.rows)
	}
	return accumulate(f.w, f.state, f.groups, f.args, len(f.rows))
}

func (f *frameFeed) keep(test func(row int32) bool) {
	n := 0
	for i, row := range f.rows {
		if test(row) {
			f.rows[n], f.groups[n] = row, f.groups[i]
			n++
		}
	}
	f.rows, f.groups = f.rows[:n], f.groups[:n]
}
