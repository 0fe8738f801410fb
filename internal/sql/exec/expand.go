package exec

import (
	"cmp"
	"context"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/vector"
)

// morselRows is the size of the morsels that operators cut their results into.
const morselRows = 32 * vector.MaxRows

func morselsFor(rows int64) int { return int(rows/morselRows + bit(rows%morselRows != 0)) }

// expand runs set-returning functions. One that runs once and can be split
// becomes the source of a parallel pipeline.
func (r *run) expand(ctx context.Context, n *plan.Expand, in stream) (stream, error) {
	call, ok := n.Calls[0].(*ir.Call)
	if ok && n.OneRow && len(n.Calls) == 1 && len(n.Keep) == 0 {
		if set, ok := call.Func.Generator().(ir.Splitter); ok {
			return r.split(ctx, n, in, set)
		}
	}
	return in.through(func(w *worker, out consumer) (consumer, error) { return newExpander(w, n, out).push, nil }), nil
}

func (r *run) split(ctx context.Context, n *plan.Expand, in stream, set ir.Splitter) (stream, error) {
	var args []*vector.Vector
	var size int64
	err := r.drain(ctx, in.through(flatten), 1, func(w *worker) (sink, error) {
		return sink{push: func(b *vector.Batch) error {
			args = pickVectors(nil, cloneBatch(b).Columns, argumentPositions(n, n.Calls[0]))
			if hasNullAt(args, 0) {
				return nil
			}
			if err := set.Start(&w.context, args, 0); err != nil {
				return err
			}
			size = set.Len()
			return nil
		}}, nil
	})
	return stream{morselsFor(size), func(w *worker, out consumer) (producer, error) {
		set := n.Calls[0].(*ir.Call).Func.Generator().(ir.Splitter)
		b := vector.Batch{Columns: newVectors(n.Output())}
		return func(morsel int) error {
			if err := set.Start(&w.context, args, 0); err != nil {
				return err
			}
			first := int64(morsel) * morselRows
			set.MoveTo(first)
			for done, rows := 0, int(min(morselRows, size-first)); done < rows; done += b.Rows {
				if err := w.cancelled(); err != nil {
					return err
				}
				emptyAll(b.Columns)
				if err := set.Next(b.Columns[0], min(vector.MaxRows, rows-done)); err != nil {
					return err
				}
				b.Rows = b.Columns[0].Len()
				if n.Ordinality {
					appendCount(b.Columns[1], first+int64(done), b.Rows)
				}
				if err := out(&b); err != nil {
					return err
				}
			}
			return nil
		}, nil
	}}, err
}

// appendCount appends the n integers that follow last.
func appendCount(v *vector.Vector, last int64, n int) {
	at := v.Extend(n)
	for i := range n {
		v.Words[at+i] = last + int64(i) + 1
	}
}

func argumentPositions(n *plan.Expand, call ir.Expr) []int {
	args := ir.Children(call)
	if !ir.ReturnsSet(call) {
		args = []ir.Expr{call}
	}
	at, _ := plainColumns(args, n.Inputs()[0].Output())
	return at
}

// expander runs the functions of an Expand for each input row.
type expander struct {
	w    *worker
	node *plan.Expand
	out  consumer
	keep []int
	sets []*runningSet
	// origins has the input row of each output row so far.
	origins []int32
	result  vector.Batch
}

type runningSet struct {
	ir.Generator
	strict  bool
	at      []int
	args    []*vector.Vector
	scratch []vector.Vector
	ended   bool
	out     *vector.Vector
}

func newExpander(w *worker, n *plan.Expand, out consumer) *expander {
	e := &expander{w: w, node: n, out: out, keep: positions(n.Inputs()[0].Output(), n.Keep)}
	e.result.Columns = newVectors(n.Output())
	for i, call := range n.Calls {
		s := &runningSet{at: argumentPositions(n, call), out: e.result.Columns[len(n.Keep)+i]}
		s.args, s.scratch = make([]*vector.Vector, len(s.at)), make([]vector.Vector, len(s.at))
		switch call := call.(type) {
		case *ir.Call:
			s.Generator, s.strict = call.Func.Generator(), !call.Func.TakesNulls
		case *ir.UserCall:
			s.Generator, s.strict = &userSet{functions: w.env.Statement, call: call}, call.Function.Strict
		default:
			s.Generator = new(storedSet)
		}
		e.sets = append(e.sets, s)
	}
	return e
}

