package bind

import (
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// arrayExpr binds ARRAY[...]. Under a cast to an array type, that is wanted, and the
// elements are cast one by one; otherwise it is zero.
func (b *binder) arrayExpr(n *ast.A_ArrayExpr, wanted sqltype.Type) (ir.Expr, error) {
	if err := b.enter(); err != nil {
		return nil, err
	}
	defer b.leave()
	xs, nested := make([]operand, len(n.Elements)), false
	for i, node := range n.Elements {
		var err error
		if inner := node.GetAArrayExpr(); inner != nil {
			xs[i].at = inner.Location
			xs[i].Expr, err = b.arrayExpr(inner, wanted)
		} else {
			xs[i], err = b.expr(node)
		}
		if err != nil {
			return nil, err
		}
		t := xs[i].Type()
		nested = nested || isArray(t) && t.Domain == nil && !systype.IsVector(t)
	}
	if wanted.Base != nil && (len(xs) == 0 || !isAnonymous(wanted.Elem())) {
		return b.castArray(xs, nested, wanted)
	}
	if len(xs) == 0 {
		return nil, b.errorAt(n.Location, pgerr.New(pgerr.IndeterminateDatatype, "cannot determine type of empty array").
			WithHint("Explicitly cast to the desired type, for example ARRAY[]::integer[]."))
	}
	args, t, err := b.unify(xs, "ARRAY")
	if err != nil {
		return nil, err
	}
	if nested {
		return builtin.StackOf(t, args), nil
	}
	array, failure := arrayOf(t)
	if failure != nil {
		return nil, b.errorAt(n.Location, failure)
	}
	return builtin.ListOf(array, args), nil
}

func (b *binder) castArray(xs []operand, nested bool, t sqltype.Type) (ir.Expr, error) {
	part, build := t.Elem(), builtin.ListOf
	// The arrays given for a domain over arrays are its elements.
	if nested && !isArray(part) {
		part, build = t, builtin.StackOf
	}
	args := make([]ir.Expr, len(xs))
	for i, x := range xs {
		var err error
		if args[i], err = b.convert(x, part, builtin.Explicit); err != nil {
			return nil, err
		}
	}
	t, err := b.withCommonCollation(t, xs)
	return build(t, args), err
}

func (b *binder) arraySubquery(n *ast.SubLink, q *ir.Query) (ir.Expr, error) {
	e := &ir.Subquery{Kind: ir.Array, Query: q}
	if e.Type().Base == nil {
		_, err := arrayOf(q.Targets[0].Type)
		return nil, err
	}
	b.nameSubquery(n, "array")
	return e, nil
}

// overArray binds x op ANY (array) and x op ALL (array).
func (b *binder) overArray(n *ast.A_Expr) (ir.Expr, error) {
	op, err := b.operatorName(n.Name, n.Location)
	if err != nil {
		return nil, err
	}
	sets, all := b.scope.setCalls, n.Kind == ast.A_Expr_Kind_AEXPR_OP_ALL
	xs, err := b.exprs([]*ast.Node{n.Lexpr, n.Rexpr})
	if err != nil {
		return nil, err
	}
	subject, array := xs[0], xs[1]
	// The operator is chosen for something with the type and the collation of an element.
	element, sample := array.Type(), array
	if isArray(element) {
		element = element.Elem()
		sample.Expr = &ir.Cast{Arg: array.Expr, T: element}
	} else if !isUnknown(element) {
		return nil, b.failAt(n.Location, pgerr.WrongObjectType, "op ANY/ALL (array) requires array on right side")
	} else {
		sample.Expr = ir.Null(element)
	}
	test, err := b.operator(op, n.Location, subject, sample)
	if err != nil {
		return nil, err
	}
	if !test.T.Is(sqltype.Bool) {
		return nil, b.failAt(n.Location, pgerr.WrongObjectType, "op ANY/ALL (array) requires operator to yield boolean")
	}
	// As a list, the values can drive an index scan one by one.
	if list := builtin.ListElements(array.Expr); len(list) > 0 && b.scope.setCalls == sets && (op == "=" && !all || op == "<>" && all) {
		items := make([]operand, len(list))
		for i, e := range list {
			items[i] = operand{e, array.at}
		}
		return b.in(subject, items, op, n.Location)
	}
	if wanted := test.Args[1].Type(); !wanted.Is(element) {
		t, failure := arrayOf(bare(wanted))
		if failure != nil {
			return nil, b.errorAt(n.Location, failure)
		}
		if array.Expr, err = b.convertBase(array, t, builtin.Implicit); err != nil {
			return nil, err
		}
	}
	if test.Func.Collation.Follows {
		array.Expr = under(array.Expr, collation.Of(test.Args[0].Type()))
	}
	return &ir.Call{Func: builtin.Quantified(test.Func, all), Args: []ir.Expr{test.Args[0], array.Expr}, T: sqltype.Bool}, nil
}
