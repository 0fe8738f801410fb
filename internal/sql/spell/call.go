package spell

import (
	"slices"
	"strings"

	"github.com/barge/barge/internal/sql/deparse"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
)

// looksLikeCall reports whether e is written as a name and its arguments.
func looksLikeCall(e ir.Expr) bool {
	switch e := e.(type) {
	case *ir.Call:
		return (e.Func.Syntax == ir.FunctionSyntax || e.Func.Syntax == ir.VariadicSyntax) && !isStandardOperator(e)
	case *ir.UserCall, *ir.Coalesce, *ir.NullIf:
		return true
	}
	return false
}

// passed gives each argument of a domain the cast to its parameter's type, which binding has no need of.
func passed(args []ir.Expr, param func(int) sqltype.Type) []ir.Expr {
	args = slices.Clone(args)
	for i, arg := range args {
		if t := param(i); arg.Type().Domain != nil && t.Domain == nil && t.Is(arg.Type()) {
			args[i] = &ir.Cast{Arg: arg, T: t, Explicit: true}
		}
	}
	return args
}

func passedTo(f *ir.Func, args []ir.Expr) []ir.Expr {
	if len(f.Args) == 0 {
		return args
	}
	return passed(args, func(i int) sqltype.Type { return f.Args[min(i, len(f.Args)-1)] })
}

func (p *printer) call(e *ir.Call) {
	e = &ir.Call{Func: e.Func, Args: passedTo(e.Func, e.Args), T: e.T, Notation: e.Notation}
	switch e.Func.Syntax {
	case ir.FunctionSyntax, ir.VariadicSyntax:
		if e.Func.Syntax == ir.VariadicSyntax || !p.standardCall(e) {
			p.functionName(e.Func)
			p.arguments(e.Notation.Arguments(e.Args, e.Func.Syntax == ir.VariadicSyntax))
		}
	case ir.RowSyntax:
		p.row(e)
	case ir.WholeRowSyntax:
		p.wholeRow(e, true)
	case ir.FieldSyntax:
		p.list(e.Args[0])
		p.write(".", quote(e.Args[0].Type().Fields[e.Args[1].(*ir.Const).Value.Words[0]].Name))
	case ir.ArraySyntax:
		p.write("ARRAY[")
		p.exprs(e.Args)
		if p.write("]"); len(e.Args) == 0 {
			p.write("::", p.typeName(e.T))
		}
	case ir.SubscriptSyntax, ir.SliceSyntax:
		p.subscripts(e)
	default:
		p.enclose(!p.Pretty, func() { p.operation(e) })
	}
}

func (p *printer) operation(e *ir.Call) {
	switch name := p.operatorName(e.Func, e.Func.Name); {
	case e.Func.Syntax == ir.PostfixSyntax:
		p.operand(e.Args[0])
		p.write(" ", name)
	case e.Func.Syntax != ir.OperatorSyntax:
		p.operand(e.Args[0])
		p.write(" ", name, choose(e.Func.Syntax == ir.AllSyntax, " ALL ", " ANY "))
		p.list(e.Args[1])
	case len(e.Args) == 1:
		p.write(name, " ")
		p.operand(e.Args[0])
	default:
		p.infix(e.Args[0], name, e.Args[1])
	}
}

func (p *printer) functionName(f *ir.Func) {
	if f.Name == "greatest" || f.Name == "least" {
		p.write(strings.ToUpper(f.Name))
		return
	}
	p.write(p.qualifier(f), quote(f.Name))
}

func (p *printer) arguments(args []ir.Argument) { p.enclose(true, func() { p.argumentList(args) }) }

func (p *printer) argumentList(args []ir.Argument) {
	p.each(len(args), ", ", func(i int) {
		if p.write(choose(args[i].Variadic, "VARIADIC ", "")); args[i].Name != "" {
			p.write(quote(args[i].Name), " => ")
		}
		p.argument(args[i].Expr)
	})
}

// argument writes e where a star is not expanded.
func (p *printer) argument(e ir.Expr) {
	if call, ok := e.(*ir.Call); ok && call.Func.Syntax == ir.WholeRowSyntax {
		p.wholeRow(call, false)
	} else {
		p.expr(e)
	}
}

func (p *printer) row(e *ir.Call) {
	p.write("ROW")
	if p.list(ir.LiveFields(e)...); e.T.OID != systype.Record.OID {
		p.write("::", p.typeName(e.T))
	}
}

// wholeRow names the FROM item of a row. The label keeps the star from being expanded.
func (p *printer) wholeRow(e *ir.Call, labelled bool) {
	alias := ""
	for _, field := range deparse.RowColumns(e) {
		ref, ok := p.resolve(field).(*ir.Ref)
		if !ok || alias != "" && p.aliasOf(ref.Column) != alias {
			alias = ""
			break
		}
		alias = p.aliasOf(ref.Column)
	}
	if alias == "" {
		p.row(e)
	} else if p.write(alias, ".*"); labelled {
		p.write("::", p.typeName(e.T))
	}
}

