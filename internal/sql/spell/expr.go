package spell

import (
	"slices"
	"strconv"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
)

// resolve looks through references to what is written in their place, and through
// the casts that only apply a length or a domain to what is assigned.
func (p *printer) resolve(e ir.Expr) ir.Expr {
	switch x := e.(type) {
	case *ir.Ref:
		if standIn, ok := p.standIns[x.Column.ID]; ok {
			return p.resolve(standIn)
		}
	case *ir.Cast:
		if !x.Collate && (x.OnlyCollates() || onlyModifies(x)) {
			return p.resolve(x.Arg)
		}
	case *ir.Constrain:
		if !x.Explicit {
			return p.resolve(x.Arg)
		}
	}
	return ir.Unfolded(e)
}

// onlyModifies reports whether a cast applies a length for an assignment, or forgets one.
func onlyModifies(e *ir.Cast) bool {
	return e.T.Is(e.Arg.Type()) && e.Arg.Type().Domain == nil && (!e.Explicit || e.T.Mod == sqltype.NoMod && e.Arg.Type().Mod != sqltype.NoMod)
}

// expr writes e where any expression may stand.
func (p *printer) expr(e ir.Expr) {
	if keyword, ok := valueKeyword(e); ok {
		p.write(keyword)
		return
	}
	switch e := p.withOperatorsNamed(p.resolve(e)).(type) {
	case *ir.Const:
		p.constant(e)
	case *ir.Ref:
		p.ref(e.Column, false)
	case *ir.Param:
		p.param(e.Index)
	case *ir.Call:
		p.call(e)
	case *ir.UserCall:
		p.write(Function(p.Names.Catalog, e.Function))
		args := passed(e.Args, func(i int) sqltype.Type { return e.Function.Inputs()[i].Type })
		p.arguments(e.Notation.Arguments(args, e.Function.Variadic()))
	case *ir.Cast:
		if !e.Collate {
			p.cast(e.Arg, e.T)
			return
		}
		p.enclose(!p.Pretty, func() {
			p.operand(e.Arg)
			p.write(Collate(e.T))
		})
	case *ir.Constrain:
		p.cast(unassigned(e.Arg, e.T), e.T)
	case *ir.NullIf:
		p.write("NULLIF")
		p.list(e.Equal.Args...)
	case *ir.Coalesce:
		if name := p.mergedName(e); name != "" {
			p.write(quote(name))
			return
		}
		p.write("COALESCE")
		p.list(e.Args...)
	case *ir.Case:
		p.caseExpr(e)
	case *ir.Subquery:
		p.subquery(e)
	default:
		p.enclose(!p.Pretty, func() { p.predicate(e) })
	}
}

func (p *printer) predicate(e ir.Expr) {
	switch e := e.(type) {
	case *ir.Logic:
		p.logic(e)
	case *ir.Is:
		p.is(e)
	case *ir.Distinct:
		p.infix(e.Equal.Args[0], "IS DISTINCT FROM", e.Equal.Args[1])
	case *ir.In:
		p.in(e, false)
	}
}

func (p *printer) exprs(exprs []ir.Expr) { p.each(len(exprs), ", ", func(i int) { p.expr(exprs[i]) }) }

func (p *printer) list(exprs ...ir.Expr) { p.enclose(true, func() { p.exprs(exprs) }) }

func (p *printer) param(index int) {
	if p.Function == nil || p.Function.Inputs()[index].Name == "" {
		p.write("$", strconv.Itoa(index+1))
		return
	}
	if p.scope.hasItems() {
		p.write(quote(p.Function.Name), ".")
	}
	p.write(quote(p.Function.Inputs()[index].Name))
}

// isCompound reports whether e is written with an operator or a keyword between or
// beside its parts.
func isCompound(e ir.Expr) bool {
	switch e := e.(type) {
	case *ir.Call:
		return e.Func.Name == "is_json" || slices.Contains([]ir.Syntax{ir.OperatorSyntax, ir.PostfixSyntax, ir.AnySyntax, ir.AllSyntax}, e.Func.Syntax)
	case *ir.Cast:
		inner, ok := e.Arg.(*ir.Cast)
		return e.Collate || ok && inner.Collate
	case *ir.Logic, *ir.Is, *ir.Distinct, *ir.In, *ir.Subquery:
		return true
	}
	return false
}

// operand writes e so that no operator next to it can take it apart. Unless the text
// is pretty, a compound expression brings its own parentheses.
func (p *printer) operand(e ir.Expr) {
	if call, ok := e.(*ir.Call); ok && call.Func.Syntax == ir.WholeRowSyntax {
		p.wholeRow(call, false)
		return
	}
	p.enclose(p.Pretty && isCompound(p.resolve(e)), func() { p.expr(e) })
}

// ranks orders the only operators whose precedence pretty text relies on.
var ranks = map[string]int{"+": 1, "-": 1, "*": 2, "/": 2, "%": 2}

func (p *printer) infix(left ir.Expr, operator string, right ir.Expr) {
	side := func(e ir.Expr, least int) {
		call, ok := p.resolve(e).(*ir.Call)
		if ok && ranks[operator] > 0 && call.Func.Syntax == ir.OperatorSyntax && len(call.Args) == 2 && ranks[call.Func.Name] >= least {
			p.expr(e)
		} else {
			p.operand(e)
		}
	}
	side(left, ranks[operator])
	if _, isQuery := right.(*ir.Subquery); isQuery || isBareRow(p.resolve(right)) {
		p.keepWhole(left)
	}
	p.write(" ", operator, " ")
	side(right, ranks[operator]+1)
}

