package plan

import (
	"slices"

	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/sqltype"
)

// conjuncts splits a condition, which may be nil, at its ANDs.
func conjuncts(e ir.Expr) []ir.Expr { return operands(ir.And, e) }

func operands(op ir.LogicOp, e ir.Expr) []ir.Expr {
	if e == nil {
		return nil
	}
	l, ok := e.(*ir.Logic)
	if !ok || l.Op != op {
		return []ir.Expr{e}
	}
	var all []ir.Expr
	for _, arg := range l.Args {
		all = append(all, operands(op, arg)...)
	}
	return all
}

// connect joins one or more conditions.
func connect(op ir.LogicOp, conditions []ir.Expr) ir.Expr {
	if len(conditions) == 1 {
		return conditions[0]
	}
	return &ir.Logic{Op: op, Args: conditions}
}

func isTrue(e ir.Expr) bool {
	k, ok := e.(*ir.Const)
	return ok && k.Value.Words[0] != 0
}

// factor takes out of each OR the conditions that all its arms have, so that they can
// drive a join.
func factor(conditions []ir.Expr) (out []ir.Expr) {
	for _, e := range conditions {
		arms := operands(ir.Or, e)
		common, _ := partition(conjuncts(arms[0]), func(c ir.Expr) bool {
			return len(arms) > 1 && !slices.ContainsFunc(arms[1:], func(arm ir.Expr) bool { return !includes(conjuncts(arm), c) })
		})
		if len(common) == 0 {
			out = append(out, e)
			continue
		}
		var rests []ir.Expr
		for _, arm := range arms {
			if _, rest := partition(conjuncts(arm), func(c ir.Expr) bool { return includes(common, c) }); len(rest) != 0 {
				rests = append(rests, connect(ir.And, rest))
			}
		}
		if out = append(out, common...); len(rests) == len(arms) {
			out = append(out, connect(ir.Or, rests))
		}
	}
	return out
}

func includes(list []ir.Expr, e ir.Expr) bool {
	return slices.ContainsFunc(list, func(other ir.Expr) bool { return bind.Equal(other, e) })
}

// restriction returns what an OR implies in terms of the conditions that accept takes,
// or nil.
func restriction(e ir.Expr, accept func(ir.Expr) bool) ir.Expr {
	arms := operands(ir.Or, e)
	if len(arms) == 1 {
		return nil
	}
	for i, arm := range arms {
		kept, _ := partition(conjuncts(arm), func(c ir.Expr) bool { return accept(c) && !mayFail(c) })
		if len(kept) == 0 {
			return nil
		}
		arms[i] = connect(ir.And, kept)
	}
	return connect(ir.Or, arms)
}

// settle replaces the conditions that would run a query only to find that a constant
// NULL keeps them from being true.
func settle(conditions []ir.Expr) []ir.Expr {
	for i, e := range conditions {
		if (Columns{}).rejected(e) && ir.Contains(e, isSubquery) && !isVolatile(e) {
			conditions = slices.Clone(conditions)
			conditions[i] = ir.Int(sqltype.Bool, 0)
		}
	}
	return conditions
}

// rejectNulls reports whether some condition cannot be true when all columns are NULL.
func rejectNulls(conditions []ir.Expr, columns Columns) bool {
	return slices.ContainsFunc(conditions, columns.rejected)
}

func (s Columns) rejected(e ir.Expr) bool {
	switch e := e.(type) {
	case *ir.Subquery:
		return e.Kind == ir.Any && slices.ContainsFunc(e.Comparisons(), func(c *ir.Call) bool { return !c.Func.TakesNulls && s.nullifies(c.Args[0]) })
	case *ir.Is:
		return e.Negate == (e.Test == ir.IsNull) && s.nullifies(e.Arg)
	case *ir.Logic:
		switch e.Op {
		case ir.And:
			return rejectNulls(e.Args, s)
		case ir.Or:
			return !slices.ContainsFunc(e.Args, func(arm ir.Expr) bool { return !s.rejected(arm) })
		}
	}
	return s.nullifies(e)
}

// nullifies reports whether e is sure to be NULL when all the columns are.
func (s Columns) nullifies(e ir.Expr) bool {
	switch e := e.(type) {
	case *ir.Const:
		return e.IsNull()
	case *ir.Call:
		return !e.Func.TakesNulls && slices.ContainsFunc(e.Args, s.nullifies)
	case *ir.Cast:
		return (e.Func == nil || !e.Func.TakesNulls) && s.nullifies(e.Arg)
	case *ir.Logic:
		return e.Op == ir.Not && s.nullifies(e.Args[0])
	case *ir.In:
		operand := Columns{e.Operand.ID: true}
		return s.nullifies(e.Operand.Expr) && !slices.ContainsFunc(e.Tests, func(test ir.Expr) bool { return !operand.nullifies(test) })
	}
	return s.has(e)
}

// mayFail reports whether e could raise an error for some row, so that it must not be
// computed for rows that the query would never have shown it.
func mayFail(e ir.Expr) bool {
	mentionsRow := func(e ir.Expr) bool {
		_, ok := e.(*ir.Ref)
		return ok
	}
	return ir.Contains(e, func(e ir.Expr) bool {
		f := ir.FuncOf(e)
		switch {
		case runsQuery(e):
			return true
		case f == nil, f.Total, f.Comparison != ir.NoComparison:
			return false
		case f.Syntax == ir.OperatorSyntax && f.Result.Is(sqltype.Bool) && len(f.Args) == 2:
			// Only a pattern can be malformed.
			return f.Args[1].Category == sqltype.String && ir.Contains(ir.Children(e)[1], mentionsRow)
		}
		return ir.Contains(e, mentionsRow)
	})
}
