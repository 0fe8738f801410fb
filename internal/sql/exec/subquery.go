package exec

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// nested runs a node with some more outer columns, each one row of a vector.
func (r *run) nested(ctx context.Context, n plan.Node, ids []ir.ColumnID, values []*vector.Vector, emit consumer) error {
	inner := &run{env: r.env, plan: r.plan, workers: r.workers, outer: r.outer}
	defer inner.close()
	if len(ids) != 0 {
		inner.workers, inner.outer = 1, make(map[ir.ColumnID]*vector.Vector, len(r.outer)+len(ids))
		maps.Copy(inner.outer, r.outer)
		for i, id := range ids {
			inner.outer[id] = values[i]
		}
	}
	if len(inner.outer) != 0 {
		inner.parent, inner.bound = r, ids
	}
	return inner.stream(ctx, n, emit)
}

// scopeOf returns the outermost run in which none of refs changes its value.
func (r *run) scopeOf(refs plan.Columns) *run {
	for r.parent != nil && !slices.ContainsFunc(r.bound, func(id ir.ColumnID) bool { return refs[id] }) {
		r = r.parent
	}
	return r
}

// lateral runs the node's second input for each row.
func lateral(n *plan.Lateral) operator {
	left, right := n.Inputs()[0].Output(), n.Inputs()[1]
	ids := make([]ir.ColumnID, len(left))
	for i, c := range left {
		ids[i] = c.ID
	}
	return func(w *worker, out consumer) (consumer, error) {
		row, rows := newVectors(left), newRowBuffer(n.Output(), out)
		add := func(b *vector.Batch, at int) error {
			for i, v := range rows.batch.Columns {
				switch {
				case i < len(row):
					v.AppendRow(row[i], 0)
				case b == nil:
					v.AppendNull()
				default:
					v.AppendRow(b.Columns[i-len(row)], at)
				}
			}
			return rows.endRow()
		}
		return flatten(w, func(b *vector.Batch) error {
			for i := range b.Rows {
				sliceRow(row, b.Columns, i)
				matched := false
				err := w.nested(w.ctx(), right, ids, row, func(b *vector.Batch) (err error) {
					matched = true
					for at := 0; at < b.Rows && err == nil; at++ {
						err = add(b, at)
					}
					return err
				})
				if err == nil && !matched && n.KeepLeft {
					err = add(nil, 0)
				}
				if err == nil && w.env.RowByRow {
					err = rows.flush()
				}
				if err != nil {
					// The rows so far come first: a LIMIT may be content with them.
					return cmp.Or(rows.flush(), err)
				}
			}
			return rows.flush()
		})
	}
}

// subquery evaluates a query inside an expression: once for the run if it does
// not mention the row, and otherwise for each row.
type subquery struct {
	w    *worker
	expr *ir.Subquery
	root plan.Node
	// scope keeps the result of a query that does not mention the row.
	scope *run
	// ids and outer are the columns of the row that the query mentions.
	ids   []ir.ColumnID
	outer []evaluator
	// left and compare serve ANY and ALL.
	left    evaluator
	compare *call
	probe   keyProbe

	leftSpread, rightPiece, out vector.Vector
}

// subqueryResult is what a subquery returned.
type subqueryResult struct {
	rows   int
	values *vector.Vector
	// set replaces values for = ANY.
	set     *keyTable
	hasNull bool
}

type sharedResult struct {
	once   sync.Once
	result *subqueryResult
	err    error
}

func (c *compiler) subquery(e *ir.Subquery) (evaluator, error) {
	sub := c.w.plan.Subplans[e.Query]
	s := &subquery{w: c.w, expr: e, root: sub.Root, scope: c.w.scopeOf(sub.Refs)}
	for id := range sub.Refs {
		if c.operands[id] != nil || position(c.layout, id) >= 0 {
			s.ids, s.outer = append(s.ids, id), append(s.outer, c.reference(id))
		}
	}
	if e.Compare == nil {
		return s, nil
	}
	s.compare = c.newCall(e.Compare.Func, sqltype.Bool, make([]evaluator, 2))
	var err error
	s.left, err = c.compile(e.Compare.Args[0])
	return s, err
}

