package deparse

import (
	"cmp"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
)

// expr writes e where any expression may stand.
func (p *printer) expr(e ir.Expr) {
	switch e := p.resolve(e).(type) {
	case *ir.Const:
		p.constant(e)
	case *ir.Ref:
		p.ref(e.Column)
	case *ir.Param:
		p.write("$", strconv.Itoa(e.Index+1))
	case *ir.Call:
		p.call(e)
	case *ir.UserCall:
		if p.readable {
			p.write(e.Function.Name)
		} else {
			p.object(e.Function.OID)
		}
		p.arguments(e.Notation.Arguments(e.Args, e.Function.Variadic()))
	case *ir.Cast:
		if e.Collate {
			p.operand(e.Arg)
			p.write(" COLLATE ", chars.QuoteName(collation.Name(collation.Of(e.T))))
		} else {
			p.cast(e.Arg, e.T)
		}
	case *ir.Constrain:
		p.cast(e.Arg, e.T)
	case *ir.Logic:
		p.logic(e)
	case *ir.Is:
		p.is(e)
	case *ir.Distinct:
		p.operand(e.Equal.Args[0])
		p.write(" IS DISTINCT FROM ")
		p.operand(e.Equal.Args[1])
	case *ir.NullIf:
		p.write("NULLIF")
		p.list(e.Equal.Args)
	case *ir.Case:
		p.caseExpr(e)
	case *ir.Coalesce:
		p.write("COALESCE")
		p.list(e.Args)
	case *ir.In:
		p.operand(e.Operand.Expr)
		p.write(" IN (")
		p.each(len(e.Tests), ", ", func(i int) { p.expr(ir.Comparand(e.Tests[i])) })
		p.write(")")
	case *ir.Subquery:
		p.subquery(e)
	}
}

func (p *printer) cast(e ir.Expr, t sqltype.Type) {
	p.operand(e)
	p.write("::", p.typeName(t))
}

// resolve looks through references to group keys, and casts that are not written.
func (p *printer) resolve(e ir.Expr) ir.Expr {
	switch x := e.(type) {
	case *ir.Ref:
		if key, ok := p.keys[x.Column.ID]; ok {
			return p.resolve(key)
		}
	case *ir.Cast:
		if !x.Explicit && !x.Collate && (p.readable || x.OnlyCollates() || x.Func != nil && x.T.Is(x.Arg.Type())) {
			return p.resolve(x.Arg)
		}
	case *ir.Constrain:
		if !x.Explicit {
			return p.resolve(x.Arg)
		}
	}
	return e
}

// operand writes e so that no operator next to it can take it apart.
func (p *printer) operand(e ir.Expr) {
	compound := false
	switch e := p.resolve(e).(type) {
	case *ir.Call:
		compound = slices.Contains([]ir.Syntax{ir.OperatorSyntax, ir.PostfixSyntax, ir.AnySyntax, ir.AllSyntax}, e.Func.Syntax)
	case *ir.Cast:
		compound = e.Collate
	case *ir.Logic, *ir.Is, *ir.Distinct, *ir.In:
		compound = true
	case *ir.Subquery:
		compound = e.Kind == ir.Any || e.Kind == ir.All
	}
	if compound {
		p.write("(")
		defer p.write(")")
	}
	p.expr(e)
}

func (p *printer) list(exprs []ir.Expr) {
	p.write("(")
	p.exprs(exprs)
	p.write(")")
}

func (p *printer) exprs(exprs []ir.Expr) { p.each(len(exprs), ", ", func(i int) { p.expr(exprs[i]) }) }

