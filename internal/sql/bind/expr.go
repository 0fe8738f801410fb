package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/deparse"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/parse"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// exprIn binds an expression under the rules of a clause.
func (b *binder) exprIn(c clause, node *ast.Node) (operand, error) {
	s, outer := b.scope, b.scope.clause
	s.clause = c
	x, err := b.expr(node)
	s.clause = outer
	return x, err
}

func (b *binder) expr(node *ast.Node) (operand, error) {
	if err := b.enter(); err != nil {
		return operand{}, err
	}
	defer b.leave()
	outer := b.start
	b.start = nowhere
	e, err := b.exprNode(node)
	if err == nil && e != nil && systype.TooComplex(e.Type()) {
		return operand{}, catalog.ErrTypeTooComplex
	}
	if call, ok := e.(*ir.Call); ok && err == nil {
		// Those with a syntax of their own may make text out of anything.
		call.T = b.withDefault(call.T)
	}
	x := operand{e, earliest(b.start, ownLocation(node))}
	b.start = earliest(outer, x.at)
	return x, err
}

func earliest(a, b int32) int32 {
	if a < 0 || b < 0 {
		return max(a, b)
	}
	return min(a, b)
}

// ownLocation returns the location of the token that makes a node what it is,
// such as its operator.
func ownLocation(node *ast.Node) int32 {
	var n interface{ GetLocation() int32 }
	switch node := node.Node.(type) {
	case *ast.Node_AConst:
		n = node.AConst
	case *ast.Node_ColumnRef:
		n = node.ColumnRef
	case *ast.Node_ParamRef:
		n = node.ParamRef
	case *ast.Node_AExpr:
		n = node.AExpr
	case *ast.Node_BoolExpr:
		n = node.BoolExpr
	case *ast.Node_FuncCall:
		n = node.FuncCall
	case *ast.Node_TypeCast:
		return earliest(node.TypeCast.Location, node.TypeCast.TypeName.Location)
	case *ast.Node_AArrayExpr:
		n = node.AArrayExpr
	case *ast.Node_RowExpr:
		n = node.RowExpr
	case *ast.Node_CaseExpr:
		n = node.CaseExpr
	case *ast.Node_CoalesceExpr:
		n = node.CoalesceExpr
	case *ast.Node_MinMaxExpr:
		n = node.MinMaxExpr
	case *ast.Node_SubLink:
		n = node.SubLink
	case *ast.Node_SqlvalueFunction:
		n = node.SqlvalueFunction
	case *ast.Node_MergeSupportFunc:
		n = node.MergeSupportFunc
	default:
		return nowhere
	}
	return n.GetLocation()
}

func (b *binder) exprNode(node *ast.Node) (ir.Expr, error) {
	switch n := node.Node.(type) {
	case *ast.Node_AConst:
		return b.constant(n.AConst)
	case *ast.Node_ColumnRef:
		return b.reference(n.ColumnRef)
	case *ast.Node_ParamRef:
		return b.parameter(n.ParamRef)
	case *ast.Node_AExpr:
		return b.operation(n.AExpr)
	case *ast.Node_BoolExpr:
		return b.logic(n.BoolExpr)
	case *ast.Node_FuncCall:
		return b.call(n.FuncCall)
	case *ast.Node_TypeCast:
		return b.typeCast(n.TypeCast)
	case *ast.Node_NullTest:
		return b.nullTest(n.NullTest)
	case *ast.Node_AArrayExpr:
		return b.arrayExpr(n.AArrayExpr, sqltype.Type{})
	case *ast.Node_RowExpr:
		return b.rowExpr(n.RowExpr)
	case *ast.Node_AIndirection:
		return b.indirection(n.AIndirection)
	case *ast.Node_BooleanTest:
		return b.booleanTest(n.BooleanTest)
	case *ast.Node_CaseExpr:
		return b.caseExpr(n.CaseExpr)
	case *ast.Node_CoalesceExpr:
		return b.coalesce(n.CoalesceExpr)
	case *ast.Node_MinMaxExpr:
		return b.extremum(n.MinMaxExpr)
	case *ast.Node_GroupingFunc:
		return b.groupingFunc(n.GroupingFunc)
	case *ast.Node_SubLink:
		return b.subquery(n.SubLink)
	case *ast.Node_SqlvalueFunction:
		return b.valueFunction(n.SqlvalueFunction)
	case *ast.Node_CollateClause:
		if parse.IsSpacer(n.CollateClause) {
			x, err := b.expr(n.CollateClause.Arg)
			return x.Expr, err
		}
		return b.collate(n.CollateClause)
	case *ast.Node_MergeSupportFunc:
		return b.mergeActionName(n.MergeSupportFunc)
	case *ast.Node_JsonObjectConstructor, *ast.Node_JsonArrayConstructor, *ast.Node_JsonArrayQueryConstructor,
		*ast.Node_JsonObjectAgg, *ast.Node_JsonArrayAgg, *ast.Node_JsonIsPredicate, *ast.Node_JsonFuncExpr,
		*ast.Node_JsonParseExpr, *ast.Node_JsonScalarExpr, *ast.Node_JsonSerializeExpr:
		return b.jsonSyntax(node)
	}
	return nil, b.refuseExpr(node)
}

func (b *binder) refuseExpr(node *ast.Node) error {
	switch n := node.Node.(type) {
	case *ast.Node_SetToDefault:
		return b.failAt(n.SetToDefault.Location, pgerr.SyntaxError, "DEFAULT is not allowed in this context")
	case *ast.Node_XmlExpr, *ast.Node_XmlSerialize, *ast.Node_RangeTableFunc:
		return pgerr.Unsupported("SQL/XML")
	case *ast.Node_JsonTable:
		return pgerr.Unsupported("JSON_TABLE")
	}
	return pgerr.Unsupported("syntax of kind %T", node.Node)
}

