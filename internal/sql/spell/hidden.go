package spell

import (
	"slices"

	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/sqltype"
)

// isHidden reports whether a function or an operator belongs to an extension that the
// search path does not find, as none is found in a dump.
func (p *printer) isHidden(f *ir.Func) bool {
	if f.Of != nil {
		f = f.Of
	}
	return f.Extension != "" && !p.Names.Catalog.FindsExtension(f.Extension, "")
}

// qualifier returns what precedes the name of a function or an operator.
func (p *printer) qualifier(f *ir.Func) string {
	if !p.isHidden(f) {
		return ""
	}
	if f.Of != nil {
		f = f.Of
	}
	return builtin.SchemaName(p.Names.Catalog, p.Names.Catalog.Extension(f.Extension).Namespace) + "."
}

// operatorName spells an operator that lies in the same schema as f.
func (p *printer) operatorName(f *ir.Func, name string) string {
	if schema := p.qualifier(f); schema != "" {
		return "OPERATOR(" + schema + name + ")"
	}
	return name
}

// withOperatorsNamed spells out the constructs that imply a hidden equality. Their syntax
// has no place for its schema, so a reader would take another and compare citext as text.
func (p *printer) withOperatorsNamed(e ir.Expr) ir.Expr {
	hidden := func(test ir.Expr) bool {
		call, ok := test.(*ir.Call)
		return ok && p.isHidden(call.Func)
	}
	isNull := func(e ir.Expr) ir.Expr { return &ir.Is{Arg: e, Test: ir.IsNull} }
	switch e := e.(type) {
	case *ir.Distinct:
		if hidden(e.Equal) {
			both := &ir.Logic{Op: ir.And, Args: []ir.Expr{isNull(e.Equal.Args[0]), isNull(e.Equal.Args[1])}}
			return &ir.Logic{Op: ir.Not, Args: []ir.Expr{&ir.Coalesce{Args: []ir.Expr{e.Equal, both}, T: sqltype.Bool}}}
		}
	case *ir.NullIf:
		if hidden(e.Equal) {
			return &ir.Case{Whens: []ir.When{{Cond: e.Equal, Then: ir.Null(e.Type())}}, Else: e.Equal.Args[0], T: e.Type()}
		}
	case *ir.Case:
		if e.Operand != nil && slices.ContainsFunc(e.Whens, func(w ir.When) bool { return hidden(w.Cond) }) {
			p.standIns[e.Operand.ID] = e.Operand.Expr
			return &ir.Case{Whens: e.Whens, Else: e.Else, T: e.T}
		}
	case *ir.Subquery:
		if slices.ContainsFunc(e.Pairs, func(pair *ir.Call) bool { return hidden(pair) }) {
			return comparedInside(e)
		}
	}
	return e
}

// comparedInside turns (a, b) IN (query) into true IN (SELECT a = x AND b = y FROM query),
// and NOT IN likewise.
func comparedInside(e *ir.Subquery) ir.Expr {
	equal := &ir.Logic{Op: ir.And}
	for _, pair := range e.Pairs {
		equal.Args = append(equal.Args, pair)
	}
	outcome := ir.Target{Column: ir.Column{Type: sqltype.Bool}, Expr: equal}
	return &ir.Subquery{
		Kind: e.Kind, Query: &ir.Query{From: &ir.Subselect{Query: e.Query}, Targets: []ir.Target{outcome}},
		Compare: &ir.Call{Func: &ir.Func{Name: choose(e.Kind == ir.Any, "=", "<>")}, Args: []ir.Expr{ir.Int(sqltype.Bool, 1), outcome.Ref()}},
	}
}
