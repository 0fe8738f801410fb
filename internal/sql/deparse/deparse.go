// Package deparse writes bound trees as canonical SQL, the form in which views
// and defaults are stored. Binding that SQL gives an equal tree, whatever has
// been renamed or created since, and under any settings.
//
// It is a disk format, pinned by the binder's golden tests:
//
//	"#16384"                  a relation, a function or a type, by its id
//	"t"."#3"                  the third column that FROM item t has ever had
//	"with 0 name"             a WITH query
//	"#own"                    the alias of a relation that was given none
//	pg_catalog."upper"(x)     a built-in function
//	"#standard"."btrim"(x)    one that was written in the standard's syntax
//	JOIN t ON "#using"(x)     the condition that USING stands for
//	x OPERATOR(pg_catalog.+) y
//	x COLLATE "de-x-icu"
//	'1.50'::pg_catalog."numeric"
//	"#value"('0102')::"#16388"  a constant with enums or composites, as a cell in hex
//	(x)."#3"                  the third field that the type of x has ever had
//	"#row"("a" => x)          the whole row of a FROM item that is no relation
//
// Casts are explicit, and * and USING are spelled out. No parenthesised
// expression or join begins with a subquery, so the parser never backtracks.
package deparse

import (
	"slices"
	"strconv"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
)

// StoredValue names the call that holds a constant in stored form, which keeps its
// meaning when labels are renamed and fields added.
const StoredValue = "#value"

// StandardSchema and Using mark how a call and a join were written.
const (
	StandardSchema = "#standard"
	Using          = "#using"
)

// Query returns the canonical SQL of q.
func Query(q *ir.Query) string {
	p := newPrinter()
	p.query(q)
	return p.String()
}

// Expr returns the canonical SQL of e. A length or precision that assignment
// applies is left out, since writing it would make it truncate: whoever binds
// the SQL assigns it again.
func Expr(e ir.Expr) string {
	p := newPrinter()
	p.expr(e)
	return p.String()
}

// Assigned is Expr without any of the conversions that assigning e has added.
func Assigned(e ir.Expr) string {
	for {
		switch x := ir.Unfolded(e).(type) {
		case *ir.Cast:
			if x.Explicit || x.Collate {
				return Expr(e)
			}
			e = x.Arg
		case *ir.Constrain:
			if x.Explicit {
				return Expr(e)
			}
			e = x.Arg
		default:
			return Expr(e)
		}
	}
}

// Same reports whether two expressions differ at most in the aliases and ids
// that their subqueries introduce.
func Same(x, y ir.Expr) bool {
	p, q := newPrinter(), newPrinter()
	p.anonymous, q.anonymous = true, true
	p.expr(x)
	q.expr(y)
	return p.String() == q.String() && slices.Equal(p.ctes, q.ctes)
}

// Describe returns a short form of e for people to read.
func Describe(e ir.Expr) string {
	p := newPrinter()
	p.readable = true
	p.expr(e)
	return p.String()
}

// Dependencies returns the relations and functions that q names, in order of
// id. It does not look into views.
func Dependencies(q *ir.Query) []catalog.OID {
	p := newPrinter()
	p.query(q)
	return p.dependencies()
}

// ExprDependencies is like Dependencies.
func ExprDependencies(e ir.Expr) []catalog.OID {
	p := newPrinter()
	p.expr(e)
	return p.dependencies()
}

type printer struct {
	*strings.Builder
	// readable writes for people, and anonymous makes up every alias.
	readable, anonymous bool
	// names has the spelling of each column of a FROM item.
	names map[ir.ColumnID]string
	// keys and aggregates are written out wherever their columns are used.
	keys       map[ir.ColumnID]ir.Expr
	aggregates map[ir.ColumnID]*ir.Aggregate
	// aliases counts the uses of each alias, which must be unique in a statement.
	aliases map[string]int
	objects []catalog.OID
	// ctes has the WITH queries that have been named, or nil once out of scope.
	ctes []*ir.CTE
}

func newPrinter() *printer {
	return &printer{
		Builder:    new(strings.Builder),
		names:      map[ir.ColumnID]string{},
		keys:       map[ir.ColumnID]ir.Expr{},
		aggregates: map[ir.ColumnID]*ir.Aggregate{},
		aliases:    map[string]int{},
	}
}

func (p *printer) dependencies() []catalog.OID {
	slices.Sort(p.objects)
	return slices.Compact(p.objects)
}

func (p *printer) write(texts ...string) {
	for _, text := range texts {
		p.WriteString(text)
	}
}

// each writes n things with a separator between them.
func (p *printer) each(n int, separator string, write func(i int)) {
	for i := range n {
		if i > 0 {
			p.write(separator)
		}
		write(i)
	}
}

func (p *printer) object(id catalog.OID) {
	p.objects = append(p.objects, id)
	p.write(numbered(int64(id)))
}

func numbered(n int64) string { return `"#` + strconv.FormatInt(n, 10) + `"` }