func (b *binder) exprs(nodes []*ast.Node) ([]operand, error) {
	xs := make([]operand, len(nodes))
	for i, node := range nodes {
		var err error
		if xs[i], err = b.expr(node); err != nil {
			return nil, err
		}
	}
	return xs, nil
}

// condition binds the boolean argument of a construct.
func (b *binder) condition(c clause, node *ast.Node, construct string) (ir.Expr, error) {
	sets := b.scope.setCalls
	x, err := b.exprIn(c, node)
	if err != nil {
		return nil, err
	}
	return b.boolean(x, sets, construct)
}

// boolean converts x, before which the scope had seen a number of set calls.
func (b *binder) boolean(x operand, sets int, construct string) (ir.Expr, error) {
	e, err := b.require(x, sqltype.Bool, construct)
	if err == nil && b.scope.setCalls > sets {
		return nil, b.failAt(x.at, pgerr.DatatypeMismatch, "argument of %s must not return a set", construct)
	}
	return e, err
}

func (b *binder) logic(n *ast.BoolExpr) (ir.Expr, error) {
	op, name := ir.And, "AND"
	switch n.Boolop {
	case ast.BoolExprType_OR_EXPR:
		op, name = ir.Or, "OR"
	case ast.BoolExprType_NOT_EXPR:
		op, name = ir.Not, "NOT"
	}
	args := make([]ir.Expr, len(n.Args))
	for i, arg := range n.Args {
		var err error
		if args[i], err = b.condition(b.scope.clause, arg, name); err != nil {
			return nil, err
		}
	}
	return connect(op, args...), nil
}

// connect applies a connective. Like the parser, it merges a first argument of
// the same kind, so that the result reads back the same from SQL.
func connect(op ir.LogicOp, args ...ir.Expr) ir.Expr {
	if op != ir.Not {
		if len(args) == 1 {
			return args[0]
		}
		if first, ok := args[0].(*ir.Logic); ok && first.Op == op {
			args = slices.Concat(first.Args, args[1:])
		}
	}
	return &ir.Logic{Op: op, Args: args}
}

var booleanTests = [...]struct {
	name   string
	test   ir.Truth
	negate bool
}{
	ast.BoolTestType_IS_TRUE:        {"IS TRUE", ir.IsTrue, false},
	ast.BoolTestType_IS_NOT_TRUE:    {"IS NOT TRUE", ir.IsTrue, true},
	ast.BoolTestType_IS_FALSE:       {"IS FALSE", ir.IsFalse, false},
	ast.BoolTestType_IS_NOT_FALSE:   {"IS NOT FALSE", ir.IsFalse, true},
	ast.BoolTestType_IS_UNKNOWN:     {"IS UNKNOWN", ir.IsNull, false},
	ast.BoolTestType_IS_NOT_UNKNOWN: {"IS NOT UNKNOWN", ir.IsNull, true},
}

func (b *binder) booleanTest(n *ast.BooleanTest) (ir.Expr, error) {
	t := booleanTests[n.Booltesttype]
	arg, err := b.condition(b.scope.clause, n.Arg, t.name)
	return &ir.Is{Arg: arg, Test: t.test, Negate: t.negate}, err
}

func (b *binder) typeCast(n *ast.TypeCast) (ir.Expr, error) {
	if p := n.Arg.GetParamRef(); p != nil && n.Location < 0 {
		// The parser takes "interval $1" for a typed literal.
		return nil, b.failAt(p.Location, pgerr.SyntaxError, `syntax error at or near "$%d"`, p.Number)
	}
	t, err := b.typeName(n.TypeName)
	if err != nil {
		return nil, err
	}
	if b.stored {
		// Casts that were implicit did not count when the user wrote the statement.
		b.depth--
		defer func() { b.depth++ }()
	}
	x, err := b.castArgument(n.Arg, t)
	if err != nil {
		return nil, err
	}
	if takesShape(t, x.Type()) || IsPolymorphic(t) {
		return x.Expr, nil
	}
	if !isUnknown(x.Type()) {
		x.at = n.Location
		if isUnknown(t) {
			return nil, b.failAt(x.at, pgerr.CannotCoerce, "cannot cast type %s to unknown", x.Type().SQLName)
		}
	}
	e, err := b.convert(x, t, builtin.Explicit)
	if clause, ok := x.Expr.(*ir.Cast); ok && clause.Collate && err == nil && t.Domain != nil {
		// It outranks the collation of the domain.
		e = collatedLike(e, clause)
	}
	return e, err
}

// castArgument binds what is cast to t, which some syntax needs to know.
func (b *binder) castArgument(node *ast.Node, t sqltype.Type) (x operand, err error) {
	x.at = ownLocation(node)
	if array := node.GetAArrayExpr(); array != nil && isArray(t) {
		x.Expr, err = b.arrayExpr(array, withoutDomain(t))
		return x, err
	}
	if call := node.GetFuncCall(); b.stored && call != nil && lastName(call.Funcname) == deparse.StoredValue {
		x.Expr, err = b.storedValue(call.Args[0].GetAConst().GetSval().GetSval(), t)
		return x, err
	}
	return b.expr(node)
}

// forbidSets refuses the set calls made since the scope had seen a number of them.
func (b *binder) forbidSets(since int, message string) error {
	if b.scope.setCalls == since {
		return nil
	}
	return b.errorAt(b.scope.setAt, pgerr.New(pgerr.FeatureNotSupported, "%s", message).
		WithHint("You might be able to move the set-returning function into a LATERAL FROM item."))
}