func (s *subquery) eval(b *vector.Batch, rows []int32) (_ *vector.Vector, err error) {
	n := count(b, rows)
	var left *vector.Vector
	if s.left != nil {
		if left, err = s.left.eval(b, rows); err != nil {
			return nil, err
		}
	}
	if len(s.ids) == 0 {
		return s.evalShared(left, n)
	}
	outer, row := make([]*vector.Vector, len(s.outer)), newVectors(make([]ir.Column, len(s.outer)))
	if err := evalAll(outer, s.outer, b, rows); err != nil {
		return nil, err
	}
	s.out.Reset(s.expr.Type(), n)
	for i := range n {
		if len(s.out.Data) > vector.MaxArena {
			return nil, vector.ErrTooLarge
		}
		sliceRow(row, outer, i)
		result, err := s.run(row, false)
		if err != nil {
			return nil, err
		}
		if err := s.setRow(result, left, i); err != nil {
			return nil, err
		}
	}
	s.out.UnifyScale()
	return &s.out, nil
}

func (s *subquery) evalShared(left *vector.Vector, n int) (*vector.Vector, error) {
	entry, _ := s.scope.subqueries.LoadOrStore(s.expr.Query, new(sharedResult))
	shared := entry.(*sharedResult)
	shared.once.Do(func() {
		defer work.Recover(&shared.err)
		shared.result, shared.err = s.run(nil, s.expr.Kind == ir.Any && s.compare.f.Comparison == ir.Equal)
	})
	if shared.err != nil {
		return nil, shared.err
	}
	result := shared.result
	if s.expr.Kind == ir.Scalar {
		s.out.Repeat(result.values, 0, n)
		return &s.out, nil
	}
	s.out.Reset(sqltype.Bool, n)
	if result.set != nil && result.rows > 0 {
		for i, group := range result.set.find(&s.probe, []*vector.Vector{left}, n) {
			if s.out.Words[i] = bit(group >= 0); left.IsNull(i) || group < 0 && result.hasNull {
				s.out.SetNull(i)
			}
		}
		return &s.out, nil
	}
	for i := range n {
		if err := s.setRow(result, left, i); err != nil {
			return nil, err
		}
	}
	return &s.out, nil
}

var errExists = errors.New("subquery has a row")

func (s *subquery) run(outer []*vector.Vector, hashed bool) (*subqueryResult, error) {
	result := new(subqueryResult)
	columns := newVectors(s.root.Output())
	if hashed {
		result.set = newKeyTable(s.root.Output())
	}
	err := s.w.nested(s.w.ctx(), s.root, s.ids, outer, func(b *vector.Batch) error {
		result.rows += b.Rows
		switch {
		case s.expr.Kind == ir.Exists:
			return errExists
		case s.expr.Kind == ir.Scalar && result.rows > 1:
			return pgerr.New(pgerr.CardinalityViolation, "more than one row returned by a subquery used as an expression")
		case hashed:
			result.hasNull = result.hasNull || b.Columns[0].HasNulls()
			_, _, err := result.set.insert(&s.probe, b.Columns, b.Rows)
			return err
		}
		return collect(columns, b.Columns, nil)
	})
	if err != nil && !errors.Is(err, errExists) {
		return nil, err
	}
	if len(columns) != 0 {
		result.values = columns[0]
	}
	if s.expr.Kind == ir.Scalar && result.rows == 0 {
		result.values.AppendNull()
	}
	return result, nil
}

// setRow sets row i of the output from what the query returned for it.
func (s *subquery) setRow(result *subqueryResult, left *vector.Vector, i int) error {
	switch s.expr.Kind {
	case ir.Scalar:
		s.out.Set(i, result.values, 0)
		return nil
	case ir.Exists:
		s.out.Words[i] = bit(result.rows > 0)
		return nil
	}
	decisive, unknown := bit(s.expr.Kind == ir.Any), false
	for from := 0; from < result.rows; from += vector.MaxRows {
		if err := s.w.cancelled(); err != nil {
			return err
		}
		n := min(vector.MaxRows, result.rows-from)
		s.leftSpread.Repeat(left, i, n)
		s.rightPiece.Slice(result.values, from, from+n)
		s.compare.values[0], s.compare.values[1] = &s.leftSpread, &s.rightPiece
		if err := s.compare.apply(n); err != nil {
			return err
		}
		for j, w := range s.compare.out.Words {
			if s.compare.out.IsNull(j) {
				unknown = true
			} else if w == decisive {
				s.out.Words[i] = decisive
				return nil
			}
		}
	}
	if s.out.Words[i] = decisive ^ 1; unknown {
		s.out.SetNull(i)
	}
	return nil
}
