package deparse

import (
	"fmt"
	"slices"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
)

// construct writes a call that has a syntax of its own.
func (p *printer) construct(e *ir.Call) {
	switch e.Func.Syntax {
	case ir.RowSyntax:
		p.row(e)
	case ir.WholeRowSyntax:
		p.wholeRow(e)
	case ir.FieldSyntax:
		p.field(e.Args[0], int(e.Args[1].(*ir.Const).Value.Words[0]))
	case ir.ArraySyntax:
		p.write("ARRAY[")
		p.exprs(e.Args)
		p.write("]")
		if !p.readable || len(e.Args) == 0 {
			p.write("::", p.typeName(e.T))
		}
	case ir.SubscriptSyntax, ir.SliceSyntax:
		p.subscripts(e)
	case ir.PostfixSyntax:
		p.operand(e.Args[0])
		p.write(" ", e.Func.Name)
	case ir.AnySyntax, ir.AllSyntax:
		p.operand(e.Args[0])
		p.quantifier(e.Func.Name, e.Func.Syntax == ir.AllSyntax)
		p.list(e.Args[1:])
	}
}

func (p *printer) quantifier(operator string, all bool) {
	p.write(" ")
	p.operatorName(operator)
	if all {
		p.write(" ALL ")
	} else {
		p.write(" ANY ")
	}
}

func (p *printer) arguments(args []ir.Argument) {
	p.write("(")
	p.each(len(args), ", ", func(i int) {
		if args[i].Variadic {
			p.write("VARIADIC ")
		}
		if args[i].Name != "" {
			p.write(chars.QuoteName(args[i].Name), " => ")
		}
		p.expr(args[i].Expr)
	})
	p.write(")")
}

// row writes a constructor. The cast to record keeps an operator next to it from
// working field by field.
func (p *printer) row(e *ir.Call) {
	p.write("ROW")
	if !p.readable {
		// Each field keeps its place, whichever are dropped later.
		p.list(e.Args)
	} else {
		p.list(ir.LiveFields(e))
	}
	if !p.readable {
		p.write("::", p.typeName(e.T))
	}
}

// wholeRow names the FROM item if it is a relation, whose row follows changes to its
// columns. Otherwise canonical SQL lists the fields with their names.
func (p *printer) wholeRow(e *ir.Call) {
	alias, named := p.commonAlias(RowColumns(e)), e.T.OID != systype.Record.OID
	switch {
	case alias != "" && named && !p.readable:
		p.write(alias, ".*::", p.typeName(systype.Record))
	case named || p.readable:
		p.row(e)
	default:
		p.write(chars.QuoteName(e.Func.Name), "(")
		p.each(len(e.T.Fields), ", ", func(i int) {
			p.write(chars.QuoteName(e.T.Fields[i].Name), " => ")
			p.expr(e.Args[i])
		})
		p.write(")")
	}
}

// RowColumns returns the columns that tell which FROM item a whole row is of: its fields or,
// if it has none, the one that shows whether an outer join has padded it.
func RowColumns(e *ir.Call) []ir.Expr {
	if fields := ir.LiveFields(e); fields != nil {
		return fields
	}
	return e.Args[len(e.T.Fields):]
}

// commonAlias returns the FROM item that all of exprs are columns of, or nothing.
func (p *printer) commonAlias(exprs []ir.Expr) (alias string) {
	for _, e := range exprs {
		ref, ok := p.resolve(e).(*ir.Ref)
		if !ok {
			return ""
		}
		own := qualifierOf(p.names[ref.Column.ID])
		if own == "" || alias != "" && own != alias {
			return ""
		}
		alias = own
	}
	return alias
}

// qualifierOf returns what precedes the first dot that is not in quotes.
func qualifierOf(name string) string {
	quoted := false
	for i, c := range name {
		if quoted = quoted != (c == '"'); c == '.' && !quoted {
			return name[:i]
		}
	}
	return ""
}

func (p *printer) field(row ir.Expr, i int) {
	p.write("(")
	p.expr(row)
	switch name := row.Type().Fields[i].Name; {
	case !p.readable && row.Type().OID != systype.Record.OID:
		// Naming the type lets DROP ATTRIBUTE find the field's users.
		p.objects = append(p.objects, row.Type().OID)
		p.write(").", chars.QuoteName(fmt.Sprintf("#%d of #%d", i+1, row.Type().OID)))
	case !p.readable:
		p.write(").", numbered(int64(i+1)))
	default:
		p.write(").", name)
	}
}

func (p *printer) subscripts(e *ir.Call) {
	if ref, ok := p.resolve(e.Args[0]).(*ir.Ref); ok && p.readable && p.names[ref.Column.ID] == "" {
		p.expr(ref)
	} else {
		p.list(e.Args[:1])
	}
	width := 1
	if e.Func.Syntax == ir.SliceSyntax {
		width = 2
	}
	for bounds := range slices.Chunk(e.Args[1:], width) {
		p.write("[")
		p.each(width, ":", func(i int) {
			if !bounds[i].Type().Is(systype.Void) {
				p.operand(bounds[i])
			}
		})
		p.write("]")
	}
}