func (p *printer) constant(c *ir.Const) {
	t := c.Type()
	if c.Folded != nil && !p.readable && !p.anonymous {
		p.cast(c.Folded.Arg, t)
		return
	}
	if c.IsNull() {
		p.write("NULL")
	} else if !p.readable && t.Contains(hasNames) {
		p.write(chars.QuoteName(StoredValue), "('", hex.EncodeToString(datum.AppendCell(nil, c.Value, 0)), "')")
	} else if text := datum.Text(datum.DefaultStyle(), c.Value, 0); p.readable && t.Is(sqltype.Bool) {
		p.write(strconv.FormatBool(c.Value.Words[0] != 0))
	} else if p.readable && t.Category == sqltype.Number {
		p.write(text)
	} else {
		p.write(chars.QuoteText(text))
	}
	if t.Is(systype.Regclass) && c.Value.Words[0] != 0 {
		p.objects = append(p.objects, catalog.OID(c.Value.Words[0]))
	} else if t.Is(systype.Regrole) && !c.IsNull() {
		p.objects = append(p.objects, catalog.AnyRole)
	}
	// A record of a known shape cannot be named, and gets it again from its context.
	if !p.readable && !t.Is(systype.Unknown) && (t.IsBuiltin() || t.ID() != systype.Record.OID && t.ID() != systype.Record.Array.OID) {
		p.write("::", p.typeName(t))
	}
}

// hasNames reports whether the text form of a type changes when the type is altered.
func hasNames(t sqltype.Type) bool {
	return t.Category == sqltype.Enum || t.Category == sqltype.Composite
}

func (p *printer) typeName(t sqltype.Type) string {
	switch {
	case t.Domain == nil && t.Category == sqltype.Array && !systype.IsVector(t):
		return p.typeName(t.Elem()) + "[]"
	case p.readable:
		// "character" alone would mean character(1).
		if t.Is(sqltype.Bpchar) && t.Mod == sqltype.NoMod && t.Domain == nil {
			return t.Name
		}
		return t.String()
	case !t.IsBuiltin() && t.ID() != systype.Record.OID, t.Is(sqltype.Citext):
		p.objects = append(p.objects, t.ID())
		return numbered(int64(t.ID()))
	}
	name := "pg_catalog." + chars.QuoteName(t.Name)
	if t.Mod == sqltype.NoMod {
		return name
	}
	mods := strconv.Itoa(int(t.Mod))
	switch t.Base {
	case sqltype.Varchar.Base, sqltype.Bpchar.Base:
		mods = strconv.Itoa(t.Length())
	case sqltype.Numeric.Base:
		precision, scale := t.PrecisionScale()
		mods = strconv.Itoa(precision) + "," + strconv.Itoa(scale)
	case sqltype.Interval.Base:
		// A mask of the fields, then the precision unless that is left open.
		if mods = strconv.Itoa(int(t.Mod >> 16)); t.Mod&0xffff != 0xffff {
			mods += "," + strconv.Itoa(int(t.Mod&0xffff))
		}
	}
	return name + "(" + mods + ")"
}

func (p *printer) ref(c ir.Column) {
	if a, ok := p.aggregates[c.ID]; ok {
		p.aggregate(a)
	} else if p.readable {
		p.write(cmp.Or(c.Name, "?column?"))
	} else {
		p.write(cmp.Or(p.names[c.ID], numbered(int64(c.ID))))
	}
}

func (p *printer) functionName(name string, written *ir.Notation) {
	switch {
	case name == "greatest" || name == "least":
		p.write(strings.ToUpper(name))
	case p.readable:
		p.write(name)
	case written.IsStandard() && !p.anonymous:
		p.write(chars.QuoteName(StandardSchema), ".", chars.QuoteName(name))
	default:
		p.write("pg_catalog.", chars.QuoteName(name))
	}
}

func (p *printer) operatorName(name string) {
	if p.readable {
		p.write(name)
	} else {
		p.write("OPERATOR(pg_catalog.", name, ")")
	}
}

