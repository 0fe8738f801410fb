package plpgsql

import (
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/exec"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// simpleExpression returns the one value that a statement selects, if computing it
// needs no snapshot. A stable function does: it must see what its caller sees.
func simpleExpression(b *ir.Bound) ir.Expr {
	s, ok := b.Statement.(*ir.Select)
	if !ok || len(b.CTEs) > 0 || slices.ContainsFunc(b.Functions, func(f *catalog.Function) bool { return f.Volatility == catalog.Stable }) {
		return nil
	}
	q := s.Query
	if q.From != nil || q.Where != nil || q.Grouped || len(q.Windows) > 0 || q.Limit != nil || q.Offset != nil || len(q.Targets) != 1 || len(q.Hidden) > 0 {
		return nil
	}
	if ir.Contains(q.Targets[0].Expr, func(e ir.Expr) bool {
		_, isSubquery := e.(*ir.Subquery)
		return isSubquery || ir.ReturnsSet(e)
	}) {
		return nil
	}
	return q.Targets[0].Expr
}

// maxCompiled bounds the plans that keep evaluators, since those of DO blocks never recur.
const maxCompiled = 4096

// keep saves an evaluator for the plan's next use.
func (in *Interpreter) keep(p *plan, e *exec.Evaluator) {
	if !p.listed {
		if len(in.compiled) == maxCompiled {
			in.Rest()
		}
		p.listed, in.compiled = true, append(in.compiled, p)
	}
	p.idle = append(p.idle, e)
}

// Rest drops the evaluators that no call is using. Each keeps in memory the statement and the
// transaction that it was compiled for.
func (in *Interpreter) Rest() {
	for _, p := range in.compiled {
		p.listed, p.idle = false, nil
	}
	in.compiled = nil
}

// takeEvaluator returns one that reads the parameters as columns, since one that took
// them for constants would serve only once.
func (f *frame) takeEvaluator(p *plan, params int) (*exec.Evaluator, error) {
	if last := len(p.idle) - 1; last >= 0 {
		e := p.idle[last]
		p.idle = p.idle[:last]
		return e, nil
	}
	// The binder numbers its own columns from 1.
	const firstID = 1 << 30
	input := make([]ir.Column, params)
	for i := range input {
		input[i].ID = ir.ColumnID(firstID + i)
	}
	var rewrite func(e ir.Expr) ir.Expr
	rewrite = func(e ir.Expr) ir.Expr {
		if param, ok := e.(*ir.Param); ok {
			input[param.Index].Type = param.T
			return input[param.Index].Ref()
		}
		return ir.MapChildren(e, rewrite)
	}
	return f.host.Evaluator(f.ctx, p.Statement, rewrite(p.simple), input)
}

// eval computes an expression. The value is good until a variable changes, or the
// expression is computed again.
func (f *frame) eval(q *query) (*vector.Vector, error) { return f.evalOver(q, &f.input) }

func (f *frame) evalOver(q *query, params *vector.Batch) (*vector.Vector, error) {
	p, err := f.prepare(q)
	if err != nil {
		return nil, err
	}
	if p.simple == nil {
		return f.selectValue(q, p, params.Columns)
	}
	epoch := f.epoch
	evaluator, err := f.takeEvaluator(p, len(params.Columns))
	if err != nil {
		return nil, q.locate(err)
	}
	results, err := evaluator.Apply(params)
	if err != nil {
		return nil, err
	}
	if p.hasEffects {
		f.refresh()
	}
	if p.epoch == epoch && len(p.idle) < maxIdleEvaluators {
		f.interpreter.keep(p, evaluator)
	}
	v := results[0]
	if t := p.columns[0].Type; v.Type != t {
		p.labelled.Slice(v, 0, 1)
		v, p.labelled.Type = &p.labelled, t
	}
	return v, nil
}

func (f *frame) selectValue(q *query, p *plan, params []*vector.Vector) (*vector.Vector, error) {
	if len(p.columns) != 1 {
		return nil, pgerr.New(pgerr.SyntaxError, "query returned %d columns", len(p.columns)).WithWhere("query: %s", q.text)
	}
	v := vector.New(p.columns[0].Type)
	_, err := f.run(request{query: q, plan: p, params: params}, func(b *vector.Batch) error {
		if v.Append(b.Columns[0], nil); v.Len() > 1 {
			return errEnough
		}
		return nil
	})
	switch {
	case err != nil:
		return nil, err
	case v.Len() > 1:
		return nil, pgerr.New(pgerr.CardinalityViolation, "query returned more than one row").WithWhere("query: %s", q.text)
	case v.Len() == 0:
		v.AppendNull()
	}
	return v, nil
}

func (f *frame) evalAs(q *query, t sqltype.Type) (*vector.Vector, error) {
	v, err := f.eval(q)
	if err != nil {
		return nil, err
	}
	return f.convert(v, t)
}

// test computes a condition, in which NULL counts as false.
func (f *frame) test(q *query) (bool, error) {
	v, err := f.evalAs(q, sqltype.Bool)
	return err == nil && v.Words[0] != 0, err
}

// evalInt computes an integer that must not be NULL.
func (f *frame) evalInt(q *query, what string) (int64, error) {
	v, err := f.evalAs(q, sqltype.Int4)
	if err != nil {
		return 0, err
	}
	if v.IsNull(0) {
		return 0, pgerr.New(pgerr.NullValueNotAllowed, "%s", what)
	}
	return v.Words[0], nil
}

// evalText computes the text form of a value, and reports whether there is one.
func (f *frame) evalText(q *query) (text string, ok bool, err error) {
	v, err := f.eval(q)
	if err != nil || v.IsNull(0) {
		return "", false, err
	}
	return f.host.Text(v), true, nil
}
