package exec

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/simd"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

// stepper feeds batches to a step that evaluates expressions, in smaller pieces
// where whole ones would not behave as single rows do.
type stepper struct {
	// step returns nil if no row is left.
	step func(*vector.Batch) (*vector.Batch, error)
	out  consumer
	// maxRows falls when results turn out to be large.
	maxRows int
	// repeatable allows a failed piece to be tried again in halves. The rows
	// before the bad one then get through, and a LIMIT may never reach it.
	repeatable bool
}

func (w *worker) stepper(exprs []ir.Expr, step func(*vector.Batch) (*vector.Batch, error), out consumer) *stepper {
	s := &stepper{step: step, out: out, maxRows: vector.MaxRows}
	has := func(match func(ir.Expr) bool) bool {
		return slices.ContainsFunc(exprs, func(e ir.Expr) bool { return ir.Contains(e, match) })
	}
	s.repeatable = !has(ir.IsVolatile)
	if !s.repeatable && has(func(e ir.Expr) bool {
		if ir.IsVolatile(e) && w.context.Seeded() {
			return true
		}
		return ir.IsVolatile(e) && ir.IsSerial(e) && (w.env.RowByRow || ir.FuncOf(e) != nil)
	}) {
		s.maxRows = 1
	}
	return s
}

func (s *stepper) push(b *vector.Batch) error {
	if b.Len() <= s.maxRows {
		return s.try(b)
	}
	for rows := b.Selection(); len(rows) > 0; {
		n := min(len(rows), s.maxRows)
		if err := s.try(&vector.Batch{Columns: b.Columns, Rows: b.Rows, Sel: rows[:n]}); err != nil {
			return err
		}
		rows = rows[n:]
	}
	return nil
}

func (s *stepper) try(b *vector.Batch) error {
	result, err := s.step(b)
	switch {
	case err == nil && result == nil:
		return nil
	case err == nil:
		return s.out(result)
	case b.Len() == 1:
		return err
	case errors.Is(err, mem.ErrBatchTooLarge):
		s.maxRows = b.Len() / 2
		return s.push(b)
	case !s.repeatable || !isAboutOneRow(err):
		return err
	}
	rows := b.Selection()
	for _, half := range [][]int32{rows[:len(rows)/2], rows[len(rows)/2:]} {
		if err := s.push(&vector.Batch{Columns: b.Columns, Rows: b.Rows, Sel: half}); err != nil {
			return err
		}
	}
	return nil
}

func isAboutOneRow(err error) bool {
	code := pgerr.CodeOf(err)
	return strings.HasPrefix(string(code), "22") || code == pgerr.CardinalityViolation
}

func filter(conditions []ir.Expr, layout []ir.Column) operator {
	return func(w *worker, out consumer) (consumer, error) {
		tests, err := w.compiler(layout).compileUntil(conditions, isNotTrue)
		if err != nil {
			return nil, err
		}
		var result vector.Batch
		var kept []int32
		return w.stepper(conditions, func(b *vector.Batch) (*vector.Batch, error) {
			result = *b
			for _, test := range tests {
				v, err := test.eval(b, result.Sel)
				if err != nil {
					return nil, err
				}
				if kept = keepTrue(kept, result.Selection(), v.Words); len(kept) == 0 {
					return nil, nil
				}
				if len(kept) < b.Rows {
					result.Sel = kept
				}
			}
			return &result, nil
		}, out).push, nil
	}
}

// keepTrue returns the rows whose flag is 1, in dst, which rows may be.
func keepTrue(dst, rows []int32, flags []int64) []int32 {
	return simd.Keep(mem.Resize(dst, len(rows)), rows, flags)
}

func project(n *plan.Project, drawsBatches bool) operator {
	layout := n.Inputs()[0].Output()
	return func(w *worker, out consumer) (consumer, error) {
		if at, ok := plainColumns(n.Exprs, layout); ok {
			return rearrange(at)(w, out)
		}
		p, err := w.compiler(layout).projection(n.Exprs)
		if err != nil {
			return nil, err
		}
		s := w.stepper(n.Exprs, p.apply, out)
		if drawsBatches {
			s.maxRows = vector.MaxRows
		}
		return s.push, nil
	}
}