func (e *expander) push(b *vector.Batch) (err error) {
	for _, s := range e.sets {
		for i, at := range s.at {
			if s.args[i], err = vector.Values(b.Columns[at], b.Sel, &s.scratch[i]); err != nil {
				return err
			}
		}
	}
	for i := range b.Len() {
		if err := e.expandRow(b, i); err != nil {
			// The rows so far come first: a LIMIT may be content with them.
			return cmp.Or(e.flushComplete(b), err)
		}
		if e.w.env.RowByRow {
			if err := e.flush(b); err != nil {
				return err
			}
		}
	}
	return e.flush(b)
}

// flushComplete flushes after a failure, unless that left a row half made.
func (e *expander) flushComplete(b *vector.Batch) error {
	for _, s := range e.sets {
		if s.out.Len() != len(e.origins) {
			return nil
		}
	}
	return e.flush(b)
}

func (e *expander) expandRow(b *vector.Batch, i int) error {
	for _, s := range e.sets {
		if s.ended = s.strict && hasNullAt(s.args, i); !s.ended {
			if err := s.Start(&e.w.context, s.args, i); err != nil {
				return err
			}
		}
	}
	for produced := int64(0); ; {
		n, bytes, err := e.advance()
		if err != nil || n == 0 {
			return err
		}
		if e.node.Ordinality {
			appendCount(e.result.Columns[len(e.result.Columns)-1], produced, n)
		}
		produced += int64(n)
		for range n {
			e.origins = append(e.origins, int32(b.Row(i)))
		}
		if len(e.origins) == vector.MaxRows || bytes >= vector.TargetBytes {
			if err := e.flush(b); err != nil {
				return err
			}
		}
	}
}

// advance adds as many rows as fit, with NULL for the sets that have ended. It
// returns their number and the size of the output so far.
func (e *expander) advance() (rows, bytes int, err error) {
	have, want := len(e.origins), vector.MaxRows
	for _, s := range e.sets {
		for !s.ended && s.out.Len() < want {
			before := s.out.Len()
			if err := s.Next(s.out, want-before); err != nil {
				return 0, 0, err
			}
			s.ended = s.out.Len() == before
		}
		rows = max(rows, s.out.Len()-have)
	}
	for _, s := range e.sets {
		for s.out.Len() < have+rows {
			s.out.AppendNull()
		}
		bytes += len(s.out.Data)
	}
	return rows, bytes, nil
}

func (e *expander) flush(b *vector.Batch) error {
	if len(e.origins) == 0 {
		return nil
	}
	defer func() {
		emptyAll(e.result.Columns)
		e.origins = e.origins[:0]
	}()
	if err := e.w.cancelled(); err != nil {
		return err
	}
	e.result.Rows = len(e.origins)
	if err := gatherRows(e.result.Columns, b, e.keep, e.origins); err != nil {
		return err
	}
	for _, s := range e.sets {
		s.out.UnifyScale()
	}
	return pushBounded(&e.result, e.out)
}

// storedSet is the set of one value, or of the rows of a vector.
type storedSet struct {
	values    *vector.Vector
	next, end int
}

func (s *storedSet) Start(_ *ir.Context, args []*vector.Vector, row int) error {
	*s = storedSet{args[0], row, row + 1}
	return nil
}

func (s *storedSet) Next(out *vector.Vector, n int) error {
	for end := min(s.end, s.next+n); s.next < end; s.next++ {
		out.AppendRow(s.values, s.next)
	}
	return nil
}

// userSet is the result of a SQL function, which runs to its end at once.
type userSet struct {
	storedSet
	functions Statement
	call      *ir.UserCall
}

func (s *userSet) Start(c *ir.Context, args []*vector.Vector, row int) error {
	one := newVectors(make([]ir.Column, len(args)))
	sliceRow(one, args, row)
	values := vector.New(s.call.T)
	err := s.functions.Call(c.Ctx, s.call.Function, one, values)
	s.storedSet = storedSet{values, 0, values.Len()}
	return err
}
