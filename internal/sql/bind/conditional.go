package bind

import (
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
)

func (b *binder) caseExpr(n *ast.CaseExpr) (ir.Expr, error) {
	c, sets := &ir.Case{}, b.scope.setCalls
	if n.Arg != nil {
		x, err := b.expr(n.Arg)
		if err != nil {
			return nil, err
		}
		e, err := b.orText(x)
		if err != nil {
			return nil, err
		}
		c.Operand = new(b.newTarget("", e))
	}
	// ELSE comes first, since it has the first say in the common type.
	results := make([]operand, 1, 1+len(n.Args))
	for _, node := range n.Args {
		when := node.GetCaseWhen()
		cond, err := b.caseCondition(c.Operand, when)
		if err != nil {
			return nil, err
		}
		result, err := b.expr(when.Result)
		if err != nil {
			return nil, err
		}
		c.Whens, results = append(c.Whens, ir.When{Cond: cond}), append(results, result)
	}
	var err error
	if n.Defresult == nil {
		results[0] = operand{ir.Null(systype.Unknown), nowhere}
	} else if results[0], err = b.expr(n.Defresult); err != nil {
		return nil, err
	}
	exprs, t, err := b.unify(results, "CASE")
	if err != nil {
		return nil, err
	}
	c.T, c.Else = t, exprs[0]
	for i := range c.Whens {
		c.Whens[i].Then = exprs[i+1]
	}
	return c, b.forbidSets(sets, "set-returning functions are not allowed in CASE")
}

func (b *binder) caseCondition(subject *ir.Target, when *ast.CaseWhen) (ir.Expr, error) {
	if subject == nil {
		return b.condition(b.scope.clause, when.Expr, "CASE/WHEN")
	}
	x, err := b.expr(when.Expr)
	if err != nil {
		return nil, err
	}
	return b.operator("=", when.Location, operand{subject.Ref(), nowhere}, x)
}

func (b *binder) coalesce(n *ast.CoalesceExpr) (ir.Expr, error) {
	sets := b.scope.setCalls
	xs, err := b.exprs(n.Args)
	if err != nil {
		return nil, err
	}
	args, t, err := b.unify(xs, "COALESCE")
	if err != nil {
		return nil, err
	}
	return &ir.Coalesce{Args: args, T: t}, b.forbidSets(sets, "set-returning functions are not allowed in COALESCE")
}

func (b *binder) extremum(n *ast.MinMaxExpr) (ir.Expr, error) {
	greatest, name := n.Op == ast.MinMaxOp_IS_GREATEST, "LEAST"
	if greatest {
		name = "GREATEST"
	}
	xs, err := b.exprs(n.Args)
	if err != nil {
		return nil, err
	}
	args, t, err := b.unify(xs, name)
	if err != nil {
		return nil, err
	}
	f := builtin.Extremum(greatest, t)
	if f == nil {
		return nil, pgerr.New(pgerr.UndefinedFunction, "could not identify a comparison function for type %s", t.SQLName)
	}
	_, err = b.collateCall(f.Collation, xs, args, t)
	return &ir.Call{Func: f, Args: args, T: t}, err
}