func (p *printer) subscripts(e *ir.Call) {
	ref, ok := p.resolve(e.Args[0]).(*ir.Ref)
	p.enclose(!ok || p.calls[ref.Column.ID] != nil, func() { p.expr(e.Args[0]) })
	width := choose(e.Func.Syntax == ir.SliceSyntax, 2, 1)
	for bounds := range slices.Chunk(e.Args[1:], width) {
		p.write("[")
		p.each(width, ":", func(i int) {
			if !bounds[i].Type().Is(systype.Void) {
				p.expr(choose(e.Args[0].Type().Is(sqltype.JSONB), bounds[i], unassigned(bounds[i], sqltype.Int4)))
			}
		})
		p.write("]")
	}
}

// declareCalls says how to write the columns that a query computes from several rows.
func (p *printer) declareCalls(q *ir.Query) {
	for _, key := range q.GroupBy {
		p.standIns[key.ID] = key.Expr
	}
	for _, a := range q.Aggregates {
		p.calls[a.ID] = func() { p.aggregate(a) }
	}
	for _, g := range q.Groupings {
		p.calls[g.ID] = func() {
			p.write("GROUPING(")
			p.each(len(g.Keys), ", ", func(i int) { p.expr(q.GroupBy[g.Keys[i]].Expr) })
			p.write(")")
		}
	}
	for _, w := range q.Windows {
		for _, call := range w.Calls {
			p.calls[call.ID] = func() {
				p.aggregate(&ir.Aggregate{Func: call.Func, Args: call.Args, Filter: call.Filter, Notation: call.Notation})
				if p.write(" OVER "); w.Name != "" {
					p.write(quote(w.Name))
				} else {
					p.window(w)
				}
			}
		}
	}
}

func (p *printer) aggregate(a *ir.Aggregate) {
	if !a.Notation.IsStandard() || !p.jsonConstructor(a.Func, a.Args, a.OrderBy) {
		p.plainAggregate(a)
	}
	if a.Filter != nil {
		p.write(" FILTER (WHERE ")
		p.expr(a.Filter)
		p.write(")")
	}
}

func (p *printer) plainAggregate(a *ir.Aggregate) {
	p.functionName(a.Func)
	p.write(choose(a.Distinct, "(DISTINCT ", "("))
	switch {
	case a.WithinGroup:
		p.exprs(a.Args[:len(a.Args)-len(a.OrderBy)])
		p.write(") WITHIN GROUP (")
	case len(a.Args) == 0 && a.Func.Accumulator != nil:
		p.write("*")
	default:
		p.argumentList(a.Notation.Arguments(passedTo(a.Func, a.Args), false))
	}
	if len(a.OrderBy) > 0 {
		p.write(choose(a.WithinGroup, "", " "), "ORDER BY ")
		p.sortKeys(a.OrderBy, p.key)
	}
	p.write(")")
}

func (p *printer) windowClause(windows []*ir.Window) {
	if len(windows) > 0 {
		p.line(p.scope.margin+2, "WINDOW ")
	}
	p.each(len(windows), ", ", func(i int) {
		p.write(quote(windows[i].Name), " AS ")
		p.window(windows[i])
	})
}

func (p *printer) window(w *ir.Window) {
	p.write("(")
	defer p.write(")")
	space := ""
	if w.Base != nil {
		p.write(quote(w.Base.Name))
		space = " "
	}
	partitionBy, orderBy := w.OwnKeys()
	if len(partitionBy) > 0 {
		p.write("PARTITION BY ")
		p.each(len(partitionBy), ", ", func(i int) { p.key(partitionBy[i]) })
		space = " "
	}
	if len(orderBy) > 0 {
		p.write(space, "ORDER BY ")
		p.sortKeys(orderBy, p.key)
		space = " "
	}
	if f := w.Frame; w.Framing != ir.NoFrame {
		p.write(space, f.Unit.String(), choose(w.Framing == ir.StartOnly, " ", " BETWEEN "))
		if p.frameBound(f, f.Start, "UNBOUNDED PRECEDING"); w.Framing != ir.StartOnly {
			p.write(" AND ")
			p.frameBound(f, f.End, "UNBOUNDED FOLLOWING")
		}
		p.write([...]string{
			ir.ExcludeCurrentRow: " EXCLUDE CURRENT ROW", ir.ExcludeGroup: " EXCLUDE GROUP", ir.ExcludeTies: " EXCLUDE TIES",
		}[f.Exclude])
	}
}

func (p *printer) frameBound(f ir.Frame, b ir.FrameBound, unbounded string) {
	if b.Offset != nil {
		p.expr(choose(f.Unit == ir.Range, b.Offset, unassigned(b.Offset, sqltype.Int8)))
	}
	p.write([...]string{ir.Unbounded: unbounded, ir.Preceding: " PRECEDING", ir.CurrentRow: "CURRENT ROW", ir.Following: " FOLLOWING"}[b.Kind])
}