func isColumn(e ir.Expr, c ir.Column) bool {
	r, ok := e.(*ir.Ref)
	return ok && r.Column.ID == c.ID
}

// plainColumns returns the positions of exprs if they are all input columns.
func plainColumns(exprs []ir.Expr, layout []ir.Column) ([]int, bool) {
	at := make([]int, len(exprs))
	for i, e := range exprs {
		r, ok := e.(*ir.Ref)
		if !ok {
			return nil, false
		}
		if at[i] = position(layout, r.Column.ID); at[i] < 0 {
			return nil, false
		}
	}
	return at, true
}

// rearrange passes on some columns, in whatever form they are.
func rearrange(at []int) operator {
	return func(_ *worker, out consumer) (consumer, error) {
		var result vector.Batch
		return func(b *vector.Batch) error {
			result = vector.Batch{Columns: pickVectors(result.Columns[:0], b.Columns, at), Rows: b.Rows, Sel: b.Sel}
			return out(&result)
		}, nil
	}
}

// projection computes a batch from another.
type projection struct {
	evaluators []evaluator
	result     vector.Batch
	// draws marks the expressions that take a batch of values from a sequence. They
	// come last, so that trying an oversized batch again in halves leaves no gap.
	draws []bool
}

func (c *compiler) projection(exprs []ir.Expr) (*projection, error) {
	evaluators, err := c.compileAll(exprs)
	for _, e := range evaluators {
		leavePacked(e)
	}
	p := &projection{evaluators: evaluators, result: vector.Batch{Columns: make([]*vector.Vector, len(exprs))}}
	if c.w.plan.Draws == plan.IndependentDraws {
		for _, e := range exprs {
			p.draws = append(p.draws, ir.Contains(e, ir.Draws))
		}
	}
	return p, err
}

func (p *projection) apply(b *vector.Batch) (*vector.Batch, error) {
	p.result.Rows = b.Len()
	drawsLast := p.draws != nil && b.Len() > 1
	for i, e := range p.evaluators {
		if drawsLast && p.draws[i] {
			continue
		}
		if c, ok := e.(*column); ok && b.Sel == nil && c.operand == nil {
			p.result.Columns[i] = b.Columns[c.at]
			continue
		}
		v, err := e.eval(b, b.Sel)
		if err != nil {
			return nil, err
		}
		p.result.Columns[i] = v
	}
	for i, draws := range p.draws {
		if draws && drawsLast {
			v, err := p.evaluators[i].eval(b, b.Sel)
			if err != nil {
				return nil, err
			}
			p.result.Columns[i] = v
		}
	}
	return &p.result, nil
}

// Evaluator computes expressions such as defaults and checks, for one goroutine.
type Evaluator struct {
	run        *run
	projection *projection
}

// NewEvaluator prepares the expressions of a plan made by plan.Exprs.
func NewEvaluator(ctx context.Context, env *Env, p *plan.Plan) (*Evaluator, error) {
	r := newRun(ctx, env, p)
	projection, err := r.newWorker(ctx).compiler(p.Root.Inputs()[0].Output()).projection(p.Root.(*plan.Project).Exprs)
	if err != nil {
		r.close()
		return nil, err
	}
	return &Evaluator{r, projection}, nil
}

// Eval is Apply for n rows without columns.
func (e *Evaluator) Eval(n int) ([]*vector.Vector, error) { return e.Apply(&vector.Batch{Rows: n}) }

// Apply returns, for each expression, its values in the selected rows of in. They
// are valid until the next call, and a plain column may be stored or packed. Apply
// may fail with mem.ErrBatchTooLarge.
func (e *Evaluator) Apply(in *vector.Batch) ([]*vector.Vector, error) {
	b, err := e.projection.apply(in)
	if err != nil {
		return nil, err
	}
	return b.Columns, nil
}

// Close releases the evaluator's memory.
func (e *Evaluator) Close() { e.run.close() }
