package exec

import (
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// evaluator computes one expression, for one goroutine.
type evaluator interface {
	// eval returns a value for each of the given rows of b, which are at least
	// one, or for all b.Rows if rows is nil. It ignores b.Sel. The result is
	// read-only, and valid until the next call or the end of the batch.
	eval(b *vector.Batch, rows []int32) (*vector.Vector, error)
}

func count(b *vector.Batch, rows []int32) int {
	if rows == nil {
		return b.Rows
	}
	return len(rows)
}

// compiler turns expressions into evaluators, folding what is constant for the
// run. As in PostgreSQL, folding literals raises their errors even in a branch
// that no row reaches, unless constants alone rule that branch out.
type compiler struct {
	w      *worker
	layout []ir.Column
	// operands has the evaluators of the operands of enclosing CASEs and INs.
	operands map[ir.ColumnID]evaluator
}

func (w *worker) compiler(layout []ir.Column) *compiler { return &compiler{w: w, layout: layout} }

// valueAtHand returns the value of a constant or a parameter, and otherwise nil.
func (env *Env) valueAtHand(e ir.Expr) *vector.Vector {
	switch e := e.(type) {
	case *ir.Const:
		return e.Value
	case *ir.Param:
		return env.Params[e.Index]
	}
	return nil
}

// evaluate computes e once.
func (c *compiler) evaluate(e ir.Expr, b *vector.Batch) (*vector.Vector, error) {
	if v := c.w.env.valueAtHand(e); v != nil {
		return v, nil
	}
	compiled, err := c.compile(e)
	if err != nil {
		return nil, err
	}
	return compiled.eval(b, nil)
}

func (c *compiler) compile(e ir.Expr) (evaluator, error) {
	if err := c.w.cancelled(); err != nil {
		return nil, err
	}
	switch e := e.(type) {
	case *ir.Const:
		return &constant{value: e.Value, literal: true}, nil
	case *ir.Param:
		return &constant{value: c.w.env.Params[e.Index]}, nil
	case *ir.Ref:
		if ref := c.reference(e.Column.ID); ref != nil {
			return ref, nil
		}
		return nil, pgerr.Internal("column %q is missing from the plan", e.Column.Name)
	case *ir.Call:
		if e.Func.Syntax == ir.AnySyntax || e.Func.Syntax == ir.AllSyntax {
			return c.quantifier(e)
		}
		return c.call(e.Func, e.T, e.Args...)
	case *ir.Constrain:
		return c.constrain(e)
	case *ir.Cast:
		if e.Func != nil {
			return c.call(e.Func, e.T, e.Arg)
		}
		return c.combine(e, func(args []evaluator) evaluator { return &relabel{arg: args[0], t: e.T} })
	case *ir.Is:
		return c.combine(e, func(args []evaluator) evaluator {
			leavePacked(args[0])
			return &is{arg: args[0], test: e.Test, negate: e.Negate}
		})
	case *ir.Distinct:
		return c.combine(e, func(args []evaluator) evaluator {
			return &isDistinct{equal: c.newCall(e.Equal.Func, sqltype.Bool, args)}
		})
	case *ir.NullIf:
		return c.combine(e, func(args []evaluator) evaluator { return &nullIf{equal: c.newCall(e.Equal.Func, sqltype.Bool, args)} })
	case *ir.UserCall:
		return c.combine(e, func(args []evaluator) evaluator {
			return &userCall{w: c.w, gauge: c.w.gauge(), f: e.Function, t: e.T, args: args}
		})
	case *ir.Logic:
		if e.Op == ir.Not {
			return c.combine(e, func(args []evaluator) evaluator { return &not{arg: args[0]} })
		}
		return c.connective(e.Op, e.Args)
	case *ir.In:
		return c.withOperand(e.Operand, func() (evaluator, error) { return c.in(e.Tests) })
	case *ir.Case:
		if e.Operand != nil {
			return c.withOperand(*e.Operand, func() (evaluator, error) { return c.choice(e) })
		}
		return c.choice(e)
	case *ir.Coalesce:
		args, err := c.compileUntil(e.Args, func(v *vector.Vector) bool { return !v.IsNull(0) })
		if err != nil {
			return nil, err
		}
		return fold(&coalesce{gauge: c.w.gauge(), args: args, t: e.T}, catalog.Immutable, args)
	case *ir.Subquery:
		return c.subquery(e)
	}
	return nil, pgerr.Internal("cannot evaluate an expression of type %T", e)
}

// reference returns the evaluator of a column, or nil if it is not in scope.
func (c *compiler) reference(id ir.ColumnID) evaluator {
	switch operand := c.operands[id].(type) {
	case *constant:
		return &constant{value: operand.value, literal: operand.literal}
	case *column:
		return &column{operand: operand.operand}
	}
	if at := position(c.layout, id); at >= 0 {
		return &column{at: at, gauge: c.w.gauge()}
	}
	if v := c.w.outer[id]; v != nil {
		return &constant{value: v}
	}
	return nil
}

func (c *compiler) compileAll(exprs []ir.Expr) ([]evaluator, error) {
	return c.compileUntil(exprs, func(*vector.Vector) bool { return false })
}

// compileUntil compiles exprs up to the first constant that settles the result.
func (c *compiler) compileUntil(exprs []ir.Expr, settles func(*vector.Vector) bool) ([]evaluator, error) {
	evaluators := make([]evaluator, 0, len(exprs))
	for _, e := range exprs {
		compiled, err := c.compile(e)
		if err != nil {
			return nil, err
		}
		evaluators = append(evaluators, compiled)
		if k, ok := compiled.(*constant); ok && settles(k.value) {
			break
		}
	}
	return evaluators, nil
}

func isTrue(v *vector.Vector) bool    { return v.Words[0] != 0 }
func isNotTrue(v *vector.Vector) bool { return v.Words[0] == 0 }
func isFalse(v *vector.Vector) bool   { return v.Words[0] == 0 && !v.IsNull(0) }

// combine compiles a node that evaluates all its children.
func (c *compiler) combine(e ir.Expr, build func(args []evaluator) evaluator) (evaluator, error) {
	args, err := c.compileAll(ir.Children(e))
	if err != nil {
		return nil, err
	}
	return fold(build(args), ir.VolatilityOf(e), args)
}

func (c *compiler) call(f *ir.Func, t sqltype.Type, exprs ...ir.Expr) (evaluator, error) {
	args, err := c.compileAll(exprs)
	if err != nil {
		return nil, err
	}
	if f.TakesPacked {
		leavePacked(args[0])
	}
	return fold(c.newCall(f, t, args), f.Volatility, args)
}

// fold replaces e by its value if its arguments are constant.
func fold(e evaluator, volatility catalog.Volatility, args []evaluator) (evaluator, error) {
	literal := volatility == catalog.Immutable
	for _, arg := range args {
		k, ok := arg.(*constant)
		if !ok {
			return e, nil
		}
		literal = literal && k.literal
	}
	if volatility == catalog.Volatile {
		return e, nil
	}
	if _, calls := e.(*userCall); calls && !literal {
		// A recursive function would be folded without end, past its own tests.
		return &once{arg: e}, nil
	}
	v, err := e.eval(unit(), nil)
	switch {
	case err == nil:
		return &constant{value: v, literal: literal}, nil
	case literal:
		return nil, err
	}
	// The error is due only if some row gets here.
	return e, nil
}

func (c *compiler) connective(op ir.LogicOp, exprs []ir.Expr) (evaluator, error) {
	e, settles := &connective{}, isFalse
	if op == ir.Or {
		e.decisive, settles = 1, isTrue
	}
	var err error
	if e.args, err = c.compileUntil(exprs, settles); err != nil {
		return nil, err
	}
	if k, ok := e.args[len(e.args)-1].(*constant); ok && settles(k.value) {
		return k, nil
	}
	return fold(e, catalog.Immutable, e.args)
}

func (c *compiler) choice(e *ir.Case) (evaluator, error) {
	result := &choice{t: e.T, gauge: c.w.gauge()}
	last := e.Else
	for _, when := range e.Whens {
		cond, err := c.compile(when.Cond)
		if err != nil {
			return nil, err
		}
		if k, ok := cond.(*constant); ok {
			if isTrue(k.value) {
				last = when.Then
				break
			}
			continue
		}
		then, err := c.compile(when.Then)
		if err != nil {
			return nil, err
		}
		result.conditions, result.results = append(result.conditions, cond), append(result.results, then)
	}
	otherwise, err := c.compile(last)
	if err != nil {
		return nil, err
	}
	result.results = append(result.results, otherwise)
	return fold(result, catalog.Immutable, slices.Concat(result.conditions, result.results))
}

// withOperand compiles a body that refers to a value computed once for each row.
func (c *compiler) withOperand(operand ir.Target, body func() (evaluator, error)) (evaluator, error) {
	value, err := c.compile(operand.Expr)
	if err != nil {
		return nil, err
	}
	if c.operands == nil {
		c.operands = map[ir.ColumnID]evaluator{}
	}
	if _, ok := value.(*constant); ok {
		c.operands[operand.ID] = value
		return body()
	}
	e := &let{value: value}
	c.operands[operand.ID] = &column{operand: &e.operand}
	e.body, err = body()
	return e, err
}
