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

// checkSubquery refuses a subquery where none may stand.
func (b *binder) checkSubquery(n *ast.SubLink) error {
	if b.scope.clause.isolated {
		return b.failAt(n.Location, pgerr.FeatureNotSupported, "cannot use subquery in DEFAULT expression")
	}
	if place := b.scope.clause.noSubquery; place != "" {
		return b.failAt(n.Location, pgerr.FeatureNotSupported, "cannot use subquery in %s", place)
	}
	return nil
}

func (b *binder) subquery(n *ast.SubLink) (ir.Expr, error) {
	if err := b.checkSubquery(n); err != nil {
		return nil, err
	}
	// A WITH query is written elsewhere, and must not move this expression's start.
	start := b.start
	q, err := b.query(n.Subselect)
	if err != nil {
		return nil, err
	}
	b.start = start
	switch n.SubLinkType {
	case ast.SubLinkType_EXISTS_SUBLINK:
		b.nameSubquery(n, "exists")
		return &ir.Subquery{Kind: ir.Exists, Query: q}, nil
	case ast.SubLinkType_EXPR_SUBLINK, ast.SubLinkType_ARRAY_SUBLINK:
		if len(q.Targets) != 1 {
			return nil, b.failAt(n.Location, pgerr.SyntaxError, "subquery must return only one column")
		}
		if n.SubLinkType == ast.SubLinkType_ARRAY_SUBLINK {
			return b.arraySubquery(n, q)
		}
		b.nameSubquery(n, q.Targets[0].Name)
		return &ir.Subquery{Kind: ir.Scalar, Query: q}, nil
	}
	return b.quantified(n, q)
}

func (b *binder) nameSubquery(n *ast.SubLink, name string) {
	if b.subqueryNames == nil {
		b.subqueryNames = map[*ast.SubLink]string{}
	}
	b.subqueryNames[n] = name
}