func isBareRow(e ir.Expr) bool {
	call, ok := e.(*ir.Call)
	return ok && call.Func.Syntax == ir.RowSyntax && call.T.OID == systype.Record.OID
}

// keepWhole follows the left side of a comparison. Without a label, a row constructor
// would be compared field by field, where NULLs count otherwise.
func (p *printer) keepWhole(left ir.Expr) {
	p.write(choose(isBareRow(p.resolve(left)), "::record", ""))
}

// negatedList returns the list of a NOT IN, or nil.
func negatedList(e *ir.Logic) *ir.In {
	in, _ := e.Args[0].(*ir.In)
	return choose(e.Op == ir.Not, in, nil)
}

func (p *printer) logic(e *ir.Logic) {
	if in := negatedList(e); in != nil {
		p.in(in, true)
		return
	}
	if e.Op == ir.Not {
		p.write("NOT ")
	}
	p.each(len(e.Args), choose(e.Op == ir.Or, " OR ", " AND "), func(i int) {
		p.enclose(p.Pretty && needsParentheses(p.resolve(e.Args[i]), e.Op), func() { p.expr(e.Args[i]) })
	})
}

// needsParentheses reports whether pretty text encloses the argument of a connective.
func needsParentheses(e ir.Expr, under ir.LogicOp) bool {
	switch e := e.(type) {
	case *ir.Logic:
		return under == ir.Not || e.Op == ir.Or && under == ir.And || negatedList(e) != nil
	case *ir.Call:
		return e.Func.Syntax == ir.AnySyntax || e.Func.Syntax == ir.AllSyntax
	case *ir.In:
		return true
	}
	return false
}

func (p *printer) is(e *ir.Is) {
	p.operand(e.Arg)
	// IS NULL would test the fields of a row.
	if e.Arg.Type().IsRow() {
		p.write(choose(e.Negate, " IS", " IS NOT"), " DISTINCT FROM NULL")
		return
	}
	p.write(choose(e.Negate, " IS NOT ", " IS "), [...]string{ir.IsNull: "NULL", ir.IsTrue: "TRUE", ir.IsFalse: "FALSE"}[e.Test])
}

// in writes a list as an array if its items have one type that an array can hold.
func (p *printer) in(e *ir.In, negate bool) {
	items := make([]ir.Expr, len(e.Tests))
	for i, test := range e.Tests {
		items[i] = ir.Comparand(test)
	}
	first, ok := e.Tests[0].(*ir.Call)
	t := items[0].Type()
	p.standIns[e.Operand.ID] = e.Operand.Expr
	if !ok || t.Category == sqltype.Array || slices.ContainsFunc(items, func(x ir.Expr) bool { return !x.Type().Is(t) }) {
		if ok && p.isHidden(first.Func) {
			p.write(choose(negate, "NOT ", ""))
			p.expr(&ir.Logic{Op: ir.Or, Args: e.Tests})
			return
		}
		p.operand(e.Operand.Expr)
		p.write(choose(negate, " NOT IN ", " IN "))
		p.list(items...)
		return
	}
	p.operand(first.Args[0])
	p.write(" ", p.operatorName(first.Func, choose(negate, "<>", "=")), choose(negate, " ALL ", " ANY "))
	var array ir.Expr = &ir.Call{Func: &ir.Func{Syntax: ir.ArraySyntax}, Args: items, T: t.ArrayOf()}
	// Literals first take the operand's type, and are then compared as text.
	if e.Operand.Expr.Type().Is(sqltype.Varchar) && t.Is(sqltype.Text) && !slices.ContainsFunc(items, isVariable) {
		for i, item := range items {
			items[i] = retyped(item.(*ir.Const), sqltype.Varchar)
		}
		array = &ir.Cast{Arg: array, T: systype.TextArray, Explicit: true}
	}
	p.list(array)
}

func (p *printer) caseExpr(e *ir.Case) {
	margin := p.indent
	p.indent += caseIndent
	defer func() { p.indent = margin }()
	p.line(margin, "CASE")
	if e.Operand != nil {
		p.write(" ")
		p.expr(e.Operand.Expr)
	}
	for _, when := range e.Whens {
		p.line(p.indent, "WHEN ")
		p.expr(choose(e.Operand != nil, ir.Comparand(when.Cond), when.Cond))
		p.write(" THEN ")
		p.expr(when.Then)
	}
	p.line(p.indent, "ELSE ")
	p.expr(e.Else)
	p.line(margin, "END")
}

func (p *printer) subquery(e *ir.Subquery) {
	nested := func() { p.enclose(true, func() { p.query(e.Query, heading{}) }) }
	switch e.Kind {
	case ir.Scalar:
		nested()
	case ir.Array:
		p.write("ARRAY")
		nested()
	case ir.Exists:
		p.write("(EXISTS ")
		nested()
		p.write(")")
	case ir.Any, ir.All:
		p.write("(")
		p.quantified(e)
		nested()
		p.write(")")
	}
}

// quantified writes what precedes the query of ANY or ALL.
func (p *printer) quantified(e *ir.Subquery) {
	operator := choose(e.Kind == ir.Any, "=", "<>")
	if e.Compare != nil {
		operator = p.operatorName(e.Compare.Func, e.Compare.Func.Name)
		p.operand(e.Compare.Args[0])
		p.keepWhole(e.Compare.Args[0])
	} else {
		p.write(choose(len(e.Pairs) == 1, "ROW(", "("))
		p.each(len(e.Pairs), ", ", func(i int) { p.expr(e.Pairs[i].Args[0]) })
		p.write(")")
	}
	if operator == "=" && e.Kind == ir.Any {
		p.write(" IN ")
	} else {
		p.write(" ", operator, choose(e.Kind == ir.Any, " ANY ", " ALL "))
	}
}
