package deparse

import (
	"slices"
	"strconv"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/sqltype"
)

// PortableExpr spells e as PostgreSQL's catalogs do, with the present names of
// the objects that it uses.
func PortableExpr(e ir.Expr, names catalog.Resolver) string {
	p := newPrinter()
	p.portable = names
	p.expr(e)
	return p.String()
}

// PortableQuery is like PortableExpr, but does not follow PostgreSQL's layout.
func PortableQuery(q *ir.Query, names catalog.Resolver) string {
	p := newPrinter()
	p.portable = names
	p.query(q)
	return p.String()
}

func (p *printer) objectName(id catalog.OID) string {
	f := p.portable.FunctionByID(id)
	if f == nil {
		return builtin.RelationName(p.portable, id)
	}
	name := builtin.QuoteIdent(f.Name)
	if !slices.Contains(p.portable.Functions(catalog.Name{Name: f.Name}), f) {
		name = builtin.SchemaName(p.portable, f.Namespace) + "." + name
	}
	return name
}

func (p *printer) quote(name string) string {
	if p.portable != nil {
		return builtin.QuoteIdent(name)
	}
	return quoteName(name)
}

// portableConstant labels a value with its type, unless it would be read as that.
func (p *printer) portableConstant(c *ir.Const) {
	t := c.Type()
	if c.IsNull() {
		p.write("NULL::", p.typeName(t))
		return
	}
	text := datum.Text(datum.DefaultStyle(), c.Value, 0)
	switch {
	case t.Is(sqltype.Bool):
		p.write(strconv.FormatBool(c.Value.Words[0] != 0))
	case (t == sqltype.Int4 || t == sqltype.Numeric && strings.Contains(text, ".")) && text[0] != '-':
		p.write(text)
	case t.Is(sqltype.Regclass):
		p.write(quoteText(builtin.RelationName(p.portable, catalog.OID(c.Value.Words[0]))), "::regclass")
	default:
		p.write(quoteText(text), "::", p.typeName(t))
	}
}

// spelledType names a type, which is no array, as a user would.
func (p *printer) spelledType(t sqltype.Type) string {
	if t == sqltype.Bpchar {
		// "character" alone would mean character(1).
		return t.Name
	}
	if p.portable != nil && !t.IsBuiltin() {
		if name, _ := p.portable.VisibleTypeName(t.ID()); name.Schema != "" {
			return builtin.QuoteIdent(name.Schema) + "." + builtin.QuoteIdent(name.Name)
		}
	}
	return t.String()
}
