package deparse

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
)

const withPrefix = "with "

// WithName returns the name that the user gave to a WITH query of canonical SQL. It may
// have been cut short, or be empty.
func WithName(canonical string) string {
	_, name, _ := strings.Cut(strings.TrimPrefix(canonical, withPrefix), " ")
	return name
}

// cteName numbers the WITH queries, so that none hides another.
func (p *printer) cteName(cte *ir.CTE) string {
	if !slices.Contains(p.ctes, cte) {
		p.ctes = append(p.ctes, cte)
	}
	name := withPrefix + strconv.Itoa(slices.Index(p.ctes, cte))
	switch {
	case p.anonymous:
	case strings.HasPrefix(cte.Name, withPrefix):
		name += " " + WithName(cte.Name)
	default:
		name += " " + cte.Name
	}
	return chars.QuoteName(datum.ClipName(name))
}

// withQueryOf returns the WITH query that s is written as a use of, or nil.
func (p *printer) withQueryOf(s *ir.Subselect) *ir.CTE {
	q := cmp.Or(s.Written, s.Query)
	if scan, ok := q.From.(*ir.CTEScan); ok && s.With {
		return scan.CTE
	}
	if i := slices.IndexFunc(p.ctes, func(cte *ir.CTE) bool { return cte != nil && cte.Query == q }); i >= 0 {
		return p.ctes[i]
	}
	return nil
}

// IsRecursive reports whether a WITH query reads itself.
func IsRecursive(w ir.WithQuery) bool {
	_, ok := w.Query.From.(*ir.Recursion)
	return ok
}

// with writes a WITH clause, and returns the function that ends its scope.
func (p *printer) with(queries []ir.WithQuery) (end func()) {
	if len(queries) == 0 {
		return func() {}
	}
	if p.write("WITH "); slices.ContainsFunc(queries, IsRecursive) {
		p.write("RECURSIVE ")
	}
	p.each(len(queries), ", ", func(i int) { p.withQuery(queries[i]) })
	p.write(" ")
	return func() {
		for _, w := range queries {
			p.ctes[slices.Index(p.ctes, w.CTE)] = nil
		}
	}
}

func (p *printer) withQuery(w ir.WithQuery) {
	name := p.cteName(w.CTE)
	if p.write(name); len(w.Renamed) > 0 {
		p.write("(")
		p.each(len(w.Renamed), ", ", func(i int) { p.write(chars.QuoteName(w.Query.Targets[i].Name)) })
		p.write(")")
	}
	if r, ok := w.Query.From.(*ir.Recursion); ok {
		p.names[r.Round.ID] = name
	}
	p.write(" AS ", w.Said.Keyword())
	p.nested(Body(w))
}

// Body returns what stands in the parentheses of a WITH query. A recursion is the UNION
// that it was written as.
func Body(w ir.WithQuery) *ir.Query {
	restored := func(q ir.Query) *ir.Query {
		q.Targets = slices.Clone(q.Targets)
		for i, name := range w.Renamed {
			q.Targets[i].Name = name
		}
		return &q
	}
	if r, ok := w.Query.From.(*ir.Recursion); ok {
		return &ir.Query{With: w.Query.With, From: &ir.SetOp{Kind: ir.Union, All: r.All, Left: restored(*r.Start), Right: r.Step}}
	}
	return restored(*w.Query)
}

// recursion writes a query that is all of a recursion's rows, where its WITH clause is
// not being written.
func (p *printer) recursion(q *ir.Query, r *ir.Recursion) {
	own := ir.WithQuery{CTE: &ir.CTE{Name: r.Name, Query: q}}
	defer p.with([]ir.WithQuery{own})()
	p.write("SELECT * FROM ", p.cteName(own.CTE))
}