func (p *printer) call(e *ir.Call) {
	if extension, ok := catalog.AvailableExtension(e.Func.Extension); ok {
		p.objects = append(p.objects, extension.OID)
	}
	switch e.Func.Syntax {
	case ir.FunctionSyntax, ir.VariadicSyntax:
		p.functionName(e.Func.Name, e.Notation)
		p.arguments(e.Notation.Arguments(e.Args, e.Func.Syntax == ir.VariadicSyntax))
	case ir.OperatorSyntax:
		p.operation(e)
	default:
		p.construct(e)
	}
}

func (p *printer) operation(e *ir.Call) {
	if len(e.Args) == 2 {
		// Qualified operators all bind alike and to the left, so a long chain
		// needs no parentheses.
		if left, ok := p.resolve(e.Args[0]).(*ir.Call); ok && left.Func.Syntax == ir.OperatorSyntax && len(left.Args) == 2 && !p.readable {
			p.call(left)
		} else {
			p.operand(e.Args[0])
		}
		p.write(" ")
	}
	p.operatorName(e.Func.Name)
	p.write(" ")
	p.operand(e.Args[len(e.Args)-1])
}

func (p *printer) aggregate(a *ir.Aggregate) {
	p.functionName(a.Func.Name, a.Notation)
	p.write("(")
	if a.Distinct {
		p.write("DISTINCT ")
	}
	if len(a.Args) == 0 {
		p.write("*")
	}
	p.each(len(a.Args), ", ", func(i int) { p.expr(a.Args[i]) })
	p.orderBy(a.OrderBy, p.expr)
	p.write(")")
	if a.Filter != nil {
		p.clause(" FILTER (WHERE ", a.Filter)
		p.write(")")
	}
}

func (p *printer) logic(e *ir.Logic) {
	if e.Op == ir.Not {
		p.write("NOT ")
	}
	separator := " AND "
	if e.Op == ir.Or {
		separator = " OR "
	}
	p.each(len(e.Args), separator, func(i int) { p.operand(e.Args[i]) })
}

func (p *printer) is(e *ir.Is) {
	p.operand(e.Arg)
	p.write(" IS ")
	// IS NULL would test the fields of a row.
	if e.Arg.Type().IsRow() {
		if !e.Negate {
			p.write("NOT ")
		}
		p.write("DISTINCT FROM NULL")
		return
	}
	if e.Negate {
		p.write("NOT ")
	}
	p.write([...]string{ir.IsNull: "NULL", ir.IsTrue: "TRUE", ir.IsFalse: "FALSE"}[e.Test])
}

func (p *printer) caseExpr(e *ir.Case) {
	p.write("CASE")
	if e.Operand != nil {
		p.clause(" ", e.Operand.Expr)
	}
	for _, when := range e.Whens {
		if e.Operand != nil {
			when.Cond = ir.Comparand(when.Cond)
		}
		p.clause(" WHEN ", when.Cond)
		p.clause(" THEN ", when.Then)
	}
	p.clause(" ELSE ", e.Else)
	p.write(" END")
}

func (p *printer) subquery(e *ir.Subquery) {
	switch e.Kind {
	case ir.Scalar:
		if !p.readable {
			// The cast changes nothing. It keeps the subquery's parenthesis from
			// following another.
			p.write("CAST(")
			defer p.write(" AS ", p.typeName(e.Type()), ")")
		}
	case ir.Exists:
		p.write("EXISTS ")
	case ir.Array:
		p.write("ARRAY")
	case ir.Any, ir.All:
		if e.Compare != nil {
			p.operand(e.Compare.Args[0])
			p.quantifier(e.Compare.Func.Name, e.Kind == ir.All)
			break
		}
		p.write("ROW(")
		p.each(len(e.Pairs), ", ", func(i int) { p.expr(e.Pairs[i].Args[0]) })
		p.write(")")
		p.quantifier([...]string{ir.Any: "=", ir.All: "<>"}[e.Kind], e.Kind == ir.All)
	}
	if p.readable {
		p.write("(subquery)")
	} else {
		p.nested(e.Query)
	}
}
